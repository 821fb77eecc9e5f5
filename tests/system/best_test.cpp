#include <fmt/format.h>

#include <csignal>

#include "support/fitting.hpp"

// The predictive objective, and `--method best`.
namespace shardgp::test {
namespace {

// The noise grows a hundredfold along x.
class PredictiveTraining : public Fitting {
 protected:
  void SetUp() override {
    Fitting::SetUp();
    for (const std::uint64_t seed : {0, 10}) {
      const Array x = uniforms(1500, seed);
      write(seed == 0 ? "t.csv" : "check.csv", "x,y",
            {x, (6 * x).sin() + 0.005 * (std::log(100) * x).exp() * normals(1500, seed + 1)});
    }
  }
};

// The true density has an NLPD of −1.58, and the best one with constant noise −0.38.
TEST_F(PredictiveTraining, ErrorBarsFollowTheNoise) {
  for (const std::string method : {"svgp", "deep"}) {
    train("--objective predictive --inducing 16 --steps 500 --batch-size 256 --method " + method);
    EXPECT_LT(score("nlpd", "check.csv"), -1.4) << method;
    EXPECT_NEAR(score("coverage95", "check.csv"), 0.95, 0.025) << method;
    EXPECT_EQ(summary("run").text("/trained_on"), "predictive");
  }
}

TEST_F(PredictiveTraining, RanksAgreeAndAKilledRunResumesBitIdentical) {
  for (const std::string method : {"svgp", "deep --width 2"}) {
    const std::string command =
        "train --data t.csv --objective predictive --inducing 8 --batch-size 100 --method " +
        method;
    succeed(command + " --steps 40 --out one --overwrite");
    succeed(command + " --steps 40 --out three --overwrite --threads 2", 3);
    EXPECT_TRUE(is_close(predictions("three", "check.csv"), predictions("one", "check.csv"), 1e-6));

    const std::string longer = command + " --steps 1500 --checkpoint-every 100 --out ";
    succeed(longer + "whole --overwrite");
    std::filesystem::remove_all("killed");
    Process job(shardgp(longer + "killed"));
    if (job.wait_until([] { return exists("killed/checkpoint.prev.h5"); })) job.signal(SIGKILL);
    job.wait();
    succeed(longer + "killed --resume");
    EXPECT_TRUE(same_bytes("whole/model.h5", "killed/model.h5"));
  }
}

TEST_F(PredictiveTraining, WhatItDoesNotApplyToIsRefused) {
  const std::string command = "train --data t.csv --out run --objective predictive ";
  EXPECT_TRUE(fails(command + "--method sgpr", 64, {"svgp or deep"}));
  EXPECT_TRUE(fails(command + "--likelihood student-t", 64, {"Gaussian noise"}));
  EXPECT_TRUE(fails(command + "--bound tight", 64, {"not a bound"}));
  succeed(command + "--inducing 5 --steps 3");
  EXPECT_TRUE(
      fails("update --model run --data check.csv --out more", 64, {"predictive objective"}));
  succeed("train --data check.csv --init-from run --out more --steps 2");
  EXPECT_EQ(summary("more").text("/trained_on"), "predictive");
}

// The target is the exponential of a smooth function plus noise, so the log transform is right.
class Best : public Fitting {
 protected:
  void SetUp() override {
    Fitting::SetUp();
    const Array x = uniforms(150, 1);
    write("t.csv", "x,y", {x, (3 * (5 * x).sin() + 0.03 * normals(150, 2)).exp()});
  }
  static std::string best(const std::string& out, int steps = 40) {
    return fmt::format("train --data t.csv --method best --inducing 8 --steps {} --out {}", steps,
                       out);
  }
};

TEST_F(Best, TheWinnerIsAnOrdinaryRunOnAllRows) {
  const Result result = succeed(best("run"), 2);
  EXPECT_TRUE(
      mentions(result.out, {"30 held-out rows", "ms per row", "The winner is log", "student-t"}));
  const Report found = summary("run");
  EXPECT_EQ(found["/rows"], 150);
  EXPECT_EQ(found.text("/ranking/0/options/transform"), "log");
  EXPECT_GT(found["/ranking/0/bytes"], 0);
  EXPECT_GT(found["/ranking/0/seconds_a_row"], 0);
  succeed("train --config run/config.ini --out again", 2);
  EXPECT_TRUE(same_bytes("run/model.h5", "again/model.h5"));
  EXPECT_FALSE(exists("run/trials/auto"));

  // The same command finds its work done, and another must say what it wants.
  EXPECT_EQ(succeed(best("run --resume")).out.find("NLPD"), std::string::npos);
  EXPECT_TRUE(fails(best("run"), 64, {"--resume", "--overwrite"}));
  EXPECT_TRUE(fails(best("again --resume"), 64, {"not chosen by --method best"}));
  succeed("train --out run --resume");
  EXPECT_EQ(summary("run").text("/ranking/0/candidate"), "log");
  train("--steps 2");
  EXPECT_TRUE(fails(best("run --resume"), 64, {"not chosen by --method best"}));
}

TEST_F(Best, ItChangesNothingThatTheUserHasSet) {
  succeed(best("run --likelihood gaussian --transform none --kernel matern32 --holdout 0.3"));
  EXPECT_EQ(summary("run")["/rows"], 150);
  EXPECT_EQ(summary("run").text("/kernel"), "matern32");
  EXPECT_EQ(summary("run").text("/ranking/0/candidate"), "auto");
}

TEST_F(Best, AStoppedRaceResumesAndSparesTheRunThatItOverwrites) {
  succeed(best("whole", 300));
  for (const int signal : {SIGTERM, SIGKILL}) {
    std::filesystem::remove_all("run");
    train("--steps 2");
    const std::string old = read_text("run/model.h5");
    Process job(shardgp(best("run --overwrite", 300)));
    ASSERT_TRUE(job.wait_until([] { return exists("run/trials/rbf/checkpoint.h5"); }));
    job.signal(signal);
    EXPECT_EQ(job.wait().code, signal == SIGTERM ? 75 : 128 + SIGKILL);
    EXPECT_EQ(read_text("run/model.h5"), old);
    succeed("train --resume --out run");
    EXPECT_TRUE(same_bytes("run/model.h5", "whole/model.h5"));
  }
}

TEST_F(Best, ATimeLimitEndsTheTrialsAndStillGivesAModel) {
  const std::string command = best("run --resume --max-time 20ms");
  EXPECT_EQ(run(command, 2).code, 75);
  succeed(best("run --resume --max-time 1h"));
  EXPECT_EQ(summary("run")["/rows"], 150);
}

TEST_F(Best, BadInputLeavesNothingBehind) {
  EXPECT_TRUE(fails(best("run --target z"), 64, {"'z'"}, 2));
  EXPECT_FALSE(exists("run"));
  std::filesystem::create_directories("run/trials");
  write_text("run/trials/notes.txt", "mine");
  EXPECT_TRUE(fails(best("run --overwrite"), 64, {"holds other files"}));
  EXPECT_TRUE(fails("cross-validate --data t.csv --method best", 64, {"only with train"}));
  EXPECT_TRUE(fails(best("other --pep-alpha 0.3"), 64, {"--pep-alpha", "does not try"}));
  write("t.csv", "x,w,y",
        {uniforms(50, 1), (Array::LinSpaced(50, 0, 49) < 15).cast<double>(), normals(50, 2)});
  EXPECT_TRUE(fails(best("few --weights w"), 65, {"needs 20 usable rows", "15"}));
  write_text("t.csv", "x,y\n1,2\n2,3\n3,5\n");
  EXPECT_TRUE(fails(best("few"), 65, {"needs 20 usable rows"}));
}

}  // namespace
}  // namespace shardgp::test
