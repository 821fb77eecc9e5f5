#include "binary/binary_source.hpp"

#include <algorithm>
#include <cstring>

#include "binary/time_units.hpp"
#include "core/errors.hpp"

namespace shardgp {
namespace {

template <class Number>
Stored stored_as(const char* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

// Returns the function that reads a number of this type from memory.
auto stored_number_reader(Storage storage) {
  const bool is_signed = storage.kind == Storage::Kind::integer;
  if (storage.kind == Storage::Kind::real)
    return storage.bytes == 4 ? &stored_as<float> : &stored_as<double>;
  if (storage.bytes == 1) return is_signed ? &stored_as<std::int8_t> : &stored_as<std::uint8_t>;
  if (storage.bytes == 2) return is_signed ? &stored_as<std::int16_t> : &stored_as<std::uint16_t>;
  if (storage.bytes == 4) return is_signed ? &stored_as<std::int32_t> : &stored_as<std::uint32_t>;
  return is_signed ? &stored_as<std::int64_t> : &stored_as<std::uint64_t>;
}

std::string stored_integer_text(Stored number) {
  return number < 0 ? std::to_string(static_cast<std::int64_t>(number))
                    : std::to_string(static_cast<std::uint64_t>(number));
}

}  // namespace

std::vector<Stored> StoredCells::numbers() const {
  std::vector<Stored> all;
  for (std::size_t at = 0; at < bytes.size(); at += storage.bytes)
    all.push_back(stored_number_reader(storage)(&bytes[at]));
  return all;
}

Names BinarySource::full_names() const {
  Names all;
  for (const BinaryColumn& column : columns_) all.push_back(column.full_name);
  return all;
}

bool BinarySource::holds_float32(std::size_t column) const {
  const Coding& coding = columns_[column].coding;
  return coding.storage.is_float32() && !coding.is_packed();
}

std::string BinarySource::locate(Index row) {
  return fmt::format("{}, row {}", path().string(), row + 1);
}

void BinarySource::describe(std::vector<BinaryColumn> columns, Omissions omissions) {
  columns_ = std::move(columns);
  omissions_ = std::move(omissions);
  for (const BinaryColumn& column : columns_) {
    names_.push_back(column.name);
    if (column.coding.why_not_dates.empty()) continue;
    omissions_.notices.push_back(
        fmt::format("In {}, {} is read as plain numbers and not as dates, because {}.",
                    path().string(), shown(column.name), column.coding.why_not_dates));
  }
  for (std::size_t c = 0; c < columns_.size(); ++c) contents_.push_back(detect_content(c));
  close();
}

Content BinarySource::detect_content(std::size_t column) {
  const Coding& coding = columns_[column].coding;
  if (coding.time) return Content::times;
  Names texts = coding.levels.value_or(Names());
  if (coding.storage.is_text() && rows() > 0) {
    fetch(column, {0, std::min(head_rows, rows())}, [&](const StoredCells& cells, auto places) {
      for (const Index place : places) texts.push_back(cells.texts[place]);
    });
  }
  Names words;
  Index numbers = 0;
  for (const std::string& whole : texts) {
    const std::string_view text = trim(whole);
    if (whole == coding.missing_text || missing_in(column).has(text)) continue;
    if (parse_number(text)) {
      ++numbers;
    } else {
      words.emplace_back(text);
    }
  }
  return classify(words, numbers, date_format());
}

void BinarySource::pass_evenly(const StoredCells& cells, Index start, Index step, Index count,
                               const Receiver& receive) {
  std::vector<Index> places(count);
  for (Index i = 0; i < count; ++i) places[i] = start + i * step;
  receive(cells, places);
}

void BinarySource::read(Index first, std::span<const Field> fields, View out, LabelCodes& words) {
  // A source may load whole rows to fetch one column, so a wide table is read a few rows at a time.
  const Index at_once = (Index{1} << 21) / std::ssize(columns_) + 1;
  for (Index done = 0; done < out.cols(); done += at_once) {
    const Index count = std::min(at_once, out.cols() - done);
    for (Index f = 0; f < out.rows(); ++f)
      out.row(f).segment(done, count) = read_column(fields[f], {first + done, count}, words);
  }
}

Vector BinarySource::read_column(const Field& field, RowRange range, LabelCodes& words) {
  Vector values(range.count);
  Index i = 0;
  fetch(field.column, range, [&](const StoredCells& cells, std::span<const Index> places) {
    const auto number_at = stored_number_reader(cells.storage);
    Index previous = -1;
    for (const Index place : places) {
      const Index row = range.first + i;
      if (place == previous) {  // as for the coordinates of a grid
        values[i] = values[i - 1];
      } else if (cells.storage.is_text()) {
        values[i] = decode_text(field, row, cells.texts[place], words);
      } else {
        values[i] =
            decode_number(field, row, number_at(&cells.bytes[place * cells.storage.bytes]), words);
      }
      previous = place;
      ++i;
    }
  });
  return values;
}

double BinarySource::decode_text(const Field& field, Index row, const std::string& text,
                                 LabelCodes& words) {
  if (text == columns_[field.column].coding.missing_text) return take_word(field, row, "", words);
  if (field.verbatim && is_utf8(text)) return words.word_code(text);
  const std::string trimmed(trim(text));
  const auto number = parse_number(trimmed);
  const bool is_long_label = field.label && number && std::abs(*number) >= 0x1p53 &&
                             trimmed.find_first_not_of("+-0123456789") == std::string::npos;
  return number && !is_long_label ? take_number(field, row, *number)
                                  : take_word(field, row, trimmed, words);
}

double BinarySource::decode_number(const Field& field, Index row, Stored number,
                                   LabelCodes& words) {
  if (std::isnan(number)) return take_number(field, row, NAN);
  const Coding& coding = columns_[field.column].coding;
  if (coding.wrap != 0 && number < 0) number += coding.wrap;
  if (number < coding.lowest || number > coding.highest ||
      std::find(coding.fills.begin(), coding.fills.end(), number) != coding.fills.end())
    return take_word(field, row, "", words);
  if (coding.levels)
    return decode_text(field, row, (*coding.levels)[static_cast<std::size_t>(number)], words);
  if (coding.is_packed()) number = static_cast<double>(number) * coding.scale + coding.offset;

  const auto value = static_cast<double>(number);
  if (!field.label && !field.time) return take_number(field, row, value);
  if (coding.time && std::isfinite(value) && !missing_in(field.column).has(value)) {
    const Stored seconds = coding.time->origin + number * coding.time->unit;
    const auto text = field.label ? moment_text(seconds) : std::nullopt;
    if (text) return take_word(field, row, *text, words);
    const auto days = static_cast<double>(seconds / seconds_a_day);
    if (!field.label && std::isfinite(days)) return days;
  }
  // Doubles cannot tell such large integers apart, so as labels they are words.
  const bool is_integer = coding.storage.kind != Storage::Kind::real && !coding.is_packed();
  if (field.label && is_integer && std::abs(number) >= 0x1p53)
    return take_word(field, row, stored_integer_text(number), words);
  return take_number(field, row, value);
}

bool selects_dataset(const std::string& wanted, const std::string& path) {
  return (path + '/').starts_with((Path(wanted) / "").relative_path().string());
}

void require_datasets(const Path& file, const Names& wanted, const Names& all) {
  for (const std::string& given : wanted) {
    if (std::ranges::any_of(all, [&](const auto& path) { return selects_dataset(given, path); }))
      continue;
    fail(Fault::options, "--datasets: {} has no {}; it has {}", file.string(), shown(given),
         some_of(all));
  }
}

Names SkippedDatasets::notices(const Path& file) const {
  Names lines;
  for (const auto& [kind, paths] : paths_) {
    lines.push_back(fmt::format("The table in {} leaves out {} ({}): {}.", file.string(), kind,
                                paths.size(), some_of(paths)));
  }
  return lines;
}

}  // namespace shardgp
