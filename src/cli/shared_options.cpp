#include "cli/shared_options.hpp"
#include "cli/launch.hpp"
#include "methods/devices.hpp"
#include "options/config_file.hpp"
#include "options/job_options.hpp"

namespace shardgp {

Option model_option() {
  return {"model",
          "DIR",
          "",
          Option::Scope::launch,
          Option::Form::path,
          "A run's folder, a model file or a checkpoint."};
}

Option json_option() { return flag_option("json", "Print JSON, and nothing else."); }

Option flag_option(const std::string& name, const std::string& help) {
  return {name, "", "false", Option::Scope::launch, Option::Form::flag, help};
}

Option data_option(const std::string& help) {
  return {"data", "FILE...", "", Option::Scope::launch, Option::Form::paths, help};
}

Option out_option(const std::string& help) {
  return required({"out", "FILE", "", Option::Scope::launch, Option::Form::path, help});
}

OptionTable with_config(OptionTable table) {
  table.push_back(
      {.name = "config",
       .placeholder = "FILE",
       .fallback = "",
       .help = "An INI file whose keys are these options. The command line wins over it.",
       .topic = table.front().topic});
  return table;
}

OptionMap values_with_config(const Invocation& call, const OptionTable& table,
                             const std::function<void(const OptionMap&)>& check) {
  OptionMap given = call.given;
  if (given.erase("config") > 0) {
    const std::string path = call.value("config").text();
    OptionMap from_file;
    call.team.each([&] {
      from_file = read_config(path, table);
      try {
        check(from_file);
      } catch (const Error& error) {
        fail(error.fault(), "{}: {}", path, error.what());
      }
    });
    if (given.contains("resume")) from_file.erase("overwrite");
    if (given.contains("overwrite")) from_file.erase("resume");
    given.merge(from_file);
  }
  require_same_on_all_ranks(given, call.team);
  return given;
}

OptionMap job_option_values(const Invocation& call, const OptionTable& table,
                            const std::function<void(const OptionMap&)>& check) {
  OptionMap given = values_with_config(call, table, check);
  if (!given.contains("out")) fail(Fault::options, "--out is missing; name a folder for the run");
  return given;
}

Context context_of(const Invocation& call) {
  const Context context{call.team, read_threads(call.value),
                        call.value.offers("seed") ? read_seed(call.value) : 0};
  check_launch(call, context.threads);
  return context;
}

LoadedModel open_model(const Invocation& call) {
  const LoadedModel model =
      LoadedModel::open(call.value("model").text(), {call.team, read_threads(call.value)},
                        call.console.warnings(), read_uses_gpu(call.value));
  return call.value.offers("neighbours") ? model.with_neighbours(call.value("neighbours")) : model;
}

void say_written(const Invocation& call, Index count, const char* noun, const char* of_what) {
  const std::string& out = call.given.at("out");
  if (is_stream(out)) return;
  call.console.say(fmt::format("Wrote {}{} to {}.", count_of(count, noun), of_what, out));
}

}  // namespace shardgp
