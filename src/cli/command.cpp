#include "cli/command.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <sstream>

namespace shardgp {
namespace {

namespace po = boost::program_options;

po::options_description describe(const Command& command) {
  constexpr unsigned line_width = 100;
  po::options_description description("Options", line_width);
  for (const Argument& argument : command.arguments) {
    const std::string help = argument.explanation();
    const char* name = argument.name.c_str();
    if (argument.placeholder.empty()) {
      description.add_options()(name, help.c_str());
      continue;
    }
    auto* words = po::value<Names>()->value_name(argument.placeholder);
    description.add_options()(name, argument.several ? words->multitoken() : words, help.c_str());
  }
  description.add_options()("help,h", "show this text");
  return description;
}

std::vector<po::option> split(const Command& command, const Names& words) {
  const po::options_description description = describe(command);
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    fail(Fault::options, "{} has no option {}; 'shardgp {} --help' lists them", command.name,
         shown(error.get_option_name()), command.name);
  } catch (const po::error& error) {
    fail(Fault::options, "{}; see 'shardgp {} --help'", error.what(), command.name);
  }
}

}  // namespace

OptionMap parse_arguments(const Command& command, const Names& words) {
  OptionMap given;
  for (const po::option& option : split(command, words)) {
    const bool named = !option.string_key.empty();
    const std::string name = named ? option.string_key : command.positional;
    const auto argument = std::ranges::find(command.arguments, name, &Argument::name);
    if (argument == command.arguments.end() || (!named && given.contains(name))) {
      fail(Fault::options, "unexpected argument {}; the usage is: shardgp {} {}",
           shown(join(option.original_tokens, " ")), command.name, command.usage);
    }
    const std::string first = option.value.empty() ? "true" : option.value[0];
    if (first.empty() || first.starts_with("--")) fail(Fault::options, "--{} needs a value", name);
    const std::string value = argument->several ? join_list(option.value) : first;
    const auto [at, is_new] = given.emplace(name, value);
    if (!is_new && !argument->several) fail(Fault::options, "--{} is given twice; keep one", name);
    if (!is_new) at->second += ',' + value;
  }
  for (const Argument& argument : command.arguments) {
    if (!argument.required || given.contains(argument.name)) continue;
    fail(Fault::options, "{} is missing; the usage is: shardgp {} {}",
         argument.name == command.positional ? argument.placeholder : "--" + argument.name,
         command.name, command.usage);
  }
  return given;
}

std::string help_text(const Command& command) {
  std::ostringstream options;
  options << describe(command);
  return fmt::format("Usage: shardgp {} {}\n\n{}.\n\n{}\n{}\n", command.name, command.usage,
                     command.summary, options.str(), command.notes);
}

std::vector<Command> all_commands() {
  std::vector<Command> commands = {train_command()};
  for (const auto& group : {model_commands(),
                            {sweep_command(), inspect_command()},
                            table_commands(),
                            series_commands(),
                            manual_commands()})
    commands.insert(commands.end(), group.begin(), group.end());
  return commands;
}

}  // namespace shardgp
