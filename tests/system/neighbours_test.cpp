#include <fmt/format.h>

#include <csignal>
#include <filesystem>

#include "archives/archive.hpp"
#include "support/fitting.hpp"

namespace shardgp::test {
namespace {

class Neighbours : public Fitting {
 protected:
  static constexpr const char* job = "train --data t.csv --method neighbours ";

  static Array detail(const Array& a, const Array& b) {
    return (25 * a).sin() * (20 * b).cos() + a;
  }
  static void write_detail(const std::string& path, Index rows, std::uint64_t seed) {
    const Array a = uniforms(rows, seed);
    const Array b = uniforms(rows, seed + 1);
    write(path, "a,b,y", {a, b, detail(a, b) + 0.05 * normals(rows, seed + 2)});
  }
  // A grid with some repeated points, so that distances tie.
  static void write_grid() {
    constexpr Index n = 700;
    const Array a =
        Array::NullaryExpr(n, [](Index i) { return static_cast<double>(i % 25) / 100; });
    const Array b = Array::NullaryExpr(
        n, [](Index i) { return std::floor(static_cast<double>(i % 600) / 25) / 100; });
    write("t.csv", "a,b,y", {a, b, detail(a, b) + 0.05 * normals(n, 1)});
    write_csv("new.csv", "a,b", uniform_matrix(150, 2, 2) / 4);
  }
};

TEST_F(Neighbours, HoldTheDetailThatASparseFitBlursAndThatFitSaysSo) {
  write_detail("t.csv", 2500, 1);
  write_detail("test.csv", 1000, 5);
  EXPECT_TRUE(mentions(train("--inducing 30 --steps 20").out, {"Try --method neighbours"}));
  const double blurred = score("rmse", "test.csv");
  const double promised = summary("run")["/targets/y/neighbours_gain"];
  EXPECT_FALSE(mentions(train("--method neighbors").out, {"Warning", "Try"}));
  EXPECT_EQ(summary("run").text("/targets/y/kernel"), "matern52");
  EXPECT_LT(score("rmse", "test.csv"), 1.5 * 0.05);
  EXPECT_LT(score("rmse", "test.csv"), (1 - promised) * blurred);
  EXPECT_NEAR(score("coverage95", "test.csv"), 0.95, 4 * std::sqrt(0.95 * 0.05 / 1000));

  const Array x = uniforms(1000, 1);
  write("t.csv", "x,y", {x, x.square() + 0.1 * normals(1000, 2)});
  EXPECT_FALSE(mentions(train("--inducing 10 --steps 20").out, {"--method neighbours"}));
}

// The noise grows a hundredfold along x. The true density has an NLPD of −1.58, and the best one
// with constant noise −0.38. A variance from about 16 errors loses up to 0.1.
TEST_F(Neighbours, ErrorBarsFollowTheErrorsNearbyOnlyIfThoseVary) {
  const auto sd_at = [](const Array& x) -> Array { return 0.005 * (std::log(100) * x).exp(); };
  for (const std::uint64_t seed : {0, 10}) {
    const Array x = uniforms(1500, seed);
    const Array noise = normals(1500, seed + 1);
    write(seed == 0 ? "t.csv" : "test.csv", "x,w,sd,y,even",
          {x, Array::Constant(1500, 0.1), sd_at(x), (6 * x).sin() + sd_at(x) * noise,
           (6 * x).sin() + 0.1 * noise});
  }
  const std::string options = "--method neighbours --features x --steps 20 --target ";
  train(options + "y");
  EXPECT_LT(score("nlpd", "test.csv"), -1.58 + 0.1 + 4 * std::sqrt(2.3 / 1500));
  EXPECT_NEAR(score("coverage95", "test.csv"), 0.95, 4 * std::sqrt(0.95 * 0.05 / 1500));
  EXPECT_GT(summary("run")["/targets/y/local_scale/slope"], 0.5);

  EXPECT_NEAR(score("z_sd", "test.csv --neighbours 32"), 1, 0.15);

  // New rows are tested against the local error bars. These are at the calm end, or the noisy one.
  const auto update_warns = [&](double from, double shift) {
    const Array x = from + 0.1 * uniforms(60, 20);
    write("new.csv", "x,y", {x, (6 * x).sin() + sd_at(x) * normals(60, 21) + shift});
    succeed("update --model run --data new.csv --out more --overwrite");
    return summary("more").text("/needs_training") == "true";
  };
  EXPECT_TRUE(update_warns(0, 0.3));
  EXPECT_FALSE(update_warns(0.9, 0));

  succeed("train --data t.csv --out three " + options + "y", 3);
  succeed("predict --model three --data test.csv --out p.csv", 3);
  EXPECT_TRUE(is_close(read_table({"p.csv"}), predictions("run", "test.csv"), 1e-9));
  // Small weights claim less data, and not smaller errors.
  train(options + "y --weights w");
  EXPECT_NEAR(score("z_sd", "test.csv"), 1, 0.15);
  for (const char* plain : {"even", "even --likelihood 'gaussian(noise-sd=sd)'"}) {
    train(options + plain);
    EXPECT_FALSE(mentions(read_text("run/summary.json"), {"local_scale"})) << plain;
  }
}

TEST_F(Neighbours, ChooseTheSmoothnessOfEachTargetUnlessAKernelIsGiven) {
  const Array x = Array::LinSpaced(600, 0, 10);
  Array walk = normals(600, 1);
  for (Index i = 1; i < walk.size(); ++i) walk[i] += walk[i - 1];
  write("t.csv", "x,y,z", {x, walk, (3 * x).sin() + 0.01 * normals(600, 2)});
  train("--method neighbours --target y,z --steps 5");
  EXPECT_EQ(summary("run").text("/targets/y/kernel"), "matern12");
  EXPECT_EQ(summary("run").text("/targets/z/kernel"), "matern52");
  succeed("train --config run/config.ini --out again");
  EXPECT_TRUE(same_bytes("again/model.h5", "run/model.h5"));
  succeed("train --data t.csv --init-from run --steps 0 --out warm");
  EXPECT_EQ(summary("warm").text("/targets/z/kernel"), "matern52");
  train("--method neighbours --target y --features x --kernel matern52 --steps 5");
  EXPECT_EQ(summary("run").text("/targets/y/kernel"), "matern52");
}

TEST_F(Neighbours, WithAllRowsAreTheExactGpWhateverTheColumnsMean) {
  constexpr Index n = 40;
  const Array x = normals(n, 1);
  write("t.csv", "x,s,o,w,y,z",
        {x, 0.1 + uniforms(n, 2), normals(n, 3), 0.5 + 2 * uniforms(n, 4), x.sin().exp(),
         1 + x.square()});
  for (const char* options : {"--transform log --weights w --likelihood 'gaussian(variance=0.1)'",
                              "--likelihood 'gaussian(noise-sd=s)' --offset o --mean linear",
                              "--likelihood 'gaussian(noise-sd=s, variance=0.1)' --weights w"}) {
    SCOPED_TRACE(options);
    const std::string common = fmt::format(
        "train --data t.csv --features x --target y,z --kernel 'matern32(lengthscale=0.7)' "
        "--restarts 1 --steps 0 --overwrite {} ",
        options);
    succeed(common + "--method exact --out exact");
    succeed(common + "--method neighbours --neighbours 40 --out run", 3);
    EXPECT_NEAR(summary("run")["/objective"], summary("exact")["/objective"], 1e-8);
    EXPECT_TRUE(is_close(predictions("run", "t.csv --gradient"),
                         predictions("exact", "t.csv --gradient"), 1e-8));
  }
}

TEST_F(Neighbours, TrainTheSameModelOnAnyRanksAndThreads) {
  write_grid();
  const std::string train = std::string(job) + "--steps 10 --holdout 0.1 --overwrite --out ";
  succeed(train + "one");
  const Matrix expected = predictions("one", "new.csv --gradient");
  for (const int ranks : {2, 3, 5}) {
    SCOPED_TRACE(ranks);
    succeed(train + (ranks == 2 ? "many --threads 2" : "many"), ranks);
    EXPECT_EQ(summary("many")["/objective"], summary("one")["/objective"]);
    EXPECT_NEAR(summary("many")["/targets/y/fit/rmse"], summary("one")["/targets/y/fit/rmse"],
                1e-10);
    succeed("predict --model many --data new.csv --gradient --out p.csv", ranks);
    EXPECT_TRUE(is_close(read_table({"p.csv"}), expected, 1e-9));
  }
}

TEST_F(Neighbours, GiveTheSameResultsFromEveryCommandOnSeveralRanks) {
  write_grid();
  succeed(std::string(job) + "--neighbours 8 --steps 5 --out run");
  for (const auto& [command, pointer] :
       {std::pair("evaluate --model run --data t.csv --neighbours 5 --report r.html", "nlpd"),
        {"sensitivity --model run --points 256 --draws 2", "total/a"},
        {"cross-validate --config run/config.ini --folds 2", "nlpd"},
        {"cross-validate --config run/config.ini --folds loo --report r.html", "nlpd"}}) {
    const auto result = [text = std::string(command), at = std::string(pointer)](int ranks) {
      return Report(succeed(text + " --json", ranks).out)["/targets/y/" + at];
    };
    EXPECT_NEAR(result(3), result(0), 1e-8) << command;
  }
  const std::string sample = "sample --model run --data new.csv --draws 3 --out ";
  succeed(sample + "one.csv");
  succeed(sample + "many.csv", 3);
  EXPECT_TRUE(is_close(read_table({"many.csv"}), read_table({"one.csv"}), 1e-8));
  EXPECT_FALSE(
      is_close(predictions("run", "new.csv --neighbours 1"), predictions("run", "new.csv"), 1e-3));
  succeed("sweep --data t.csv --method sgpr,neighbours --inducing 4 --steps 3 --out sweep");
  EXPECT_TRUE(mentions(read_text("sweep/sweep.csv"), {"neighbours"}));
}

TEST_F(Neighbours, WorkWithFewerRowsThanRanks) {
  for (const char* table : {"x,y\n1,2\n", "x,y\n1,2\n1,3\n"}) {
    write_text("t.csv", table);
    succeed(std::string(job) + "--steps 3 --overwrite --out run", 3);
    succeed("predict --model run --data t.csv --out p.csv", 3);
    EXPECT_NEAR(read_table({"p.csv"}, {"mean"}).mean(), read_table({"t.csv"}, {"y"}).mean(), 0.1);
  }
}

TEST_F(Neighbours, ResumeAKilledRunBitForBitOnOtherRanks) {
  write_grid();
  const std::string train = std::string(job) + "--neighbours 6 --steps 300 --resume --out ";
  succeed(train + "whole");
  Process killed(shardgp(train + "run --checkpoint-every 1", 2));
  ASSERT_TRUE(killed.wait_until([] { return exists("run/checkpoint.prev.h5"); }));
  killed.signal_rank(0, SIGKILL);
  ASSERT_NE(killed.wait().code, 0);
  EXPECT_TRUE(predictions("run", "new.csv").allFinite()) << "a checkpoint has the rows too";
  succeed(train + "run", 3);
  EXPECT_GT(summary("run")["/resumed_from_step"], 0);
  EXPECT_TRUE(same_bytes("run/model.h5", "whole/model.h5"));
}

// Every row is there twice, so the likelihood grows without limit as the noise falls.
TEST_F(Neighbours, KeepSomeNoiseThoughRepeatedRowsAgree) {
  const Array x = uniforms(1000, 1);
  const Array other = uniforms(1000, 2);
  Array y = normals(1000, 3).replicate(2, 1);
  write("t.csv", "a,b,y", {x.replicate(2, 1), other.replicate(2, 1), y});
  train("--method neighbours --steps 0");
  EXPECT_GT(learned("likelihood.variance"), 1e-3);
}

TEST_F(Neighbours, HoldTheirRowsInTheModelAndRefuseDamagedOnes) {
  write_grid();
  succeed(std::string(job) + "--neighbours 4 --steps 1 --out run", 2);
  StateDict entries = read_archive("run/model.h5").entries;
  Matrix rows = entries.training_rows->read({0, 700});
  EXPECT_EQ(rows, read_table({"t.csv"}).transpose());
  rows(2, 650) = 0;
  entries.training_rows =
      std::make_shared<LargeTable>(LargeTable{700, 3, [&](RowRange) { return rows; }});
  write_archive("changed.h5", "model", entries);
  entries.training_rows = nullptr;
  write_archive("without.h5", "model", entries);
  for (const std::string model : {"changed.h5", "without.h5"})
    EXPECT_TRUE(fails("predict --data new.csv --out p.csv --model " + model, 65, {"damaged"}, 2));
}

TEST_F(Neighbours, SayWhatHasNoMeaning) {
  write_grid();
  EXPECT_TRUE(
      fails(std::string(job) + "--likelihood poisson --out no", 64, {"Gaussian noise", "svgp"}));
  EXPECT_TRUE(fails(std::string(job) + "--neighbours 5000 --out no", 64, {"4096"}));
  EXPECT_TRUE(fails("train --data t.csv --neighbours 5 --out no", 64, {"--method neighbours"}));
  EXPECT_TRUE(mentions(train("--method neighbours --inducing 5 --steps 0 --restarts 1").out,
                       {"no inducing points"}));
  train("--inducing 5 --steps 0");
  EXPECT_TRUE(
      fails("predict --model run --data new.csv --neighbours 5 --out p.csv", 64, {"sparse GP"}, 2));
}

}  // namespace
}  // namespace shardgp::test
