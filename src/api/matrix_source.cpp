#include "api/matrix_source.hpp"
#include "api/text_columns.hpp"

namespace shardgp {
namespace {

// Stands for the content of a column that has no values on a rank, and so agrees with any content.
constexpr char no_content = '?';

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

  // Adds what another rank knows about the columns. Returns false if the two disagree.
  bool merge(const Outline& other) {
    if (other.rows == 0) return true;
    if (rows == 0) *this = other;
    if (inputs != other.inputs || names != other.names) return false;
    for (std::size_t c = 0; c < contents.size(); ++c) {
      if (contents[c] == no_content) contents[c] = other.contents[c];
      if (other.contents[c] != no_content && other.contents[c] != contents[c]) return false;
    }
    return true;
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
        marks_(reading.missing),
        whole_(std::move(whole)),
        ends_(std::move(ends)),
        first_(ends_[rank] - x.rows()) {}

  [[nodiscard]] const Names& names() const override { return whole_.names; }
  [[nodiscard]] Content content(std::size_t column) const override {
    return static_cast<Content>(whole_.contents[column]);
  }
  // The caller may have widened float32 numbers to doubles.
  [[nodiscard]] bool holds_float32(std::size_t /*column*/) const override { return true; }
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
    if (column.levels.empty() || std::isnan(cell)) {
      field.time = false;
      return take_number(field, row, cell) / (column.is_date ? seconds_a_day : 1);
    }
    if (field.label && cell == Model::unseen_level) return words.code("(unseen)");
    if (cell < 0 || cell >= static_cast<double>(column.levels.size()) || cell != std::floor(cell)) {
      fail(Fault::data, "{}: {} is not the position of one of the {} levels of {}", locate(row),
           cell, column.levels.size(), shown(column.name));
    }
    const std::string& level = column.levels[static_cast<std::size_t>(cell)];
    // Beyond 2^53 a double skips integers, so such a label is coded from its text.
    const auto number = parse_number(trim(level));
    if (number && (!field.label || std::abs(*number) < 0x1p53))
      return take_number(field, row, *number);
    // In memory only NaN and the named marks are missing, so a level may be called "NA".
    if (field.label && MissingMarks().has(level) && std::ranges::count(marks_, level) == 0)
      return words.code(level);
    return take_word(field, row, level, words);
  }

  const MatrixRef& x_;
  const MatrixRef& y_;
  std::vector<Column> columns_;
  Names marks_;
  Outline whole_;
  std::vector<Index> ends_;  // for each rank, one past the number of its last row
  Index first_;
};

// Text counts as words until `content_of_text` has looked at it.
char declared_content(const Column& column) {
  if (!column.levels.empty())
    return static_cast<char>(column.is_text ? Content::words : Content::levels);
  return static_cast<char>(column.is_date ? Content::times : Content::numbers);
}

Index count_values(const MatrixRef& x, const MatrixRef& y, Index c) {
  return x.rows() - (c < x.cols() ? x.col(c) : y.col(c - x.cols())).array().isNaN().count();
}

bool has_values(const MatrixRef& x, const MatrixRef& y, Index c) {
  return !(c < x.cols() ? x.col(c) : y.col(c - x.cols())).array().isNaN().all();
}

Outline outline_of(const MatrixRef& x, const MatrixRef& y, std::vector<Column>& columns,
                   const Team& team) {
  const std::string where = team.size() > 1 ? fmt::format("on rank {}, ", team.rank()) : "";
  if (x.rows() != y.rows())
    fail(Fault::data, "{}x has {}, but y has {}", where, count_of(x.rows(), "row"), y.rows());
  if (x.rows() == 0) return {};
  if (x.cols() == 0) fail(Fault::data, "{}x has 0 columns, and needs at least one", where);
  if (columns.empty()) {
    for (Index c = 1; c <= x.cols(); ++c) columns.push_back({fmt::format("x{}", c)});
    for (Index c = 1; c <= y.cols(); ++c)
      columns.push_back({y.cols() == 1 ? "y" : fmt::format("y{}", c)});
  }
  if (std::ssize(columns) != x.cols() + y.cols())
    fail(Fault::data, "`columns` describes {}, but x and y have {}",
         count_of(std::ssize(columns), "column"), x.cols() + y.cols());
  Outline outline{x.rows(), x.cols(), {}, {}};
  for (Index c = 0; c < std::ssize(columns); ++c) {
    outline.names.push_back(columns[c].name);
    outline.contents += has_values(x, y, c) ? declared_content(columns[c]) : no_content;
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
    if (!whole.merge(own)) {
      fail(Fault::data,
           "rank {} has the columns {}, but an earlier rank has {}; their names and kinds must "
           "match",
           rank, some_of(own.names), some_of(whole.names));
    }
  }
  if (whole.rows == 0) fail(Fault::data, "x and y have no rows");
  for (Index c = 0; c < std::ssize(whole.contents); ++c) {
    char& content = whole.contents[c];
    if (content == no_content) content = static_cast<char>(Content::numbers);
    if (content != static_cast<char>(Content::words)) continue;
    const Index values = x.rows() > 0 ? count_values(x, y, c) : 0;
    content = static_cast<char>(
        content_of_text(values > 0 ? columns[c].levels : Names(), values, reading, team));
  }
  targets.assign(whole.names.begin() + whole.inputs, whole.names.end());
  return std::make_unique<MatrixSource>(x, y, std::move(columns), reading, std::move(whole),
                                        std::move(ends), team.rank());
}

std::unique_ptr<Source> matrix_source(const MatrixRef& cells, std::vector<Column> columns,
                                      const ReadOptions& reading) {
  Outline outline{cells.rows(), cells.cols(), {}, {}};
  for (const Column& column : columns) {
    outline.names.push_back(column.name);
    outline.contents += declared_content(column);
  }
  return std::make_unique<MatrixSource>(cells, cells, std::move(columns), reading,
                                        std::move(outline), std::vector{cells.rows()}, 0);
}

}  // namespace shardgp
