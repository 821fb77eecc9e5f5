#include "tools/table_survey.hpp"

#include "core/bytes.hpp"
#include "data/extremes.hpp"
#include "data/labels.hpp"
#include "data/omissions.hpp"

namespace shardgp {
namespace {

// The counts and the range of one column's cells.
struct Tally {
  Index missing = 0;
  Index strays = 0;  // cells that are not of the column's kind
  Index first_stray = std::numeric_limits<Index>::max();
  double lowest = INFINITY;
  double highest = -INFINITY;

  void add(double cell, Index row, Content content, const LabelCodes& words) {
    if (std::isnan(cell)) return merge({.missing = 1});
    std::optional<double> value = cell;
    if (content == Content::times) value = parse_time(words.text(cell));
    // An integer that is too long for a double is read as a word.
    if (content == Content::numbers && words.is_word(cell))
      value = is_long_integer(words.text(cell)) ? parse_number(words.text(cell)) : std::nullopt;
    merge(value ? Tally{.lowest = *value, .highest = *value}
                : Tally{.strays = 1, .first_stray = row});
  }

  void merge(const Tally& other) {
    *this = {missing + other.missing, strays + other.strays,
             std::min(first_stray, other.first_stray), std::min(lowest, other.lowest),
             std::max(highest, other.highest)};
  }
};

Json describe(Table& table, std::size_t column, const Tally& tally,
              const std::vector<LabelTally::Label>& labels) {
  const Content content = table.content(column);
  const bool is_date = content == Content::times;
  const bool is_ordered = is_date || content == Content::numbers;
  Json json = {{"name", table.names()[column]},
               {"kind", content == Content::garbled ? "unreadable"
                        : !is_ordered               ? "category"
                        : is_date                   ? "date"
                                                    : "number"},
               {"missing", tally.missing}};
  if (is_ordered && tally.lowest <= tally.highest) {
    json["lowest"] = is_date ? Json(time_text(tally.lowest)) : Json(tally.lowest);
    json["highest"] = is_date ? Json(time_text(tally.highest)) : Json(tally.highest);
  }
  if (!is_ordered) {
    json["levels"] = sorted_texts(labels);
    json["too_many_levels"] = std::ssize(labels) > most_levels;
  }
  if (tally.strays > 0)
    json.update(
        {{"bad_cells", tally.strays}, {"first_bad_cell", table.locate(tally.first_stray, column)}});
  return json;
}

}  // namespace

Json survey_table(const TableFiles& files, Team& team) {
  Table table(files, team);
  table.count_rows(team);
  std::vector<Field> fields;
  for (std::size_t c = 0; c < table.names().size(); ++c)
    fields.push_back({.column = c, .label = true, .gaps = true});
  const auto has_levels = [&](std::size_t c) {
    return table.content(c) == Content::words || table.content(c) == Content::garbled;
  };
  std::vector<Tally> tallies(fields.size());
  std::vector<Extremes> extremes(fields.size());
  std::vector labels(fields.size(), LabelTally(most_levels));
  scan_share(table, fields, team, [&](Chunk& rows, const LabelCodes& words) {
    for (Index c = 0; c < std::ssize(fields); ++c) {
      const Content content = table.content(c);
      for (Index i = 0; i < rows.count(); ++i) {
        const double cell = rows.cells(c, i);
        tallies[c].add(cell, rows.number[i], content, words);
        if (content == Content::numbers && !std::isnan(cell) && !words.is_word(cell))
          extremes[c].add(cell);
      }
      if (has_levels(c)) labels[c].add(rows, c, words);
    }
    return true;
  });
  merge_over(team, tallies);
  merge_over(team, extremes);

  Json json = {{"file", "table"}, {"format", table.format()}, {"rows", table.rows()}};
  for (std::size_t c = 0; c < fields.size(); ++c) {
    json["columns"].push_back(
        describe(table, c, tallies[c],
                 has_levels(c) ? labels[c].gather(team) : std::vector<LabelTally::Label>()));
  }
  if (const Names skipped = left_out(table); !skipped.empty()) json["left_out"] = skipped;
  Names warnings = table.omissions().warnings;
  for (std::size_t c = 0; c < fields.size(); ++c)
    std::ranges::move(extremes[c].warnings(table.names()[c]), std::back_inserter(warnings));
  if (!warnings.empty()) json["warnings"] = warnings;
  return json;
}

}  // namespace shardgp
