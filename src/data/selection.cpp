#include "data/selection.hpp"

#include <algorithm>

namespace shardgp {
namespace {

using Columns = std::vector<std::size_t>;

bool has(const Columns& columns, std::size_t column) {
  return std::ranges::count(columns, column) > 0;
}

Columns find_columns(const Table& table, const Names& wanted, const char* option) {
  Columns found;
  for (const std::string& name : wanted) {
    const auto column = table.find(name, true);
    if (!column) {
      fail(Fault::options, "{}: {} has no column {}{}; its columns are {}", option, table.title(),
           shown(name), did_you_mean(name, table.names()), some_of(table.names()));
    }
    if (has(found, *column)) fail(Fault::options, "{} names {} twice", option, shown(name));
    found.push_back(*column);
  }
  return found;
}

// Finds a column by its name or, in a file without a header, by the name's position in `order`.
std::optional<std::size_t> find_again(const Table& table, const std::string& name,
                                      const Names& order) {
  const auto named = table.find(name, false);
  if (named && table.has_header(*named)) {
    table.require_unique(*named);
    return named;
  }
  const auto placed = find_name(order, name, false);
  const bool fits = order.size() == table.names().size() || order.size() == table.own_columns();
  return placed && fits && !table.has_header(*placed) ? placed : std::nullopt;
}

std::size_t require(const Table& table, const std::string& name, const Names& order) {
  if (const auto column = find_again(table, name, order)) return *column;
  if (!table.has_header()) {
    fail(Fault::data,
         "{} has no header, and its {} columns do not match the training table's; add a header",
         table.title(), table.names().size());
  }
  fail(Fault::data, "{} has no column {}, which the model needs; its columns are {}", table.title(),
       shown(name), some_of(table.names()));
}

Input::Kind kind_of(const Table& table, std::size_t column) {
  const Content content = table.content(column);
  if (content == Content::garbled) {
    fail(
        Fault::data,
        "{}, column {} ({}): the cells look like numbers or dates, in a form that cannot be read "
        "safely; write plain numbers or dates such as 2024-01-31, or use --ignore or --categorical",
        table.title(), column + 1, shown(table.names()[column]));
  }
  if (content == Content::numbers) return Input::Kind::number;
  return content == Content::times ? Input::Kind::date : Input::Kind::category;
}

// Returns the columns that have a name and are not in `taken`.
Columns remaining(const Table& table, const Columns& taken, const Notify& notice) {
  Columns rest;
  for (std::size_t c = 0; c < table.names().size(); ++c) {
    if (has(taken, c)) continue;
    if (table.names()[c].empty()) {
      notice(fmt::format("Column {} has no name, and is left out.", c + 1));
    } else {
      rest.push_back(c);
    }
  }
  return rest;
}

}  // namespace

Names ColumnSelection::features() const {
  Names names;
  for (const Input& input : inputs) {
    if (!input.is_category()) names.push_back(input.column);
    for (const std::string& level : input.levels) names.push_back(input.column + '=' + level);
  }
  return names;
}

TargetColumns ColumnSelection::placement(std::size_t target) const {
  return {targets.empty() ? TargetColumns::absent : feature_count() + static_cast<Index>(target),
          has_noise ? width() - 1 : TargetColumns::absent};
}

void ColumnSelection::set_inputs(std::vector<Input> all) {
  inputs = std::move(all);
  Index first = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].first = std::exchange(first, first + inputs[i].width());
    fields[i].label = inputs[i].is_category();
    fields[i].time = inputs[i].kind == Input::Kind::date;
  }
  if (first > most_columns) {
    fail(Fault::data,
         "with a feature for each level of each category there are {}, and the limit is {}", first,
         most_columns);
  }
}

ColumnSelection choose_columns(const Table& table, const DataOptions& options, const Design& design,
                               const Notify& notice) {
  const Expression likelihood = Expression::parse("--likelihood", design.likelihood);
  const std::string noise_name = noise_column(likelihood).name;
  const Columns noise =
      find_columns(table, noise_name.empty() ? Names{} : Names{noise_name}, "--likelihood");
  const Columns ignored = find_columns(table, options.ignore, "--ignore");
  const Columns categorical = find_columns(table, options.categorical, "--categorical");
  Columns targets = find_columns(table, options.targets, "--target");
  Columns features = find_columns(table, options.features, "--features");

  Columns taken = targets;
  for (const Columns* more : {&ignored, &noise})
    taken.insert(taken.end(), more->begin(), more->end());
  Columns rest = remaining(
      table, taken, features.empty() ? notice : [](const std::string&) {});
  const auto beside = std::ranges::lower_bound(rest, table.own_columns());
  const auto first_target =
      beside != rest.end() || !targets.empty() || rest.empty() ? beside : beside - 1;
  if (targets.empty()) targets.assign(first_target, rest.end());
  if (features.empty()) features.assign(rest.begin(), first_target);
  std::erase_if(features, [&](std::size_t c) { return has(ignored, c); });
  if (features.empty() || targets.empty()) {
    fail(table.names().size() < 2 ? Fault::data : Fault::options,
         "training needs a target and at least one feature, and the columns of {} are {}",
         table.title(), some_of(table.names()));
  }

  ColumnSelection selection;
  selection.support = likelihood_kind(likelihood).support;
  selection.has_noise = !noise.empty();
  selection.drops_missing = options.files.reading.drops_missing;
  std::vector<Input> inputs;
  for (const std::size_t c : features) {
    inputs.push_back(
        {table.names()[c], has(categorical, c) ? Input::Kind::category : kind_of(table, c), {}, 0});
    selection.fields.push_back({c});
  }
  selection.set_inputs(std::move(inputs));
  for (const std::size_t c : targets) {
    if (has(features, c) || has(ignored, c) || has(noise, c)) {
      fail(Fault::options, "the target {} is also a feature, ignored or the noise; check --target",
           shown(table.names()[c]));
    }
    if (table.content(c) == Content::words && !is_categorical(selection.support)) {
      fail(Fault::data,
           "{}, column {} ({}): the target holds words; name another with --target, or for classes "
           "use --likelihood bernoulli or softmax",
           table.title(), c + 1, shown(table.names()[c]));
    }
    selection.targets.push_back(table.names()[c]);
    selection.fields.push_back({c, is_categorical(selection.support)});
  }
  for (const std::size_t c : noise) selection.fields.push_back({c});
  for (const Field& field : selection.fields) table.require_unique(field.column);
  return selection;
}

ColumnSelection match_inputs(const Table& table, const SavedModel& model) {
  ColumnSelection selection;
  const Names names = names_of(model.inputs);
  for (const std::string& name : names)
    selection.fields.push_back(
        {require(table, name, table.own_columns() == names.size() ? names : model.columns)});
  selection.set_inputs(model.inputs);
  return selection;
}

ColumnSelection match_columns(const Table& table, const SavedModel& model, bool with_targets) {
  ColumnSelection selection = match_inputs(table, model);
  selection.support = model.targets[0].fitted.gp->support();
  for (std::size_t i = 0; with_targets && i < model.targets.size(); ++i) {
    const Target& target = model.spec(i).target;
    const std::size_t beside = table.own_columns() + i;
    const bool by_place = table.names().size() == table.own_columns() + model.targets.size() &&
                          !table.has_header(beside);
    selection.targets.push_back(target.name);
    selection.fields.push_back(
        {by_place ? beside : require(table, target.name, model.columns), !target.labels.empty()});
  }
  const std::string& noise = model.spec().target.noise_column;
  selection.has_noise = !noise.empty() && (with_targets || find_again(table, noise, model.columns));
  if (selection.has_noise) selection.fields.push_back({require(table, noise, model.columns)});
  return selection;
}

}  // namespace shardgp
