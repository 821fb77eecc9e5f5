#include <fmt/format.h>

#include <cmath>
#include <csignal>
#include <numbers>

#include "support/numbers.hpp"
#include "support/program.hpp"

// Judging a trained model, and putting it to use.
namespace shardgp::test {
namespace {

class Surrogates : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate friedman --rows 500 --out train.csv");
    succeed("generate friedman --rows 1000 --seed 1 --out test.csv");
  }
  static void fit(const std::string& options = "") {
    succeed("train --data train.csv --out run --overwrite --inducing 30 --steps 40 " + options);
  }
};

TEST_F(Surrogates, ScoresFollowTheirDefinitions) {
  using std::numbers::pi;
  fit();
  const Matrix p = predictions("run", "test.csv", {"mean", "variance"});
  const Eigen::ArrayXd y = read_table({"test.csv"}, {"y"});
  const Eigen::ArrayXd seen = read_table({"train.csv"}, {"y"});
  const Eigen::ArrayXd sd = p.col(1).array().sqrt();
  const Eigen::ArrayXd z = (y - p.col(0).array()) / sd;
  const Eigen::ArrayXd erf = z.unaryExpr([](double x) { return std::erf(x / std::sqrt(2)); });
  const double nlpd = (z.square() / 2 + (std::sqrt(2 * pi) * sd).log()).mean();
  const double spread = (seen - seen.mean()).square().mean();
  const std::map<std::string, double> expected = {
      {"mae", (z * sd).abs().mean()},
      {"r2", 1 - (z * sd).square().sum() / (y - y.mean()).square().sum()},
      {"msll", nlpd - ((y - seen.mean()).square().mean() / spread + std::log(2 * pi * spread)) / 2},
      {"crps",
       (sd * (z * erf + std::sqrt(2 / pi) * (-z.square() / 2).exp() - 1 / std::sqrt(pi))).mean()},
      {"coverage50", (erf.abs() <= 0.5).cast<double>().mean()},
      {"coverage99", (erf.abs() <= 0.99).cast<double>().mean()},
      {"z_mean", z.mean()}};
  const Report found(succeed("evaluate --model run --data test.csv --json", 3).out);
  for (const auto& [name, value] : expected)
    EXPECT_NEAR(found["/targets/y/" + name], value, 1e-9) << name;
}

TEST_F(Surrogates, AClassifiersScoresAreThoseOfItsProbabilities) {
  Matrix rows = normal_matrix(300, 2, 1);
  rows.col(1) = (rows.col(0) + rows.col(1)).array().sign();
  write_csv("t.csv", "x,y", rows);
  succeed("train --data t.csv --out run --likelihood bernoulli --inducing 5 --steps 60");
  const Matrix p = predictions("run", "t.csv", {"label", "p_1"});
  const auto positive = rows.col(1).array() > 0;
  const Report found = scores("run", "t.csv");
  EXPECT_EQ(found["/targets/y/confusion/1/0"], (positive && p.col(0).array() < 0).count());
  EXPECT_NEAR(found["/targets/y/nlpd"],
              -positive.select(p.col(1).array(), 1 - p.col(1).array()).log().mean(), 1e-9);
  EXPECT_LT(found["/targets/y/calibration_error"], 0.08);
}

TEST_F(Surrogates, HeldOutRowsAreTheSameOnAnyRanksAndNeverTrainedOn) {
  const std::string train =
      "train --data train.csv --holdout 0.2 --inducing 10 --batch-size 50 --steps 30 ";
  succeed(train + "--out one");
  succeed(train + "--out three", 3);
  EXPECT_EQ(summary("one")["/rows"], 400);
  const double nlpd = summary("one")["/targets/y/validation_nlpd"];
  EXPECT_NEAR(summary("three")["/targets/y/validation_nlpd"], nlpd, 1e-8);
  const Report again(succeed("evaluate --model one --data train.csv --held-out --json", 2).out);
  EXPECT_EQ(again["/rows"], 100);
  EXPECT_NEAR(again["/targets/y/nlpd"], nlpd, 1e-10);
  EXPECT_TRUE(mentions(succeed("evaluate --model one --data train.csv").err, {"--held-out"}));
}

TEST_F(Surrogates, TheReportFlagsOverconfidenceAndStaysSmall) {
  succeed("generate friedman --rows 50000 --seed 1 --out many.h5");
  fit();
  succeed("evaluate --model run --data many.h5 --report r.html", 2);
  EXPECT_TRUE(mentions(read_text("r.html"), {"The error bars hold"}));
  EXPECT_LT(read_text("r.html").size(), 150'000U);
  fit("--likelihood 'gaussian(variance=0.1)' --fix likelihood");
  succeed("evaluate --model run --data test.csv --report r.html");
  EXPECT_TRUE(mentions(read_text("r.html"), {"overconfident"}));
  EXPECT_TRUE(fails("evaluate --model run --data test.csv --report test.csv", 64, {"test.csv"}));
}

TEST_F(Surrogates, PredictGivesGradientsAndWarnsOfExtrapolation) {
  fit("--fix kernel");  // a learned one is so smooth that rounding would spoil the differences
  write_text("t.csv",
             "x1,x2,x3,x4,x5\n.3,.4,.5,.6,.7\n.3,.4001,.5,.6,.7\n.3,.3999,.5,.6,.7\n0,0,0,9,0\n");
  EXPECT_TRUE(mentions(succeed("predict --model run --data t.csv --gradient --out p.csv", 2).err,
                       {"1 of 4 rows", "line 5", "'x4' is 9"}));
  for (const std::string moment : {"mean", "variance"}) {
    const Matrix p = read_table({"p.csv"}, {moment, moment + "_gradient_x2"});
    EXPECT_NEAR(p(0, 1), (p(1, 0) - p(2, 0)) / 2e-4, 1e-5);
  }
}

TEST_F(Surrogates, DrawsFollowThePredictionsOnAnyRanks) {
  fit();
  succeed("generate friedman --rows 9 --seed 2 --out t.csv");
  succeed("sample --model run --data t.csv --draws 500 --out one.csv");
  succeed("sample --model run --data t.csv --draws 500 --out three.h5", 3);
  const Matrix draws = read_table({"one.csv"});
  EXPECT_TRUE(is_close(read_table({"three.h5"}), draws, 1e-10));
  const Matrix p = predictions("run", "t.csv", {"mean", "latent_variance"});
  const Matrix z = p.col(1).cwiseSqrt().cwiseInverse().asDiagonal() * (draws.colwise() - p.col(0));
  EXPECT_LT(z.rowwise().mean().cwiseAbs().maxCoeff(), 4 / std::sqrt(500));
  EXPECT_NEAR(z.array().square().mean(), 1, 0.12);
}

TEST_F(Surrogates, SobolIndicesOfIshigamiMatchTheirClosedForm) {
  succeed("generate ishigami --rows 400 --out t.csv");
  succeed("train --data t.csv --out run --kernel rbf");
  const std::string command = "sensitivity --model run --draws 8 --json";
  const Report found(succeed(command, 2).out);
  const double pi4 = std::pow(std::numbers::pi, 4);
  const double v1 = std::pow(1 + pi4 / 50, 2) / 2;
  const double v2 = 49.0 / 8;
  const double v13 = 0.08 * pi4 * pi4 / 225;
  const std::map<std::string, double> parts = {{"first_order/x1", v1}, {"first_order/x2", v2},
                                               {"first_order/x3", 0},  {"total/x1", v1 + v13},
                                               {"total/x2", v2},       {"total/x3", v13}};
  for (const auto& [name, part] : parts)
    EXPECT_NEAR(found["/targets/y/" + name], part / (v1 + v2 + v13), 0.02) << name;
  EXPECT_LT(found["/targets/y/total_interval/x1/0"], found["/targets/y/total/x1"]);
  EXPECT_GT(found["/targets/y/total_interval/x1/1"], found["/targets/y/total/x1"]);

  write_text("b.csv", "input,lower,upper\nx3,0,0\n");
  const Report fixed(succeed(command + " --points 2048 --bounds b.csv").out);
  EXPECT_NEAR(fixed["/targets/y/total/x2"], v2 / (0.5 + v2), 0.02);
  write_text("b.csv", "input,lower,upper\nx9,0,1\n");
  EXPECT_TRUE(fails(command + " --bounds b.csv", 65, {"b.csv, line 2", "'x9'"}, 2));
}

TEST_F(Surrogates, ASweepRecoversInputsThatItsSmallestModelGaveUp) {
  succeed("generate ishigami --rows 500 --out t.csv");
  succeed("sweep --data t.csv --out s --inducing 4,48 --steps 100");
  const Report found(read_text("s/sweep.json"));
  EXPECT_GT(found["/trials/0/targets/y/rmse"], 2.5);
  EXPECT_LT(found["/trials/1/targets/y/rmse"], 1.2);
}

TEST_F(Surrogates, ASweepGrowsItsModelsRecommendsOneAndResumes) {
  const std::string sweep =
      "sweep --data train.csv --inducing 2,24,32 --method sgpr,svgp --steps 100 ";
  EXPECT_TRUE(mentions(succeed(sweep + "--out whole").out, {"Recommended: --method"}));
  const Report found(read_text("whole/sweep.json"));
  EXPECT_GT(found["/recommended/inducing"], 2);
  EXPECT_GT(found["/trials/0/targets/y/nlpd"], found["/trials/1/targets/y/nlpd"] + 0.2);
  EXPECT_TRUE(mentions(read_text("whole/sgpr-32/config.ini"), {"init-from", "start.h5"}));
  EXPECT_TRUE(mentions(read_text("whole/sweep.svg"), {"<svg", "svgp"}));
  EXPECT_TRUE(fails(sweep + "--out whole", 64, {"--resume"}));

  Process job(shardgp(sweep + "--out broken --checkpoint-every 5"));
  ASSERT_TRUE(job.wait_until([] { return exists("broken/sgpr-24/checkpoint.prev.h5"); }));
  job.signal(SIGKILL);
  job.wait();
  succeed(sweep + "--out broken --resume");
  EXPECT_EQ(read_table({"broken/sweep.csv"}, {"nlpd"}), read_table({"whole/sweep.csv"}, {"nlpd"}));
}

}  // namespace
}  // namespace shardgp::test
