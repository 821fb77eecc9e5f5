#pragma once

#include "cli/console.hpp"
#include "core/team.hpp"
#include "options/option_value.hpp"
#include "options/options.hpp"

namespace shardgp {

constexpr int exit_stopped = 75;

/// One option of a command.
struct Argument {
  std::string name;
  std::string placeholder;  ///< empty for a switch
  std::string help;
  std::string fallback = {};
  bool required = false;
  bool several = false;  ///< it takes more than one word
  Names choices = {};    ///< for a shell to offer, where the placeholder does not list them

  [[nodiscard]] std::string explanation() const {
    return fallback.empty() ? help : help + " (default: " + fallback + ")";
  }
};

/// A command's options as they were given, and where to run it.
struct Invocation {
  OptionMap given;
  Team& team;
  const Console& console;

  [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
  [[nodiscard]] OptionValue value(const std::string& name, const std::string& fallback = "") const {
    return {name, has(name) ? given.at(name) : fallback};
  }
};

struct Command {
  std::string name;  ///< one word, or two
  std::string summary;
  std::string usage;
  std::string notes;  ///< shown under the options; it ends with an example
  std::vector<Argument> arguments;
  std::string positional;  ///< the argument that may be given without its name
  int (*run)(const Invocation&);

  [[nodiscard]] Names words() const {
    const std::size_t space = name.find(' ');
    return space == std::string::npos ? Names{name}
                                      : Names{name.substr(0, space), name.substr(space + 1)};
  }
};

Command train_command();
Command sweep_command();
std::vector<Command> model_commands();
Command inspect_command();
/// Whether these arguments of `inspect` name a model, and not a table.
bool inspects_a_model(const Names& words);
std::vector<Command> table_commands();
std::vector<Command> series_commands();
std::vector<Command> manual_commands();
/// All of those.
std::vector<Command> all_commands();

/// Refuses unknown, repeated, stray and missing arguments. Several words become one list.
OptionMap parse_arguments(const Command& command, const Names& words);
std::string help_text(const Command& command);

}  // namespace shardgp
