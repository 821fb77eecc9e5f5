#include "options/settings.hpp"

#include <algorithm>

#include "core/version.hpp"
#include "files/ini.hpp"

namespace shardgp {
namespace {

using Form = Option::Form;
using Scope = Option::Scope;

std::string absolute(const std::string& path) {
  return path.empty() ? path : std::filesystem::absolute(path).lexically_normal().string();
}

// Texts that mean the same have the same canonical form.
std::string canonical(const Option& option, const std::string& text) {
  const std::string name = option.name;
  if (name == "kernel" || name == "likelihood") return Expression::parse(name, text).canonical();
  if (option.form == Form::path) return absolute(text);
  if (const auto flag = parse_flag(text)) return *flag ? "1" : "0";
  if (const auto integer = parse_integer(text)) return std::to_string(*integer);
  if (const auto number = parse_number(text)) return fmt::format("{}", *number);
  Names words = split_list(lowercase(text));
  if (name == "fix") std::ranges::sort(words);
  if (std::ranges::adjacent_find(words, std::not_equal_to()) == words.end()) words.resize(1);
  return join(words);
}

void require_same(OptionMap& given, const Option& option, const std::string& earlier,
                  const char* owner, const char* remedy) {
  const std::string key = option.name;
  const std::string& now = given.try_emplace(key, earlier).first->second;
  if (canonical(option, now) != canonical(option, earlier) && !(key == "method" && now == "auto")) {
    fail(Fault::options, "--{} is {}, but {} has {}; {}", key, shown(now), owner,
         earlier.empty() ? "none" : shown(earlier), remedy);
  }
  given[key] = earlier;
}

}  // namespace

OptionMap read_config(const Path& path, OptionTable table) {
  OptionMap settings;
  for (const auto& [key, value, place] : read_ini(path)) {
    const Form form = find_option(key, place, table).form;
    const auto [at, is_new] = settings.emplace(key, value);
    if (is_new) continue;
    if (form != Form::list && form != Form::paths) {
      fail(Fault::options, "{}: {} is set twice; keep one", place, shown(key));
    }
    at->second += ',' + value;
  }
  return settings;
}

std::string config_text(const OptionMap& resolved, OptionTable table) {
  std::string text = fmt::format("{} {} resolved them.\n", config_heading, version());
  for (const Option& option : table) {
    const std::string& value = resolved.at(option.name);
    const bool is_switch = option.form == Form::flag && option.scope == Scope::launch;
    if (!value.empty() && !is_switch) text += ini_line(option.name, value);
  }
  return text;
}

OptionMap resolve(const OptionMap& given, OptionTable table) {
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

Names input_files(const OptionMap& settings, OptionTable table) {
  Names files;
  for (const Option& option : table) {
    const auto given = settings.find(option.name);
    if (given == settings.end() || option.scope == Scope::launch || given->first == "init-from")
      continue;
    if (option.form == Form::path) files.push_back(given->second);
    if (option.form == Form::paths)
      std::ranges::move(split_list(given->second), std::back_inserter(files));
  }
  return files;
}

StateDict save_settings(const OptionMap& resolved, OptionTable table) {
  StateDict entries;
  for (const Option& option : table) {
    if (option.scope != Scope::launch) entries.set(option.name, resolved.at(option.name));
  }
  return entries;
}

OptionMap continue_settings(OptionMap given, const StateDict& saved, OptionTable table) {
  for (const Option& option : table) {
    if (option.scope == Scope::launch) continue;
    const std::string earlier =
        saved.has(option.name) ? saved.get<std::string>(option.name) : option.fallback;
    if (option.scope == Scope::kept) {
      given.try_emplace(option.name, earlier);
    } else {
      require_same(given, option, earlier, "the run being resumed",
                   table.data() == train_options().data()
                       ? "leave the option out, or start a new run, with --init-from to keep this "
                         "one's progress"
                       : "leave the option out, or start a new run");
    }
  }
  return given;
}

OptionMap inherit_settings(OptionMap given, const SavedModel& source) {
  Names targets;
  Names transforms;
  for (std::size_t i = 0; i < source.targets.size(); ++i) {
    targets.push_back(source.spec(i).target.name);
    transforms.emplace_back(source.spec(i).target.log ? "log" : "none");
  }
  const Design& design = source.spec().design;
  const OptionMap settled = {{"kernel", design.kernel},
                             {"likelihood", design.likelihood},
                             {"mean", design.mean},
                             {"transform", join_list(transforms)}};
  for (const auto& [key, value] : settled) {
    require_same(given, find_option(key, ""), value, "the model of --init-from",
                 "leave one of the two options out");
  }
  if (design.method == "deep" &&
      lowercase(given.try_emplace("method", "deep").first->second) == "deep") {
    given.try_emplace("layers", std::to_string(design.layers));
    if (design.width > 0) given.try_emplace("width", std::to_string(design.width));
  }
  given.try_emplace("target", join_list(targets));
  given.try_emplace("features", join_list(names_of(source.inputs)));
  given.try_emplace("missing", join_list(source.usage.missing));
  return given;
}

void check_combination(const TrainOptions& options) {
  const Design& design = options.design;
  const Expression call = Expression::parse("--likelihood", design.likelihood);
  const bool gaussian = call.name() == "gaussian";
  const bool variational = design.method == "auto" || design.takes_batches();
  if (!gaussian && !variational) {
    fail(Fault::options,
         "--method {} needs Gaussian noise, and the likelihood is {}; use --method svgp",
         design.method, call.name());
  }
  const bool has_tight =
      design.method == "auto" || design.method == "svgp" || design.method == "sgpr";
  if (design.bound == "tight" && !(gaussian && has_tight)) {
    fail(Fault::options,
         "--bound tight does not apply to {}; use it with sgpr or svgp and Gaussian noise",
         gaussian ? design.method : call.name());
  }
  if (design.pep_alpha != Design().pep_alpha && design.method != "pep") {
    fail(Fault::options, "--pep-alpha does not apply to --method {}; use --method pep",
         design.method);
  }
  if (std::ranges::count(options.transforms, "log") > 0 &&
      !(gaussian && noise_column(call).name.empty())) {
    fail(Fault::options,
         "--transform log needs Gaussian noise of one learned variance, not {}; for positive "
         "targets there is also --likelihood gamma",
         shown(design.likelihood));
  }
  if (!options.inducing_file.empty() && !options.init_from.empty()) {
    fail(Fault::options, "--inducing-file and --init-from both set the inducing points; give one");
  }
  if (options.holdout && !options.validation.empty())
    fail(Fault::options, "--holdout and --validation both set the validation rows; give one");
  const bool shapes_layers = design.layers > 0 || design.width > 0 || design.samples > 0;
  if (shapes_layers && design.method != "deep") {
    fail(Fault::options,
         "--layers, --width and --samples do not apply to --method {}; use --method deep",
         design.method);
  }
}

}  // namespace shardgp
