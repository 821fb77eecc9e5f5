#include <fmt/format.h>

#include <cmath>

#include "support/fitting.hpp"

// Whether training finds the right answer, on hard inputs too.
namespace shardgp::test {
namespace {

TEST_F(Fitting, EqualRowsInZAndFarTooManyOfThem) {
  const Array x = uniforms(600, 1);
  write("t.csv", "x,y", {x, x + 0.05 * normals(600, 2)});
  write_csv("z.csv", "x", Vector{{0.1, 0.5, 0.5, 0.9}});
  for (const char* options :
       {"--method sgpr --inducing-file z.csv --jitter 0",
        "--method svgp --inducing-file z.csv --steps 300", "--method sgpr --inducing 200",
        "--method svgp --inducing 200 --batch-size 200 --steps 200"}) {
    train(std::string("--kernel rbf ") + options);
    EXPECT_NEAR(score("rmse"), 0.05, 0.004) << options;
  }
}

TEST_F(Fitting, IdenticalAndConstantColumnsWithoutNoise) {
  const Array x = normals(300, 1);
  write("t.csv", "a,b,c,k,y", {x, x, x, Array::Constant(300, 0.998), 3 * x + 0.998});
  for (const char* options : {"", "--inducing 15", "--inducing 15 --method svgp --steps 800"}) {
    EXPECT_TRUE(mentions(train(options).out, {"'k' is constant"}));
    EXPECT_LT(score("rmse"), 0.01) << options;
  }
}

TEST_F(Fitting, OffsetsAndScalesChangeNothing) {
  const Array x = (1000 * uniforms(300, 1)).round();
  const Array y = (x / 100).sin() + 0.1 * normals(300, 2);
  for (const char* options :
       {"--inducing 12 --batch-size 50 --steps 200", "--inducing 12 --steps 10"}) {
    write("t.csv", "x,y", {x, y});
    train(options);
    const Matrix expected = predictions("run", "t.csv", {"mean", "lower"});
    const double objective = summary("run")["/objective"];
    for (const double scale : {1e-9, 1e9}) {
      write("t.csv", "x,y", {x + 1.7e9, scale * y});
      train(options);
      EXPECT_TRUE(is_close(predictions("run", "t.csv", {"mean", "lower"}) / scale, expected, 1e-6));
      EXPECT_NEAR(summary("run")["/objective"] + 300 * std::log(scale), objective, 1e-4);
    }
  }
}

TEST_F(Fitting, VariancesAreNeverNegative) {
  const Array x = Array::LinSpaced(400, 0, 1);
  write("t.csv", "x,y", {x, 1000 * (3 * x).sin()});
  write("z.csv", "x", {x(Eigen::seq(0, Eigen::indexing::last, 8))});
  for (const char* method : {"sgpr", "fitc", "svgp --steps 3", "exact"}) {
    train(
        std::string(
            "--kernel 'rbf(variance=1e6, lengthscale=0.5)' --likelihood 'gaussian(variance=1e-6)' "
            "--fix kernel,likelihood,inducing --inducing-file z.csv --method ") +
        method);
    const Matrix variances = predictions("run", "t.csv", {"latent_variance", "variance"});
    EXPECT_GE(variances.col(0).minCoeff(), 0) << method;
    EXPECT_GE(variances.col(1).minCoeff(), 0.999e-6) << method;
  }
}

TEST_F(Fitting, WithZAtTheDataTheBoundIsExactUnderHeavyNoise) {
  write("t.csv", "x,y", {Array::LinSpaced(10, 0, 9), 3 * normals(10, 1)});
  const std::string options =
      "--kernel 'matern32(variance=1, lengthscale=1)' --likelihood 'gaussian(variance=9)' --mean "
      "zero --fix kernel,likelihood,inducing ";
  train(options + "--method exact");
  const double exact = summary("run")["/objective"];
  EXPECT_TRUE(mentions(train(options + "--method sgpr --jitter 1e-12").out,
                       {"Using 10 inducing points, not 256"}));
  EXPECT_NEAR(summary("run")["/objective"], exact, 1e-9);
}

TEST_F(Fitting, StepShapedAndSeparableClasses) {
  const Array x = uniforms(2000, 1);
  for (const Array& y : {Array((5 * x).floor() - 2 * (2.5 * x).floor()), Array((2 * x).floor())}) {
    write("t.csv", "x,y", {x, y});
    EXPECT_FALSE(
        mentions(train("--likelihood bernoulli --inducing 100 --kernel rbf --steps 300").out,
                 {"factorisation failed"}));
    EXPECT_GT(score("accuracy"), 0.99);
    EXPECT_TRUE(is_close(predictions("run", "t.csv", {"p_0", "p_1"}).rowwise().sum(),
                         Vector::Ones(2000), 1e-12));
  }
}

TEST_F(Fitting, StudentTShrugsOffOutliersEvenAtNaturalStepOne) {
  const Array x = 6 * uniforms(600, 1);
  Array y = x.sin() + 0.1 * normals(600, 2);
  for (Index i = 0; i < 600; i += 20) y[i] += 70;  // 100 standard deviations of the clean targets
  write("t.csv", "x,y", {x, y});
  train("--inducing 20");
  EXPECT_GT(mean_error(x.sin()), 1);
  train("--inducing 20 --likelihood student-t --natural-step 1");
  EXPECT_LT(mean_error(x.sin()), 0.04);
}

TEST_F(Fitting, PoissonAtCountsNear30Near100000AndMostlyZero) {
  const Array x = 6 * uniforms(1500, 1);
  for (const double level : {0.1, 30.0, 1e5}) {
    const Array rate = level * x.sin().exp();
    const Array counts = level < 1 ? Array((uniforms(1500, 2) < rate).cast<double>())
                                   : Array((rate + rate.sqrt() * normals(1500, 2)).round().max(0));
    write("t.csv", "x,y", {x, counts});
    train("--likelihood poisson --kernel rbf --inducing 20 --batch-size 300");
    EXPECT_LT(mean_error(rate), 0.2 * std::sqrt(rate.mean())) << level;
    EXPECT_GT(score("coverage95"), 0.93) << level;
  }
}

TEST_F(Fitting, LabelsMayBeNumbersOrWords) {
  const Array x = normals(120, 1);
  const Array noisy = x + 0.5 * normals(120, 2);
  const auto fit = [&](const char* no, const char* yes, const std::string& column) {
    std::string text = "x,y\n";
    for (Index i = 0; i < x.size(); ++i)
      text += fmt::format("{},{}\n", x[i], noisy[i] > 0 ? yes : no);
    write_text("t.csv", text);
    train("--likelihood bernoulli --inducing 8 --steps 60");
    return predictions("run", "t.csv", {column});
  };
  const Matrix expected = fit("0", "1.0", "p_1");
  EXPECT_EQ(fit("-1", "+1", "p_1"), expected);
  EXPECT_EQ(fit("=1+1", "\"sick, very\"", "p_sick, very"), expected);
  EXPECT_TRUE(mentions(read_text("predictions.csv"), {"\n'=1+1,", "\n\"sick, very\","}));

  succeed("convert --data t.csv --out t.h5");
  EXPECT_EQ(score("nlpd", "t.h5"), score("nlpd"));
  write_text("t.csv", read_text("t.csv") + "0,well\n");
  EXPECT_TRUE(fails("evaluate --model run --data t.csv", 65, {"line 122", "'well'"}));
  EXPECT_TRUE(fails("train --data t.csv --out other --likelihood bernoulli", 65,
                    {"line 122", "'well'", "softmax"}, 2));
}

TEST_F(Fitting, ATargetOutOfRangeIsNamed) {
  write_text("t.csv", "x,y\n1,1\n2,-3\n");
  for (const char* options : {"--likelihood poisson", "--likelihood negative-binomial",
                              "--likelihood gamma", "--transform log"}) {
    EXPECT_TRUE(fails(std::string("train --data t.csv --out run ") + options, 65,
                      {"line 3, column 2", "'-3'"}));
  }
  EXPECT_TRUE(
      fails("train --data t.csv --out run --likelihood beta", 65, {"line 2", "between 0 and 1"}));
}

TEST_F(Fitting, TheOtherLikelihoodsRecoverTheirParameters) {
  const Array x = 6 * uniforms(1500, 1);
  const auto erlang = [](int shape, std::uint64_t seed) -> Array {
    return -uniform_matrix(1500, shape, seed).array().log().rowwise().sum();
  };
  const auto fit = [&](const std::string& likelihood, const Array& y) {
    write("t.csv", "x,y", {x, y});
    train("--inducing 12 --batch-size 150 --steps 500 --likelihood " + likelihood);
    EXPECT_NEAR(score("coverage95"), 0.955, 0.025) << likelihood;
  };
  fit("gamma", x.sin().exp() * erlang(5, 2));
  EXPECT_NEAR(learned("likelihood.shape"), 5, 0.5);
  fit("beta", erlang(4, 2) / (erlang(4, 2) + erlang(12, 3)));
  EXPECT_NEAR(learned("likelihood.precision"), 16, 2);
  fit("negative-binomial", (100 * x.sin().exp() * erlang(4, 2)).round());
  EXPECT_NEAR(learned("likelihood.dispersion"), 0.25, 0.03);

  const Array sd = 0.3 * x.cos().exp();
  fit("heteroscedastic", x.sin() + sd * normals(1500, 2));
  EXPECT_TRUE(is_close(predictions("run", "t.csv", {"variance"}).array().sqrt() / sd,
                       Vector::Ones(1500), 0.25));
}

TEST_F(Fitting, KnownNoiseWeighsTheRows) {
  const Array x = 6 * uniforms(400, 1);
  const Array sd = 0.02 + 3 * uniforms(400, 3).round();
  write("t.csv", "x,y,sd", {x, x.sin() + sd * normals(400, 2), sd});
  train("--likelihood 'gaussian(noise-sd=sd)' --inducing 15");
  EXPECT_LT(mean_error(x.sin()), 0.01);
  const Matrix p = predictions("run", "t.csv", {"variance", "latent_variance"});
  EXPECT_TRUE(is_close(p.col(0) - p.col(1), sd.square(), 1e-12));
}

TEST_F(Fitting, SeveralTargetsAreIndependentAndALogTransformKeepsTheDatasUnits) {
  const Array x = 6 * uniforms(200, 1);
  const Array u = x.sin() + 0.2 * normals(200, 2);
  write("t.csv", "x,u,y", {x, u, u.exp()});
  const std::string options = "--inducing 10 --batch-size 40 --steps 100 ";
  train(options + "--target u --ignore y");
  const Matrix alone = predictions("run", "t.csv", {"mean", "variance", "upper"});
  train(options + "--target u,y --transform none,log");
  EXPECT_EQ(predictions("run", "t.csv", {"u_mean", "u_variance", "u_upper"}), alone);
  const Matrix logged = predictions("run", "t.csv", {"y_mean", "y_upper"});
  EXPECT_TRUE(is_close(logged.col(0), (alone.col(0) + alone.col(1) / 2).array().exp(), 1e-7));
  EXPECT_TRUE(is_close(logged.col(1), alone.col(2).array().exp(), 1e-7));
  EXPECT_NEAR(score("nlpd"), scores("run", "t.csv")["/targets/u/nlpd"] + u.mean(), 1e-7);
  EXPECT_NEAR(summary("run")["/targets/y/objective"],
              summary("run")["/targets/u/objective"] - u.sum(), 1e-5);
}

TEST_F(Fitting, PeriodsAreFoundFromTheDataAndCarryIntoTheFuture) {
  const auto series = [](const std::string& path, double from, double to) {
    const Array t = from + (to - from) * uniforms(200, 1);
    write(path, "t,y", {t, 0.05 * t + (t * 2.7).sin() + 0.1 * normals(200, 2)});
  };
  series("t.csv", 0, 30);
  series("future.csv", 30, 40);
  for (const char* kernel :
       {"periodic + linear", "cosine + linear", "spectral-mixture(components=2) + linear"}) {
    train(fmt::format("--kernel '{}'", kernel));
    EXPECT_LT(score("rmse", "future.csv"), 0.15) << kernel;
  }
}

TEST_F(Fitting, ItSaysWhenMoreInducingPointsWouldHelpAndCanGrowIntoThem) {
  const Array x = 20 * uniforms(500, 1);
  write("t.csv", "x,y", {x, x.sin() + 0.05 * normals(500, 2)});
  EXPECT_TRUE(
      mentions(train("--kernel rbf --inducing 9").out, {"More inducing points would help"}));
  const Matrix before = predictions("run", "t.csv");
  succeed("train --data t.csv --out same --init-from run --inducing 30 --method svgp --steps 0");
  EXPECT_TRUE(is_close(predictions("same", "t.csv"), before, 1e-7));

  write("new.csv", "y,x", {x.sin() + 0.05 * normals(500, 3), x});
  EXPECT_TRUE(
      mentions(succeed("train --data new.csv --out grown --init-from run --inducing 30", 2).out,
               {"unlikely to help"}));
  EXPECT_NEAR(scores("grown", "t.csv")["/targets/y/rmse"], 0.05, 0.005);
  EXPECT_TRUE(fails("train --data t.csv --out other --init-from run --kernel matern32", 64,
                    {"--kernel", "'rbf'"}));
}

TEST_F(Fitting, TheJitterFallsWhenItLimitsTheFitUnlessItIsSet) {
  const Array x = uniforms(300, 1);
  write("t.csv", "x,y", {x, (3 * x).sin() + 1e-4 * normals(300, 2)});
  train("--kernel rbf --inducing 12 --jitter 1e-6");
  const Report held = summary("run");
  EXPECT_EQ(held["/targets/y/jitter"], 1e-6);
  train("--kernel rbf --inducing 12");
  EXPECT_LT(summary("run")["/targets/y/jitter"], 1e-8);
  EXPECT_GT(summary("run")["/objective"], held["/objective"] + 10);
}

TEST_F(Fitting, ABadStepIsUndoneAndRetriedSmaller) {
  const Array x = 6 * uniforms(300, 1);
  write("t.csv", "x,y", {x, (20 * x.sin().exp()).round()});
  EXPECT_TRUE(mentions(
      train("--likelihood poisson --inducing 10 --learning-rate 1 --steps 600").out, {"undone"}));
  EXPECT_LT(score("rmse"), 2);
}

TEST_F(Fitting, EarlyStoppingKeepsTheBestModel) {
  write_csv("t.csv", "a,b,c,y", normal_matrix(80, 4, 1));  // pure noise, which FITC overfits
  write_csv("held.csv", "a,b,c,y", normal_matrix(200, 4, 2));
  const std::string log =
      train("--method fitc --inducing 30 --validation held.csv --patience 3 --steps 500").out;
  EXPECT_TRUE(mentions(log, {"validation rmse", "best validation NLPD"}));
  EXPECT_LT(summary("run")["/steps"], 100);
  double best = INFINITY;
  std::istringstream history(read_text("run/history.csv"));
  for (std::string line; std::getline(history, line);)
    best = std::min(best, parse_number(line.substr(line.rfind(',') + 1)).value_or(INFINITY));
  EXPECT_NEAR(score("nlpd", "held.csv"), best, 1e-12);
}

TEST_F(Fitting, MixedPrecisionMatchesDoubleOrSaysThatItFellBack) {
  const Array a = uniforms(500, 3);
  const Array b = uniforms(500, 4);
  const Array signal = (6 * a).sin() + 4 * b.square();
  write("t.csv", "a,b,y", {a, b, signal + 0.3 * normals(500, 5)});
  const std::string options = "--inducing 20 --batch-size 100 --steps 150 ";
  train(options);
  const double expected = score("nlpd");
  const Matrix in_double = predictions("run", "t.csv", {"mean"});
  EXPECT_FALSE(mentions(train(options + "--precision mixed").out, {"float32"}));
  EXPECT_NEAR(score("nlpd"), expected, 1e-3);
  // Fitting 20 values to 500 rows leaves an error of about 0.3 √(20/500) = 0.06. A flat line would
  // leave 1.4.
  EXPECT_LT(mean_error(signal), 2 * 0.06);
  // The means differ, so float32 was used, but by under a tenth of that statistical error.
  const double difference = mean_error(in_double.array());
  EXPECT_GT(difference, 0);
  EXPECT_LT(difference, 0.06 / 10);

  const Array x = uniforms(500, 1);
  write("t.csv", "x,y", {x, (3 * x).sin() + 1e-3 * normals(500, 2)});
  EXPECT_TRUE(
      mentions(train("--kernel rbf --inducing 30 --method svgp --steps 600 --precision mixed").out,
               {"float32 is too coarse"}));
  EXPECT_LT(score("rmse"), 2e-3);
}

}  // namespace
}  // namespace shardgp::test
