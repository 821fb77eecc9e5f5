#include "analysis/loaded_model.hpp"
#include "data/stored_rows.hpp"
#include "job/run_files.hpp"
#include "linalg/blas_threads.hpp"
#include "methods/catalogue.hpp"
#include "methods/device_check.hpp"
#include "methods/devices.hpp"
#include "methods/neighbours.hpp"

namespace shardgp {

LoadedModel::LoadedModel(SavedModel saved, Path path, const Cores& cores, const Device& device)
    : SavedModel(std::move(saved)), source(std::move(path)) {
  const blas::OneThread one_thread;
  static_cast<ModelPredictors&>(*this) = make_predictors(*this, cores, device);
}

LoadedModel LoadedModel::open(const Path& path, const Context& context, const Notify& warn,
                              bool on_gpu) {
  Team& team = context.team;
  SavedModel saved = load_model(team.from_leader([&] { return read_model(path, warn).entries; }));
  if (on_gpu) require_gpu_support(saved.gps()[0].spec().design);
  const auto device = open_device(on_gpu, team, [](const std::string&) {});
  load_kept_rows(saved, team);
  saved.training_rows = nullptr;
  std::unique_ptr<LoadedModel> model;
  team.each([&] {
    const FittedGp& first = saved.gps()[0].fitted;
    device->require_room({first.gp->last().m, first.gp->last().latents, std::ssize(saved.gps())});
    if (on_gpu) check_prediction(*device, first, context.threads);
    model = std::make_unique<LoadedModel>(std::move(saved), path, Cores(context.threads), *device);
  });
  return std::move(*model);
}

LoadedModel LoadedModel::open_whole(const Path& path, const Context& context, const Notify& warn) {
  Team& team = context.team;
  SavedModel saved = load_model(team.from_leader([&] { return read_model(path, warn).entries; }));
  if (saved.fingerprint) keep_whole_table(saved, *shard_of(saved, team), team);
  std::unique_ptr<LoadedModel> model;
  team.each([&] {
    model = std::make_unique<LoadedModel>(std::move(saved), path, Cores(context.threads));
  });
  return std::move(*model);
}

LoadedModel LoadedModel::with_neighbours(const OptionValue& count) const {
  const std::optional<Index> wanted = read_neighbours(count);
  if (!wanted) return *this;
  SavedModel saved = *this;
  set_prediction_neighbours(saved, *wanted);
  return LoadedModel(std::move(saved), source);
}

void LoadedModel::fetch_for(const Chunk& wanted, const Context& context) const {
  for (const auto& one : predictors) one->fetch_for(wanted, context);
}

LoadedModel LoadedModel::only(const Names& names) const {
  const Names all = target_names();
  if (names == all) return *this;
  LoadedModel part = *this;
  part.is_part = true;
  part.targets.clear();
  part.predictors.clear();
  for (const std::string& name : names) {
    const auto found = find_name(all, name, false);
    if (!found)
      fail(Fault::options, "the model has no target {}; its targets are {}", shown(name),
           some_of(all));
    part.targets.push_back(targets[*found]);
    part.predictors.push_back(predictors[*found]);
  }
  return part;
}

}  // namespace shardgp
