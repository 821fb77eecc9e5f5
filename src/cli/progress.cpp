#include "cli/progress.hpp"

#include <algorithm>
#include <cmath>

#include "api/progress.hpp"
#include "cli/command.hpp"
#include "model/saved_model.hpp"

namespace shardgp {
namespace {

std::string count_text(double count) {
  if (count >= 1e6) return fmt::format("{:.2f}M", count / 1e6);
  return count >= 1e3 ? fmt::format("{:.1f}k", count / 1e3) : fmt::format("{:.0f}", count);
}

std::string profile_table(const ProfileReport& profile) {
  double total = 0;
  for (const ProfileReport::Row& row : profile.phases) total += row.mean;
  std::string text =
      fmt::format("\n{:<12} {:>10} {:>7} {:>14}\n", "phase", "seconds", "share", "slowest rank");
  for (const auto& [phase, mean, most] : profile.phases)
    text += fmt::format("{:<12} {:>10.3f} {:>6.1f}% {:>14.3f}\n", phase, mean, 100 * mean / total,
                        most);
  return text + fmt::format(
                    "{:.1f} GFLOP/s per rank in kernel and row_pass. The busiest rank works "
                    "{:.1f}% longer than the mean.\n",
                    profile.gflops, 100 * profile.imbalance);
}

}  // namespace

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f}s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

void ProgressTable::add(const Progress& record) {
  if (stretches_.empty()) printed_ = launched_ = record.seconds;
  const auto [at, is_new] = stretches_.try_emplace(record.target);
  Stretch& stretch = at->second;
  if (stretch.ended) return;
  if (is_new) {
    stretch.began = record.seconds;
    if (!record.finished) return;  // the first record only starts the clock for the rates
  }
  ++stretch.records;
  stretch.rows += static_cast<double>(record.rows);
  stretch.objective += record.objective;
  if (!record.validation.empty()) stretch.validation = record.validation;

  const double interval = std::clamp((record.seconds - launched_) / 5, 1.0, 30.0);
  if (record.seconds - stretch.began < interval && !record.finished) return;
  // Many targets take turns in one line for each interval.
  if (stretches_.size() <= most_listed_targets || record.seconds - printed_ >= interval) {
    print(record, stretch);
    printed_ = record.seconds;
  }
  stretch = {record.seconds, 0, 0, 0, {}, record.finished};
}

void ProgressTable::print(const Progress& record, const Stretch& stretch) {
  if (!std::exchange(has_heading_, true)) {
    console_.say(fmt::format("\n{:>8} {:>16} {:>9} {:>9} {:>10}", "step", "objective", "rows/s",
                             "elapsed", "time left"));
  }
  const double seconds = record.seconds - stretch.began;
  const double per_step = seconds / static_cast<double>(stretch.records);
  const Index steps_left = record.last_step - record.step;
  const double objective = record.is_estimate
                               ? stretch.objective / static_cast<double>(stretch.records)
                               : record.objective;

  std::string line = fmt::format(
      "{:>8} {:>16.{}f} {:>9} {:>9} {:>10}", record.step, objective,
      std::abs(objective) < 1e4 ? 4 : 1, seconds > 0 ? count_text(stretch.rows / seconds) : "-",
      duration_text(record.seconds),
      (record.open_ended ? "> " : "") + duration_text(per_step * static_cast<double>(steps_left)));
  if (stretches_.size() > 1) line += "  " + record.target;
  if (!stretch.validation.empty()) line += "  validation";
  for (const auto& [name, value] : stretch.validation)
    line += fmt::format(" {} {:.5g}", name, value);
  console_.say(line);
}

Observer ProgressTable::observer() {
  return {console_.notices(), console_.warnings(),
          [this](const StepRecord& record) { add(progress_of(record)); }};
}

int conclude_job(const Console& console, const JobResult& result, const std::string& out,
                 const std::string& model) {
  if (result.profile) console.print(profile_table(*result.profile));
  if (!result.finished) {
    console.say(
        fmt::format("\nStopped at step {}, with a checkpoint in {}. Add --resume to continue.",
                    result.steps, out));
    return exit_stopped;
  }
  console.say(fmt::format("\n{}\nFinished at step {} after {} on {}. The model is in {}.", model,
                          result.steps, duration_text(result.total_seconds),
                          count_of(result.ranks, "rank"), out));
  return 0;
}

}  // namespace shardgp
