#include "options/option.hpp"
#include <algorithm>
#include <filesystem>
#include "core/expression.hpp"

namespace shardgp {
namespace {

// Returns a canonical form of an option's value, which is equal for texts that mean the same.
std::string canonical(const Option& option, const std::string& text) {
  if (option.placeholder == "EXPR") return Expression::parse(option.name, text).canonical();
  if (option.form == Option::Form::path)
    return text.empty() ? text : std::filesystem::absolute(text).lexically_normal().string();
  if (const auto flag = parse_flag(text)) return *flag ? "1" : "0";
  if (const auto integer = parse_integer(text)) return std::to_string(*integer);
  if (const auto number = parse_number(text)) return fmt::format("{}", *number);
  if (option.form == Option::Form::value && lowercase(text) == "none") return "auto";
  Names words = split_list(lowercase(text));
  if (option.name == "fix") std::ranges::sort(words);
  if (std::ranges::adjacent_find(words, std::not_equal_to()) == words.end()) words.resize(1);
  return join(words);
}

}  // namespace

OptionTable with_topic(const std::string& topic, OptionTable options) {
  for (Option& option : options) option.topic = topic;
  return options;
}

OptionTable concatenate(const std::vector<OptionTable>& tables) {
  OptionTable all;
  for (const OptionTable& table : tables) all.insert(all.end(), table.begin(), table.end());
  return all;
}

OptionTable common_first(OptionTable table, const Names& names) {
  OptionTable common;
  for (const std::string& name : names) common.push_back(find_option(table, name));
  std::erase_if(table,
                [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
  return concatenate({with_topic("Common options", common), table});
}

Option required(Option option) {
  option.is_required = true;
  return option;
}

Option left_open_by(std::string value, Option option) {
  option.open_value = std::move(value);
  return option;
}

const Option& find_option(const OptionTable& table, const std::string& key,
                          const std::string& place) {
  const auto found = std::ranges::find(table, key, &Option::name);
  if (found != table.end()) return *found;
  Names known;
  for (const Option& option : table) {
    if (std::ranges::count(known, option.name) == 0) known.push_back(option.name);
  }
  fail(Fault::options, "{}: unknown key {}{}; the keys are {}", place, shown(key),
       did_you_mean(key, known), join(known));
}

bool same_value(const Option& option, const std::string& a, const std::string& b) {
  return canonical(option, a) == canonical(option, b);
}

OptionReader::OptionReader(const OptionTable& table, const OptionMap& given)
    : table_(table), given_(given) {
  for (const auto& [key, text] : given) find_option(table, key);
}

OptionValue OptionReader::operator()(const std::string& name) const {
  const auto found = given_.find(name);
  return {name, found != given_.end() ? found->second : find_option(table_, name).fallback};
}

bool OptionReader::offers(const std::string& name) const {
  return std::ranges::count(table_, name, &Option::name) > 0;
}

StateDict as_entries(const OptionMap& options) {
  StateDict entries;
  for (const auto& [key, value] : options) entries.set(key, value);
  return entries;
}

OptionMap as_options(const StateDict& entries) {
  OptionMap options;
  for (const auto& [key, value] : entries.values()) options[key] = entries.get<std::string>(key);
  return options;
}

void require_same_on_all_ranks(const OptionMap& options, Team& team) {
  const OptionMap leaders = as_options(team.from_leader([&] { return as_entries(options); }));
  team.each([&] {
    const auto [mine, theirs] = std::ranges::mismatch(options, leaders);
    if (mine == options.end() && theirs == leaders.end()) return;
    const bool is_mine =
        theirs == leaders.end() || (mine != options.end() && mine->first < theirs->first);
    fail(Fault::options, "rank {} and rank 0 differ in the option {}", team.rank(),
         (is_mine ? mine : theirs)->first);
  });
}

}  // namespace shardgp
