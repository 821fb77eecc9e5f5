#include "data/selection.hpp"

#include <algorithm>

#include "data/omissions.hpp"

namespace shardgp {
namespace {

using Columns = std::vector<std::size_t>;

bool has(const Columns& columns, std::size_t column) {
  return std::ranges::count(columns, column) > 0;
}

// Finds the column of an option that takes one, if the option is given.
Columns find_one(const Table& table, const std::string& name, const char* option) {
  Columns found = find_columns(table, name.empty() ? Names{} : Names{name}, option);
  if (found.size() > 1) fail(Fault::options, "{} takes one column, not {}", option, shown(name));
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
  refuse_if_unreadable(table, name, "the model");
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
    fail(Fault::data,
         "{}, column {} ({}): the cells look like numbers or dates, in a form that cannot be read "
         "safely; write plain numbers or dates such as 2024-01-31, say how dates are written with "
         "--date-format, or use "
         "--ignore or --categorical",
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

// Refuses a column that is given two of the roles in `roles`, each of which is an option's columns.
void refuse_double_roles(const Table& table,
                         const std::vector<std::pair<const char*, const Columns*>>& roles) {
  for (auto role = roles.begin(); role != roles.end(); ++role) {
    for (auto other = role + 1; other != roles.end(); ++other) {
      const auto shared = std::ranges::find_first_of(*role->second, *other->second);
      if (shared == role->second->end()) continue;
      fail(Fault::options, "the column {} is in both {} and {}; give it one role",
           shown(table.names()[*shared]), role->first, other->first);
    }
  }
}

// Marks the inputs that `--sphere` names. `features` are the inputs' columns.
void mark_sphere(const Table& table, const Names& items, const Columns& features,
                 std::vector<Input>& inputs) {
  const Columns pair = find_columns(table, items, "--sphere");
  if (pair.empty()) return;
  if (pair.size() != 2)
    fail(Fault::options, "--sphere takes two columns, the longitude and then the latitude");
  if (lowercase(table.names()[pair[0]]).starts_with("lat") &&
      lowercase(table.names()[pair[1]]).starts_with("lon"))
    fail(Fault::options, "--sphere takes the longitude first, and then the latitude; swap them");
  for (const std::size_t column : pair) {
    const auto place = std::ranges::find(features, column) - features.begin();
    if (place == std::ssize(features) || inputs[place].kind != Input::Kind::number) {
      fail(Fault::options, "--sphere needs two inputs that hold numbers, and {} is not one",
           shown(table.names()[column]));
    }
    inputs[place].kind = column == pair[0] ? Input::Kind::longitude : Input::Kind::latitude;
  }
}

void add_targets(const Table& table, const Columns& targets, ColumnSelection& selection) {
  for (const std::size_t c : targets) {
    if (table.content(c) == Content::words && !is_categorical(selection.support)) {
      fail(Fault::data,
           "{}, column {} ({}): the target holds words; name another with --target, or for classes "
           "use --likelihood bernoulli or softmax",
           table.title(), c + 1, shown(table.names()[c]));
    }
    selection.targets.push_back(table.names()[c]);
    selection.fields.push_back({c, is_categorical(selection.support)});
  }
}

}  // namespace

Columns find_columns(const Table& table, const Names& items, const char* option) {
  Columns found;
  Columns named_singly;
  for (const std::string& item : items) {
    const Columns columns = table.find_all(item);
    if (columns.empty()) {
      refuse_if_unreadable(table, item, option);
      fail(Fault::options, "{}: {} has no column {}{}; its columns are {}", option, table.title(),
           shown(item), did_you_mean(item, table.names()), some_of(table.names()));
    }
    if (table.find(item, true)) {
      if (has(named_singly, columns[0]))
        fail(Fault::options, "{} names {} twice", option, shown(item));
      named_singly.push_back(columns[0]);
    }
    for (const std::size_t column : columns) {
      if (!has(found, column)) found.push_back(column);
    }
  }
  return found;
}

std::vector<Field> ColumnSelection::fields_with_gaps() const {
  std::vector<Field> all = fields;
  for (std::size_t f = 0; f < all.size(); ++f) {
    const bool is_input = f < inputs.size();
    const bool is_target = !is_input && f < inputs.size() + targets.size();
    all[f].gaps = drops_missing || (imputes && is_input) || (takes_empty_cells && is_target);
  }
  return all;
}

bool ColumnSelection::is_used(const Chunk& rows, Index i) const {
  const auto cells = (*rows.cells).col(i).tail(fields.size());
  const auto is_empty = cells.segment(std::ssize(inputs), targets.size()).array().isNaN();
  const auto others = cells.tail(fields.size() - inputs.size() - targets.size());
  return (imputes || !cells.head(inputs.size()).hasNaN()) &&
         !(keeps_empty_cells() ? is_empty.all() : is_empty.any()) && !others.hasNaN() &&
         !(has_weights && others[others.size() - 1] == 0);
}

Names ColumnSelection::features() const {
  Names names;
  for (const Input& input : inputs) {
    if (!input.is_category()) names.push_back(input.column);
    if (input.kind == Input::Kind::longitude) names.push_back(input.column + "=(sphere)");
    if (!input.is_category() && input.marks_missing)
      names.push_back(input.column + '=' + Input::missing_level);
    for (const std::string& level : input.levels) names.push_back(input.column + '=' + level);
  }
  return names;
}

TargetColumns ColumnSelection::placement(std::size_t target) const {
  Index next = feature_count() + std::ssize(targets);
  const auto place = [&](bool is_there) { return is_there ? next++ : TargetColumns::absent; };
  return {targets.empty() ? TargetColumns::absent : feature_count() + static_cast<Index>(target),
          place(has_noise), place(has_offset), place(has_weights)};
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
  const Columns noise = find_one(table, noise_column(likelihood).name, "--likelihood");
  const Columns offset = find_one(table, options.offset, "--offset");
  const Columns weights = find_one(table, options.weights, "--weights");
  const Columns ignored = find_columns(table, readable_items(table, options.ignore), "--ignore");
  const Columns categorical = find_columns(table, options.categorical, "--categorical");
  Columns targets = find_columns(table, options.targets, "--target");
  Columns features = find_columns(table, options.features, "--features");

  Columns taken = targets;
  for (const Columns* more : {&ignored, &noise, &offset, &weights})
    taken.insert(taken.end(), more->begin(), more->end());
  Columns rest = remaining(
      table, taken, features.empty() ? notice : [](const std::string&) {});
  const auto beside = std::ranges::lower_bound(rest, table.own_columns());
  const auto first_target =
      beside != rest.end() || !targets.empty() || rest.empty() ? beside : beside - 1;
  refuse_unreadable_default_target(table, options);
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
  selection.imputes = options.imputes;
  selection.takes_empty_cells = targets.size() > 1;
  selection.allows_unseen = options.files.allows_unseen;
  selection.has_offset = !offset.empty();
  selection.has_weights = !weights.empty();
  if (selection.has_offset && selection.support == Support::classes) {
    fail(Fault::options,
         "--offset has no meaning for softmax, which has a latent function for each class; leave "
         "it out, or use that column as an input");
  }
  std::vector<Input> inputs;
  for (const std::size_t c : features) {
    inputs.push_back(
        {table.names()[c], has(categorical, c) ? Input::Kind::category : kind_of(table, c), {}, 0});
    selection.fields.push_back({c});
  }
  mark_sphere(table, options.sphere, features, inputs);
  selection.set_inputs(std::move(inputs));
  for (const std::size_t c : targets) {
    if (has(features, c) || has(ignored, c) || has(noise, c)) {
      fail(Fault::options, "the target {} is also a feature, ignored or the noise; check --target",
           shown(table.names()[c]));
    }
  }
  refuse_double_roles(table,
                      {{"--target", &targets}, {"--offset", &offset}, {"--weights", &weights}});
  add_targets(table, targets, selection);
  for (const Columns* more : {&noise, &offset, &weights}) {
    for (const std::size_t c : *more) selection.fields.push_back({c});
  }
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
  selection.imputes = model.usage.imputes;
  return selection;
}

ColumnSelection match_columns(const Table& table, const SavedModel& model, WantedTargets wanted) {
  const bool with_targets = wanted != WantedTargets::none;
  const auto is_there = [&](const std::string& name) {
    return find_again(table, name, model.columns).has_value();
  };
  const bool takes_some =
      wanted == WantedTargets::some && std::ranges::any_of(model.target_names(), is_there);
  ColumnSelection selection = match_inputs(table, model);
  selection.takes_empty_cells = with_targets && (model.targets.size() > 1 || model.is_part);
  selection.support = model.targets[0].fitted.gp->support();
  for (std::size_t i = 0; with_targets && i < model.targets.size(); ++i) {
    const Target& target = model.spec(i).target;
    const std::size_t beside = table.own_columns() + i;
    const bool by_place = table.names().size() == table.own_columns() + model.targets.size() &&
                          !table.has_header(beside);
    if (takes_some && !by_place && !is_there(target.name)) continue;
    selection.targets.push_back(target.name);
    selection.fields.push_back(
        {by_place ? beside : require(table, target.name, model.columns), !target.labels.empty()});
  }
  const auto add = [&](const std::string& name) {
    if (name.empty() || !(with_targets || is_there(name))) return false;
    selection.fields.push_back({require(table, name, model.columns)});
    return true;
  };
  selection.has_noise = add(model.spec().target.noise_column);
  selection.has_offset = add(model.spec().target.offset_column);
  selection.has_weights =
      wanted == WantedTargets::all_with_weights && add(model.usage.weight_column);
  return selection;
}

}  // namespace shardgp
