#include "trainers/batch_plan.hpp"

#include <algorithm>

namespace shardgp {
namespace {

// Returns nothing if the default batch, once it has doubled, suits that many cores.
std::optional<Index> scaled_batch(const BatchNeeds& needs, Index cores) {
  const Index batch = cores * needs.rows_per_core();
  if (batch <= 2 * needs.usual_batch()) return std::nullopt;
  return 2 * batch >= needs.rows ? needs.rows : batch;  // A batch of all rows has no noise at all.
}

}  // namespace

BatchPlan plan_batches(const OptimizerOptions& options, const BatchNeeds& needs) {
  const auto fixed =
      options.scales_batch ? scaled_batch(needs, options.workers.as_cores()) : options.batch_size;
  const Index first = std::min(fixed.value_or(needs.usual_batch()), needs.rows);
  const double abundance = static_cast<double>(first) / static_cast<double>(needs.usual_batch());
  return {first, !fixed, std::max(abundance, 1.0),
          fixed && first == needs.rows && needs.is_conjugate && !options.tunes_steps()};
}

BatchPlan plan_of_format_1(const OptimizerOptions& options, const BatchNeeds& needs) {
  return {options.batch_size.value_or(needs.usual_batch()), !options.batch_size};
}

void announce_idle_cores(const BatchPlan& plan, const BatchNeeds& needs, const Workers& workers,
                         const Notify& notice) {
  const Index cores = workers.as_cores();
  const Index better = scaled_batch(needs, cores).value_or(0);
  if (better <= plan.first) return;
  if (2 * plan.first >= cores * needs.rows_per_core()) return;
  const double each = static_cast<double>(plan.first) / static_cast<double>(workers.count);
  const std::string problem =
      workers.count == 1 ? fmt::format("leaves {} idle", workers.text())
                         : fmt::format("has only {:.3g} for each of the {}, which leaves them idle",
                                       each, workers.text());
  notice(fmt::format(
      "A batch of {} {} for much of each step. With --batch-size scaled it would have {}.",
      count_of(plan.first, "row"), problem, better));
}

}  // namespace shardgp
