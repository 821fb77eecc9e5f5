#pragma once

#include "core/text.hpp"
#include "csv/csv_numbers.hpp"
#include "csv/csv_records.hpp"
#include "csv/csv_skipped.hpp"
#include "sources/source.hpp"

namespace shardgp::csv {

/// How a text table is written, and where its rows begin.
struct Layout {
  Syntax syntax;
  Numerals numerals;
  Names names;
  bool has_header = false;
  std::vector<Content> contents;
  Index data_offset = 0;  ///< the byte that follows any title, header and units
  Index data_line = 1;    ///< the line that starts there
  Index first_row_line = 1;
  Index plain_line = 0;  ///< the line of the first row that is plainly data, if there is one
  SkippedLines skipped;  ///< those before `data_line`, and the footer
};

/// Detects the layout from the file's first lines. docs/text-tables.md gives the rules. The
/// lines of --skip-footer are dropped from `text`.
Layout detect_layout(TextBytes& text, const ReadOptions& reading);

}  // namespace shardgp::csv
