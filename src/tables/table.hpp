#pragma once

#include "tables/file_stack.hpp"

namespace shardgp {

/// The files of a table, and how to read them.
struct TableFiles {
  Names paths;
  ReadOptions reading = {};
  Names beside = {};           ///< files that hold the targets, as further columns of the same rows
  bool allows_unseen = false;  ///< whether a level that a model was not trained on is accepted

  [[nodiscard]] Names all() const {
    Names both = paths;
    both.insert(both.end(), beside.begin(), beside.end());
    return both;
  }
};

/// One or more CSV and HDF5 files, read as one table whose rows are numbered from 0.
class Table {
 public:
  /// Opens the files, and reads only enough to find the columns. Collective.
  Table(const TableFiles& files, Team& team);
  /// Makes a table from a source that is not a file, such as a matrix in memory.
  explicit Table(std::unique_ptr<Source> source);

  /// Counts the rows, and throws if there are none. Call it before `rows` or `read`. Collective.
  void count_rows(Team& team);

  /// Returns the table's name for use in a message: its file, or the first of its files.
  [[nodiscard]] std::string title() const { return stacks_[0].title(); }
  [[nodiscard]] std::string format() const { return stacks_[0].first().format(); }
  [[nodiscard]] const Names& names() const { return names_; }
  /// Finds a column by its name, by its path in an HDF5 file or, if `numbers` is set, by its number
  /// counted from 1.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name, bool numbers) const;
  /// Returns the columns that one item of a user's list names: one column, as `find` gives it, or
  /// else a range or a pattern.
  [[nodiscard]] std::vector<std::size_t> find_all(const std::string& item) const;
  /// Returns the number of columns that come before those of the target files (`beside`).
  [[nodiscard]] std::size_t own_columns() const { return stacks_[0].first().names().size(); }
  [[nodiscard]] bool has_header(std::size_t column = 0) const {
    return source_of(column).has_header();
  }
  [[nodiscard]] Content content(std::size_t column) const {
    return source_of(column).content(within_file(column));
  }
  /// Returns the column's number within its own file, counted from 1, for use in a message.
  [[nodiscard]] std::size_t column_number(std::size_t column) const {
    return within_file(column) + 1;
  }
  [[nodiscard]] Index rows() const { return stacks_[0].rows(); }
  /// Returns the rows that this rank reads.
  [[nodiscard]] RowRange share(const Team& team) const {
    return stacks_[0].first().held().value_or(share_of(rows(), team.size(), team.rank()));
  }

  /// Reads `count` rows from `first` on, each with weight 1.
  void read(Index first, Index count, std::span<const Field> fields, Chunk& out, LabelCodes& words);
  std::string locate(Index row, std::size_t column = 0) {
    return stacks_[side(column)].locate(row);
  }

  /// Replaces the marks for missing values in the main files. See `Source::set_marks`.
  void set_marks(const Names& marks) {
    for (const auto& source : stacks_[0].sources()) source->set_marks(marks);
  }
  /// Returns the marks with each COLUMN=MARK written out for columns by name, so that they mean the
  /// same in a table whose columns are in another order. Warns of one that names no column.
  [[nodiscard]] Names spell_out(const Names& marks, const Notify& warn) const;

  /// Returns the omissions of all the files. See `Source::omissions`.
  [[nodiscard]] Omissions omissions() const;

  /// Throws if another column has the same name as this one.
  void require_unique(std::size_t column) const;

 private:
  void pair_empty_rows(Team& team);
  [[nodiscard]] std::size_t side(std::size_t column) const {
    return column < own_columns() ? 0 : 1;
  }
  [[nodiscard]] std::size_t within_file(std::size_t column) const {
    return column - side(column) * own_columns();
  }
  [[nodiscard]] const Source& source_of(std::size_t column) const {
    return stacks_[side(column)].first();
  }

  std::vector<FileStack> stacks_;  // the main files, and then the target files if there are any
  Names names_;
  TableFiles files_;
};

/// Returns how many rows of `width` cells to read at a time.
Index rows_per_chunk(Index width);

/// Reads this rank's rows, a chunk at a time, for as long as `visit` returns true. Collective.
void scan_share(Table& table, std::span<const Field> fields, Team& team,
                const std::function<bool(Chunk&, const LabelCodes&)>& visit);

}  // namespace shardgp
