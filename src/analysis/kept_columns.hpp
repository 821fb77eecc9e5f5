#pragma once

#include "tables/table.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {

/// The columns that `--keep` copies from a table into an output.
class KeptColumns {
 public:
  /// With `as_text`, cells are copied as they are written. Otherwise numbers are stored as numbers.
  KeptColumns(Table& table, const Names& items, bool as_text);

  [[nodiscard]] Index count() const { return std::ssize(fields_); }
  /// Returns these columns followed by the `results`. Refuses a name that is among both.
  [[nodiscard]] std::vector<OutputColumn> before(const std::vector<OutputColumn>& results) const;
  /// Returns the cells, as columns × rows. Their words are known until the next call.
  ConstView read(RowRange range);

 private:
  Table& table_;
  std::vector<Field> fields_;
  LabelCodes words_;
  Chunk rows_;
};

}  // namespace shardgp
