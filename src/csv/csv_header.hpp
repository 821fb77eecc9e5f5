#pragma once

#include "csv/csv_head.hpp"

namespace shardgp::csv {

/// The names of a text table's columns, and where they end and its rows begin.
struct Header {
  Names names;            ///< empty if the table has no header
  std::size_t width = 0;  ///< the number of cells in the rows
  Index first_line = 0;   ///< the lines of the file that hold the names, if any do
  Index last_line = 0;
  std::size_t end = 0;        ///< the position in the head that follows any title, names and units
  std::size_t first_row = 0;  ///< the position of the first row of data among the head's rows
  Index plain_line = 0;       ///< the line of the first row that is plainly data, if there is one
};

/// Finds the header among the head's rows and comments. With `header_line`, it is the first row, or
/// there is none if that is 0. Throws if the header is in doubt.
Header find_header(const Path& path, const Head& head, const std::vector<HeadRow>& rows,
                   const Syntax& syntax, std::optional<Index> header_line, bool may_have_units);

}  // namespace shardgp::csv
