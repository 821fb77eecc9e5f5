#include "train/selection.hpp"

#include <algorithm>
#include <cmath>

namespace shardgp {
namespace {

using Columns = std::vector<std::size_t>;

bool has(const Columns& columns, std::size_t column) {
  return std::ranges::count(columns, column) > 0;
}

Columns find_columns(const Table& table, const Names& wanted, const char* option) {
  Columns found;
  for (const std::string& name : wanted) {
    const auto column = find_name(table.names(), name, true);
    if (!column) {
      fail(Fault::options, "{}: {} has no column {}; its columns are {}", option, table.title(),
           shown(name), some_of(table.names()));
    }
    if (has(found, *column)) fail(Fault::options, "{} names {} twice", option, shown(name));
    found.push_back(*column);
  }
  return found;
}

// By name or, in a table without a header, by the name's position in `order`.
std::optional<std::size_t> find_again(const Table& table, const std::string& name,
                                      const Names& order) {
  if (table.has_header()) {
    const auto column = find_name(table.names(), name, false);
    if (column) table.require_unique(*column);
    return column;
  }
  return order.size() == table.names().size() ? find_name(order, name, false) : std::nullopt;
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

// Why `y` is out of range, or null.
const char* objection(double y, Support support, const Target& target) {
  if (!target.labels.empty()) {
    return std::isnan(target.encode(y)) ? "is not one of the classes that the model was trained on"
                                        : nullptr;
  }
  if (target.log && y <= 0)
    return "is not above 0, as --transform log needs; leave that option out";
  if (support == Support::count && (y < 0 || y != std::floor(y))) {
    return y < 0 ? "is negative, and the likelihood is for counts; use --likelihood gaussian"
                 : "is not a whole number, and the likelihood is for counts; use --likelihood "
                   "gamma or gaussian";
  }
  if (support == Support::positive && y <= 0) {
    return "is not above 0, as the gamma likelihood needs; use --likelihood gaussian, or poisson "
           "for counts";
  }
  if (support == Support::unit_interval && (y <= 0 || y >= 1)) {
    return "is not strictly between 0 and 1, as the beta likelihood needs; rescale it, or use "
           "--likelihood bernoulli for labels";
  }
  return nullptr;
}

}  // namespace

Selection choose_columns(const Table& table, const TrainOptions& options, const Notify& notice) {
  const Expression likelihood = Expression::parse("--likelihood", options.design.likelihood);
  const std::string noise_name = noise_column(likelihood).name;
  const Columns noise =
      find_columns(table, noise_name.empty() ? Names{} : Names{noise_name}, "--likelihood");
  const Columns ignored = find_columns(table, options.ignore, "--ignore");
  Columns targets = find_columns(table, options.targets, "--target");
  Columns features = find_columns(table, options.features, "--features");

  Columns rest;
  for (std::size_t c = 0; c < table.names().size(); ++c) {
    if (has(ignored, c) || has(noise, c) || has(targets, c)) continue;
    if (!table.names()[c].empty()) {
      rest.push_back(c);
    } else if (options.features.empty()) {
      notice(fmt::format("Column {} has no name, and is left out.", c + 1));
    }
  }
  if (targets.empty() && !rest.empty()) {
    targets.push_back(rest.back());
    rest.pop_back();
  }
  if (features.empty()) features = rest;
  std::erase_if(features, [&](std::size_t c) { return has(ignored, c); });
  if (features.empty() || targets.empty()) {
    fail(table.names().size() < 2 ? Fault::data : Fault::options,
         "training needs a target and at least one feature, and the columns of {} are {}",
         table.title(), some_of(table.names()));
  }

  Selection selection;
  selection.support = likelihood_kind(likelihood).support;
  for (const std::size_t c : features) {
    selection.features.push_back(table.names()[c]);
    selection.fields.push_back({c, false});
  }
  const Index noise_at =
      noise.empty() ? Placement::absent : std::ssize(features) + std::ssize(targets);
  for (const std::size_t c : targets) {
    if (has(features, c) || has(ignored, c) || has(noise, c)) {
      fail(Fault::options, "the target {} is also a feature, ignored or the noise; check --target",
           shown(table.names()[c]));
    }
    selection.targets.push_back(table.names()[c]);
    selection.placements.push_back({selection.width(), noise_at});
    selection.fields.push_back({c, is_categorical(selection.support)});
  }
  for (const std::size_t c : noise) selection.fields.push_back({c, false});
  for (const Field& field : selection.fields) table.require_unique(field.column);
  return selection;
}

std::vector<Field> match_features(const Table& table, const Names& features,
                                  const Names& training) {
  const Names& order = table.names().size() == features.size() ? features : training;
  std::vector<Field> fields;
  for (const std::string& name : features) fields.push_back({require(table, name, order), false});
  return fields;
}

Selection match_columns(const Table& table, const SavedModel& model, bool with_targets) {
  Selection selection;
  selection.support =
      likelihood_kind(Expression::parse("--likelihood", model.spec().design.likelihood)).support;
  selection.features = model.spec().features.names;
  selection.fields = match_features(table, selection.features, model.columns);
  for (std::size_t i = 0; i < model.targets.size(); ++i) {
    const Target& target = model.spec(i).target;
    selection.targets.push_back(target.name);
    selection.placements.push_back({with_targets ? selection.width() : Placement::absent});
    if (with_targets) {
      selection.fields.push_back(
          {require(table, target.name, model.columns), !target.labels.empty()});
    }
  }
  const std::string& noise = model.spec().target.noise_column;
  if (!noise.empty() && (with_targets || find_again(table, noise, model.columns))) {
    for (Placement& placement : selection.placements) placement.noise = selection.width();
    selection.fields.push_back({require(table, noise, model.columns), false});
  }
  return selection;
}

void check_target(const Chunk& rows, const Selection& selection, std::size_t which,
                  const Target& target, Table& table, const Words& words) {
  const auto refuse = [&](Index field, Index i, const char* cause) {
    const std::size_t column = selection.fields[field].column;
    fail(Fault::data, "{}, column {} ({}): {} {}", table.locate(rows.number[i]), column + 1,
         shown(table.names()[column]), shown(words.text(rows.cells(field, i))), cause);
  };
  const auto [at, noise_at] = selection.placements[which];
  for (Index i = 0; i < rows.count(); ++i) {
    if (at != Placement::absent) {
      if (const char* cause = objection(rows.cells(at, i), selection.support, target))
        refuse(at, i, cause);
    }
    if (noise_at != Placement::absent && rows.cells(noise_at, i) <= 0) {
      refuse(noise_at, i, "is not above 0, as a noise level must be");
    }
  }
}

void check_targets(const Chunk& rows, const Selection& selection, const SavedModel& model,
                   Table& table, const Words& words) {
  for (std::size_t i = 0; i < model.targets.size(); ++i) {
    check_target(rows, selection, i, model.spec(i).target, table, words);
  }
}

}  // namespace shardgp
