#include "writers/column_writer.hpp"

#include <array>

#include "core/bytes.hpp"

namespace shardgp {

std::string ColumnWriter::encode(const ConstView& cells) const {
  std::string bytes(bytes_of(std::array{cells.cols()}));
  for (Index c = 0; c < cells.rows(); ++c) {
    const Vector values = cells.row(c);
    if (columns_[c].words == nullptr) {
      bytes += bytes_of(values);
      continue;
    }
    for (const double code : elements(values)) {
      const std::string text = columns_[c].text(code);
      bytes.append(text, 0, text.find('\0')).push_back('\0');
    }
  }
  return bytes;
}

void ColumnWriter::append(std::string_view encoded) {
  const auto take = [&](std::size_t size) {
    return std::exchange(encoded, encoded.substr(size)).substr(0, size);
  };
  const Index count = encoded.empty() ? 0 : from_bytes<Index>(take(sizeof(Index)))[0];
  if (count == 0) return;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    if (columns_[c].words == nullptr) {
      write_column(c, {rows_, count}, from_bytes<double>(take(count * sizeof(double))).data());
      continue;
    }
    std::vector<const char*> texts(count);
    for (const char*& text : texts) text = take(encoded.find('\0') + 1).data();
    write_column(c, {rows_, count}, texts.data());
  }
  rows_ += count;
}

}  // namespace shardgp
