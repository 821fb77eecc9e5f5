#include "options/table_options.hpp"

#include <cctype>

namespace shardgp {
namespace {

char delimiter_of(const OptionValue& value) {
  const std::map<std::string, char> known = {{"auto", 0},   {"comma", ','}, {"semicolon", ';'},
                                             {"tab", '\t'}, {"\\t", '\t'},  {"space", ' '},
                                             {"bar", '|'}};
  for (const auto& [name, mark] : known) {
    if (lowercase(value.text()) == name || value.text() == std::string(1, mark)) return mark;
  }
  value.refuse("one of auto, comma, semicolon, tab, space, bar");
}

char decimal_mark_of(const OptionValue& value) {
  if (value.text() == "." || value.text() == ",") return value.text()[0];
  const std::string word = value.choice({"auto", "point", "comma"});
  return word == "auto" ? '\0' : word == "comma" ? ',' : '.';
}

std::optional<Index> header_line_of(const OptionValue& value) {
  if (lowercase(value.text()) == "none") return 0;
  if (const auto flag = parse_flag(value.text())) return *flag ? 1 : 0;
  return value.integer_or_auto(1);
}

std::optional<char> comment_of(const OptionValue& value) {
  if (value.text().size() == 1 && std::isgraph(static_cast<unsigned char>(value.text()[0])) != 0)
    return value.text()[0];
  if (lowercase(value.text()) == "none") return '\0';
  if (lowercase(value.text()) == "auto") return std::nullopt;
  value.refuse("one visible ASCII character, none or auto");
}

}  // namespace

OptionTable reading_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return with_topic(
      "Reading tables",
      {{"target-data", "FILE...", "", kept, paths,
        "Files that hold the targets of the same rows, if those are kept apart."},
       {"delimiter", "NAME", "auto", kept, value,
        "What separates the cells: comma, semicolon, tab, space or bar."},
       {"decimal", "point|comma", "auto", kept, value,
        "The decimal mark. The other mark may then group thousands."},
       {"header", "LINE|none", "auto", kept, value,
        "The number of the line that holds the columns' names."},
       {"comment", "CHAR|none", "auto", kept, value,
        "The character that starts a comment line. With auto it is # or %."},
       {"skip-rows", "N", "0", kept, value, "Leave out the first N lines of each text file."},
       {"skip-footer", "N", "0", kept, value, "Leave out the last N lines of each text file."},
       {"encoding", "NAME", "UTF-8", kept, value,
        "The encoding of text files as iconv names it, such as LATIN1 or UTF-16."},
       {"date-format", "FORMAT", "", kept, value,
        "How dates are written, as for strptime, such as %d/%m/%Y. ISO dates need no "
        "format."},
       {"datasets", "A,B", "", kept, list,
        "The datasets or groups to read from an HDF5 or NetCDF file. By default all are read."},
       {"missing", "A,B", "", kept, list,
        "Further marks for a missing value, besides an empty cell, NA and NaN. COLUMN=MARK applies "
        "to one column only."},
       {"drop-missing", "", "false", kept, flag,
        "Leave out the rows with missing values, and count them."}});
}

Option allow_unseen_option() {
  return {.name = "allow-unseen",
          .placeholder = "",
          .fallback = "false",
          .scope = Option::Scope::kept,
          .form = Option::Form::flag,
          .help =
              "Accept a level of a category that the model was not trained on. It is predicted as "
              "a new level, with wider error bars.",
          .topic = "Reading tables"};
}

TableFiles read_table_files(const OptionReader& given, const std::string& name) {
  const std::string encoding = given("encoding").text();
  TableFiles files{given(name).list(),
                   {.delimiter = delimiter_of(given("delimiter")),
                    .decimal = decimal_mark_of(given("decimal")),
                    .header_line = header_line_of(given("header")),
                    .missing = given("missing").list(),
                    .datasets = given("datasets").list(),
                    .comment = comment_of(given("comment")),
                    .skip_rows = given("skip-rows").integer(0),
                    .skip_footer = given("skip-footer").integer(0),
                    .encoding = lowercase(encoding) == "utf-8" ? "" : encoding,
                    .date_format = given("date-format").text()}};
  if (given.offers("target-data")) files.beside = given("target-data").list();
  if (given.offers("drop-missing")) files.reading.drops_missing = given("drop-missing").flag();
  files.allows_unseen = given.offers("allow-unseen") && given("allow-unseen").flag();
  return files;
}

}  // namespace shardgp
