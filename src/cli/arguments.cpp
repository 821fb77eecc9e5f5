#include "cli/arguments.hpp"

#include "kernels/catalogue.hpp"
#include "options/settings.hpp"

namespace shardgp {

Argument argument_of(const Option& option) {
  const std::map<std::string, Names> choices = {
      {"method", method_names()}, {"kernel", kernel_names()}, {"likelihood", likelihood_names()}};
  return {option.name,
          option.placeholder,
          option.help,
          option.form == Option::Form::flag ? "" : option.fallback,
          false,
          option.form == Option::Form::paths,
          choices.contains(option.name) ? choices.at(option.name) : Names()};
}

Argument model_argument(bool required) {
  return {"model", "DIR", "a run's folder, or a model or checkpoint file", "", required};
}
Argument json_argument() { return {"json", "", "print JSON and nothing else"}; }
Argument table_out_argument() {
  return {"out", "FILE", "HDF5 if it ends in .h5, and otherwise CSV", "", true};
}

std::vector<Argument> job_arguments(OptionTable table) {
  std::vector<Argument> arguments = {
      {"config", "FILE", "an INI file with these options as its keys; the command line wins"}};
  for (const Option& option : table) arguments.push_back(argument_of(option));
  return arguments;
}

OptionMap job_settings(const Invocation& call, OptionTable table) {
  OptionMap settings = call.given;
  if (settings.erase("config") > 0) {
    const std::string path = call.given.at("config");
    OptionMap from_file;
    call.team.each([&] { from_file = read_config(path, table); });
    try {  // its values must be valid even where they are overridden
      read_options(from_file, table);
    } catch (const Error& error) {
      fail(error.fault(), "{}: {}", path, error.what());
    }
    if (settings.contains("resume")) from_file.erase("overwrite");
    if (settings.contains("overwrite")) from_file.erase("resume");
    settings.merge(from_file);
  }
  if (!settings.contains("out"))
    fail(Fault::options, "--out is missing; name a folder for the run");
  return settings;
}

std::vector<Argument> with_reading(std::vector<Argument> own) {
  for (const Option& option : reading_options()) own.push_back(argument_of(option));
  return own;
}

TableFiles table_files(const Invocation& call) {
  OptionMap settings = {{"data", call.value("data").text()}};
  for (const Option& option : reading_options())
    settings[option.name] = option.value_in(call.given).text();
  return read_options(settings).data;
}

void say_written(const Invocation& call, Index count, const char* what) {
  const std::string& out = call.given.at("out");
  if (!is_stream(out)) call.console.say(fmt::format("Wrote {} {} to {}.", count, what, out));
}

}  // namespace shardgp
