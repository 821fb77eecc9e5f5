#pragma once

#include "tables/file_stack.hpp"

namespace shardgp {

/// The files of a table, and how to read them.
struct TableFiles {
  Names paths;
  ReadOptions reading = {};
  Names beside = {};  ///< files with more columns of the same rows: the targets

  [[nodiscard]] Names all() const {
    Names both = paths;
    both.insert(both.end(), beside.begin(), beside.end());
    return both;
  }
};

/// One or more CSV and HDF5 files, read as one table whose rows are numbered from 0.
class Table {
 public:
  /// Collective. Reads only enough to know the columns.
  Table(const TableFiles& files, Team& team);
  /// Of rows that are not in a file.
  explicit Table(std::unique_ptr<Source> source);

  /// Collective, and needed before `rows` or `read`. Refuses a table without rows.
  void count_rows(Team& team);

  /// For a message: the file, or the first of them.
  [[nodiscard]] std::string title() const { return stacks_[0].title(); }
  [[nodiscard]] std::string format() const { return stacks_[0].first().format(); }
  [[nodiscard]] const Names& names() const { return names_; }
  /// By name, by its path in an HDF5 file or, if `numbers`, by its number from 1.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name, bool numbers) const;
  /// How many columns come before those of the files `beside`.
  [[nodiscard]] std::size_t own_columns() const { return stacks_[0].first().names().size(); }
  [[nodiscard]] bool has_header(std::size_t column = 0) const {
    return source_of(column).has_header();
  }
  [[nodiscard]] Content content(std::size_t column) const {
    return source_of(column).content(within_file(column));
  }
  /// The number that a message gives, from 1.
  [[nodiscard]] std::size_t column_number(std::size_t column) const {
    return within_file(column) + 1;
  }
  [[nodiscard]] Index rows() const { return stacks_[0].rows(); }
  /// The rows that are this rank's to read.
  [[nodiscard]] RowRange share(const Team& team) const {
    return stacks_[0].first().held().value_or(share_of(rows(), team.size(), team.rank()));
  }

  /// Reads `count` rows from `first` on, each with weight 1.
  void read(Index first, Index count, std::span<const Field> fields, Chunk& out, LabelCodes& words);
  std::string locate(Index row, std::size_t column = 0) {
    return stacks_[side(column)].locate(row);
  }

  /// Refuses a column whose name another has too.
  void require_unique(std::size_t column) const;

 private:
  [[nodiscard]] std::size_t side(std::size_t column) const {
    return column < own_columns() ? 0 : 1;
  }
  [[nodiscard]] std::size_t within_file(std::size_t column) const {
    return column - side(column) * own_columns();
  }
  [[nodiscard]] const Source& source_of(std::size_t column) const {
    return stacks_[side(column)].first();
  }

  std::vector<FileStack> stacks_;  // one, or two side by side
  Names names_;
};

/// How many rows of `width` cells to read at a time.
Index rows_per_chunk(Index width);

/// Reads this rank's share, a chunk at a time, for as long as `visit` returns true. Collective.
void scan_share(Table& table, std::span<const Field> fields, Team& team,
                const std::function<bool(Chunk&, const LabelCodes&)>& visit);

}  // namespace shardgp
