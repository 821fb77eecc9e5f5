#include "binary/npy_header.hpp"

#include <algorithm>
#include <bit>

#include "binary/python_text.hpp"
#include "core/errors.hpp"

namespace shardgp {
namespace {

// Parses the header, which is the text of a Python dictionary such as
// {'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }.
class NpyParser {
 public:
  explicit NpyParser(const Path& path) : path_(path), file_(File::for_reading(path)) {}

  NpyHeader parse() {
    read_text();
    go_to("'fortran_order':");
    header_.is_by_column = take("True");
    go_to("'shape':");
    const std::vector<Index> shape = tuple();
    if (shape.empty() || shape.size() > 2) {
      fail(Fault::data,
           "{} is an array of {} dimensions, and a table needs one or two; reshape it to one row "
           "for each observation",
           path_.string(), shape.size());
    }
    header_.rows = shape[0];
    go_to("'descr':");
    header_.has_names = take("[");
    if (header_.has_names && shape.size() > 1)
      fail(Fault::data, "{} is a matrix of records; flatten it with ravel", path_.string());
    if (header_.has_names) {
      header_.is_by_column = false;
      while (!take("]")) add_field();
    } else {
      add_columns("column", quoted(), shape.size() > 1 ? shape[1] : 1, true);
    }
    const Index whole_rows = (file_.size() - header_.start) / std::max<Index>(header_.row_bytes, 1);
    if (header_.row_bytes > 0 && whole_rows < header_.rows) {
      fail(Fault::data, "{} is cut short: its header promises {} rows, and it has room for {}",
           path_.string(), header_.rows, whole_rows);
    }
    return std::move(header_);
  }

 private:
  [[noreturn]] void refuse_header() const {
    fail(Fault::data, "{} is damaged or cut short: its NumPy header cannot be read",
         path_.string());
  }

  void read_text() {
    constexpr Index longest = 1 << 22;
    const std::string start = file_.head(12);
    if (start.size() < 12 || start[6] < 1 || start[6] > 3) refuse_header();
    const Index before = start[6] == 1 ? 10 : 12;
    Index length = 0;
    for (Index i = before - 1; i >= 8; --i) length = 256 * length + (start[i] & 0xFF);
    header_.start = before + length;
    if (length > longest || header_.start > file_.size()) refuse_header();
    text_ = file_.head(header_.start).substr(before);
    if (start[6] < 3) text_ = from_latin1(text_);
  }

  // The keys are sorted, so the last match is never inside the name of a field.
  void go_to(std::string_view key) {
    const std::size_t at = key == "'descr':" ? text_.find(key) : text_.rfind(key);
    if (at == std::string::npos) refuse_header();
    rest_ = std::string_view(text_).substr(at + key.size());
  }

  // Consumes `token` if it comes next. Commas and spaces only separate, so they are passed over.
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(", "), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string quoted() {
    if (take("[") || take("(")) {
      fail(Fault::data, "{} has nested fields, or fields with titles; save plain fields",
           path_.string());
    }
    const char quote = take("'") ? '\'' : '"';
    if (quote == '"' && !take("\"")) refuse_header();
    std::string text;
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      if (rest_[i] == quote) {
        rest_.remove_prefix(i + 1);
        return text;
      }
      if (rest_[i] == '\\' && i + 1 < rest_.size()) ++i;
      text += rest_[i];
    }
    refuse_header();
  }

  std::vector<Index> tuple() {
    if (!take("(")) refuse_header();
    std::vector<Index> numbers;
    while (!take(")")) {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      const auto number = parse_integer(digits);
      if (!number) refuse_header();
      numbers.push_back(*number);
      rest_.remove_prefix(digits.size());
      take("L");  // Python 2 marks long integers in this way
    }
    return numbers;
  }

  // Parses ('name', 'type') or ('name', 'type', (count,)).
  void add_field() {
    if (!take("(")) refuse_header();
    const std::string name = quoted();
    const std::string type = quoted();
    if (take(")")) return add_columns(name, type, 1, false);
    const std::vector<Index> shape = tuple();
    if (!take(")")) refuse_header();
    if (shape.size() != 1) {
      fail(Fault::data, "in {}, the field {} holds a matrix in each row; flatten it",
           path_.string(), shown(name));
    }
    add_columns(name, type, shape[0], shape[0] > 1);
  }

  // Adds `count` columns of a type such as <f8, |S5 or <M8[ns].
  void add_columns(const std::string& name, const std::string& type, Index count, bool numbered) {
    if (type.size() < 2) refuse_header();
    if (type[1] == 'O') {
      fail(Fault::data,
           "{} holds Python objects, which only Python can read; convert them with astype(float) "
           "or astype(str) before saving",
           path_.string());
    }
    if (count > most_columns - std::ssize(header_.columns)) {
      fail(Fault::data, "{} has more than {} columns, which is the limit; is it transposed?",
           path_.string(), most_columns);
    }
    const std::size_t unit = std::min(type.find('['), type.size());
    const Index size = parse_integer(type.substr(2, unit - 2)).value_or(-1);
    if (size < 0 || size > (1 << 22)) refuse_header();
    NpyColumn column;
    column.kind = type[1];
    column.is_swapped = type[0] == (std::endian::native == std::endian::little ? '>' : '<');
    column.bytes = column.kind == 'U' ? 4 * size : size;
    if (column.kind == 'V' && name.empty()) {  // padding between fields
      header_.row_bytes += size;
      return;
    }
    column.coding.storage = storage_of(column, type);
    if (column.kind == 'M') apply_numpy_time("datetime64" + type.substr(unit), column.coding);
    if (column.kind == 'm') apply_numpy_time("timedelta64", column.coding);
    for (Index c = 1; c <= count; ++c) {
      column.full_name = column.name = numbered ? name + std::to_string(c) : name;
      column.offset = std::exchange(header_.row_bytes, header_.row_bytes + column.bytes);
      header_.columns.push_back(column);
    }
  }

  [[nodiscard]] Storage storage_of(const NpyColumn& column, const std::string& type) const {
    const auto bytes = static_cast<std::size_t>(column.bytes);
    const auto is = [&](std::string_view kinds) {
      return std::ranges::count(kinds, column.kind) > 0;
    };
    if (is("SU") && bytes > 0) return {Storage::Kind::text, bytes};
    if (std::has_single_bit(bytes) && bytes <= 8) {
      if (is("iMm")) return {Storage::Kind::integer, bytes};
      if (is("ub")) return {Storage::Kind::unsigned_integer, bytes};
      if (is("f") && bytes > 1) return {Storage::Kind::real, bytes};
    }
    fail(Fault::data,
         "{} holds {}numbers of the type {}, which cannot be read; save them as float64",
         path_.string(), is("c") ? "complex " : "", shown(type));
  }

  const Path& path_;
  File file_;
  std::string text_;
  std::string_view rest_;
  NpyHeader header_;
};

}  // namespace

NpyHeader read_npy_header(const Path& path) { return NpyParser(path).parse(); }

}  // namespace shardgp
