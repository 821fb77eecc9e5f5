#include "tables/table.hpp"
#include "files/hdf5.hpp"
#include "files/ini.hpp"
#include "support/folder.hpp"
#include "support/numbers.hpp"
#include "writers/table_writer.hpp"

namespace shardgp::test {
namespace {

using Tables = InFolder;

Matrix clean() { return Matrix{{1.5, -2, 1000}, {0.25, 4, 5}, {7, 8.5, -9}}; }

Matrix read_written(const std::string& text, const Names& columns = {}) {
  write_text("t.csv", text);
  return read_table({"t.csv"}, columns);
}

TEST_F(Tables, AsPeopleSaveThemGiveTheCleanValues) {
  const Names forms = {
      "a,b,y\n1.5,-2,1000\n0.25,4,5\n7,8.5,-9",
      "\uFEFFa,b,y\r\n1.5,-2,1000\r\n0.25,4,5\r\n7,8.5,-9\r\n\r\n",
      "a,b,y\r1.5,-2,1000\r0.25,4,5\r7,8.5,-9\r",
      "a;b;y\n1,5;-2;1000\n0,25;4;5\n7;8,5;-9\n;;\n",
      "a\tb\ty\n1.5\t-2\t1e3\n.25\t+4\t5.\n7\t8.5\t\u22129\n",
      "  a   b\ty\n 1.5 \t-2  1.0D+03 \n0.25 4 5\n\n7 8.5 -9\n",
      "\"a\", \"b\", \"y\"\n\"1.5\", -2 , 1000\n0.25, 4, 5\n7, 8.5, \"-9\"\n",
      "Results of run 7,,\n\na,b,y\n1.5,-2,1000\n# recalibrated\n0.25,4,5\n7,8.5,-9\n",
      "a,b,y,\nmm,kg,s,\n1.5,-2,1000,\n0.25,4,5,\n7,8.5,-9,\n",
      "# made by savetxt\n# a b y\n1.5 -2 1000\n0.25 4 5\n7 8.5 -9\n",
      "Y,note,A,B\n1000,\"two\nlines, \"\"quoted\"\"\",1.5,-2\n5,5\" pipe,0.25,4\n-9,,7,8.5\n",
      ",a,b,y\n0,1.5,-2,1000\n1,0.25,4,5\n2,7,8.5,-9\n",
      "\"a\" \"b\" \"y\"\n\"1\" 1.5 -2 1000\n\"2\" 0.25 4 5\n\"3\" 7 8.5 -9\n"};
  for (const std::string& text : forms) {
    SCOPED_TRACE(text);
    EXPECT_EQ(read_written(text, {"a", "b", "y"}), clean());
  }
  EXPECT_EQ(read_written("a,y\ns,m\n1,2\n3,4\n", {"a", "y"})(1, 1), 4);
  EXPECT_EQ(read_written("Run 7, March\na,y\n1,2\n3,4\n", {"a", "y"})(1, 1), 4);
  EXPECT_EQ(read_written("1.5,-2,1000\n0.25,4,5\n7,8.5,-9\n", {"column1", "column2", "column3"}),
            clean());
}

TEST_F(Tables, ABadCellIsNamedByFileLineAndColumn) {
  const auto refused = [](const std::string& text, const Names& parts) {
    return is_refused([&] { read_written(text); }, Fault::data, parts);
  };
  const std::string rest = "1,2,3\n4,5,6\n7,8,9\n";
  EXPECT_TRUE(refused("a,b,y\n1,oops,3\n" + rest,
                      {"t.csv, line 2, column 2 ('b')", "'oops' is not a number"}));
  EXPECT_TRUE(refused("1.5,oops,3\n" + rest, {"line 1, column 2", "'oops'"}));
  EXPECT_TRUE(refused("a,b,y\n\n# note\n" + rest + "1,2,NaN\n", {"line 7, column 3", "missing"}));
  EXPECT_TRUE(refused("a,b,y\nNA,NA,NA\n" + rest, {"line 2, column 1", "missing"}));
  EXPECT_TRUE(refused("a,b,y\n" + rest + "#N/A,2,3\n", {"line 5, column 1", "missing"}));
  EXPECT_TRUE(refused("a,b,y\n" + rest + "1,,3\n", {"line 5, column 2", "missing"}));
  EXPECT_TRUE(refused("a,b,y\n" + rest + "1,1e999,3\n", {"line 5", "not a finite number"}));
  EXPECT_TRUE(refused("a,b,y\n" + rest + "1,2\n", {"line 5", "2 cells", "3 columns"}));
  EXPECT_TRUE(refused("a,b,y\n" + rest + "1,\"2,3\n" + rest, {"line 5", "never closed"}));
  EXPECT_TRUE(refused("a;y\n1,5;2\n1.23,5;3\n2,5;1\n3,5;1\n4,5;1\n", {"line 3", "'1.23,5'"}));
  EXPECT_EQ(read_written("a;y\n1,5;2\n1.234,5;3\n2,5;1\n")(1, 0), 1234.5);
  EXPECT_TRUE(refused("a,b,y\n", {"no rows"}));
  EXPECT_TRUE(refused("", {"empty"}));
  EXPECT_TRUE(refused("PK\3\4....", {"workbook"}));
  EXPECT_TRUE(refused(std::string("a\0,\0b\0", 6), {"UTF-8"}));
  EXPECT_TRUE(is_refused([] { read_table({"none.csv"}); }, Fault::missing, {"none.csv"}));
}

TEST_F(Tables, AnyRowCanBeReachedWhereQuotedLinesCrossPieces) {
  constexpr Index rows = 30'000;
  std::string text = "i,note,y\n";
  for (Index i = 0; i < rows; ++i)
    text += fmt::format("{},\"one\n1,2,3\n# three\n\nfive\",{}\n", i, -i);
  write_text("t.csv", text);
  Reducer alone;
  Team team(alone);
  Table table(TableFiles{{"t.csv"}}, team);
  table.count_rows(team);
  ASSERT_EQ(table.rows(), rows);
  Chunk chunk;
  LabelCodes words;
  for (Index row = rows - 1; row >= 0; row -= 997) {
    table.read(row, 1, std::array{Field{2}}, chunk, words);
    EXPECT_EQ(chunk.cells(0), static_cast<double>(-row));
    EXPECT_EQ(table.locate(row), fmt::format("t.csv, line {}", 2 + 5 * row));
  }
}

TEST_F(Tables, WrittenValuesComeBackExactlyAndFilesJoinByName) {
  const Matrix cells = normal_matrix(3, 700, 1).array().pow(9);
  for (const char* path : {"t.csv", "t.h5"}) {
    const auto writer = TableWriter::to(path, {{"z"}, {"speed, m/s"}, {"a"}}, {});
    writer->open();
    writer->append(writer->encode(columns(ConstView(cells), 0, 300)));
    EXPECT_FALSE(std::filesystem::exists(path));
    writer->append(writer->encode(columns(ConstView(cells), 300, 400)));
    writer->commit();
  }
  write_text("other.csv", "a,z,\"speed, m/s\"\n3,1,2\n");
  Matrix expected(1401, 3);
  expected << cells.transpose(), 1, 2, 3, cells.transpose();
  EXPECT_EQ(read_table({"t.h5", "other.csv", "t.csv"}), expected);
  write_text("other.csv", "a,z,q\n3,1,2\n");
  EXPECT_TRUE(is_refused(
      [] {
        read_table({"t.h5", "other.csv"});
      },
      Fault::data, {"other.csv has no column 'speed, m/s'"}));
}

TEST_F(Tables, Hdf5MatricesAndVectorsAreColumns) {
  const auto write = [](double last, hsize_t length) {
    const h5::Handle file = h5::create("t.h5");
    const auto put = [&](const char* name, hid_t type, const h5::Shape& shape, const double* data) {
      const h5::Handle dataset(
          H5Dcreate2(file, name, type, h5::space(shape), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
      h5::check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    };
    put("X", H5T_IEEE_F32BE, {3, 2}, std::array{1.5, -2.0, 0.25, 4.0, 7.0, last}.data());
    put("y", H5T_STD_I16LE, {length}, std::array{1000.0, 5.0, -9.0}.data());
  };
  write(8.5, 3);
  EXPECT_EQ(read_table({"t.h5"}, {"X1", "X2", "y"}), clean());
  write(NAN, 3);
  EXPECT_TRUE(is_refused([] { read_table({"t.h5"}); }, Fault::data,
                         {"t.h5, row 3, column 2 ('X2')", "missing"}));
  write(8.5, 2);
  EXPECT_TRUE(
      is_refused([] { read_table({"t.h5"}); }, Fault::data, {"'y' has 2 rows", "'X' has 3"}));
}

TEST(CsvCells, StayTextInASpreadsheet) {
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("@a,\"b\""), "\"'@a,\"\"b\"\"\"");
  EXPECT_EQ(csv_cell("-1"), "-1");
}

TEST_F(Tables, ConfigValuesComeBackAsTheyWereWritten) {
  for (const char* value :
       {"run#1", "a #b ;c", "\"x,1\",y", "\"x,1\"", "rbf(columns=['a b'])", "it's", " padded "}) {
    write_text("c.ini", "\xEF\xBB\xBF[train]\r\n; note\r\n" + ini_line("Batch_Size", value) +
                            "seed: 3  # why\r\n");
    const auto entries = read_ini("c.ini");
    ASSERT_EQ(entries.size(), 2U);
    EXPECT_EQ(entries[0].key, "batch-size");
    EXPECT_EQ(entries[0].value, value);
    EXPECT_EQ(entries[1].value, "3");
    EXPECT_EQ(entries[1].place, "c.ini, line 4");
  }
}

}  // namespace
}  // namespace shardgp::test
