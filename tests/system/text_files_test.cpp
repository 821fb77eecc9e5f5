#include <fmt/format.h>
#include <zlib.h>

#include "archives/archive.hpp"
#include "support/program.hpp"
#include "support/series.hpp"
#include "tables/table.hpp"

// Text tables as they are published: with comments, preambles, footers, encodings and compression.
namespace shardgp::test {
namespace {

// Writes `text` to t.csv, and opens it as a table.
class OpenedText {
 public:
  explicit OpenedText(const std::string& text, const ReadOptions& reading = {})
      : table_(written(text, reading), team_) {
    table_.count_rows(team_);
  }

  Table& table() { return table_; }
  [[nodiscard]] std::string names() const { return join(table_.names(), "|"); }
  [[nodiscard]] std::string notice() const { return join(table_.omissions().notices); }
  [[nodiscard]] std::string warning() const { return join(table_.omissions().warnings); }

  Vector values(const Field& field) {
    Chunk chunk;
    table_.read(0, table_.rows(), {&field, 1}, chunk, words_);
    return (*chunk.cells).transpose();
  }
  // Returns a column as text, with bars between the cells and nothing for a NaN.
  std::string cells(const Field& field) {
    const Vector codes = values(field);
    Names texts;
    for (Index i = 0; i < codes.size(); ++i) texts.push_back(words_.text(codes[i]));
    return join(texts, "|");
  }

 private:
  static TableFiles written(const std::string& text, const ReadOptions& reading) {
    write_text("t.csv", text);
    return {{"t.csv"}, reading};
  }

  Reducer alone_;
  Team team_{alone_};
  Table table_;
  LabelCodes words_;
};

::testing::AssertionResult text_is_refused(const std::string& text, const Names& parts,
                                           const ReadOptions& reading = {},
                                           const Field& field = {}) {
  return is_refused([&] { OpenedText(text, reading).values(field); }, Fault::data, parts);
}

std::string as_gzip_member(const std::string& text) {
  gzFile file = gzopen("member.gz", "wb4");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return read_text("member.gz");
}

std::string numbered_text_rows(int first, int end) {
  std::string text;
  for (int i = first; i < end; ++i) text += fmt::format("{},{}\n", i, -i);
  return text;
}

using TextFiles = InFolder;

TEST_F(TextFiles, EverySkippedLineIsCountedAndNamed) {
  EXPECT_EQ(OpenedText("a,y\n1,2\n3,4\n\n").notice(), "");
  EXPECT_EQ(OpenedText("# a y\n1 2\n3 4\n").notice(), "");
  OpenedText all(
      "junk\nRun 7\n# note\na,b,y\nm,s,kg\n1,2,3\n,,\n\n% "
      "note\n4,5,6\n7,8,9\n1,1,1\n2,2,2\n,,\nThe end",
      {.skip_rows = 1, .skip_footer = 1});
  EXPECT_EQ(all.cells({2}), "3|6|9|1|2");
  EXPECT_EQ(
      all.notice(),
      "Skipped 9 lines of t.csv: 1 line for --skip-rows (line 1), 1 title line (line 2, 'Run 7'), "
      "1 line of units (line 5, 'm,s,kg'), 2 comments (from line 3), 2 empty rows (from line "
      "7), 1 blank line (line 8), 1 footer line (line 15).");
}

TEST_F(TextFiles, AFirstCellWithAHashIsNeverLost) {
  for (const std::string cell : {"#3", "#ff0000"}) {
    for (const int before : {0, 2, 50'000}) {
      const std::string text = "id,y\n" + numbered_text_rows(0, before) + cell + ",7\n1,2\n";
      EXPECT_TRUE(
          text_is_refused(text, {fmt::format("line {}:", before + 2), cell, "--comment none"}));
      EXPECT_EQ(OpenedText(text, {.comment = '\0'}).values({1})[before], 7);
      EXPECT_EQ(OpenedText(text, {.comment = '#'}).table().rows(), before + 1);
    }
  }
  EXPECT_TRUE(text_is_refused("colour,y\n#ff0000,1\n#00ff00,2\n", {"line 2", "--comment"}));
  EXPECT_TRUE(text_is_refused("#ff0000,1\n#00ff00,2\n", {"--comment none"}));
  EXPECT_EQ(OpenedText("a,y\n1,2\n#1.5,3\n# 4,5\n#note,\n6,7\n").cells({1}), "2|7");
}

TEST_F(TextFiles, PercentStartsACommentUnlessItStartsANameOrALevel) {
  OpenedText notes("% A small tank.\n% Hour, Level\n0 1.5\n% refilled\n1 2.5\n%\n");
  EXPECT_EQ(notes.names(), "Hour|Level");
  EXPECT_EQ(notes.cells({1}), "1.5|2.5");
  EXPECT_EQ(OpenedText("% Model: plate\n% x  T (K)\n0  300\n1  301\n").cells({1}), "300|301");
  for (const std::string name : {"%RH", "% humidity"}) {
    EXPECT_EQ(OpenedText(name + ",y\n1,2\n3,4\n").names(), name + "|y");
    EXPECT_EQ(OpenedText(name + ",y\n1,2\n3,4\n", {.header_line = 1}).names(), name + "|y");
  }
  EXPECT_EQ(OpenedText("%RH y\n1 2\n3 4\n").names(), "%RH|y");
  EXPECT_EQ(OpenedText("kind,y\n%a,1\nb,2\n% c,3\n").cells({0, true}), "%a|b|% c");
  EXPECT_EQ(OpenedText("! x\na,y\n1,2\n!3,4\n5,6\n", {.comment = '!'}).cells({1}), "2|6");
}

TEST_F(TextFiles, NamesAboveUnitsAreTheNames) {
  for (const char* text :
       {"#DAY WIND WAVE\n#dy m/s m\n1 3.0 1.5\n2 4.0 2.5\n",
        "DAY WIND WAVE\ndy m/s m\n1 3.0 1.5\n2 4.0 2.5\n",
        "# DAY,WIND,WAVE\ndy,m/s,m\n1,3.0,1.5\n2,4.0,2.5\n",
        "DAY,WIND,WAVE\n,raw,smooth\n,[m/s],[m]\n1,3.0,1.5\n2,4.0,2.5\n3,1,1\n4,1,1\n"}) {
    OpenedText opened(text);
    EXPECT_EQ(opened.names(), "DAY|WIND|WAVE") << text;
    EXPECT_TRUE(opened.cells({2}).starts_with("1.5|2.5")) << text;
  }
  OpenedText told("Title\na,y\n1,1\n5,6\n7,8\n", {.header_line = 2, .skip_rows = 3});
  EXPECT_EQ(told.names(), "a|y");
  EXPECT_EQ(told.cells({1}), "6|8");
  EXPECT_EQ(told.table().locate(0), "t.csv, line 4");
}

TEST_F(TextFiles, PreamblesAndFootersNameTheOptionThatReadsThem) {
  std::string commas;
  std::string spaces;
  for (int i = 0; i < 8; ++i) {
    commas += fmt::format("{0},1,{0}.5\n", i);
    spaces += fmt::format("{0} 1 {0}.5\n", i);
  }
  const Vector last = Vector::LinSpaced(8, 0.5, 7.5);
  const std::map<std::string, Index> preambles = {
      {"Two wells\n3\neast metres\nnorth metres\nwater in percent\n" + spaces, 5},
      {"\n3\neast metres\nnorth metres\nwater in percent\n" + spaces, 5},
      {"@relation r\n@attribute a real\n@attribute b {1,b,c}\n@attribute y {p,q,r}\n@data\n" +
           commas + "%\n",
       5},
      {"SITE,roof\nDESIGN,1,2,3,4,5\nPERIODS,1,all\n" + commas, 3}};
  for (const auto& [text, lines] : preambles) {
    EXPECT_TRUE(text_is_refused(text, {fmt::format("--skip-rows {}", lines)}));
    EXPECT_EQ(OpenedText(text, {.skip_rows = lines}).values({2}), last);
  }
  std::string long_preamble;
  for (int i = 0; i < 300; ++i) long_preamble += fmt::format("key {},{}\n", i, i);
  EXPECT_EQ(OpenedText(long_preamble + commas, {.skip_rows = 300}).values({2}), last);

  const std::string legend = "a,b,y\n" + commas + "\nb: the light\ny: the \"power\n";
  EXPECT_TRUE(text_is_refused(legend, {"line 11", "'b: the light'", "--skip-footer 2"}));
  EXPECT_EQ(OpenedText(legend, {.skip_footer = 2}).values({2}), last);
  EXPECT_TRUE(text_is_refused(legend, {"--skip-footer"}, {.skip_footer = 99}));
  EXPECT_TRUE(text_is_refused("1 1:0.5 3:0.9\n-1 2:0.2\n", {"libsvm"}));
  EXPECT_EQ(OpenedText("1 10:30\n2 11:45\n").cells({0}), "1|2");
}

TEST_F(TextFiles, ARowOfTotalsGetsAWarning) {
  const std::string text = "hour,y\n" + numbered_text_rows(0, 50'000) + "Totals,9\n";
  EXPECT_TRUE(
      mentions(OpenedText(text).warning(), {"line 50002", "'Totals,9'", "--skip-footer 1"}));
  EXPECT_EQ(OpenedText(text, {.skip_footer = 1}).warning(), "");
  EXPECT_EQ(OpenedText("kind,y\nmean,1\nmax,2\nmean,3\nmax,4\n").warning(), "");
}

TEST_F(TextFiles, EmptyRowsAreKeptOnlyOnRequestAndNeverAtTheEnd) {
  const ReadOptions keeping{.keeps_empty_rows = true};
  EXPECT_EQ(OpenedText("y\n\"\"\n1\n\"\"\n\n2\n\"\"\n", keeping).cells({0}), "|1||2");
  EXPECT_EQ(OpenedText("a,y\n1,2\n,\n3,4\n,\n").cells({1}), "2|4");
  // Each run of empty rows is longer than the pieces in which the file is counted.
  std::string empty;
  for (int i = 0; i < 200'000; ++i) empty += ",,\n";
  OpenedText opened("a,y\n" + numbered_text_rows(0, 300) + empty + "5,6\n" + empty, keeping);
  const Vector y = opened.values({1});
  ASSERT_EQ(y.size(), 200'301);
  EXPECT_EQ(y.array().isNaN().count(), 200'000);
  EXPECT_EQ(y[200'300], 6);
  EXPECT_TRUE(mentions(opened.notice(), {"200000 empty rows (from line 200303)"}));
}

TEST_F(TextFiles, OtherEncodingsAreReadWhenTheyAreNamed) {
  const std::string latin = "site,T (\xB0)\nK\xF6ln,1\nBonn,2\n";
  EXPECT_TRUE(text_is_refused(latin, {"line 1", "--encoding"}));
  EXPECT_TRUE(text_is_refused("site,y\nK\xF6ln,1\n", {"line 2", "--encoding"}, {}, {0, true}));
  for (const std::string& bytes : {latin, as_gzip_member(latin)}) {
    OpenedText opened(bytes, {.encoding = "latin1"});
    EXPECT_EQ(opened.names(), "site|T (°)");
    EXPECT_EQ(opened.cells({0, true}), "Köln|Bonn");
  }
  std::string wide = "\xFF\xFE";
  for (const char c : "a,y\n" + numbered_text_rows(0, 20'000)) wide += {c, '\0'};
  EXPECT_TRUE(text_is_refused(wide, {"--encoding UTF-16"}));
  EXPECT_EQ(OpenedText(wide, {.encoding = "UTF-16"}).values({0}),
            Vector::LinSpaced(20'000, 0, 19'999));
  EXPECT_TRUE(text_is_refused("a,y\n1,2\n\xF6,3\n", {"line 3", "ASCII"}, {.encoding = "ASCII"}));
  EXPECT_TRUE(is_refused([&] { OpenedText(latin, {.encoding = "runes"}).table(); }, Fault::options,
                         {"'runes'"}));
}

TEST_F(TextFiles, DatesAreReadInIsoFormsOrInTheGivenFormat) {
  constexpr double day = 19'753;  // 2024-01-31
  EXPECT_EQ(parse_time("20240131T083000Z"), day + 8.5 / 24);
  EXPECT_EQ(parse_time("20240131T0930+0100"), day + 8.5 / 24);
  EXPECT_EQ(parse_time("2024-01-31T08"), day + 8.0 / 24);
  for (const char* other :
       {"20240131", "20240131T", "2024-01-31T8", "2024-01-31T083", "2024-01 08"})
    EXPECT_FALSE(parse_time(other)) << other;

  const Field dates{.column = 0, .time = true};
  const std::map<std::string, std::string> forms = {
      {"%d/%m/%Y", "31/01/2024,1\n01/02/2024,2\n"},
      {"%Y%m%d", "20240131,101325\n20240201,101326\n"},
      {"%d %b %Y %H:%M %z", "31 Jan 2024 01:00 +0100,1\n1 Feb 2024 00:00 +0000,2\n"}};
  for (const auto& [format, rows] : forms) {
    OpenedText opened("day,y\n" + rows, {.date_format = format});
    EXPECT_EQ(opened.table().content(0), Content::times);
    EXPECT_EQ(opened.table().content(1), Content::numbers);
    EXPECT_EQ(opened.values(dates), Eigen::Vector2d(day, day + 1));
    EXPECT_EQ(opened.cells({0, true}), "2024-01-31|2024-02-01");
  }
  EXPECT_TRUE(text_is_refused("day,y\n13/01/2024,1\n", {"13/01/2024", "--date-format"}, {}, dates));
  for (const std::string bad : {"31/02/2024", "13/01/24", "13/01/2024 noon"})
    EXPECT_TRUE(
        text_is_refused("day,y\n" + bad + ",1\n", {bad}, {.date_format = "%d/%m/%Y"}, dates));
}

TEST_F(TextFiles, AMarkCanBelongToOneColumn) {
  OpenedText opened("a,b=c,y\n-99,MM,-99\n1,MM,x=1\n2,3,4\n",
                    {.missing = {"A=-99.0", "b=c=MM", "x=1"}});
  EXPECT_EQ(opened.table().content(1), Content::numbers);
  EXPECT_EQ(opened.cells({0, false, true}), "|1|2");
  EXPECT_EQ(opened.cells({1, false, true}), "||3");
  EXPECT_EQ(opened.cells({2, false, true}), "-99||4");
  for (const double stored : {double{1e20F}, double{-999.9F}}) {
    EXPECT_TRUE(MissingMarks({"1e20", "-999.9"}, true).has(stored));
    EXPECT_FALSE(MissingMarks({"1e20", "-999.9"}).has(stored));
  }
}

TEST_F(TextFiles, NumbersAmongMarksNameTheOption) {
  std::string marks = "hour wave y\n";
  std::string doses = "dose y\n";
  for (int i = 0; i < 36; ++i) {
    marks += fmt::format("{0} {1} {0}\n", i, i % 3 == 0 ? fmt::format("1.{}", i % 4) : "MM");
    doses += fmt::format("{} {}\n", i % 3 == 0 ? fmt::format("1.{}", i % 4) : "control", i);
  }
  write_text("marks.txt", marks);
  write_text("doses.txt", doses);
  const std::string train = "train --out run --overwrite --steps 2 --data ";
  EXPECT_TRUE(fails(train + "marks.txt", 65, {"line 3", "'wave'", "--missing MM"}, 2));
  succeed(train + "marks.txt --missing wave=MM --drop-missing");
  EXPECT_EQ(summary("run")["/rows"], 12);
  succeed(train + "doses.txt");
}

TEST_F(TextFiles, LabelsAreTheSameExactlyIfTheyReadTheSame) {
  OpenedText opened("site,id\nK\u00F6ln,1152921504606846977\nKo\u0308ln,1152921504606846978\n");
  EXPECT_EQ(opened.cells({0, true}), "K\u00F6ln|K\u00F6ln");
  EXPECT_EQ(opened.cells({1, true}), "1152921504606846977|1152921504606846978");
  EXPECT_EQ(opened.table().content(1), Content::numbers);
  EXPECT_EQ(opened.values({1})[1], 0x1p60);

  const Field copied{.column = 0, .label = true, .verbatim = true};
  EXPECT_EQ(
      OpenedText("id,y\n007,1\n1.50,2\nNA,3\n,4\nKo\u0308ln,5\n", {.missing = {"7"}}).cells(copied),
      "007|1.50|NA||Ko\u0308ln");
}

TEST_F(TextFiles, TheLabelsOfAnEarlierModelKeepTheirCodes) {
  LabelCodes words;
  const double saved = LabelCodes().word_code("Ko\u0308ln");
  words.restore("Ko\u0308ln", saved);
  EXPECT_EQ(words.code("Ko\u0308ln"), saved);
  EXPECT_EQ(words.code("K\u00F6ln"), saved);
  EXPECT_EQ(words.text(saved), "Ko\u0308ln");
  EXPECT_EQ(words.code("1.152921504606847e+18"), 0x1p60);
  EXPECT_EQ(words.code("1152921504606846977"), 0x1p60);
}

TEST_F(TextFiles, AnyRowOfAGzipFileCanBeReached) {
  constexpr int rows = 900'000;  // enough for several checkpoints
  const std::string text = "a,y\n" + numbered_text_rows(0, rows) + "The end\n";
  OpenedText opened(as_gzip_member(text.substr(0, 5'000'001)) + as_gzip_member("") +
                        as_gzip_member(text.substr(5'000'001)) + std::string(9, '\0'),
                    {.skip_footer = 1});
  ASSERT_EQ(opened.table().rows(), rows);
  Chunk chunk;
  LabelCodes words;
  for (const Index row : {rows - 1, 3, 600'000, 590'000, 330'000, 0, 800'000}) {
    opened.table().read(row, 1, std::array{Field{1}}, chunk, words);
    EXPECT_EQ(chunk.cells(0), static_cast<double>(-row));
  }
}

TEST_F(TextFiles, ABadGzipFileIsRefusedWithItsCause) {
  const std::string whole = as_gzip_member("a,y\n" + numbered_text_rows(0, 1000));
  for (const std::size_t length : {std::size_t{2}, whole.size() / 2, whole.size() - 1})
    EXPECT_TRUE(text_is_refused(whole.substr(0, length), {"cut short"}));
  std::string damaged = whole;
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_TRUE(text_is_refused(damaged, {"damaged"}));
  EXPECT_TRUE(text_is_refused(whole + "1,2\n", {"damaged"}));
  EXPECT_TRUE(text_is_refused(as_gzip_member(std::string(9, '\0')), {"gunzip"}));

  const std::string member = as_gzip_member(std::string(1 << 22, '\n'));
  std::string vast;
  for (int i = 0; i < 100; ++i) vast += member;
  write_text("t.csv.gz", vast);
  EXPECT_TRUE(fails("inspect t.csv.gz", 65, {"200 times", "gunzip"}, 2));
}

TEST_F(TextFiles, RanksAgreeOnTheRowsAndTheNoticeOfAGzipFile) {
  std::string text = "Title\nt,y\n";
  for (int i = 0; i < 60'000; ++i)
    text += fmt::format("{},{}\n{}", i, i % 97, i % 20'000 == 999 ? "% note\n,\n" : "");
  write_text("t.csv.gz", as_gzip_member(text));
  for (const int ranks : {0, 3}) {
    const Result result = succeed(
        "series fit --data t.csv.gz --out run --overwrite --steps 0 --block 8 --components 1",
        ranks);
    EXPECT_TRUE(
        mentions(result.out, {"Skipped 7 lines of t.csv.gz: 1 title line (line 1, 'Title'), 3 "
                              "comments (from line 1003), 3 empty rows (from line 1004).",
                              "Reading 60000 samples", "column 't'", "count as seconds"}));
  }
}

TEST_F(TextFiles, AnEmptyRowInASeriesIsAMissingSample) {
  write_archive("model.h5", "model", Tones().model(16).save());
  const Vector y = Tones().draw(60, 1);
  std::string alone = "y\n";
  std::string timed = "t,y\n";
  for (int i = 0; i < 60; ++i) {
    const bool is_missing = i == 0 || i == 30;
    alone += is_missing ? "\"\"\n" : fmt::format("{}\n", y[i]);
    timed += is_missing ? ",\n" : fmt::format("{},{}\n", i / 8000.0, y[i]);
  }
  for (const std::string& text : {alone, timed + ",\n"}) {
    write_text("y.csv", text);
    EXPECT_TRUE(mentions(
        succeed("series impute --model model.h5 --data y.csv --refit false --out o.csv", 2).out,
        {"Filling 2 samples"}));
    const Matrix mean = read_table({"o.csv"}, {"mean"});
    ASSERT_EQ(mean.rows(), 60);
    EXPECT_TRUE(is_close(mean.bottomRows(29), y.tail(29), 1e-12));
  }
}

TEST_F(TextFiles, ASeriesModelsChannelsAreMatchedByName) {
  Matrix rows(200, 2);
  rows << Tones().draw(200, 1), 1000 + 50 * Tones().draw(200, 2).array();
  rows.row(100).setConstant(NAN);
  write_csv("y.csv", "a,b", rows);
  succeed("series fit --data y.csv --target a,b --out run --steps 2 --block 16 --components 2");
  const std::string impute = "series impute --model run --data y.csv --refit false ";
  succeed(impute + "--out ab.csv");
  succeed(impute + "--out ba.csv --target b,a");
  const Names columns = {"a_mean", "a_variance", "b_mean", "b_variance"};
  EXPECT_EQ(read_table({"ba.csv"}, columns), read_table({"ab.csv"}, columns));
  EXPECT_TRUE(read_text("ba.csv").starts_with("b_mean"));
}

}  // namespace
}  // namespace shardgp::test
