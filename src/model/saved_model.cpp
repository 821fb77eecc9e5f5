#include "model/saved_model.hpp"

namespace shardgp {

Blocks SavedModel::save() const {
  Blocks blocks;
  blocks.set("columns", columns);
  blocks.set("rows", rows);
  blocks.nest("intake", save_fields(intake));
  for (std::size_t i = 0; i < inputs.size(); ++i)
    blocks.nest(fmt::format("inputs/{}", i), save_fields(inputs[i]));
  for (std::size_t i = 0; i < targets.size(); ++i) {
    Blocks target = targets[i].fitted.save();
    target.set("steps", targets[i].steps);
    for (const auto& [name, value] : targets[i].findings) target.set("findings/" + name, value);
    blocks.nest(fmt::format("targets/{}", i), target);
  }
  return blocks;
}

SavedModel SavedModel::load(const Blocks& blocks) {
  if (is_series(blocks))
    fail(Fault::data, "this is the model of a series; use it with the series commands");
  SavedModel model{{},
                   blocks.get<Names>("columns"),
                   blocks.get<Index>("rows"),
                   {},
                   load_fields<Intake>(blocks.part("intake"))};
  for (const Blocks& input : blocks.numbered("inputs"))
    model.inputs.push_back(load_fields<Input>(input));
  for (const Blocks& target : blocks.numbered("targets")) {
    Entry entry{Fitted::load(target), {}, target.get<Index>("steps")};
    const Blocks findings = target.part("findings");
    for (const auto& [name, value] : findings.values()) {
      entry.findings[name] = findings.get<double>(name);
    }
    model.targets.push_back(std::move(entry));
  }
  if (model.targets.empty()) fail(Fault::data, "the saved model has no targets");
  return model;
}

}  // namespace shardgp
