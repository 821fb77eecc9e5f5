#include <fmt/format.h>

#include <csignal>

#include "support/fitting.hpp"

// Several targets: empty cells, a learned mix, and curves.
namespace shardgp::test {
namespace {

class Outputs : public Fitting {
 protected:
  // Writes t.csv and new.csv. b is nearly twice a, and t.csv lacks it where x is above 0.5.
  static void write_related(Index n = 90) {
    for (const bool is_new : {false, true}) {
      const Array x = uniforms(n, is_new ? 1 : 2);
      const Array a = (12 * x).sin();
      const Array b = 3 + 2 * a + 0.05 * normals(n, 3);
      write(is_new ? "new.csv" : "t.csv", "x,a,b",
            {x, a + 0.05 * normals(n, 4), ((x > 0.5) == is_new).select(b, NAN)});
    }
  }
  static void write_curves(Index points) {
    succeed(fmt::format("generate oscillator --rows 60 --points {} --out t.csv", points));
    succeed(
        fmt::format("generate oscillator --rows 200 --seed 1 --points {} --out new.csv", points));
  }
  static Report scored() { return scores("run", "new.csv"); }

  static constexpr const char* mixed = "--target a,b --outputs correlated ";
  static constexpr const char* curves = "--target 'y*' --outputs correlated ";
};

TEST_F(Outputs, AnIndependentTargetWithEmptyCellsGetsTheModelOfItsOwnRows) {
  write_related();
  for (const std::string method : {"exact", "svgp --batch-size 20", "neighbours"}) {
    // The inputs are scaled by all rows, so nothing here may depend on their scale.
    const std::string options =
        " --features x --kernel 'matern52(lengthscale=0.2)' --fix inducing --restarts 1 --priors "
        "none --steps 9 --method " +
        method;
    EXPECT_TRUE(mentions(train("--target a,b" + options).out, {"empty cells of 'b'"}));
    const Matrix both = predictions("run", "new.csv", {"b_mean", "b_variance"});
    const Report together = scored();
    EXPECT_EQ(together["/rows"], 90);
    train("--target b --drop-missing" + options);
    EXPECT_TRUE(is_close(both, predictions("run", "new.csv", {"mean", "variance"}), 1e-9))
        << method;
    const Report alone = scores("run", "new.csv --drop-missing");
    EXPECT_EQ(together["/targets/b/rows"], alone["/rows"]);
    EXPECT_NEAR(together["/targets/b/nlpd"] / alone["/targets/b/nlpd"], 1, 1e-7);
  }
}

TEST_F(Outputs, DropMissingStillDropsTheWholeRow) {
  write_related();
  train("--target a,b --drop-missing --steps 1");
  EXPECT_EQ(summary("run")["/dropped_rows"], (uniforms(90, 2) > 0.5).count());
}

TEST_F(Outputs, ACorrelatedTargetIsPredictedWhereOnlyAnotherWasMeasured) {
  write_related();
  for (const std::string method : {"exact", "sgpr --inducing 20", "svgp --inducing 20"}) {
    train(mixed + ("--method " + method));
    // The noise is 0.05, and the error of 2a adds about as much. Alone, b's error would be 1.4.
    EXPECT_LT(scored()["/targets/b/rmse"], 0.15) << method;
    EXPECT_GT(scored()["/targets/b/coverage95"], 0.8) << method;
  }
}

TEST_F(Outputs, CountsAndClassesCanBeCorrelated) {
  const Array x = uniforms(200, 1);
  const Array rate = (2 + (9 * x).sin()).exp();
  const Array count = (rate + rate.sqrt() * normals(200, 2)).round().max(0);
  write("t.csv", "x,a,b", {x, count, (x < 0.6).select(rate.round(), NAN)});
  write("new.csv", "x,b", {x, rate.round()});
  train(mixed + std::string("--likelihood poisson --inducing 12 --steps 400"));
  EXPECT_GT(scored()["/targets/b/r2"], 0.8);
  const Array is_high = (rate > 7).cast<double>();
  write("t.csv", "x,a,b", {x, is_high, (x < 0.6).select(1 - is_high, NAN)});
  write("new.csv", "x,b", {x, 1 - is_high});
  train(mixed + std::string("--likelihood bernoulli --inducing 12 --steps 400"));
  EXPECT_GT(scored()["/targets/b/accuracy"], 0.9);
}

TEST_F(Outputs, RanksThreadsAndStreamingAgree) {
  write_related(301);
  const auto agree = [](const std::string& options) {
    const auto after = [&](const std::string& more, int ranks) {
      succeed("train --data t.csv --out run --overwrite " + options + more, ranks);
      return predictions("run", "new.csv");
    };
    const Matrix expected = after("", 1);
    EXPECT_TRUE(is_close(after("", 3), expected, 1e-6)) << options;
    EXPECT_TRUE(is_close(after(" --threads 2 --memory 4K", 0), expected, 1e-6)) << options;
  };
  agree(mixed + std::string("--method sgpr --inducing 130 --steps 3 --kernel matern12"));
  agree(mixed + std::string("--batch-size 50 --inducing 9 --steps 100 --holdout 0.2"));
  agree("--target a,b --batch-size 50 --inducing 9 --steps 50");
  write_curves(20);
  agree(curves + std::string("--latents 3 --batch-size 30 --inducing 9 --steps 100 --holdout 0.2"));
}

TEST_F(Outputs, AKilledRunResumesBitIdentical) {
  const auto kill_and_resume = [](const std::string& options) {
    const std::string train =
        "train --data t.csv --batch-size 30 --inducing 12 --steps 900 " + options + " --out ";
    succeed(train + "whole --overwrite");
    std::filesystem::remove_all("run");
    Process job(shardgp(train + "run --checkpoint-every 7"));
    ASSERT_TRUE(job.wait_until([] { return mentions(read_text("run/history.csv"), {"\n70,"}); }));
    job.signal(SIGKILL);
    ASSERT_EQ(job.wait().code, 128 + SIGKILL);
    succeed(train + "run --resume");
    EXPECT_GT(summary("run")["/resumed_from_step"], 0);
    EXPECT_TRUE(same_bytes("run/model.h5", "whole/model.h5")) << options;
    succeed("train --data new.csv --out warm --overwrite --init-from run --steps 2");
    EXPECT_EQ(summary("warm").text("/outputs"), "correlated");
  };
  write_related();
  kill_and_resume(mixed);
  write_curves(20);
  kill_and_resume(curves + std::string("--latents 2"));
}

TEST_F(Outputs, CurvesAreSummarisedAndTheirDrawsAreCurves) {
  write_curves(100);
  const auto lines = [](const Result& result) { return std::ranges::count(result.out, '\n'); };
  EXPECT_LT(lines(train(curves)), 60);
  const Result evaluated = succeed("evaluate --model run --data new.csv --report r.html");
  EXPECT_LT(lines(evaluated), 15);
  EXPECT_TRUE(mentions(evaluated.out, {"100 targets", "median target"}));
  EXPECT_TRUE(
      mentions(read_text("r.html"), {"observed curves", "along the curve", "Correlations"}));
  EXPECT_LT(read_text("r.html").size(), 1'000'000);
  EXPECT_GT(scored()["/targets/y30/r2"], 0.8);

  succeed("sample --model run --data new.csv --draws 1 --out draws.csv");
  const Matrix away = read_table({"draws.csv"}, {"y50_draw1", "y51_draw1"}) -
                      predictions("run", "new.csv", {"y50_mean", "y51_mean"});
  EXPECT_GT(away.col(0).normalized().dot(away.col(1).normalized()), 0.9);

  const Report sobol(succeed("sensitivity --model run --points 256 --draws 4 --json").out);
  EXPECT_GT(sobol["/targets/y1/total/speed"], 0.8);  // at first the mass moves at that speed
  EXPECT_LT(sobol["/together/total/speed"], 0.3);
}

TEST_F(Outputs, CurvesMayHaveEmptyCells) {
  write_curves(40);
  train(curves);
  const double complete = scored()["/targets/y20/rmse"];
  Matrix table = read_table({"t.csv"});
  table.rightCols(40) = (uniform_matrix(60, 40, 1).array() < 0.2).select(NAN, table.rightCols(40));
  const std::string text = read_text("t.csv");
  const std::string header = text.substr(0, text.find('\n'));
  write_csv("t.csv", header, table);
  EXPECT_TRUE(mentions(train(curves).out, {"principal components"}));
  // The other cells of a smooth curve all but determine those that are empty.
  EXPECT_LT(scored()["/targets/y20/rmse"], 1.2 * complete);

  // Nothing determines the end of a curve that stops early.
  table.bottomRightCorner(30, 20).setConstant(NAN);
  write_csv("t.csv", header, table);
  EXPECT_TRUE(mentions(train(curves + std::string("--steps 1 --restarts 1")).out,
                       {"too long runs", "independent"}));
}

TEST_F(Outputs, AnInheritedBasisIsMeasuredOnTheNewRows) {
  succeed("generate oscillator --rows 3 --points 20 --out t.csv");
  train(curves + std::string("--latents 2"));
  write_curves(20);
  succeed("train --data t.csv --out warm --init-from run");
  EXPECT_GT(summary("warm")["/left_out_share"], 0.01);
  EXPECT_GT(scores("warm", "new.csv")["/targets/y10/coverage95"], 0.85);
}

TEST_F(Outputs, UnrelatedTargetsAreNoWorseThanIndependentOnes) {
  for (const bool is_new : {false, true}) {
    const Array u = uniforms(is_new ? 500 : 80, is_new ? 1 : 2);
    const Array v = uniforms(u.size(), is_new ? 3 : 4);
    write(is_new ? "new.csv" : "t.csv", "u,v,a,b",
          {u, v, (9 * u).sin() + 0.1 * normals(u.size(), 5), v * v + 0.1 * normals(u.size(), 6)});
  }
  train("--target a,b");
  const Report independent = scored();
  train(mixed);
  for (const std::string figure : {"/targets/a/rmse", "/targets/b/rmse"})
    EXPECT_LT(scored()[figure], 1.05 * independent[figure]);

  std::string header = "x";
  for (int k = 1; k <= 20; ++k) header += fmt::format(",y{}", k);
  write_csv("t.csv", header, normal_matrix(100, 21, 1));
  EXPECT_TRUE(mentions(train(curves + std::string("--steps 1 --restarts 1")).out,
                       {"too little in common"}));
}

TEST_F(Outputs, ACheapSimulatorHelpsACostlyOne) {
  succeed("generate fidelities --rows 200 --out t.csv");
  succeed("generate fidelities --rows 4000 --seed 1 --out new.csv");
  train("--target cheap,costly");
  const double alone = scored()["/targets/costly/rmse"];
  train("--target cheap,costly --outputs correlated --steps 150");
  EXPECT_LT(scored()["/targets/costly/rmse"], alone / 5);
}

TEST_F(Outputs, OnlyTheCellsThatAreThereAreScored) {
  write_related();
  const Report folds(
      succeed("cross-validate --data t.csv --json --folds 3 --report r.html " + std::string(mixed),
              2)
          .out);
  EXPECT_EQ(folds["/rows"], 90);
  EXPECT_EQ(folds["/targets/b/rows"], (uniforms(90, 2) <= 0.5).count());
  EXPECT_LT(folds["/targets/b/rmse"], 0.1);
  train(mixed + std::string("--steps 2"));
  for (const char* text : {"x,b\n0.1,4\n0.2,\n", "x,a,b\n0.1,,4\n"}) {
    write_text("new.csv", text);
    const Result result = succeed("evaluate --model run --data new.csv --report r.html");
    EXPECT_TRUE(mentions(result.out, {"'b' on 1 row"}));
    EXPECT_TRUE(mentions(result.err, {"no values of 'a'"}));
  }
}

TEST_F(Outputs, WhatCannotBeDoneIsRefusedByName) {
  write_related();
  const std::string train = "train --data t.csv --out run --target a,b ";
  const std::string both = train + "--outputs correlated ";
  EXPECT_TRUE(fails(train + "--latents 2", 64, {"--latents", "--outputs correlated"}));
  EXPECT_TRUE(fails(both + "--latents 3", 64, {"--latents", "2 targets"}));
  EXPECT_TRUE(fails(both + "--method fitc", 64, {"fitc", "sgpr"}));
  EXPECT_TRUE(fails(both + "--likelihood heteroscedastic", 64, {"heteroscedastic"}));
  EXPECT_TRUE(fails("train --data t.csv --out run --outputs correlated", 64, {"several targets"}));
  EXPECT_TRUE(fails("cross-validate --data t.csv --target a,b --folds loo", 64, {"empty cells"}));
  write_text("new.csv", "x,a,b\n1,2,\n");
  EXPECT_TRUE(fails(train + "--validation new.csv", 65, {"validation", "'b'"}));
  write_text("t.csv", "x,a,b\n1,2,\n2,3,\n3,5,\n");
  for (const std::string& command : {train, both})
    EXPECT_TRUE(fails(command, 65, {"'b'", "no value"}, 2));
}

TEST_F(Outputs, TheScoresOfABasisMayBeDeep) {
  succeed("generate oscillator --rows 60 --points 20 --out t.csv");
  succeed(
      "train --data t.csv --target 'y*' --outputs correlated --latents 2 --method deep --width 2 "
      "--inducing 15 --steps 150 --restarts 1 --mean linear --out run");
  EXPECT_GT(scores("run", "t.csv")["/targets/y10/r2"], 0.5);
}

}  // namespace
}  // namespace shardgp::test
