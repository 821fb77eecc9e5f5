#include "binary/npy_source.hpp"

#include <algorithm>

#include "binary/npy_header.hpp"
#include "binary/python_text.hpp"
#include "core/bytes.hpp"
#include "core/errors.hpp"

namespace shardgp {
namespace {

// Converts the bytes of a column's cells, which are in this machine's byte order.
StoredCells npy_cells(const NpyColumn& column, std::vector<char> bytes) {
  StoredCells cells{column.coding.storage};
  if (cells.storage.is_text()) {
    for (std::size_t at = 0; at < bytes.size(); at += column.bytes) {
      std::string text(&bytes[at], column.bytes);
      if (column.kind == 'U') text = from_code_points(from_bytes<std::int32_t>(text));
      cells.texts.push_back(text.substr(0, text.find_last_not_of('\0') + 1));
    }
  } else if (column.kind == 'f' && column.bytes == 2) {
    std::vector<float> widened;
    for (const auto bits : from_bytes<std::uint16_t>(bytes_of(bytes)))
      widened.push_back(static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits)));
    cells.storage.bytes = sizeof(float);
    std::ranges::copy(bytes_of(widened), std::back_inserter(cells.bytes));
  } else {
    cells.bytes = std::move(bytes);
  }
  return cells;
}

class NpySource final : public BinarySource {
 public:
  NpySource(const Path& path, const ReadOptions& reading)
      : BinarySource(path, reading), header_(read_npy_header(path)) {
    describe({header_.columns.begin(), header_.columns.end()}, {});
  }

  [[nodiscard]] bool has_header() const override { return header_.has_names; }
  [[nodiscard]] std::string format() const override { return "a NumPy array"; }
  [[nodiscard]] Index rows() const override { return header_.rows; }
  void close() override {
    file_.reset();
    block_ = std::vector<char>();
  }

 private:
  void fetch(std::size_t c, RowRange range, const Receiver& receive) override {
    const NpyColumn& column = header_.columns[c];
    const Index step = header_.is_by_column ? column.bytes : header_.row_bytes;
    const Index skipped = header_.is_by_column ? column.offset * header_.rows : 0;
    load(header_.start + skipped + range.first * step, range.count * step);

    const char* source = block_.data() + (header_.is_by_column ? 0 : column.offset);
    std::vector<char> bytes(range.count * column.bytes);
    for (Index i = 0; i < range.count; ++i)
      std::memcpy(&bytes[i * column.bytes], source + i * step, column.bytes);
    const Index word = column.kind == 'U' ? 4 : column.bytes;
    for (auto at = bytes.begin(); column.is_swapped && at != bytes.end(); at += word)
      std::reverse(at, at + word);
    pass_evenly(npy_cells(column, std::move(bytes)), 0, 1, range.count, receive);
  }

  // Reads some bytes into `block_`. The columns of the same rows share a single read.
  void load(Index start, Index size) {
    if (start == block_start_ && size == std::ssize(block_)) return;
    if (!file_) file_ = File::for_reading(path());
    block_start_ = -1;
    block_.resize(size);
    if (file_->read_at(start, block_) != size)
      fail(Fault::data, "{} was cut short while it was being read", path().string());
    block_start_ = start;
  }

  NpyHeader header_;
  std::optional<File> file_;
  std::vector<char> block_;
  Index block_start_ = -1;
};

}  // namespace

std::unique_ptr<Source> open_npy_table(const Path& path, const ReadOptions& reading) {
  if (File::for_reading(path).head(npy_signature.size()) != npy_signature) return nullptr;
  return std::make_unique<NpySource>(path, reading);
}

}  // namespace shardgp
