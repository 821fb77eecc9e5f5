#include "train/training_data.hpp"

#include <cmath>

namespace shardgp {
namespace {

Features scale_features(const Names& names, const Moments& moments, bool standardize,
                        const Notify& notice) {
  const Index d = std::ssize(names);
  Vector sd = moments.sd.head(d);
  for (Index c = 0; c < d; ++c) {
    if (sd[c] > 0) continue;
    notice(
        fmt::format("The feature {} is constant, so it tells the model nothing.", shown(names[c])));
    sd[c] = 1;
  }
  const Vector lowest = moments.lowest.head(d);
  const Vector highest = moments.highest.head(d);
  if (standardize) return {names, moments.mean.head(d), sd, Vector::Ones(d), lowest, highest};
  return {names, Vector::Zero(d), Vector::Ones(d), sd, lowest, highest};
}

void scale_target(Target& target, double mean, double sd, Support support,
                  const TrainOptions& options, const Notify& notice) {
  target.mean = mean;
  target.sd = sd;
  const bool zero_mean = options.design.mean == "zero";
  if (support == Support::real) {
    if (sd == 0) {
      notice(fmt::format("The target {} is constant.", shown(target.name)));
      sd = mean != 0 ? std::abs(mean) : 1;
    }
    if (!(sd > 1e-140 && std::hypot(sd, mean) < 1e140)) {
      fail(Fault::data,
           "the variance of {} is out of the range of floating-point numbers; rescale it",
           shown(target.name));
    }
    if (options.standardize) {
      target.centre = zero_mean ? 0 : mean;
      target.scale = sd;
    }
    target.level = (mean - target.centre) / target.scale;
    target.variance = std::pow(sd / target.scale, 2);
  } else if (support == Support::unit_interval) {
    target.level = std::log(mean / (1 - mean));
  } else if (!is_categorical(support)) {
    target.level = std::log(mean > 0 ? mean : 1e-3);
  }
}

}  // namespace

SavedModel TrainingData::blank_model() const {
  SavedModel model{{}, columns, rows(), {}};
  for (const std::string& name : selection.features)
    model.inputs.push_back({name, Input::Kind::number, {}, std::ssize(model.inputs)});
  return model;
}

std::vector<Target> outline_targets(const Table& table, const Selection& selection,
                                    const TrainOptions& options) {
  const Names& transforms = options.transforms;
  if (transforms.size() != 1 && transforms.size() != selection.targets.size()) {
    fail(Fault::options, "--transform has {} words for {} targets; give one, or one for each",
         transforms.size(), selection.targets.size());
  }
  std::vector<Target> targets(selection.targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    targets[i].name = selection.targets[i];
    targets[i].log = transforms[i % transforms.size()] == "log";
    if (selection.placements[i].noise == Placement::absent) continue;
    targets[i].noise_column = table.names()[selection.fields.back().column];
    targets[i].noise_is_sd =
        noise_column(Expression::parse("--likelihood", options.design.likelihood)).holds_sd;
  }
  return targets;
}

TrainingData load_training_data(Table& table, Selection selection, const TrainOptions& options,
                                const Storage& storage, const SavedModel* model, Team& team,
                                const Notify& notice) {
  std::vector<Target> targets = outline_targets(table, selection, options);
  const Support support = selection.support;
  const bool finds_labels = is_categorical(support) && model == nullptr;
  std::vector tallies(targets.size(),
                      LabelTally(support == Support::two_classes ? 2 : most_classes));
  auto shard = std::make_unique<Shard>(
      table, selection.fields, storage, team, [&](const Chunk& rows, const Words& words) {
        for (std::size_t i = 0; i < targets.size(); ++i) {
          check_target(rows, selection, i, model != nullptr ? model->spec(i).target : targets[i],
                       table, words);
          if (finds_labels) tallies[i].add(rows, selection.placements[i].target, words);
        }
      });

  std::vector<bool> logs(selection.width());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (finds_labels) tallies[i].settle(targets[i], table, team);
    logs[selection.placements[i].target] = targets[i].log;
  }
  const Moments moments = measure(*shard, logs, team);
  std::vector<double> mean_logs;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const auto [at, noise_at] = selection.placements[i];
    Target& target = targets[i];
    scale_target(target, moments.mean[at], moments.sd[at], support, options, notice);
    mean_logs.push_back(target.log ? moments.mean[at] : 0);
    if (noise_at == Placement::absent) continue;
    target.typical_noise =
        std::hypot(moments.mean[noise_at], target.noise_is_sd ? moments.sd[noise_at] : 0);
  }
  Features features = scale_features(selection.features, moments, options.standardize, notice);
  return {std::move(selection), table.names(),      std::move(shard),
          std::move(features),  std::move(targets), std::move(mean_logs)};
}

}  // namespace shardgp
