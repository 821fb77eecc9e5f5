#include "data/labels.hpp"

#include <algorithm>

namespace shardgp {
namespace {

using Label = LabelTally::Label;

// Returns whether a word is of the kind that marks a missing value, such as MM, -- or n.d.
bool resembles_a_mark(const std::string& word) {
  const Names usual = {"m", "nd", "n.d.", "n.a.", "missing", "nodata"};
  const bool has_letters =
      std::ranges::any_of(word, [](unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80; });
  const bool repeats = word.size() > 1 && word.find_first_not_of(word[0]) == std::string::npos;
  return !has_letters || repeats || std::ranges::count(usual, lowercase(word)) > 0;
}

// Throws if a column holds measurements, and one word in place of those that are missing. A few
// numbers beside an ordinary word, such as doses and "control", are a category.
void refuse_if_numbers_among_marks(const std::vector<Label>& labels, std::size_t column,
                                   Table& table) {
  constexpr std::size_t many_numbers = 20;
  if (labels.size() < 2 || std::ranges::count_if(labels, &Label::is_word) != 1) return;
  const Label& mark = *std::ranges::find_if(labels, &Label::is_word);
  if (labels.size() <= many_numbers && !resembles_a_mark(mark.text)) return;
  fail(Fault::data,
       "{}, column {} ({}): {} is not a number, as the column's other values are; add --missing {} "
       "if it marks a missing value, or name the column in --categorical",
       table.locate(mark.first_row), column + 1, shown(table.names()[column]), shown(mark.text),
       mark_as_typed(mark.text));
}

void refuse_if_no_category(const std::vector<Label>& labels, std::size_t column, Table& table) {
  Index rows = 0;
  Index words = 0;
  for (const Label& label : labels) {
    rows += label.rows;
    words += label.is_word ? label.rows : 0;
  }
  const std::string name = shown(table.names()[column]);
  if (2 * words <= rows) {
    const auto stray = std::ranges::find_if(labels, &Label::is_word);
    if (stray == labels.end()) return;
    fail(Fault::data,
         "{}, column {} ({}): {} is not a number, as most of the column is; correct it, or use "
         "--missing or --categorical",
         table.locate(stray->first_row), column + 1, name, shown(stray->text));
  }
  constexpr Index few_rows = 20;
  if (rows > few_rows && 2 * std::ssize(labels) > rows) {
    fail(Fault::data,
         "{}, column {} ({}): {} different words in {} rows look like names or notes; leave the "
         "column out with --ignore, or name it in --categorical",
         table.title(), column + 1, name, labels.size(), rows);
  }
}

}  // namespace

bool LabelTally::add(const Chunk& rows, Index field, const LabelCodes& words) {
  for (Index i = 0; i < rows.count() && std::ssize(labels_) <= most_; ++i) {
    const double code = rows.cells(field, i) + 0.0;  // adding 0 turns −0 into 0
    if (std::isnan(code)) continue;
    const auto [at, is_new] = labels_.try_emplace(code);
    if (is_new) at->second = {words.text(code), words.is_word(code), rows.number[i]};
    ++at->second.rows;
  }
  return std::ssize(labels_) <= most_;
}

std::vector<Label> LabelTally::gather(Team& team) const {
  struct Count {
    Index first_row;
    Index rows;
    std::size_t length;  // of the label's text
  };
  std::vector<Count> counts;
  std::string texts;
  for (const auto& [code, label] : labels_) {
    counts.push_back({label.first_row, label.rows, label.text.size()});
    texts += label.text;
  }
  counts = from_bytes<Count>(team.concatenate(std::string(bytes_of(counts))));
  texts = team.concatenate(texts);

  std::map<std::string, Label> merged;
  LabelCodes words;
  std::size_t start = 0;
  for (const Count& count : counts) {
    const std::string text = texts.substr(std::exchange(start, start + count.length), count.length);
    Label& label =
        merged.try_emplace(text, Label{text, words.is_word(words.code(text)), count.first_row})
            .first->second;
    label.first_row = std::min(label.first_row, count.first_row);
    label.rows += count.rows;
  }
  std::vector<Label> found;
  for (const auto& [text, label] : merged) found.push_back(label);
  std::ranges::sort(found, {}, &Label::first_row);
  return found;
}

void LabelTally::settle(Target& target, std::size_t column, Table& table, Team& team) const {
  const std::vector<Label> found = gather(team);
  if (std::ssize(found) > most_) {
    fail(Fault::data, "{}, column {}: {} is class number {}, and the likelihood takes {}; {}",
         table.locate(found[most_].first_row, column), shown(target.name), shown(found[most_].text),
         most_ + 1, most_,
         most_ == 2 ? "use --likelihood softmax" : "is the target a number rather than a class?");
  }
  if (found.size() == 1) {
    fail(Fault::data, "{}: every row of {} has the class {}; a classifier needs at least two",
         table.title(), shown(target.name), shown(found[0].text));
  }
  target.labels = sorted_texts(found);
  target.codes.resize(std::ssize(found));
  for (Index c = 0; c < target.codes.size(); ++c)
    target.codes[c] = LabelCodes().code(target.labels[c]);
}

Names sorted_texts(std::vector<Label> labels) {
  std::ranges::sort(labels, {}, [](const Label& label) {
    return std::tuple(label.is_word, label.is_word ? 0 : LabelCodes().code(label.text), label.text);
  });
  Names texts;
  for (const Label& label : labels) texts.push_back(label.text);
  return texts;
}

void find_levels(Table& table, ColumnSelection& selection, const Names& declared, Team& team) {
  std::vector<Input> inputs = selection.inputs;
  std::vector<Index> categories;
  for (Index k = 0; k < std::ssize(inputs); ++k) {
    if (inputs[k].is_category()) categories.push_back(k);
  }
  if (categories.empty()) return;
  // The other columns are read only if they can cause rows to be dropped.
  const std::vector<Field> all = selection.fields_with_gaps();
  const bool drops_rows =
      selection.drops_missing || selection.has_weights || selection.takes_empty_cells;
  std::vector<Field> fields;
  for (const Index k : categories) fields.push_back(all[k]);
  if (drops_rows) fields.insert(fields.end(), all.begin(), all.end());

  std::vector tallies(categories.size(), LabelTally(most_levels));
  scan_share(table, fields, team, [&](Chunk& rows, const LabelCodes& words) {
    if (drops_rows) rows.keep([&](Index i) { return selection.is_used(rows, i); });
    bool within_limit = true;
    for (Index c = 0; c < std::ssize(tallies); ++c) within_limit &= tallies[c].add(rows, c, words);
    return within_limit;
  });
  for (std::size_t c = 0; c < categories.size(); ++c) {
    const std::vector<Label> labels = tallies[c].gather(team);
    const std::size_t column = fields[c].column;
    if (labels.empty() && !selection.imputes)
      fail(Fault::data, "every row of {} has a missing value", table.title());
    const auto names_it = [&](const std::string& item) {
      return std::ranges::count(table.find_all(item), column) > 0;
    };
    const bool is_declared =
        table.content(column) == Content::levels || std::ranges::any_of(declared, names_it);
    if (!is_declared) refuse_if_numbers_among_marks(labels, column, table);
    if (std::ssize(labels) > most_levels) {
      fail(Fault::data,
           "{}, column {} ({}): {} is level number {}, and the limit for a category is {}; leave "
           "the column out with --ignore",
           table.locate(labels[most_levels].first_row), column + 1, shown(table.names()[column]),
           shown(labels[most_levels].text), most_levels + 1, most_levels);
    }
    if (!is_declared) refuse_if_no_category(labels, column, table);
    inputs[categories[c]].levels = sorted_texts(labels);
  }
  selection.set_inputs(std::move(inputs));
}

}  // namespace shardgp
