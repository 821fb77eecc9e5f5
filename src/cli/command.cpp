#include "cli/command.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <sstream>

namespace shardgp {
namespace {

namespace po = boost::program_options;

po::options_description syntax_of(const Command& command) {
  po::options_description syntax;
  for (const Option& option : command.options) {
    if (option.form == Option::Form::flag) {
      syntax.add_options()(option.name.c_str(), "");
      continue;
    }
    auto* words = po::value<Names>();
    syntax.add_options()(option.name.c_str(),
                         option.form == Option::Form::paths ? words->multitoken() : words);
  }
  return syntax;
}

std::vector<po::option> split(const Command& command, const Names& words) {
  const po::options_description description = syntax_of(command);
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    Names known;
    for (const Option& option : command.options) known.push_back(option.name);
    const std::string typed = error.get_option_name();
    const std::size_t start = std::min(typed.find_first_not_of('-'), typed.size());
    const std::string name = typed.substr(start, typed.find('=') - start);
    fail(Fault::options, "{} has no option {}{}; 'shardgp {} --help' lists them", command.name,
         shown(typed), did_you_mean(name, known, "--"), command.name);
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
    const auto argument = std::ranges::find(command.options, name, &Option::name);
    if (argument == command.options.end() || (!named && given.contains(name))) {
      fail(Fault::options, "unexpected argument {}; the usage is: shardgp {} {}",
           shown(join(option.original_tokens, " ")), command.name, command.usage);
    }
    const std::string first = option.value.empty() ? "true" : option.value[0];
    if (first.empty() || first.starts_with("--")) fail(Fault::options, "--{} needs a value", name);
    const bool takes_several = argument->form == Option::Form::paths;
    const std::string value = takes_several ? join_list(option.value) : first;
    const auto [at, is_new] = given.emplace(name, value);
    if (!is_new && !takes_several && !argument->repeats)
      fail(Fault::options, "--{} is given twice; keep one", name);
    if (!is_new) at->second += ',' + value;
  }
  for (const Option& argument : command.options) {
    if (!argument.is_required || given.contains(argument.name)) continue;
    fail(Fault::options, "{} is missing; the usage is: shardgp {} {}",
         argument.name == command.positional ? argument.placeholder : "--" + argument.name,
         command.name, command.usage);
  }
  return given;
}

std::vector<Command> all_commands() {
  std::vector<Command> commands = {train_command()};
  for (const auto& group : {score_commands(),
                            model_commands(),
                            decision_commands(),
                            {sweep_command(), inspect_command()},
                            table_commands(),
                            series_commands(),
                            manual_commands()})
    commands.insert(commands.end(), group.begin(), group.end());
  return commands;
}

}  // namespace shardgp
