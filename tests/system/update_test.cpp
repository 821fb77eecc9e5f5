#include <fmt/format.h>

#include "support/fitting.hpp"

// Adding rows to a trained model.
namespace shardgp::test {
namespace {

class Updates : public Fitting {
 protected:
  // The new rows reach a little beyond the old ones. The target z has empty cells.
  static void write_rows(const std::string& path, Index n, std::uint64_t seed, double shift = 0) {
    const Array a = (seed == 0 ? 3 : 3.3) * uniforms(n, 10 * seed);
    const Array b = uniforms(n, 10 * seed + 1);
    const Array y = 3 + (2 * a).sin() + b + 0.1 * normals(n, 10 * seed + 2) + shift;
    const Array z = 2 * (2 * a).sin() - b + 0.1 * normals(n, 10 * seed + 3);
    const Array w = 1 + uniforms(n, 10 * seed + 4);
    write(path, "a,b,w,sd,z,y", {a, b, w, 0.1 * w, (b < 0.3).select(NAN, z), y});
  }

  void SetUp() override {
    Fitting::SetUp();
    write_rows("t.csv", 90, 0);
    write_rows("new.csv", 31, 1);
    write_rows("check.csv", 20, 2);
  }

  static Matrix numbers(const std::string& run) { return predictions(run, "check.csv"); }
};

class UpdatedMethods : public Updates, public ::testing::WithParamInterface<const char*> {};

// Both results solve the same linear system, whose condition number the jitter keeps below 1e7.
TEST_P(UpdatedMethods, EqualTrainingOnAllRowsAtTheSameHyperparameters) {
  const std::string options = fmt::format("--features a,b --jitter 1e-5 {} ", GetParam());
  train(options + "--steps 15 --restarts 1");
  succeed("train --data t.csv new.csv --out all --init-from run --steps 1 " + options +
          "--fix kernel,likelihood,inducing,mean,mixing");
  std::filesystem::remove("t.csv");
  succeed("update --model run --data new.csv --out updated", 3);
  EXPECT_TRUE(is_close(numbers("updated"), numbers("all"), 1e-8));
  EXPECT_FALSE(is_close(numbers("updated"), numbers("run"), 1e-3));
  EXPECT_NEAR(summary("updated")["/objective"], summary("all")["/objective"], 1e-7);
  EXPECT_EQ(summary("updated")["/rows"], 121);
}

INSTANTIATE_TEST_SUITE_P(
    Each, UpdatedMethods,
    ::testing::Values("--method exact --weights w --offset sd --mean linear",
                      "--method exact --target y,z", "--method svgp --inducing 12 --batch-size 40",
                      "--method sgpr --inducing 12 --weights w --transform log",
                      "--method fitc --inducing 12 --likelihood 'gaussian(noise-sd=sd)'",
                      "--method neighbours --neighbours 8 --target y,z --weights w",
                      "--method sgpr --inducing 9 --target y,z --outputs correlated"));

// The two differ in the order of their inducing points, and so in how the jitter acts.
TEST_F(Updates, AnExactMixGetsAnInducingPointAtEachNewRow) {
  const std::string options =
      "--features a,b --target y,z --outputs correlated --method exact --jitter 1e-11 ";
  train(options + "--steps 15 --restarts 1");
  succeed("train --data t.csv new.csv --out all --init-from run --steps 1 " + options +
          "--fix kernel,likelihood,inducing,mean,mixing");
  succeed("update --model run --data new.csv --out updated");
  EXPECT_EQ(summary("updated")["/inducing"], 121);
  EXPECT_TRUE(is_close(numbers("updated"), numbers("all"), 1e-8));
}

TEST_F(Updates, ABasisTakesTheNewRowsScores) {
  succeed("generate oscillator --rows 40 --points 20 --out t.csv");
  succeed("generate oscillator --rows 30 --points 20 --seed 1 --out new.csv");
  succeed("generate oscillator --rows 20 --points 20 --seed 2 --out check.csv");
  train("--target 'y*' --outputs correlated --latents 4");
  succeed(
      "train --data t.csv new.csv --out all --init-from run --steps 1 --fix "
      "kernel,likelihood,mean");
  succeed("update --model run --data new.csv --out updated");
  const Names columns = {"y3_mean", "y17_mean", "y17_latent_variance"};
  EXPECT_TRUE(is_close(predictions("updated", "check.csv", columns),
                       predictions("all", "check.csv", columns), 1e-8));
}

TEST_F(Updates, RowsThatDisagreeCallForTraining) {
  train("--features a,b");
  const Result calm = succeed("update --model run --data new.csv --out calm");
  EXPECT_EQ(calm.err, "");
  EXPECT_EQ(summary("calm").text("/needs_training"), "false");
  write_rows("shifted.csv", 31, 1, 0.6);
  EXPECT_TRUE(mentions(succeed("update --model run --data shifted.csv --out shifted", 2).err,
                       {"disagree", "'y'", "--init-from run"}));
  EXPECT_EQ(summary("shifted").text("/needs_training"), "true");
}

TEST_F(Updates, WhatCannotBeUpdatedGetsAnotherWay) {
  const std::string update = "update --model run --data new.csv --out updated";
  train("--features a,b --likelihood student-t --inducing 5 --steps 2");
  EXPECT_TRUE(fails(update, 64, {"'student-t'", "--init-from run"}, 2));
  train("--features a,b --method deep --inducing 5 --steps 2");
  EXPECT_TRUE(fails(update, 64, {"several layers", "--init-from run"}));
  train("--features a,b --weights w --steps 2");
  write_text("new.csv", "a,b,y\n1,0.5,4\n");
  EXPECT_TRUE(fails(update, 65, {"'w'"}, 2));
  EXPECT_FALSE(exists("updated"));
}

TEST_F(Updates, OnlyOverwriteReplacesARunAndItsCheckpointGoesWithIt) {
  train("--features a,b --steps 3");
  succeed("train --data t.csv --features a,b --out longer --inducing 5 --steps 9");
  const auto before = contents_of("longer");
  write_text("one.csv", "y,b,a\n4,0.5,1\n");
  const std::string update = "update --model run --data one.csv --out ";
  EXPECT_TRUE(fails(update + "longer", 64, {"already holds a run", "--overwrite"}));
  EXPECT_EQ(contents_of("longer"), before);
  succeed(update + "longer --overwrite", 2);
  succeed(update + "fresh");
  EXPECT_TRUE(is_close(numbers("longer"), numbers("fresh"), 1e-12));
  EXPECT_TRUE(fails("cross-validate --config fresh/config.ini", 64, {"'model'", "`update` made"}));
  EXPECT_TRUE(fails("train --resume --out longer", 66, {"--init-from"}));
}

}  // namespace
}  // namespace shardgp::test
