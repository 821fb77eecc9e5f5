#pragma once

#include <memory>
#include <vector>

#include "core/rows.hpp"
#include "core/team.hpp"
#include "io/source.hpp"

namespace shardgp {

/// The files of a table, and how to read them.
struct TableFiles {
  Names paths;
};

/// One or more CSV and HDF5 files, read as one table whose rows are numbered from 0.
class Table {
 public:
  /// Collective. Reads only enough to know the columns.
  Table(const TableFiles& files, Team& team);
  /// Of rows that are not in a file.
  explicit Table(std::unique_ptr<Source> source) { add(std::move(source)); }

  /// Collective, and needed before `rows` or `read`. The ranks share the work. Refuses a table
  /// without rows.
  void count_rows(Team& team);

  /// For a message: the file, or the first of them.
  [[nodiscard]] std::string title() const;
  [[nodiscard]] const Names& names() const { return first().names(); }
  [[nodiscard]] bool has_header() const { return first().has_header(); }
  [[nodiscard]] bool holds_words(std::size_t column) const { return first().holds_words(column); }
  [[nodiscard]] Index rows() const { return ends_.back(); }
  /// The rows that are this rank's to read.
  [[nodiscard]] RowRange share(const Team& team) const {
    return first().held().value_or(share_of(rows(), team.size(), team.rank()));
  }

  /// Reads `count` rows from `first` on, each with weight 1.
  void read(Index first, Index count, std::span<const Field> fields, Chunk& out, Words& words);
  std::string locate(Index row);
  /// Refuses a column whose name another has too.
  void require_unique(std::size_t column) const;

 private:
  [[nodiscard]] const Source& first() const { return *sources_.front(); }
  void add(std::unique_ptr<Source> source);
  std::size_t visit(Index row);
  [[nodiscard]] Index start(std::size_t source) const {
    return source == 0 ? 0 : ends_[source - 1];
  }

  std::vector<std::unique_ptr<Source>> sources_;
  std::vector<std::vector<std::size_t>> positions_;  // of the first file's columns in each file
  std::vector<Index> ends_;
  std::size_t current_ = 0;
};

/// How many rows of `width` cells to read at a time.
Index rows_per_chunk(Index width);

}  // namespace shardgp
