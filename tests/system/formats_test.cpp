#include <fmt/format.h>

#include "archives/archive.hpp"
#include "methods/catalogue.hpp"
#include "model/saved_model.hpp"
#include "series/saved_series.hpp"
#include "support/numbers.hpp"
#include "support/program.hpp"

// The files of every format version, as tests/formats/make.sh wrote them.
namespace shardgp::test {
namespace {

using Formats = InFolder;

const Names fixtures = {"svgp",  "sgpr",   "fitc",    "dtc",  "pep",
                        "exact", "counts", "classes", "deep", "series"};
const std::string first_format = SHARDGP_SOURCE "/tests/formats/1/";

void check_fixture(const std::string& folder, const std::string& name,
                   const std::string& table = "table") {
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
                      is_series ? "series fit" : "train", folder, is_series ? "series" : table));
  EXPECT_EQ(summary("run")["/resumed_from_step"], 6);
  EXPECT_EQ(summary("run")["/steps"], 8);
}

TEST_F(Formats, EveryModelPredictsAsItDidAndEveryCheckpointResumes) {
  for (int version = 1; version <= format_version; ++version) {
    const std::string folder = fmt::format("{}/tests/formats/{}/", SHARDGP_SOURCE, version);
    for (const std::string& name : fixtures) check_fixture(folder, name);
    if (version < 2) continue;
    for (const char* name :
         {"columns", "transformed", "neighbours", "mixed", "basis", "predictive"})
      check_fixture(folder, name);
    check_fixture(folder, "scaled", "wild");
  }
}

// The design of an imagined later release, which has one more field.
struct LaterDesign : Design {
  Index novelty = 0;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    Design::fields(self, field);
    field("novelty", self.novelty);
  }
};

TEST_F(Formats, ALaterVersionWithANewFieldOpensTheFilesOfVersionOne) {
  Format later = current_format();
  later.upgrades.emplace_back(
      [](StateDict& entries) { add_to_each_target(entries, "design/novelty", Index{32}); });
  for (const std::string& name : fixtures) {
    for (const char* kind : {"model", "checkpoint"}) {
      const std::string path = fmt::format("{}{}.{}.h5", first_format, name, kind);
      SCOPED_TRACE(path);
      const Archive old = read_archive(path);
      Archive upgraded = read_archive(path, later);
      EXPECT_EQ(upgraded.version, 1);
      for (const auto& [entry, value] : old.entries.values())
        EXPECT_TRUE(*upgraded.entries.values().at(entry) == *value) << entry;
      if (name == "series") continue;
      EXPECT_THROW(load_fields<LaterDesign>(old.entries.part("targets/0/design")), Error);
      for (const StateDict& target : upgraded.entries.numbered("targets"))
        EXPECT_EQ(load_fields<LaterDesign>(target.part("design")).novelty, 32);

      // A file of the later version is not upgraded again, and this release refuses it.
      upgraded.entries.set("targets/0/design/novelty", Index{5});
      write_archive("later.h5", kind, upgraded.entries, {}, later);
      EXPECT_EQ(read_archive("later.h5", later).entries.checksum(), upgraded.entries.checksum());
      EXPECT_TRUE(is_refused([] { read_archive("later.h5"); }, Fault::data, {"upgrade ShardGP"}));
    }
  }
}

// Shifting θ stands for a release that has changed the constants by which θ is scaled.
TEST_F(Formats, NamedValuesWinOverAThetaThatMeansSomethingElse) {
  for (const std::string& name : fixtures) {
    if (name == "deep") continue;  // the inducing inputs of its inner layers are only in θ
    StateDict entries = read_archive(first_format + name + ".model.h5").entries;
    const auto loaded_theta = [&] {
      return name == "series" ? series::SavedSeries::load(entries).channels[0].theta
                              : load_model(entries).targets[0].fitted.state.theta;
    };
    const Vector theta = entries.get<Vector>("targets/0/theta");
    EXPECT_TRUE(is_close(loaded_theta(), theta, 1e-12)) << name;
    entries.set("targets/0/theta", Vector(theta.array() + 0.3));
    EXPECT_TRUE(is_close(loaded_theta(), theta, 1e-9)) << name;
  }
}

}  // namespace
}  // namespace shardgp::test
