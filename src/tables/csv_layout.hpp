#pragma once

#include "core/text.hpp"
#include "tables/csv_numbers.hpp"
#include "tables/csv_records.hpp"
#include "tables/source.hpp"

namespace shardgp::csv {

/// How a text table is written, and where its rows begin.
struct Layout {
  Syntax syntax;
  Numerals numerals;
  Names names;
  bool has_header = false;
  std::vector<Content> contents;
  Index data_offset = 0;
  Index data_line = 1;
};

/// Detects the layout from the file's first lines. docs/tables.md gives the rules.
Layout detect_layout(const Path& path, const ReadOptions& reading);

}  // namespace shardgp::csv
