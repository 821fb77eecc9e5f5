#pragma once

#include "binary/coding.hpp"
#include "sources/source.hpp"

namespace shardgp {

struct BinaryColumn {
  std::string name;
  std::string full_name;  ///< the name including its path in the file
  Coding coding;
};

/// Cells as a file stores them: either numbers in this machine's byte order, or texts.
struct StoredCells {
  Storage storage;
  std::vector<char> bytes = {};
  Names texts = {};

  [[nodiscard]] Index count() const {
    return static_cast<Index>(texts.size() + bytes.size() / storage.bytes);
  }
  [[nodiscard]] std::vector<Stored> numbers() const;
};

/// What the sources for HDF5, NetCDF and NumPy files share. They only fetch stored cells, and this
/// class turns those into values.
class BinarySource : public Source {
 public:
  using Source::Source;

  [[nodiscard]] const Names& names() const override { return names_; }
  [[nodiscard]] Names full_names() const override;
  [[nodiscard]] Content content(std::size_t column) const override { return contents_[column]; }
  [[nodiscard]] bool holds_float32(std::size_t column) const override;
  [[nodiscard]] Omissions omissions() const override { return omissions_; }
  std::string locate(Index row) override;
  /// A date is read as days since 1970 in a `time` field, as its text in a `label` field, and
  /// otherwise as the number in the file, which is what models from release 0.1 were trained on.
  void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) override;

 protected:
  /// Receives consecutive rows of a column. `places` has the index in `cells` for each row.
  using Receiver = std::function<void(const StoredCells& cells, std::span<const Index> places)>;

  /// Passes some rows of a column to `receive`, in one call or in several.
  virtual void fetch(std::size_t column, RowRange range, const Receiver& receive) = 0;
  /// Sets the columns, and reads the first rows of those that hold text. The derived class calls
  /// this at the end of its constructor.
  void describe(std::vector<BinaryColumn> columns, Omissions omissions);
  /// Calls `receive` for `count` cells that lie `step` apart, from index `start` on.
  static void pass_evenly(const StoredCells& cells, Index start, Index step, Index count,
                          const Receiver& receive);

 private:
  Content detect_content(std::size_t column);
  Vector read_column(const Field& field, RowRange range, LabelCodes& words);
  double decode_text(const Field& field, Index row, const std::string& text, LabelCodes& words);
  double decode_number(const Field& field, Index row, Stored number, LabelCodes& words);

  std::vector<BinaryColumn> columns_;
  Names names_;
  std::vector<Content> contents_;
  Omissions omissions_;
};

/// Gives a column its full name if another column would have the same short one.
template <class Column>
void lengthen_shared_names(std::vector<Column>& columns) {
  std::map<std::string, int> uses;
  for (const Column& column : columns) ++uses[column.name];
  for (Column& column : columns) {
    if (uses[column.name] > 1) column.name = column.full_name;
  }
}

/// Returns whether `wanted`, an item of --datasets, is the dataset at `path` or a group above it.
bool selects_dataset(const std::string& wanted, const std::string& path);
/// Throws unless each item of --datasets selects one of `all` the datasets in `file`.
void require_datasets(const Path& file, const Names& wanted, const Names& all);

/// Collects the datasets of a file that are left out of its table, by their reason.
class SkippedDatasets {
 public:
  /// `kind` is a plural that completes "The table leaves out …", such as "datasets of another
  /// length".
  void add(const std::string& kind, const std::string& path) { paths_[kind].push_back(path); }
  [[nodiscard]] Names notices(const Path& file) const;

 private:
  std::map<std::string, Names> paths_;
};

}  // namespace shardgp
