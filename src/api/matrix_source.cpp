#include "api/matrix_source.hpp"

namespace shardgp {
namespace {

// A rank's number of rows, and the columns on which all ranks must agree. Levels are left out,
// because each rank may have its own.
struct Outline {
  Index rows = 0;
  Index inputs = 0;
  Names names;
  std::string contents;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("rows", self.rows);
    field("inputs", self.inputs);
    field("names", self.names);
    field("contents", self.contents);
  }
};

class MatrixSource final : public Source {
 public:
  MatrixSource(const MatrixRef& x, const MatrixRef& y, std::vector<Column> columns,
               const ReadOptions& reading, Outline whole, std::vector<Index> ends, int rank)
      : Source("the data", reading),
        x_(x),
        y_(y),
        columns_(std::move(columns)),
        whole_(std::move(whole)),
        ends_(std::move(ends)),
        first_(ends_[rank] - x.rows()) {}

  [[nodiscard]] const Names& names() const override { return whole_.names; }
  [[nodiscard]] Content content(std::size_t column) const override {
    return static_cast<Content>(whole_.contents[column]);
  }
  [[nodiscard]] std::string format() const override { return "matrices"; }
  [[nodiscard]] Index rows() const override { return ends_.back(); }
  [[nodiscard]] std::optional<RowRange> held() const override {
    return RowRange{first_, x_.rows()};
  }

  std::string locate(Index row) override {
    if (ends_.size() == 1) return fmt::format("row {} (from 0)", row);
    const auto end = std::ranges::upper_bound(ends_, row);
    return fmt::format("rank {}, row {} (from 0)", end - ends_.begin(),
                       row - (end == ends_.begin() ? 0 : end[-1]));
  }

  void read(Index first, std::span<const Field> fields, View out, LabelCodes& words) override {
    for (Index f = 0; f < out.rows(); ++f) {
      const auto c = static_cast<Index>(fields[f].column);
      for (Index i = 0; i < out.cols(); ++i) {
        const Index own = first + i - first_;
        out(f, i) =
            value(fields[f], first + i, c < x_.cols() ? x_(own, c) : y_(own, c - x_.cols()), words);
      }
    }
  }

 private:
  double value(Field field, Index row, double cell, LabelCodes& words) {
    const Column& column = columns_[field.column];
    field.time = false;
    if (column.levels.empty() || std::isnan(cell))
      return take_number(field, row, cell) / (column.is_date ? seconds_a_day : 1);
    if (cell < 0 || cell >= static_cast<double>(column.levels.size()) || cell != std::floor(cell)) {
      fail(Fault::data, "{}: {} is not the position of one of the {} levels of {}", locate(row),
           cell, column.levels.size(), shown(column.name));
    }
    const std::string& level = column.levels[static_cast<std::size_t>(cell)];
    return field.label ? words.code(level) : take_word(field, row, level, words);
  }

  const MatrixRef& x_;
  const MatrixRef& y_;
  std::vector<Column> columns_;
  Outline whole_;
  std::vector<Index> ends_;  // for each rank, one past the number of its last row
  Index first_;
};

Outline outline_of(const MatrixRef& x, const MatrixRef& y, std::vector<Column>& columns,
                   const Team& team) {
  const std::string where = team.size() > 1 ? fmt::format("on rank {}, ", team.rank()) : "";
  if (x.rows() != y.rows())
    fail(Fault::data, "{}x has {} rows, but y has {}", where, x.rows(), y.rows());
  if (x.rows() == 0) return {};
  if (x.cols() == 0 || y.cols() == 0)
    fail(Fault::data, "{}x has {} columns and y has {}; each needs at least one", where, x.cols(),
         y.cols());
  if (columns.empty()) {
    for (Index c = 1; c <= x.cols(); ++c) columns.push_back({fmt::format("x{}", c)});
    for (Index c = 1; c <= y.cols(); ++c)
      columns.push_back({y.cols() == 1 ? "y" : fmt::format("y{}", c)});
  }
  if (std::ssize(columns) != x.cols() + y.cols())
    fail(Fault::data, "{} columns are described, but x and y have {}", columns.size(),
         x.cols() + y.cols());
  Outline outline{x.rows(), x.cols(), {}, {}};
  for (const Column& column : columns) {
    outline.names.push_back(column.name);
    outline.contents += static_cast<char>(!column.levels.empty() ? Content::levels
                                          : column.is_date       ? Content::times
                                                                 : Content::numbers);
  }
  return outline;
}

}  // namespace

std::unique_ptr<Source> matrix_source(const MatrixRef& x, const MatrixRef& y,
                                      std::vector<Column> columns, const ReadOptions& reading,
                                      Team& team, Names& targets) {
  StateDict mine;
  team.each([&] {
    mine.nest(std::to_string(team.rank()), save_fields(outline_of(x, y, columns, team)));
  });
  const StateDict all = StateDict::from_bytes(team.concatenate(mine.to_bytes()));
  Outline whole;
  std::vector<Index> ends;
  for (int rank = 0; rank < team.size(); ++rank) {
    const auto own = load_fields<Outline>(all.part(std::to_string(rank)));
    ends.push_back(own.rows + (ends.empty() ? 0 : ends.back()));
    if (whole.rows == 0) whole = own;
    if (own.rows > 0 && std::tie(own.inputs, own.names, own.contents) !=
                            std::tie(whole.inputs, whole.names, whole.contents)) {
      fail(Fault::data,
           "rank {} has the columns {}, but an earlier rank has {}; their names and kinds must "
           "match",
           rank, some_of(own.names), some_of(whole.names));
    }
  }
  if (whole.rows == 0) fail(Fault::data, "x and y have no rows");
  targets.assign(whole.names.begin() + whole.inputs, whole.names.end());
  return std::make_unique<MatrixSource>(x, y, std::move(columns), reading, std::move(whole),
                                        std::move(ends), team.rank());
}

}  // namespace shardgp
