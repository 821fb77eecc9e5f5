#include "train/gp_data.hpp"

#include "data/principal_components.hpp"
#include "data/scaling.hpp"
#include "data/target_rows.hpp"

namespace shardgp {

// The scale is the model's, which may be inherited, and the mean of log y is the data's.
double GpData::log_jacobian(const Specification& spec) const {
  double sum = 0;
  for (std::size_t p = 0; p < total_weights.size(); ++p) {
    const Target& measured = mixed.empty() ? target : mixed[p];
    const double scale = (mixed.empty() ? spec.target : spec.mixed[p]).scale;
    sum -= total_weights[p] * (std::log(scale) + (measured.log ? measured.mean : 0));
  }
  return sum;
}

std::vector<GpData> data_for_each_target(const TrainingData& data, const Storage& storage,
                                         Team& team) {
  std::vector<GpData> all;
  for (std::size_t t = 0; t < data.targets.size(); ++t) {
    const Target& target = data.targets[t];
    const double weight = data.total_weights[t];
    GpData& own = all.emplace_back(GpData{target,
                                          {},
                                          data.shard,
                                          data.selection.placement(t),
                                          {weight},
                                          weight / static_cast<double>(target.rows)});
    if (target.rows == data.rows()) continue;
    own.shard = rows_with_value(*data.shard, data.selection.feature_count(), own.columns,
                                storage.part(std::ssize(data.targets)), team);
  }
  return all;
}

std::vector<GpData> data_for_each_score(const TrainingData& data, const Basis& basis,
                                        const Design& design, const Storage& storage, Team& team) {
  TrainingData scores;
  scores.selection = selection_of_scores(data.selection, basis);
  scores.shard = shard_of_scores(*data.shard, data.selection, basis, false, storage.part(2), team);
  for (const std::string& name : scores.selection.targets)
    scores.targets.emplace_back().name = name;
  choose_scaling(scores, {}, design, team, [](const std::string&) {});
  return data_for_each_target(scores, storage.part(2), team);
}

GpData data_for_all_targets(const TrainingData& data) {
  Target all;
  all.name = "targets";
  all.rows = data.rows();
  return {all,
          data.targets,
          data.shard,
          data.selection.placement(0),
          data.total_weights,
          data.usage.mean_weight};
}

}  // namespace shardgp
