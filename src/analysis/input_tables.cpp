#include "analysis/input_tables.hpp"

#include <boost/algorithm/string/split.hpp>

#include "tables/table.hpp"

namespace shardgp {
namespace {

// What a table says about one input. The values are a and b, or the two bounds.
struct InputRow {
  std::string place;
  std::string input;
  std::string distribution;
  std::array<std::string, 2> values;
};

// A small table, whose cells are all read as text.
class TextTable {
 public:
  TextTable(const std::string& path, Team& team) : table({{path}, {.lists_settings = true}}, team) {
    table.count_rows(team);
  }

  // Returns the columns with these names, or nothing unless all are there.
  [[nodiscard]] std::vector<std::size_t> columns(const Names& names) const {
    std::vector<std::size_t> found;
    for (const std::string& name : names) {
      const auto column = find_name(table.names(), name, false);
      if (!column) return {};
      found.push_back(*column);
    }
    return found;
  }

  [[nodiscard]] Names unused(const std::vector<std::size_t>& used) const {
    Names names;
    for (std::size_t c = 0; c < table.names().size(); ++c) {
      if (std::ranges::count(used, c) == 0) names.push_back(table.names()[c]);
    }
    return names;
  }

  // Returns the cells of one column. An empty cell is an empty text.
  Names read(std::size_t column) {
    const std::array fields = {Field{.column = column, .label = true, .gaps = true}};
    Chunk rows;
    LabelCodes words;
    table.read(0, table.rows(), fields, rows, words);
    Names cells;
    for (const double code : (*rows.cells).row(0))
      cells.push_back(std::isnan(code) ? "" : words.text(code));
    return cells;
  }

  Table table;
};

Names listed_levels(const std::string& cell) {
  Names levels;
  if (!cell.empty()) boost::split(levels, cell, [](char c) { return c == '|'; });
  for (std::string& level : levels) level = trim(level);
  return levels;
}

// Returns the input that a row of bounds defines, where there is no model to say what it is.
Input input_of(const InputRow& row) {
  const auto& [lower, upper] = row.values;
  if (upper.empty() && !lower.empty() && !parse_number(lower) && !parse_time(lower))
    return {row.input, Input::Kind::category, listed_levels(lower)};
  return {row.input, parse_number(lower) ? Input::Kind::number : Input::Kind::date, {}};
}

void apply_levels(const InputRow& row, Index k, InputSpace& space) {
  const std::string kind = known_distribution(row.place, row.distribution);
  const auto& [first, second] = row.values;
  // A level may have a | in its name.
  const bool is_one = std::ranges::count(space.inputs()[k].levels, first) > 0;
  const Names levels = is_one ? Names{first} : listed_levels(first);
  if (!second.empty() || !(kind == "uniform" || (kind == "fixed" && levels.size() == 1))) {
    fail(Fault::data,
         "{}: {} is a category, and has no bounds; list the levels that it may take in one cell, "
         "as in steel|brass, and leave the next cell empty",
         row.place, shown(row.input));
  }
  space.set_levels(row.place, k, levels);
}

void apply_row(const InputRow& row, InputSpace& space, const Notify& warn) {
  if (!space.has_model()) space.add(row.place, input_of(row));
  const Index k = space.find(row.place, row.input);
  if (space[k].is_given)
    warn(fmt::format("{}: {} is listed again, and this row is used", row.place, shown(row.input)));
  if (space.inputs()[k].is_category()) return apply_levels(row, k, space);
  const std::string kind = known_distribution(row.place, row.distribution);
  const auto& [first, second] = row.values;
  const auto read = space.inputs()[k].kind == Input::Kind::date ? parse_time : parse_number;
  auto a = read(first);
  auto b = kind.ends_with("normal") ? parse_number(second) : read(second);
  if (kind == "fixed" && second.empty()) b = a;
  // A bound that is left open stays at the end of the training range.
  if (kind == "uniform" && space.has_model() && first.empty() != second.empty())
    first.empty() ? a = space[k].a : b = space[k].b;
  if (kind == "fixed" && (!a || (a != b && second != "0"))) {
    fail(Fault::data, "{}: {} is fixed, so it needs its value in a, and nothing in b", row.place,
         shown(row.input));
  }
  if (!a || !b || (kind == "uniform" && *a > *b)) {
    fail(Fault::data, "{}: {} and {} are not {} of {}", row.place, shown(first), shown(second),
         kind == "uniform" ? "a lower and an upper bound" : "a mean and a standard deviation",
         shown(row.input));
  }
  space.set(row.place, k, kind, *a, *b, warn);
}

// `columns` are those of the input, of its two values, and of any distribution.
void apply_rows(TextTable& text, const std::vector<std::size_t>& columns, InputSpace& space,
                Team& team, const Notify& warn) {
  if (text.table.rows() > most_columns) {
    fail(Fault::data, "{} has {} rows, but needs only one for each input", text.table.title(),
         text.table.rows());
  }
  team.each([&] {
    std::vector<Names> cells;
    cells.reserve(columns.size());
    for (const std::size_t column : columns) cells.push_back(text.read(column));
    for (Index i = 0; i < text.table.rows(); ++i) {
      apply_row({text.table.locate(i),
                 cells[0][i],
                 columns.size() > 3 ? cells[3][i] : "uniform",
                 {cells[1][i], cells[2][i]}},
                space, warn);
    }
  });
}

}  // namespace

Option bounds_option() {
  return {"bounds",
          "FILE",
          "",
          Option::Scope::launch,
          Option::Form::path,
          "A table with the columns input,lower,upper. For a category, lower lists levels, as in "
          "steel|brass. Inputs that it does not list keep their training ranges."};
}

Option distributions_option() {
  return {
      "inputs",
      "FILE",
      "",
      Option::Scope::launch,
      Option::Form::path,
      "A table with the columns input,distribution,a,b. An input is uniform from a to b, normal "
      "with mean a and sd b, lognormal with those of its logarithm, or fixed at a. Inputs that "
      "it does not list are uniform over their training ranges."};
}

void read_bounds(const std::string& path, InputSpace& space, Team& team, const Notify& warn) {
  if (path.empty()) return;
  TextTable text(path, team);
  const Table& table = text.table;
  if (const auto columns = text.columns({"input", "lower", "upper"}); !columns.empty()) {
    if (const Names unused = text.unused(columns); !unused.empty()) {
      warn(fmt::format(
          "these columns of {} are ignored: {}. Each input is uniform between its bounds",
          table.title(), some_of(unused)));
    }
    return apply_rows(text, columns, space, team, warn);
  }
  if (table.names().size() == 3 && table.content(0) == Content::words)
    return apply_rows(text, {0, 1, 2}, space, team, warn);
  if (table.rows() != 2 || !text.columns({"input", "distribution"}).empty()) {
    fail(Fault::data,
         "{} must have the columns input,lower,upper, or else a column for each input and two rows",
         path);
  }
  team.each([&] {
    for (std::size_t c = 0; c < table.names().size(); ++c) {
      const Names ends = text.read(c);
      apply_row({path, table.names()[c], "uniform", {ends[0], ends[1]}}, space, warn);
    }
  });
}

void read_distributions(const std::string& path, InputSpace& space, Team& team,
                        const Notify& warn) {
  if (path.empty()) return;
  TextTable text(path, team);
  const auto columns = text.columns({"input", "a", "b", "distribution"});
  if (columns.empty()) {
    fail(Fault::data, "{} must have the columns input,distribution,a,b, but it has {}", path,
         some_of(text.table.names()));
  }
  if (const Names unused = text.unused(columns); !unused.empty())
    warn(fmt::format("these columns of {} are ignored: {}", text.table.title(), some_of(unused)));
  apply_rows(text, columns, space, team, warn);
}

}  // namespace shardgp
