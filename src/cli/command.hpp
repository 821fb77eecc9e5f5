#pragma once

#include "cli/console.hpp"
#include "core/team.hpp"
#include "options/option.hpp"

namespace shardgp {

constexpr int exit_stopped = 75;

/// What a command runs with: its options, its ranks and its console.
struct Invocation {
  const OptionMap& given;
  OptionReader value;  ///< Looks up an option's value, or else its default.
  Team& team;
  const Console& console;
};

struct Command {
  std::string name;  ///< one word, or two
  std::string summary;
  std::string usage;
  std::string notes;  ///< shown under the options; it ends with an example
  OptionTable options;
  std::string positional;  ///< the option that may be given without its name
  int (*run)(const Invocation&);

  [[nodiscard]] Names words() const {
    const std::size_t space = name.find(' ');
    return space == std::string::npos ? Names{name}
                                      : Names{name.substr(0, space), name.substr(space + 1)};
  }
};

Command train_command();
Command sweep_command();
std::vector<Command> score_commands();
std::vector<Command> model_commands();
std::vector<Command> decision_commands();
Command inspect_command();
/// Returns whether these arguments of `inspect` name a model rather than a table.
bool inspects_a_model(const Names& words);
std::vector<Command> table_commands();
std::vector<Command> series_commands();
std::vector<Command> manual_commands();
/// Returns every command of the program.
std::vector<Command> all_commands();

/// Parses a command's arguments, and refuses unknown, repeated, stray and missing ones. Several
/// paths given for one option are joined into one list.
OptionMap parse_arguments(const Command& command, const Names& words);
}  // namespace shardgp
