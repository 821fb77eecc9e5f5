#include <fmt/format.h>

#include "support/numbers.hpp"
#include "support/program.hpp"

// Tables that are more than plain numbers, from the file to the predictions.
namespace shardgp::test {
namespace {

constexpr const char* quick = "train --out run --overwrite --inducing 12 --steps 10 ";

class Columns : public InFolder {
 protected:
  // 300 rows of x, site, day and y. Row 200, which is line 202, can be replaced.
  static void write_rows(const std::string& path, const std::string& row_200 = "") {
    const Matrix noise = normal_matrix(300, 2, 1);
    std::string text = "x,site,day,y\n";
    for (int i = 0; i < 300; ++i) {
      text += i == 200 && !row_200.empty()
                  ? row_200 + '\n'
                  : fmt::format("{},{},2024-{:02}-{:02},{}\n", noise(i, 0),
                                std::array{"north", "south", "\"east, far\""}[i / 100], 1 + i % 12,
                                1 + i % 28,
                                noise(i, 0) + i % 12 + (i < 100 ? 5 : 0) + noise(i, 1) / 10);
    }
    write_text(path, text);
  }
};

TEST_F(Columns, CategoriesAndDatesAreLearnedAndRemembered) {
  write_rows("t.csv");
  const Result result = succeed("train --data t.csv --out run --inducing 30 --steps 40", 3);
  EXPECT_TRUE(mentions(result.out, {"'site' is a category", "'day' holds dates"}));
  write_text("new.csv",
             "Day;SITE;x\n2024-06-15T12:00:00Z;south;0\n2024-06-15 14:00+02:00;north;0\n");
  const Matrix mean = predictions("run", "new.csv", {"mean"});
  EXPECT_NEAR(mean(0), 5, 0.6);
  EXPECT_NEAR(mean(1) - mean(0), 5, 0.3);
  write_text("new.csv", "x,site,day\n0,west,2024-06-15\n");
  EXPECT_TRUE(fails("predict --model run --data new.csv --out p.csv", 65,
                    {"new.csv, line 2", "'west'", "'north'"}));

  const Report table(succeed("inspect t.csv --json", 2).out);
  EXPECT_EQ(table["/rows"], 300);
  EXPECT_EQ(table.text("/columns/1/levels/0"), "east, far");
  EXPECT_EQ(table.text("/columns/2/lowest"), "2024-01-01");
}

TEST_F(Columns, AStrayWordIsAnErrorEvenWhenMissingValuesAreDropped) {
  write_rows("t.csv", "oops,north,2024-01-01,1");
  EXPECT_TRUE(fails(std::string(quick) + "--data t.csv --drop-missing", 65,
                    {"t.csv, line 202, column 1", "'oops'"}, 2));
  write_rows("t.csv", "1,north,2024-02-30,1");
  EXPECT_TRUE(fails(std::string(quick) + "--data t.csv", 65, {"line 202, column 3", "2024-02-30"}));
  write_text("t.csv", "day,y\n01/02/2024,1\n02/02/2024,2\n03/02/2024,3\n");
  EXPECT_TRUE(
      fails(std::string(quick) + "--data t.csv", 65, {"'day'", "2024-01-31", "--date-format"}));
  succeed(std::string(quick) + "--data t.csv --date-format %d/%m/%Y");
  write_text("iso.csv", "day\n2024-02-01\n2024-02-02\n2024-02-03\n");
  EXPECT_EQ(predictions("run", "t.csv"), predictions("run", "iso.csv"));
}

TEST_F(Columns, LongIntegersAreNumbersUnlessTheyAreLabels) {
  std::string text = "id,y\n";
  for (int i = 0; i < 20; ++i) text += fmt::format("{},{}\n", (Index{1} << 60) + 1 + i % 2, i);
  write_text("t.csv", text);
  EXPECT_EQ(Report(succeed("inspect t.csv --json").out)["/columns/0/lowest"], 0x1p60);
  succeed(std::string(quick) + "--data t.csv --target id --likelihood bernoulli", 2);
  succeed("predict --model run --data t.csv --out p.csv");
  EXPECT_TRUE(mentions(read_text("p.csv"), {"p_1152921504606846977,p_1152921504606846978"}));
}

TEST_F(Columns, MissingValuesAreRefusedOrDroppedAndCounted) {
  const std::string train =
      std::string(quick) + "--data t.csv --missing=-99.9 --method svgp --batch-size 50";
  std::vector<Matrix> found;
  write_rows("whole.csv");
  for (const char* row :
       {",north,2024-01-01,1", "1,NA,2024-01-01,1", "1,north,2024-01-01,-99.90"}) {
    write_rows("t.csv", row);
    EXPECT_TRUE(fails(train, 65, {"t.csv, line 202", "missing", "--drop-missing"}));
    EXPECT_TRUE(mentions(succeed(train + " --drop-missing", found.empty() ? 3 : 0).out,
                         {"Dropped 1 of 300"}));
    EXPECT_EQ(summary("run")["/rows"], 299);
    found.push_back(predictions("run", "whole.csv"));
    EXPECT_TRUE(is_close(found.back(), found[0], 1e-8));
  }
  write_rows("t.csv", "NaN,north,2024-01-01,1");
  succeed("predict --model run --data t.csv --drop-missing --out p.csv", 2);
  const Report written(succeed("inspect p.csv --json").out);
  EXPECT_TRUE(mentions(read_text("p.csv"), {"\nNaN,NaN,NaN,NaN,NaN,NaN\n"}));
  EXPECT_EQ(written["/rows"], 300);
}

TEST_F(Columns, AnAmbiguousMarkNamesTheOptionThatSettlesIt) {
  write_text("t.csv", "a\ty\n1,234\t5\n2,500\t6\n7,125\t7\n");
  EXPECT_TRUE(fails("convert --data t.csv --out clean.csv", 65, {"--decimal comma"}));
  succeed("convert --data t.csv --out clean.csv --decimal comma");
  EXPECT_EQ(read_table({"clean.csv"})(0, 0), 1.234);
  succeed("convert --data t.csv --out clean.csv --decimal point");
  EXPECT_EQ(read_table({"clean.csv"})(0, 0), 1234);
}

TEST_F(Columns, AnAwkwardFileGivesTheCleanOnesValuesOnAnyRanks) {
  std::string text = "\uFEFFRun 7;;\r\n\r\n\"Température\";note;\"y\"\r\n";
  for (int i = 0; i < 5000; ++i)
    text += fmt::format("{},5;\"a\r\n1;2;3\";1,0D+0{}\r\n{}", i, i % 3, i % 7 == 0 ? ";;\r\n" : "");
  write_text("t.csv", text);
  for (const int ranks : {0, 3}) {
    succeed("convert --data t.csv --out t.h5", ranks);
    const Matrix cells = read_table({"t.h5"}, {"TEMPÉRATURE", "y"});
    EXPECT_EQ(cells.col(0), Vector::LinSpaced(5000, 0.5, 4999.5));
    EXPECT_EQ(cells(4997, 1), 100);
  }
}

TEST_F(Columns, TargetsMayBeInAFileOfTheirOwn) {
  write_text("x.txt", "0 1\n1 3\n2 2\n3 5\n");
  write_text("y.txt", "1\n2\n3\n5\n");
  write_text("both.txt", "0 1 1\n1 3 2\n2 2 3\n3 5 5\n");
  succeed("train --data x.txt --target-data y.txt --out two", 2);
  succeed("train --data both.txt --out one");
  EXPECT_TRUE(is_close(predictions("two", "x.txt"), predictions("one", "x.txt"), 1e-6));
  write_text("y.txt", "1\n2\n3\n");
  EXPECT_TRUE(
      fails("evaluate --model two --data x.txt --target-data y.txt", 65, {"y.txt", "3", "4"}));
}

TEST_F(Columns, InputPastALimitIsRefusedBeforeAnyWork) {
  const std::string train = std::string(quick) + "--data t.csv";
  std::string text;
  for (int c = 0; c <= 20'000; ++c) text += "1,";
  write_text("t.csv", text + "1\n");
  EXPECT_TRUE(fails(train, 65, {"20000"}));
  write_text("t.csv", "a,y\n1,2\n" + std::string(5 << 20, '1') + ",2\n");
  EXPECT_TRUE(fails(train, 65, {"4 MiB"}));
  text = "id,y\n";
  for (int i = 0; i < 9000; ++i) text += fmt::format("p{},{}\n", i, i);
  write_text("t.csv", text);
  EXPECT_TRUE(fails(train, 65, {"'id'", "1000", "--ignore"}, 2));

  succeed("generate friedman --rows 9000 --out t.csv");
  EXPECT_TRUE(fails("train --data t.csv --out run --inducing 16385", 64, {"16384"}));
  EXPECT_TRUE(fails("train --data t.csv --out run --inducing 8000 --memory 1G", 64,
                    {"needs at least", "--memory allows"}, 2));
  EXPECT_FALSE(exists("run/checkpoint.h5"));
}

TEST_F(Columns, AFormulaStaysTextInEveryCsv) {
  std::string text = "x,@class\n";
  for (int i = 0; i < 40; ++i) text += fmt::format("{},{}\n", i, i < 20 ? "=1+1" : "+x");
  write_text("t.csv", text);
  succeed("sweep --data t.csv --out s --likelihood bernoulli --inducing 4 --steps 30");
  succeed("predict --model s/auto-4 --data t.csv --out p.csv");
  succeed("convert --data t.csv --out c.csv");
  EXPECT_TRUE(mentions(read_text("p.csv"), {"\n'=1+1,", "\n'+x,"}));
  EXPECT_TRUE(mentions(read_text("c.csv"), {",'@class\n", ",'=1+1\n"}));
  for (const char* path : {"s/sweep.csv", "s/auto-4/history.csv"})
    EXPECT_TRUE(mentions(read_text(path), {",'@class,"}));
}

}  // namespace
}  // namespace shardgp::test
