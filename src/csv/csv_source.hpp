#pragma once

#include <array>

#include "csv/csv_layout.hpp"
#include "sources/source.hpp"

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
      Index records = 0;  ///< including the empty rows, if those are kept
      Index first_offset = 0;
      Index first_line = 0;       ///< the line of the first record, counted from the piece's start
      Index open = 0;             ///< 1 if a quoted cell is open at the piece's end
      Index last_data_line = -1;  ///< the line of the last row that is not empty, if there is one
      csv::LineTally empty_rows;  ///< before that line
      csv::LineTally blank;       ///< before that line
      csv::LineTally final_empty_rows;  ///< after that line
      csv::LineTally final_blank;       ///< after that line
      csv::LineTally comments;
      csv::LineTally doubtful;
      csv::LineTally summaries;  ///< rows with a label such as "Total"

      /// Tallies a line that starts outside quotes. Returns whether it starts a row of data.
      bool add_line(csv::LineKind kind, Index line, std::string_view text, char delimiter);
      /// Notes a row of data, which puts the final empty and blank lines between rows.
      void add_data(Index line);
      /// Adds the tallies of the next piece, which starts at line `base`.
      void append(const Case& later, Index base);
    };
    Index lines = 0;
    std::array<Case, 2> cases;  ///< for a piece that starts outside quotes, and inside them
  };

  CsvSource(const Path& path, const ReadOptions& reading);

  [[nodiscard]] Index pieces() const;
  [[nodiscard]] Count count(Index piece) const;
  /// Joins the counts of all pieces. Throws if a line could be either a comment or a row.
  void link(std::span<const Count> counts);

  [[nodiscard]] const Names& names() const override { return layout_.names; }
  [[nodiscard]] bool has_header() const override { return layout_.has_header; }
  [[nodiscard]] Content content(std::size_t column) const override {
    return layout_.contents[column];
  }
  [[nodiscard]] Omissions omissions() const override;
  [[nodiscard]] std::string format() const override;
  [[nodiscard]] Index rows() const override { return rows_; }
  void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) override;
  std::string locate(Index row) override;
  void close() override {
    records_.reset();
    text_->close();
  }

 private:
  struct Start {
    Index row;
    Index offset;
    Index line;
  };

  std::string_view record(Index row);
  [[nodiscard]] std::string place() const;
  std::string how_to_skip(Index row) override;
  [[nodiscard]] bool needs_text(const Field& field) const;
  void split_row(Index row, std::string_view text);
  double take_cell(const Field& field, Index row, LabelCodes& words);

  std::unique_ptr<TextBytes> text_;
  csv::Layout layout_;
  bool keeps_empty_rows_;
  bool pads_rows_;
  Index bytes_;
  Index piece_bytes_;
  std::vector<Start> starts_;
  Index rows_ = 0;
  Count::Case whole_;   // the tallies of all pieces
  Index end_line_ = 0;  // the line that follows the last piece
  std::unique_ptr<csv::Records> records_;
  Index next_row_ = 0;
  std::vector<std::string_view> cells_;
};

}  // namespace shardgp
