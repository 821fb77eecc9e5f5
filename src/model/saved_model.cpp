#include "model/saved_model.hpp"

namespace shardgp {

StateDict SavedModel::save() const {
  StateDict entries;
  entries.set("columns", columns);
  entries.set("rows", rows);
  entries.nest("intake", save_fields(usage));
  entries.training_rows = training_rows;
  if (fingerprint) entries.set("training_rows_hash", *fingerprint);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    entries.nest(fmt::format("inputs/{}", i), save_fields(inputs[i]));
  for (std::size_t i = 0; i < targets.size(); ++i) {
    StateDict target = targets[i].fitted.save();
    target.set("steps", targets[i].steps);
    for (const auto& [name, value] : targets[i].findings) target.set("findings/" + name, value);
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
  for (const StateDict& target : entries.numbered("targets")) {
    Entry entry{FittedGp::load(target, make_gp), {}, target.get<Index>("steps")};
    const StateDict findings = target.part("findings");
    for (const auto& [name, value] : findings.values()) {
      entry.findings[name] = findings.get<double>(name);
    }
    model.targets.push_back(std::move(entry));
  }
  if (model.targets.empty()) fail(Fault::data, "the saved model has no targets");
  return model;
}

}  // namespace shardgp
