#include "analysis/kept_columns.hpp"

#include "data/selection.hpp"

namespace shardgp {

KeptColumns::KeptColumns(Table& table, const Names& items, bool as_text) : table_(table) {
  for (const std::size_t column : find_columns(table, items, "--keep")) {
    fields_.push_back({.column = column,
                       .label = true,
                       .gaps = true,
                       .verbatim = as_text || table.content(column) != Content::numbers});
  }
}

std::vector<OutputColumn> KeptColumns::before(const std::vector<OutputColumn>& results) const {
  std::vector<OutputColumn> columns;
  for (const Field& field : fields_) {
    const std::string& name = table_.names()[field.column];
    if (std::ranges::count(results, name, &OutputColumn::name) > 0) {
      fail(Fault::options, "--keep: the results already have a column {}; rename it in {}",
           shown(name), table_.title());
    }
    columns.push_back({name, field.verbatim ? &words_ : nullptr});
  }
  columns.insert(columns.end(), results.begin(), results.end());
  return columns;
}

ConstView KeptColumns::read(RowRange range) {
  words_ = {};
  table_.read(range.first, range.count, fields_, rows_, words_);
  for (Index f = 0; f < count(); ++f) {
    for (Index i = 0; !fields_[f].verbatim && i < range.count; ++i) {
      if (std::isnan(rows_.cells(f, i)) || !words_.is_word(rows_.cells(f, i))) continue;
      fail(Fault::data,
           "{}: {} cannot be stored exactly among the numbers of {}; write CSV, which copies the "
           "cells as text",
           table_.locate(range.first + i, fields_[f].column), shown(words_.text(rows_.cells(f, i))),
           shown(table_.names()[fields_[f].column]));
    }
  }
  return *rows_.cells;
}

}  // namespace shardgp
