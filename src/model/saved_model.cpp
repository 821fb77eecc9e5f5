#include "model/saved_model.hpp"

#include "model/mixed_targets.hpp"

namespace shardgp {

void SavedModel::set_gps(std::vector<Entry> trained) {
  const bool are_latent = basis || trained[0].fitted.gp->mixing() != nullptr;
  (are_latent ? latents : targets) = std::move(trained);
  if (are_latent) targets = mixed_targets(*this);
}

StateDict SavedModel::save() const {
  StateDict entries;
  entries.set("columns", columns);
  entries.set("rows", rows);
  entries.nest("intake", save_fields(usage));
  entries.training_rows = training_rows;
  if (fingerprint) entries.set("training_rows_hash", *fingerprint);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    entries.nest(fmt::format("inputs/{}", i), save_fields(inputs[i]));
  if (basis) entries.nest("basis", basis->save());
  for (std::size_t i = 0; i < gps().size(); ++i) {
    StateDict target = gps()[i].fitted.save();
    target.set("steps", gps()[i].steps);
    for (const auto& [name, value] : gps()[i].findings) target.set("findings/" + name, value);
    entries.nest(fmt::format("targets/{}", i), target);
  }
  return entries;
}

SavedModel SavedModel::load(const StateDict& entries, GpMaker make_gp) {
  if (is_series(entries))
    fail(Fault::data,
         "this is the model of a series; use it with the series commands, or open it as a "
         "SeriesModel");
  SavedModel model{{},
                   entries.get<Names>("columns"),
                   entries.get<Index>("rows"),
                   {},
                   load_fields<RowUsage>(entries.part("intake"))};
  model.training_rows = entries.training_rows;
  if (entries.has("training_rows_hash"))
    model.fingerprint = entries.get<Index>("training_rows_hash");
  for (const StateDict& input : entries.numbered("inputs"))
    model.inputs.push_back(load_fields<Input>(input));
  std::vector<Entry> trained;
  for (const StateDict& target : entries.numbered("targets")) {
    Entry entry{FittedGp::load(target, make_gp), {}, target.get<Index>("steps")};
    const StateDict findings = target.part("findings");
    for (const auto& [name, value] : findings.values()) {
      entry.findings[name] = findings.get<double>(name);
    }
    trained.push_back(std::move(entry));
  }
  if (trained.empty()) fail(Fault::data, "the saved model has no targets");
  if (entries.has("basis/weights")) {
    model.basis = std::make_shared<const Basis>(Basis::load(entries.part("basis")));
    if (model.basis->size() != std::ssize(trained))
      fail(Fault::data, "the saved basis does not match the saved latent functions");
  }
  model.set_gps(std::move(trained));
  return model;
}

std::vector<std::size_t> spread_of_targets(const SavedModel& model, std::size_t most) {
  std::vector<std::size_t> positions(std::min(most, model.targets.size()));
  for (std::size_t k = 0; k < positions.size(); ++k)
    positions[k] = (2 * k + 1) * model.targets.size() / (2 * positions.size());
  return positions;
}

}  // namespace shardgp
