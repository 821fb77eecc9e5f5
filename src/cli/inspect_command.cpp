#include "cli/command.hpp"
#include "cli/model_text.hpp"
#include "io/description.hpp"

namespace shardgp {
namespace {

int inspect(const Invocation& call) {
  call.team.leader([&] {
    const Archive archive = read_model(call.given.at("model"), call.console.warnings());
    const SavedModel model = SavedModel::load(archive.blocks);
    Json json = {{"file", archive.kind}, {"format_version", format_version}};
    json.update(describe(model));
    call.console.print(call.has("json") ? json_text(json) : model_text(model));
  });
  return 0;
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Show what a model is and what it learned",
          "DIR|FILE [--json]",
          "Example:\n  shardgp inspect run",
          {{"model", "DIR", "a run's folder, or a model or checkpoint file", "", true},
           {"json", "", "print JSON and nothing else"}},
          "model",
          inspect};
}

}  // namespace shardgp
