#include "options/saved_options.hpp"
#include <algorithm>
#include <filesystem>

namespace shardgp {
namespace {

using Form = Option::Form;
using Scope = Option::Scope;

std::string absolute(const std::string& path) {
  return path.empty() ? path : std::filesystem::absolute(path).lexically_normal().string();
}

}  // namespace

OptionMap resolve(const OptionMap& given, const OptionTable& table) {
  OptionMap resolved = given;
  for (const Option& option : table) {
    std::string& value = resolved.try_emplace(option.name, option.fallback).first->second;
    if (option.form == Form::path) value = absolute(value);
    if (option.form != Form::paths) continue;
    Names paths = split_list(value);
    std::ranges::transform(paths, paths.begin(), absolute);
    value = join_list(paths);
  }
  return resolved;
}

Names input_files(const OptionMap& given, const OptionTable& table) {
  Names files;
  for (const Option& option : table) {
    const auto found = given.find(option.name);
    if (found == given.end() || option.scope == Scope::launch || found->first == "init-from")
      continue;
    if (option.form == Form::path) files.push_back(found->second);
    if (option.form == Form::paths)
      std::ranges::move(split_list(found->second), std::back_inserter(files));
  }
  return files;
}

StateDict save_options(const OptionMap& given, const OptionTable& table) {
  OptionMap kept = resolve(given, table);
  for (const Option& option : table) {
    if (option.scope == Scope::launch) kept.erase(option.name);
  }
  return as_entries(kept);
}

OptionMap resume_options(OptionMap given, const StateDict& saved, const OptionTable& table,
                         const char* remedy) {
  for (const Option& option : table) {
    if (option.scope == Scope::launch) continue;
    // A checkpoint of an earlier release lacks the options that were added since.
    const std::string earlier =
        saved.has(option.name) ? saved.get<std::string>(option.name) : option.fallback;
    if (option.scope == Scope::kept) {
      given.try_emplace(option.name, earlier);
    } else {
      keep_earlier_value(given, option, earlier, "the run being resumed", remedy);
    }
  }
  return given;
}

void keep_earlier_value(OptionMap& given, const Option& option, const std::string& earlier,
                        const char* owner, const char* remedy) {
  std::string& now = given.try_emplace(option.name, earlier).first->second;
  const bool is_left_open = !now.empty() && lowercase(now) == option.open_value;
  if (!is_left_open && !same_value(option, now, earlier)) {
    fail(Fault::options, "--{} is {}, but {} has {}; {}", option.name, shown(now), owner,
         earlier.empty() ? "none" : shown(earlier), remedy);
  }
  now = earlier;
}

}  // namespace shardgp
