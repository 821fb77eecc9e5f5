#include <fmt/format.h>

#include <csignal>
#include <numbers>

#include "support/fitting.hpp"

// Whether training finds the fit with no help, and gives variances that mean something.
namespace shardgp::test {
namespace {

using Curve = std::function<Array(const Array&)>;

Array wave(const Array& x, double period) { return (2 * std::numbers::pi / period * x).sin(); }
Array steps(Index n, double stride = 1) {
  return stride * Array::LinSpaced(n, 0, static_cast<double>(n - 1));
}

class Defaults : public Fitting {
 protected:
  // The defaults must come within 1.5 times the RMSE of a run that is told where to start. The
  // errors are against the curve without noise, between the training rows.
  static void expect_found(const Array& x, const Curve& curve, double noise,
                           const std::string& usual, const std::string& informed) {
    write("t.csv", "x,y", {x, curve(x) + noise * normals(x.size(), 1)});
    const Array between = x.minCoeff() + (x.maxCoeff() - x.minCoeff()) * uniforms(500, 2);
    write("test.csv", "x,y", {between, curve(between)});
    train("--restarts 1 " + informed);
    const double reachable = score("rmse", "test.csv");
    ASSERT_GT(score("r2", "test.csv"), 0.98) << "the informed start must itself find the fit";
    train(usual);
    EXPECT_LT(score("rmse", "test.csv"), 1.5 * reachable);
  }

  static void write_cycles(Index rows) {
    const Array x = uniforms(rows, 1);
    write("t.csv", "x,y", {x, wave(x, 1.0 / 20) + 0.1 * normals(rows, 2)});
  }

  static void write_heavy_tails(const std::string& path, Index rows, std::uint64_t seed) {
    const Array a = normals(rows, seed);
    const Array b = normals(rows, seed + 1);
    write(path, "a,b,y",
          {(2 * a).exp(), (2 * b).exp(), (2 * a).sin() + b + 0.1 * normals(rows, seed + 2)});
  }
};

TEST_F(Defaults, FindAFastWaveWithoutNoise) {
  expect_found(
      steps(120), [](const Array& x) { return wave(x, 6); }, 0, "",
      "--kernel 'matern52(lengthscale=2)' --likelihood 'gaussian(variance=1e-4)'");
}

TEST_F(Defaults, FindASeasonOnATrend) {
  expect_found(
      steps(240, 1.0 / 12), [](const Array& x) -> Array { return 100 + 2 * x + 3 * wave(x, 1); },
      0.2, "", "--kernel 'matern52(lengthscale=0.5)' --likelihood 'gaussian(variance=0.04)'");
}

TEST_F(Defaults, FindAMonthOfHourlySunshine) {
  expect_found(
      steps(720), [](const Array& x) -> Array { return 800 * wave(x - 6, 24).max(0); }, 20, "",
      "--kernel 'matern52(lengthscale=5)' --likelihood 'gaussian(variance=400)'");
}

TEST_F(Defaults, FindTenCyclesWithAnyKernel) {
  for (const std::string kernel : {"rbf", "matern32", "rq"}) {
    expect_found(
        steps(100, 0.1), [](const Array& x) { return wave(x, 1); }, 0.1, "--kernel " + kernel,
        fmt::format("--kernel '{}(lengthscale=0.3)'", kernel));
  }
}

TEST_F(Defaults, StartEqualTermsApart) {
  expect_found(
      steps(200, 0.1), [](const Array& x) -> Array { return wave(x, 1.3) + wave(x, 4.7); }, 0.1,
      "--kernel periodic+periodic", "--kernel 'periodic(period=1.3) + periodic(period=4.7)'");
  expect_found(
      steps(250, 0.16), [](const Array& x) -> Array { return 3 * wave(x, 30) + wave(x, 1.5) / 2; },
      0.05, "--kernel rbf+rbf", "--kernel 'rbf(lengthscale=10) + rbf(lengthscale=0.5)'");
}

TEST_F(Defaults, FitNoSpikesToRepeatedRuns) {
  expect_found(
      steps(14).replicate(3, 1),
      [](const Array& x) -> Array { return 3 * (-x / 2).exp() + wave(x, 5) / 4; }, 0, "",
      "--kernel 'matern52(lengthscale=2)' --likelihood 'gaussian(variance=1e-8)'");
}

TEST_F(Defaults, FindSixtyCyclesWithEachSparseMethod) {
  for (const std::string method : {"--method sgpr --steps 10", "--method svgp --steps 60"}) {
    expect_found(
        uniforms(3000, 3), [](const Array& x) { return wave(x, 1.0 / 60); }, 0.1, method,
        method + " --kernel 'matern52(lengthscale=0.01)' --likelihood 'gaussian(variance=0.01)'");
  }
}

// The noise is as large as the signal, and the cycles show only in many more than 256 rows.
TEST_F(Defaults, FindFaintCyclesAmongOtherInputs) {
  for (const auto& [path, noise] : {std::pair("t.csv", 0.93), std::pair("test.csv", 0.0)}) {
    const Matrix x = uniform_matrix(700, 3, noise > 0 ? 1 : 2);
    write(path, "a,b,c,y",
          {x.col(0), x.col(1), x.col(2),
           wave(x.col(0), 1.0 / 16) + 2 * x.col(1).array().square() + noise * normals(700, 3)});
  }
  train("--restarts 1 --features a,b --kernel 'matern52(lengthscale=[0.02,2])'");
  const double reachable = score("rmse", "test.csv");
  train("");
  EXPECT_LT(score("rmse", "test.csv"), 1.5 * reachable);
}

TEST_F(Defaults, FindThreeInputsAmongNinety) {
  Names names;
  for (int c = 1; c <= 90; ++c) names.push_back(fmt::format("x{}", c));
  const auto write_rows = [&](const std::string& path, double noise, std::uint64_t seed) {
    Matrix rows = normal_matrix(500, 91, seed);
    const auto x = [&](Index c) { return rows.col(c).array(); };
    rows.col(90) = (2 * x(0)).sin() + x(1) * x(2) + noise * x(90);
    write_csv(path, join_list(names) + ",y", rows);
  };
  write_rows("t.csv", 0.1, 1);
  write_rows("test.csv", 0, 2);
  train("--features x1,x2,x3");
  const double reachable = score("rmse", "test.csv");
  train("");
  EXPECT_LT(score("rmse", "test.csv"), 1.5 * reachable);
}

// The pilot sees only the most common class, which x1 decides. A model that ignores x2 can do no
// better than 75%, and the limit is halfway from there to a perfect one.
TEST_F(Defaults, KeepTheInputsThatOnlyRarerClassesNeed) {
  Names names;
  for (int c = 1; c <= 20; ++c) names.push_back(fmt::format("x{}", c));
  Matrix rows = normal_matrix(1000, 21, 1);
  const auto is_positive = [&](Index c) { return (rows.col(c).array() > 0).cast<double>(); };
  rows.col(20) = is_positive(0) * (1 + is_positive(1));
  write_csv("t.csv", join_list(names) + ",y", rows);
  train("--likelihood softmax --inducing 16 --batch-size 128 --steps 500");
  EXPECT_GT(score("accuracy"), 0.875);
}

// The limit is 95% less three standard errors of a share of 300 rows.
TEST_F(Defaults, KeepTheirIntervalsAmongTwoHundredInputs) {
  Names names;
  for (int c = 1; c <= 200; ++c) names.push_back(fmt::format("x{}", c));
  for (const auto& [path, seed] : {std::pair("t.csv", 1), std::pair("test.csv", 2)}) {
    Matrix rows = normal_matrix(300, 201, seed);
    rows.col(200) = rows.col(0).array().sin() + rows.col(1).array() + 0.3 * rows.col(200).array();
    write_csv(path, join_list(names) + ",y", rows);
  }
  train("");
  EXPECT_GT(score("coverage95", "test.csv"), 0.912);
}

TEST_F(Defaults, GiveANoiseFreeSimulatorPositiveVariancesThatHold) {
  succeed("generate friedman --rows 400 --noise 0 --seed 4 --out t.csv");
  succeed("generate friedman --rows 1000 --noise 0 --seed 5 --out test.csv");
  train("");
  EXPECT_GT(score("coverage95", "test.csv"), 0.9);
  // The penalty on the ratio starts at 1e13, and float64 resolves 1e16.
  EXPECT_LT(learned("kernel.variance") / learned("likelihood.variance"), 1e14);
  for (const char* options : {"", "--priors none", "--inducing 50 --steps 30"}) {
    train(options);
    EXPECT_GT(predictions("run", "t.csv test.csv", {"latent_variance"}).minCoeff(), 0) << options;
  }
}

TEST_F(Defaults, ReportThePlainObjectiveUnderAPrior) {
  succeed("generate friedman --rows 60 --extra-features 10 --out t.csv");
  train("");
  succeed("train --data t.csv --out plain --init-from run --steps 0 --priors none");
  EXPECT_NEAR(summary("plain")["/objective"], summary("run")["/objective"], 1e-8);
  succeed("train --data t.csv --out plain --init-from run --priors none --overwrite");
  EXPECT_GT(summary("plain")["/objective"], summary("run")["/objective"]);
}

// With everything fixed, the two methods differ only by their jitter.
TEST_F(Defaults, LowerTheJitterOfSvgpBelowATinyNoise) {
  const Array x = steps(200, 0.05);
  write("t.csv", "x,y", {x, 1000 * x.sin() + 0.01 * normals(200, 1)});
  const std::string fixed =
      "--inducing 40 --kernel 'rbf(variance=1e6, lengthscale=1)' --likelihood "
      "'gaussian(variance=1e-4)' --fix kernel,likelihood,inducing,mean --method ";
  train(fixed + "sgpr");
  const double collapsed = summary("run")["/objective"];
  train(fixed + "svgp");
  EXPECT_GT(summary("run")["/objective"], collapsed - 0.01 * std::abs(collapsed));
}

TEST_F(Defaults, RespectTheValuesThatTheUserGives) {
  write_cycles(200);
  train("--steps 0 --kernel 'matern52(lengthscale=0.7)'");
  EXPECT_NEAR(learned("kernel.lengthscale/0"), 0.7, 1e-12);
  train("--steps 0 --likelihood 'gaussian(variance=0.05)'");
  EXPECT_NEAR(learned("likelihood.variance"), 0.05, 1e-12);
  EXPECT_LT(learned("kernel.lengthscale/0"), 0.05);
  train("--steps 0 --restarts 1");
  const double usual = learned("kernel.lengthscale/0");
  train("--fix kernel");
  EXPECT_EQ(learned("kernel.lengthscale/0"), usual);
}

TEST_F(Defaults, SearchAlikeOnAnyNumberOfRanksAndAcrossARestart) {
  write_cycles(600);
  const std::string job = "train --data t.csv --inducing 80 --restarts 12 --out ";
  succeed(job + "one --steps 0");
  const std::string pointer = "/targets/y/hyperparameters/kernel.lengthscale/0";
  for (const int ranks : {2, 3}) {
    succeed(job + "many --steps 0 --overwrite", ranks);
    EXPECT_NEAR(summary("many")[pointer] / summary("one")[pointer], 1, 1e-6);
  }
  succeed(job + "whole --steps 10");
  succeed(job + "parts --steps 3");
  succeed(job + "parts --steps 10 --resume");
  EXPECT_EQ(predictions("parts", "t.csv"), predictions("whole", "t.csv"));
  EXPECT_GT(scores("whole", "t.csv")["/targets/y/r2"], 0.9);
}

TEST_F(Defaults, TransformInputsWithHeavyTailsOnlyIfThatHelps) {
  write_heavy_tails("t.csv", 400, 1);
  write_heavy_tails("test.csv", 1000, 5);
  EXPECT_TRUE(mentions(train("").out, {"heavy tails of 'a', 'b'", "--input-transform none"}));
  EXPECT_LT(score("rmse", "test.csv"), 1.5 * 0.1);  // no model can beat the noise
  EXPECT_FALSE(mentions(train("--input-transform none --steps 3").out, {"asinh"}));

  const Array x = (2 * normals(400, 1)).exp();
  write("t.csv", "x,y", {x, x + 0.1 * normals(400, 2)});
  EXPECT_FALSE(mentions(train("").out, {"asinh"}));
  EXPECT_TRUE(mentions(train("--input-transform asinh --steps 3").out, {"asinh"}));
}

// For uniform a and b, y = log a + b has the indices var(log a) and var(b), over their sum.
TEST_F(Defaults, KeepGradientsAndSobolIndicesInTheDataUnitsUnderATransform) {
  const Array a = (2 * normals(200, 1)).exp();
  const Array b = 2 * uniforms(200, 2);
  write("t.csv", "a,b,y", {a, b, a.log() + b});
  ASSERT_TRUE(mentions(train("").out, {"asinh"}));
  write_text("at.csv", "a,b\n0.5,1\n4,1\n");
  succeed("predict --model run --data at.csv --gradient --out p.csv");
  EXPECT_TRUE(is_close(read_table({"p.csv"}, {"mean_gradient_a"}), Vector{{2, 0.25}}, 0.01));

  write_text("bounds.csv", "input,lower,upper,distribution\na,1,20,normal\nb,0,2,normal\n");
  const Result result = succeed("sensitivity --model run --bounds bounds.csv --json");
  EXPECT_TRUE(mentions(result.err, {"'distribution'", "ignored"}));
  const Array logs = Array::LinSpaced(100'000, 1, 20).log();
  const double variance = (logs - logs.mean()).square().mean();
  EXPECT_NEAR(Report(result.out)["/targets/y/first_order/a"], variance / (variance + 1.0 / 3),
              0.02);
}

TEST_F(Defaults, ChooseMinibatchesOnlyWhereTheyAreCheaper) {
  const auto method_for = [](Index rows, double noise) {
    const Array x = uniforms(rows, 1);
    write("t.csv", "x,y", {x, wave(x, 1) + noise * normals(rows, 2)});
    // The method is settled before the first step, so the run need not finish.
    Process job(shardgp("train --data t.csv --out run --overwrite >log"));
    job.wait_until([] { return exists("log") && mentions(read_text("log"), {"because"}); });
    job.signal(SIGTERM);
    job.wait();
    const std::string log = read_text("log");
    std::filesystem::remove("log");
    return log;
  };
  EXPECT_TRUE(mentions(method_for(3000, 0.3), {"method is sgpr"}));
  EXPECT_TRUE(mentions(method_for(15'000, 0.3), {"method is svgp"}));
  EXPECT_TRUE(mentions(method_for(15'000, 0.001), {"method is sgpr", "little noise"}));
}

}  // namespace
}  // namespace shardgp::test
