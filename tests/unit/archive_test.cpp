#include "archives/archive.hpp"

#include "files/hdf5.hpp"
#include "support/folder.hpp"
#include "support/numbers.hpp"

namespace shardgp::test {
namespace {

using Archives = InFolder;

StateDict sample() {
  StateDict entries;
  entries.set("count", Index{-3});
  entries.set("a/number", 0.1);
  entries.set("a/b/matrix", normal_matrix(4, 3, 1));
  entries.set("a/b/nothing", Matrix());
  entries.set("vector", Vector(normal_matrix(9, 1, 2)));
  entries.set("text", std::string("größe"));
  entries.set("blank", std::string());
  entries.set("names", Names{"", "long name"});
  entries.set("no_names", Names{});
  return entries;
}

TEST_F(Archives, GiveBackExactlyWhatWasWritten) {
  write_archive("a.h5", "model", sample());
  EXPECT_EQ(read_archive("a.h5").kind, "model");
  EXPECT_EQ(read_archive("a.h5").entries.to_bytes(), sample().to_bytes());
  EXPECT_EQ(StateDict::from_bytes(sample().to_bytes()).to_bytes(), sample().to_bytes());
}

TEST_F(Archives, StoreATriangleInHalfTheSpaceAndLoseNoElement) {
  constexpr Index m = 1001;
  const auto bytes_for = [](const Matrix& matrix) {
    StateDict entries;
    entries.set("matrix", matrix);
    write_archive("a.h5", "model", entries);
    EXPECT_EQ(read_archive("a.h5").entries.to_bytes(), entries.to_bytes());
    return static_cast<double>(std::filesystem::file_size("a.h5"));
  };
  Matrix triangle = normal_matrix(m, m, 1).triangularView<Eigen::Lower>();
  // 36 of 8 × 8 chunks reach the diagonal, which is 0.5625 of them.
  EXPECT_LT(bytes_for(triangle), 0.6 * bytes_for(normal_matrix(m, m, 1)));
  triangle(0, m - 1) = -0.0;
  bytes_for(triangle);
  bytes_for(Matrix::Identity(m, m));
  bytes_for(normal_matrix(20'001, 1, 1));
  bytes_for(normal_matrix(130, 301, 1));
}

TEST_F(Archives, KeepTheFileThatTheyReplace) {
  write_archive("a.h5", "checkpoint", sample());
  StateDict newer;
  newer.set("count", Index{1});
  write_archive("a.h5", "checkpoint", newer, "before.h5");
  EXPECT_EQ(read_archive("a.h5").entries.get<Index>("count"), 1);
  EXPECT_EQ(read_archive("before.h5").entries.get<Index>("count"), -3);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 2);
}

TEST_F(Archives, AreNeverReadAsDifferentValuesWhenDamaged) {
  write_archive("a.h5", "model", sample());
  const std::string whole = read_text("a.h5");
  const std::string expected = sample().to_bytes();
  std::size_t noticed = 0;
  const auto check = [&](const std::string& bytes, std::size_t at) {
    write_text("damaged.h5", bytes);
    try {
      ASSERT_EQ(read_archive("damaged.h5").entries.to_bytes(), expected) << "at byte " << at;
    } catch (const Damaged&) {
      ++noticed;
    }
  };
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << at % 8));
    check(bytes, at);
    if (at % 37 != 0) continue;
    check(whole.substr(0, at), at);
    check(bytes.replace(at, 128, 128, '\0').substr(0, whole.size()), at);
  }
  EXPECT_GT(noticed, whole.size() / 2);  // the rest of the file is padding
}

TEST_F(Archives, OfANewerFormatAreRefused) {
  {
    const h5::Handle file = h5::create("a.h5");
    h5::write_attribute(file, "shardgp_file", "model");
    h5::write_attribute(file, "format_version", std::to_string(format_version + 1));
  }
  EXPECT_TRUE(is_refused([] { read_archive("a.h5"); }, Fault::data, {"format version", "upgrade"}));
}

}  // namespace
}  // namespace shardgp::test
