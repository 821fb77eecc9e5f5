#include "cli/model_text.hpp"
#include "cli/shared_options.hpp"
#include "job/run_files.hpp"
#include "methods/catalogue.hpp"
#include "methods/description.hpp"
#include "options/table_options.hpp"
#include "series/saved_series.hpp"
#include "tools/table_survey.hpp"

namespace shardgp {
namespace {

void inspect_model(const Invocation& call, const Path& path) {
  const Archive archive = read_model(path, call.console.warnings());
  Json json = {{"file", archive.kind}, {"format_version", archive.version}};
  const bool series = is_series(archive.entries);
  json.update(series ? describe(series::SavedSeries::load(archive.entries))
                     : describe(load_model(archive.entries)));
  call.console.print(call.value("json").flag() ? json_text(json)
                     : series ? series::model_text(series::SavedSeries::load(archive.entries))
                              : model_text(json));
}

bool is_model_or_run(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) || is_archive(path);
}

int inspect(const Invocation& call) {
  if (call.given.contains("data") == call.given.contains("model"))
    fail(Fault::options, "name one model or table; the usage is: shardgp inspect DIR|FILE");
  const Path path =
      call.given.contains("model") ? call.given.at("model") : call.value("data").list().at(0);
  bool is_model = call.given.contains("model");
  call.team.each([&] { is_model = is_model || is_model_or_run(path); });
  if (is_model) {
    call.team.leader([&] { inspect_model(call, path); });
    return 0;
  }
  const Json json = survey_table(read_table_files(call.value), call.team);
  call.console.print(call.value("json").flag() ? json_text(json) : table_text(json));
  for (const std::string& warning : json.value("warnings", Names())) call.console.warn(warning);
  return 0;
}

}  // namespace

bool inspects_a_model(const Names& words) {
  try {
    const OptionMap given = parse_arguments(inspect_command(), words);
    return !given.contains("data") || is_model_or_run(split_list(given.at("data")).at(0));
  } catch (const std::exception&) {
    return false;  // the command itself will say what is wrong
  }
}

Command inspect_command() {
  return {"inspect",
          "Show what a model learned, or what a table holds and how it is read",
          "DIR|FILE [--json]",
          "Example:\n  shardgp inspect run\n  shardgp inspect train.csv",
          concatenate(
              {{data_option(
                    "A table, a model file or a run's folder. The word --data may be left out."),
                model_option(), json_option()},
               reading_options()}),
          "data",
          inspect};
}

}  // namespace shardgp
