#include "options/config_file.hpp"
#include "core/version.hpp"
#include "files/ini.hpp"
#include "options/saved_options.hpp"

namespace shardgp {

OptionMap read_config(const Path& path, const OptionTable& table) {
  OptionMap given;
  for (const auto& [key, value, place] : read_ini(path)) {
    if (key == earlier_run_key && std::ranges::count(table, key, &Option::name) == 0) {
      fail(Fault::options,
           "{}: unknown key {}. If `update` made this file, it holds no options for training; use "
           "the config.ini of the run that was trained",
           place, shown(key));
    }
    const Option::Form form = find_option(table, key, place).form;
    const auto [at, is_new] = given.emplace(key, value);
    if (is_new) continue;
    if (form != Option::Form::list && form != Option::Form::paths) {
      fail(Fault::options, "{}: {} is set twice; keep one", place, shown(key));
    }
    at->second += ',' + value;
  }
  return given;
}

std::string config_text(const OptionMap& given, const OptionTable& table) {
  const OptionMap resolved = resolve(given, table);
  std::string text = fmt::format("{} {} resolved them.\n", config_heading, version());
  for (const Option& option : table) {
    const std::string& value = resolved.at(option.name);
    const bool is_switch =
        option.form == Option::Form::flag && option.scope == Option::Scope::launch;
    if (!value.empty() && !is_switch && !option.is_local) text += ini_line(option.name, value);
  }
  return text;
}

}  // namespace shardgp
