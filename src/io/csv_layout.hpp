#pragma once

#include "core/text.hpp"
#include "io/csv_records.hpp"

namespace shardgp::csv {

/// How a text table is written, and where its rows begin.
struct Layout {
  Syntax syntax;
  Names names;
  bool has_header = false;
  std::vector<bool> holds_words;  ///< for each column: the first rows have no number in it
  Index data_offset = 0;
  Index data_line = 1;
};

/// Works the layout out from the first lines. docs/files.md gives the rules.
Layout detect_layout(const Path& path);

}  // namespace shardgp::csv
