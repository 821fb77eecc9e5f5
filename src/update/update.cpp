#include "update/update.hpp"

#include "data/column_statistics.hpp"
#include "data/principal_components.hpp"
#include "data/stored_rows.hpp"
#include "data/target_rows.hpp"
#include "methods/neighbours.hpp"
#include "update/agreement.hpp"

namespace shardgp {
namespace {

std::string how_to_train_on(const LoadedModel& model) {
  return fmt::format(
      "train on the old and the new rows together, with --init-from {} to start "
      "from this model",
      model.source.empty() ? "MODEL" : shell_word(model.source.string()));
}

// Returns what converts a log density of the rows from the model's units to the data's.
double log_jacobian_of(const Specification& spec, const Shard& shard, TargetColumns columns,
                       Team& team) {
  const std::vector<Target> targets = spec.mixed.empty() ? std::vector{spec.target} : spec.mixed;
  double sum = 0;
  for_each_chunk(shard, team, [&](const Chunk& rows) {
    for (Index place = columns.target; const Target& target : targets) {
      for (Index i = 0; i < rows.count(); ++i) {
        const double y = rows.cells(place, i);
        const double w =
            columns.weight == TargetColumns::absent ? 1 : rows.cells(columns.weight, i);
        if (!std::isnan(y)) sum -= w * std::log(target.scale * (target.log ? y : 1));
      }
      ++place;
    }
  });
  team.sum({&sum, 1});
  return sum;
}

// Returns the rows that the model keeps, followed by the `added` ones. Collective.
std::shared_ptr<Shard> old_and_new(const LargeTable& old, const Shard& added, Team& team) {
  const std::shared_ptr<const LargeTable> more = copy_of(added, team);
  const RowRange mine = share_of(old.rows + more->rows, team.size(), team.rank());
  auto all = std::make_shared<Shard>(old.width, mine.count, Storage{}, team);
  team.each([&] {
    for (const auto& [table, first] :
         {std::pair(&old, Index{0}), std::pair(more.get(), old.rows)}) {
      const Index from = std::max(mine.first - first, Index{0});
      const Index end = std::min(mine.end() - first, table->rows);
      if (end > from) all->add(table->read({from, end - from}));
    }
  });
  all->seal(team);
  return all;
}

class Update {
 public:
  Update(const LoadedModel& model, std::shared_ptr<Shard> added, const ColumnSelection& selection,
         const Context& context)
      : model_(model),
        selection_(selection),
        context_{context.team, context.threads, static_cast<std::uint64_t>(model.usage.seed)},
        added_(std::move(added)),
        statistics_(column_statistics(*added_, context.team)) {}

  SavedModel run(const Notify& warn) {
    Team& team = context_.team;
    SavedModel result = model_;
    count_rows(result);
    std::shared_ptr<Shard> rows = added_;
    ColumnSelection selection = selection_;
    if (model_.fingerprint) rows = old_and_new(*model_.training_rows, *added_, team);
    if (model_.basis) {
      rows = shard_of_scores(*added_, selection_, *model_.basis, false, {}, team);
      selection = selection_of_scores(selection_, *model_.basis);
      Basis basis = *model_.basis;
      count_cells(basis.targets);
      result.basis = std::make_shared<const Basis>(std::move(basis));
    }
    std::vector<SavedModel::Entry> gps;
    for (const SavedModel::Entry& entry : model_.gps())
      gps.push_back(with_rows(entry, rows, selection.placement(gps.size())));
    const Index used = gps[0].spec().target.rows - model_.gps()[0].spec().target.rows;
    if (model_.basis && used < added_->table_rows()) {
      warn(fmt::format(
          "{} of the new rows have too many empty cells for the basis, and are left out",
          added_->table_rows() - used));
    }
    result.set_gps(std::move(gps));
    if (model_.fingerprint) {
      result.fingerprint = rows->fingerprint();
      keep_whole_table(result, *rows, team);
    }
    return result;
  }

 private:
  // The rows that were held out cannot be found again in a table of the old and the new rows.
  void count_rows(SavedModel& result) const {
    const auto old = static_cast<double>(model_.rows);
    const auto added = static_cast<double>(added_->table_rows());
    const Index weights = selection_.placement(0).weight;
    if (weights != TargetColumns::absent) {
      result.usage.mean_weight =
          (old * model_.usage.mean_weight + added * statistics_.mean[weights]) / (old + added);
    }
    result.rows += added_->table_rows();
    result.usage.held_out = 0;
    result.usage.table_rows = result.rows + result.usage.dropped;
  }

  void count_cells(std::vector<Target>& targets) const {
    for (std::size_t t = 0; t < targets.size(); ++t)
      targets[t].rows += statistics_.count[selection_.placement(t).target];
  }

  void widen_ranges(Features& features) const {
    for (Index c = 0; c < features.lowest.size(); ++c) {
      const double lowest = features.as_in_training(c, statistics_.lowest[c]);
      const double highest = features.as_in_training(c, statistics_.highest[c]);
      features.lowest[c] = std::min({features.lowest[c], lowest, highest});
      features.highest[c] = std::max({features.highest[c], lowest, highest});
    }
  }

  // Of the findings, only those are kept that still hold.
  [[nodiscard]] SavedModel::Entry with_rows(const SavedModel::Entry& entry,
                                            std::shared_ptr<Shard> rows,
                                            TargetColumns columns) const {
    Team& team = context_.team;
    Specification spec = entry.spec();
    const Method& method = find_method(spec.design);
    if (spec.mixed.empty())
      rows = rows_with_value(*rows, selection_.feature_count(), columns, {}, team);
    widen_ranges(spec.features);
    count_cells(spec.mixed);
    spec.target.rows = rows->table_rows() + (method.traits.keeps_rows ? 0 : spec.target.rows);
    ConditionedGp found{entry.fitted.respecified(make_gp(spec)), 0};
    if (rows->table_rows() > 0) found = method.condition({found.fitted, *rows, columns, context_});
    const double earlier = method.traits.keeps_rows ? 0 : entry.finding("objective");
    SavedModel::Entry result{
        std::move(found.fitted),
        {{"objective", earlier + found.log_density + log_jacobian_of(spec, *rows, columns, team)}},
        entry.steps};
    if (entry.findings.contains("converged"))
      result.findings["converged"] = entry.finding("converged");
    return result;
  }

  const LoadedModel& model_;
  const ColumnSelection& selection_;
  Context context_;
  std::shared_ptr<Shard> added_;
  ColumnStatistics statistics_;
};

}  // namespace

void require_updatable(const LoadedModel& model) {
  const Gp& gp = *model.gps()[0].fitted.gp;
  const std::string obstacle = find_method(gp.spec().design).obstacle_to_conditioning(gp);
  if (obstacle.empty()) return;
  fail(Fault::options, "rows cannot be added exactly to a model with {}; {}", obstacle,
       how_to_train_on(model));
}

UpdatedModel update_model(const LoadedModel& model, ModelTable& table, const Context& context,
                          const Notify& warn) {
  Team& team = context.team;
  const std::shared_ptr<Shard> added = table.read_shard({}, team, warn);
  UpdatedModel result{Update(model, added, table.selection(), context).run(warn),
                      added->table_rows()};
  const Names findings = disagreements(model, *added, table.selection(), context);
  result.needs_training = !findings.empty();
  if (result.needs_training) {
    warn(fmt::format(
        "the new rows disagree with the model: {}{}. They have been added, but the "
        "error bars may be too narrow, so check the rows, and then {}",
        findings[0],
        findings.size() > 1 ? fmt::format(", and the like holds for {}",
                                          count_of(std::ssize(findings) - 1, "other target"))
                            : "",
        how_to_train_on(model)));
  }
  return result;
}

}  // namespace shardgp
