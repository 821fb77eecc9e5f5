#pragma once

#include <array>

#include "tables/csv_layout.hpp"
#include "tables/source.hpp"

namespace shardgp {

/// A text table, which can be read from any row once it has been indexed.
///
/// The file is divided into pieces of equal length in bytes, and a line belongs to the piece in
/// which it starts. Any rank can count a piece's records without parsing a number. The rank cannot
/// know whether the piece starts inside a quoted cell, so it counts for both cases, and `link` then
/// picks the correct case for each piece.
class CsvSource final : public Source {
 public:
  struct Count {
    struct Case {
      Index records = 0;
      Index first_offset = 0;
      Index first_line = 0;  ///< the line of the first record, counted from the piece's start
      Index open = 0;        ///< 1 if a quoted cell is open at the piece's end
    };
    Index lines = 0;
    std::array<Case, 2> cases;  ///< for a piece that starts outside quotes, and inside them
  };

  CsvSource(const Path& path, const ReadOptions& reading);

  [[nodiscard]] Index pieces() const;
  [[nodiscard]] Count count(Index piece) const;
  void link(std::span<const Count> counts);

  [[nodiscard]] const Names& names() const override { return layout_.names; }
  [[nodiscard]] bool has_header() const override { return layout_.has_header; }
  [[nodiscard]] Content content(std::size_t column) const override {
    return layout_.contents[column];
  }
  [[nodiscard]] std::string format() const override;
  [[nodiscard]] Index rows() const override { return rows_; }
  void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) override;
  std::string locate(Index row) override;
  void close() override { records_.reset(); }

 private:
  struct Start {
    Index row;
    Index offset;
    Index line;
  };

  std::string_view record(Index row);
  [[nodiscard]] std::string place() const;

  csv::Layout layout_;
  Index bytes_;
  Index piece_bytes_;
  std::vector<Start> starts_;
  Index rows_ = 0;
  std::unique_ptr<csv::Records> records_;
  Index next_row_ = 0;
  std::vector<std::string_view> cells_;
};

}  // namespace shardgp
