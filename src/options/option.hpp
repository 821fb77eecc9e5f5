#pragma once

#include <map>
#include "core/team.hpp"
#include "options/option_value.hpp"

namespace shardgp {

/// Options as users give them: keys without dashes, and values as text.
using OptionMap = std::map<std::string, std::string>;

/// The definition of one option. The command line, its help, config files and checkpoints are all
/// driven by tables of these definitions.
struct Option {
  /// What `--resume` does with the option.
  enum class Scope {
    model,  ///< It is taken from the checkpoint, and may not change.
    kept,   ///< It is taken from the checkpoint, unless it is given again.
    launch  ///< It holds for one launch only.
  };
  enum class Form { value, list, path, paths, flag };

  std::string name;
  std::string placeholder;  ///< The name of the value in the help, such as `FILE`.
  std::string fallback;     ///< The default value.
  Scope scope = Scope::launch;
  Form form = Form::value;
  std::string help;
  Names choices = {};  ///< Values for shell completion, if the placeholder does not list them.
  bool is_required = false;
  std::string topic = "Options";  ///< The heading under which the help lists the option.
  /// A value that leaves the choice to a new run, and that a resumed run replaces with its own.
  std::string open_value = {};
  bool repeats = false;  ///< Whether it may be given several times, to make a list.
  /// Whether config.ini leaves it out, so that the file also serves on other machines.
  bool is_local = false;
};

using OptionTable = std::vector<Option>;

/// Returns the options with `topic` as their heading in the help.
OptionTable with_topic(const std::string& topic, OptionTable options);
OptionTable concatenate(const std::vector<OptionTable>& tables);
/// Moves the named options to the front, under the heading "Common options".
OptionTable common_first(OptionTable table, const Names& names);
Option required(Option option);
Option left_open_by(std::string value, Option option);

/// Returns the option called `key`. Refuses an unknown key, with a message that names the `place`
/// where the key was given.
const Option& find_option(const OptionTable& table, const std::string& key,
                          const std::string& place = "the options");

/// Whether two texts mean the same as values of this option.
bool same_value(const Option& option, const std::string& a, const std::string& b);

/// Looks up the value of any option in a table: the value that was given, or else the default.
class OptionReader {
 public:
  /// Refuses keys that the table lacks. Both arguments must outlive the reader.
  OptionReader(const OptionTable& table, const OptionMap& given);

  [[nodiscard]] OptionValue operator()(const std::string& name) const;
  [[nodiscard]] bool offers(const std::string& name) const;

 private:
  const OptionTable& table_;
  const OptionMap& given_;
};

StateDict as_entries(const OptionMap& options);
OptionMap as_options(const StateDict& entries);

/// Refuses options that differ between the ranks. Collective.
void require_same_on_all_ranks(const OptionMap& options, Team& team);

}  // namespace shardgp
