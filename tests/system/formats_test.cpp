#include <fmt/format.h>

#include "archives/archive.hpp"
#include "support/numbers.hpp"
#include "support/program.hpp"

// The files of every format version, as tests/formats/make.sh wrote them.
namespace shardgp::test {
namespace {

using Formats = InFolder;

void check_fixture(const std::string& folder, const std::string& name) {
  namespace fs = std::filesystem;
  const std::string stem = folder + name;
  SCOPED_TRACE(stem);
  const bool is_series = name == "series";
  succeed(fmt::format("{} --model '{}.model.h5' --data '{}{}.csv' --out found.csv",
                      is_series ? "series impute --refit false" : "predict", stem, folder,
                      is_series ? "series" : "new"));
  const Names columns = name == "classes" ? Names{"p_ash", "p_elm", "p_oak"} : Names{};
  EXPECT_TRUE(is_close(read_table({"found.csv"}, columns),
                       read_table({stem + ".expected.csv"}, columns), 1e-7));

  fs::remove_all("run");
  fs::create_directory("run");
  fs::copy(stem + ".checkpoint.h5", "run/checkpoint.h5");
  succeed(fmt::format("{} --data '{}{}.csv' --out run --resume --steps 8",
                      is_series ? "series fit" : "train", folder, is_series ? "series" : "table"));
  EXPECT_EQ(summary("run")["/resumed_from_step"], 6);
  EXPECT_EQ(summary("run")["/steps"], 8);
}

TEST_F(Formats, EveryModelPredictsAsItDidAndEveryCheckpointResumes) {
  for (int version = 1; version <= format_version; ++version) {
    for (const char* name :
         {"svgp", "sgpr", "fitc", "dtc", "pep", "exact", "counts", "classes", "deep", "series"})
      check_fixture(fmt::format("{}/tests/formats/{}/", SHARDGP_SOURCE, version), name);
  }
}

}  // namespace
}  // namespace shardgp::test
