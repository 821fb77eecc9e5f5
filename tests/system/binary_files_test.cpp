#include <netcdf.h>
#include <sndfile.h>

#include "files/hdf5.hpp"
#include "sound/audio.hpp"
#include "support/program.hpp"
#include "support/series.hpp"
#include "tables/table.hpp"

// The tests in python/tests compare values with those that other libraries read. These tests cover
// what `convert` does not show.
namespace shardgp::test {
namespace {

class BinaryFiles : public InFolder {
 protected:
  Table open(const std::string& path, const Names& datasets = {}) {
    Table table({{path}, {.datasets = datasets}}, team_);
    table.count_rows(team_);
    return table;
  }

  Vector column(Table& table, Field field) {
    Chunk chunk;
    table.read(0, table.rows(), {&field, 1}, chunk, words_);
    return (*chunk.cells).transpose();
  }

  static h5::Handle put(hid_t file, const char* name, hid_t type, const h5::Shape& shape,
                        const void* cells = nullptr) {
    h5::Handle dataset(
        H5Dcreate2(file, name, type, h5::space(shape), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (cells != nullptr) h5::check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells));
    return dataset;
  }

  // Writes heat(time, depth) as the numbers 0, 1, …, with some variables that are no columns.
  static void write_grid(const char* path, const std::string& calendar) {
    int file = 0;
    ASSERT_EQ(nc_create(path, NC_CLOBBER, &file), NC_NOERR);
    const auto dimension = [&](const char* name, std::size_t length) {
      int id = 0;
      nc_def_dim(file, name, length, &id);
      return id;
    };
    const auto variable = [&](const char* name, const std::vector<int>& dimensions) {
      int id = 0;
      nc_def_var(file, name, NC_FLOAT, static_cast<int>(dimensions.size()), dimensions.data(), &id);
      return id;
    };
    const auto attribute = [&](int id, const char* name, const std::string& text) {
      nc_put_att_text(file, id, name, text.size(), text.data());
    };
    const int time = dimension("time", 5);
    const int depth = dimension("depth", 7);
    const std::array filled = {variable("heat", {time, depth}), variable("depth", {depth}),
                               variable("time", {time})};
    attribute(filled[2], "units", "hours since 1970-01-11");
    attribute(filled[2], "calendar", calendar);
    attribute(filled[2], "bounds", "edges");
    variable("edges", {time, dimension("two", 2)});
    variable("crs", {});
    variable("other", {dimension("three", 3)});
    nc_enddef(file);
    const Vector cells = Vector::LinSpaced(35, 0, 34);
    for (const int id : filled) nc_put_var_double(file, id, cells.data());
    ASSERT_EQ(nc_close(file), NC_NOERR);
  }

  // Writes loud noise and then a quiet tone, so that a variable bit rate starts high and falls.
  static void write_coded(const char* path, int format, bool loud_first = true) {
    Vector samples = 0.01 * Vector::LinSpaced(80'000, 0, 9000).array().sin();
    samples.segment(loud_first ? 0 : 60'000, 20'000) = 0.2 * normal_matrix(20'000, 1, 1);
    SF_INFO info{};
    info.samplerate = 44'100;
    info.channels = 1;
    info.format = format;
    SNDFILE* file = sf_open(path, SFM_WRITE, &info);
    ASSERT_NE(file, nullptr);
    sf_write_double(file, samples.data(), samples.size());
    sf_close(file);
  }

  Reducer alone_;
  Team team_{alone_};
  LabelCodes words_;
};

TEST_F(BinaryFiles, EveryDatasetThatIsLeftOutIsNamed) {
  {
    const h5::Handle file = h5::create("t.h5");
    put(file, "x", H5T_NATIVE_FLOAT, {3});
    H5Lcreate_external("absent.h5", "/z", file, "gone", H5P_DEFAULT, H5P_DEFAULT);
    put(file, "n", H5T_NATIVE_DOUBLE, {3});
    put(file, "version", H5T_NATIVE_INT, {});
    put(file, "notes", h5::string_type(4), {2});
    H5Lcreate_soft("/x", file, "again", H5P_DEFAULT, H5P_DEFAULT);
    h5::write_attribute(put(file, "y", H5T_STD_REF_OBJ, {1, 3}), "MATLAB_class", "cell");
    h5::write_attribute(put(file, "title", H5T_NATIVE_USHORT, {3, 1}), "MATLAB_class", "char");
  }
  const Table table = open("t.h5");
  EXPECT_EQ(table.names(), Names({"x", "n"}));
  const Omissions omissions = table.omissions();
  EXPECT_TRUE(mentions(join(omissions.notices), {"'version'", "'notes'", "'again'", "'title'"}));
  ASSERT_EQ(omissions.unreadable.size(), 2U);
  EXPECT_EQ(omissions.unreadable[0].name, "gone");
  EXPECT_TRUE(mentions(omissions.unreadable[0].cause, {"link", "absent.h5"}));
  EXPECT_FALSE(omissions.unreadable[0].is_last);
  EXPECT_EQ(omissions.unreadable[1].name, "y");
  EXPECT_TRUE(mentions(omissions.unreadable[1].cause, {"MATLAB cell"}));
  EXPECT_TRUE(omissions.unreadable[1].is_last);
  EXPECT_TRUE(
      mentions(join(open("t.h5", {"x"}).omissions().notices), {"--datasets", "'n'", "'y'"}));

  const FileStack stack({"t.h5"}, {}, team_);
  EXPECT_TRUE(stack.first().holds_float32(0));
  EXPECT_FALSE(stack.first().holds_float32(1));
}

TEST_F(BinaryFiles, LongIdentifiersStayDistinct) {
  const std::array<std::int64_t, 2> ids = {(1LL << 60) + 1, (1LL << 60) + 2};
  put(h5::create("t.h5"), "id", H5T_NATIVE_INT64, {2}, ids.data());
  Table table = open("t.h5");
  const Vector codes = column(table, {.label = true});
  EXPECT_EQ(words_.text(codes[0]), "1152921504606846977");
  EXPECT_EQ(words_.text(codes[1]), "1152921504606846978");
}

TEST_F(BinaryFiles, ATimeIsADateOrTheStoredNumberAsTheFieldAsks) {
  write_grid("t.nc", "standard");
  Table table = open("t.nc");
  EXPECT_EQ(table.names(), Names({"time", "depth", "heat"}));
  EXPECT_EQ(table.content(0), Content::times);
  EXPECT_DOUBLE_EQ(column(table, {.time = true})[21], 10.125);
  EXPECT_EQ(column(table, {})[21], 3);
  EXPECT_EQ(words_.text(column(table, {.label = true})[21]), "1970-01-11 03:00:00");
  EXPECT_TRUE(mentions(join(table.omissions().notices), {"'edges'", "'crs'", "'other'"}));

  write_grid("t.nc", "noleap");
  EXPECT_EQ(open("t.nc").content(0), Content::numbers);
  EXPECT_TRUE(mentions(join(open("t.nc").omissions().notices), {"'time'", "'noleap'"}));
}

TEST_F(BinaryFiles, AnyRangeOfAGridsRowsCanBeRead) {
  write_grid("t.nc", "standard");
  Table table = open("t.nc");
  const std::array<Field, 3> fields = {{{0}, {1}, {2}}};
  Chunk chunk;
  for (Index first = 34; first >= 0; --first) {
    table.read(first, std::min<Index>(17, 35 - first), fields, chunk, words_);
    for (Index i = 0; i < chunk.count(); ++i) {
      ASSERT_EQ(7 * chunk.cells(0, i) + chunk.cells(1, i), first + i);
      ASSERT_EQ(chunk.cells(2, i), first + i);
    }
  }
}

TEST_F(BinaryFiles, AClassicFileThatIsCutAnywhereIsRefused) {
  write_grid("t.nc", "standard");
  const std::string whole = read_text("t.nc");
  for (std::size_t size = 4; size < whole.size(); ++size) {
    write_text("cut.nc", whole.substr(0, size));
    ASSERT_TRUE(is_refused([&] { open("cut.nc"); }, Fault::data, {"cut short"})) << size;
  }
  EXPECT_TRUE(fails("train --data cut.nc --out run", 65, {"cut.nc", "cut short"}, 2));
}

TEST_F(BinaryFiles, EncodedRowsCarryTheirWords) {
  for (const char* path : {"t.csv", "t.h5", "t.nc"}) {
    LabelCodes own;
    const auto writer = TableWriter::to(path, {{"x"}, {"tree", &own}}, {});
    writer->open();
    for (const char* word : {"oak", "ash"}) {
      const std::string bytes = writer->encode(Matrix(Eigen::Vector2d(1, own.code(word))));
      own = {};
      writer->append(bytes);
      writer->append("");
    }
    writer->commit();
    Table table = open(path);
    const Vector codes = column(table, {.column = 1, .label = true});
    EXPECT_EQ(words_.text(codes[0]) + words_.text(codes[1]), "oakash") << path;
  }
}

TEST_F(BinaryFiles, RanksWriteNetcdfAndOtherNamesGetAWarning) {
  succeed("generate friedman --rows 50 --out t.nc", 3);
  EXPECT_TRUE(mentions(succeed("generate friedman --rows 50 --out t.parquet").err,
                       {"t.parquet is written as CSV"}));
  EXPECT_EQ(read_table({"t.nc"}), read_table({"t.parquet"}));
  EXPECT_TRUE(fails("generate friedman --rows 50 --out none/t.nc", 74, {"none/t.nc"}));
}

TEST_F(BinaryFiles, CodedSoundIsTheSameInAnyOrderOfReading) {
  for (const auto& [path, format] : {std::pair("t.wav", SF_FORMAT_WAV | SF_FORMAT_GSM610),
                                     std::pair("t.ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS)}) {
    write_coded(path, format);
    SF_INFO info{};
    SNDFILE* file = sf_open(path, SFM_READ, &info);
    Matrix whole(1, info.frames);
    ASSERT_EQ(sf_read_double(file, whole.data(), whole.size()), whole.size());
    sf_close(file);
    AudioReader reader(path, {});
    Matrix part(1, 500);
    for (Index step = 1; step < 200; ++step) {
      const Index first = step * 30'011 % 79'500;
      reader.read(first, view(part));
      ASSERT_EQ(part, whole.middleCols(first, 500)) << path << " from " << first;
    }
  }
}

TEST_F(BinaryFiles, AnMp3WithoutItsLengthIsReadWhole) {
  for (const bool loud_first : {true, false}) {
    write_coded("t.mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, loud_first);
    const Matrix expected = read_sound("t.mp3");
    const std::string bytes = read_text("t.mp3");
    // The first frame holds only the Xing header. An empty ID3 tag takes its place.
    ASSERT_LT(bytes.find("Xing"), 40U);
    write_text("bare.mp3", std::string("ID3\3\0\0\0\0\0\12", 10) + std::string(10, '\0') +
                               bytes.substr(bytes.find("\xFF\xFB", 400)));
    const Matrix found = read_sound("bare.mp3");
    constexpr Index delay = 576 + 529;  // of the encoder and the decoder
    ASSERT_GE(found.rows(), delay + expected.rows());
    EXPECT_LE(found.rows(), delay + expected.rows() + 2 * 1152);
    EXPECT_TRUE(is_close(found.middleRows(delay, expected.rows()), expected, 1e-5));
  }
}

}  // namespace
}  // namespace shardgp::test
