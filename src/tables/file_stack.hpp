#pragma once

#include "core/team.hpp"
#include "sources/source.hpp"

namespace shardgp {

/// Files with the same columns, concatenated by rows.
class FileStack {
 public:
  /// Opens the files and checks that their columns match. Collective.
  FileStack(const Names& paths, const ReadOptions& reading, Team& team);
  explicit FileStack(std::unique_ptr<Source> source) { add(std::move(source)); }

  /// Counts the rows, dividing the work among the ranks. Collective.
  void count_rows(Team& team);

  /// Returns the first file, which defines the columns and their order.
  [[nodiscard]] const Source& first() const { return *sources_.front(); }
  [[nodiscard]] std::span<const std::unique_ptr<Source>> sources() const { return sources_; }
  [[nodiscard]] std::string title() const;
  [[nodiscard]] Index rows() const { return ends_.back(); }

  void read(Index first, std::span<const Field> fields, View out, LabelCodes& words);
  std::string locate(Index row);

 private:
  void add(std::unique_ptr<Source> source);
  std::size_t visit(Index row);
  [[nodiscard]] Index start(std::size_t source) const {
    return source == 0 ? 0 : ends_[source - 1];
  }

  std::vector<std::unique_ptr<Source>> sources_;
  // For each file, the positions in it of the first file's columns.
  std::vector<std::vector<std::size_t>> positions_;
  std::vector<Index> ends_;
  std::size_t current_ = 0;
};

}  // namespace shardgp
