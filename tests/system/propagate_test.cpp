#include <fmt/format.h>

#include "support/fitting.hpp"

// Pushing the inputs' distributions through a model.
namespace shardgp::test {
namespace {

double share_above(double z) { return std::erfc(z / std::sqrt(2)) / 2; }

// With standard normal inputs, y = 3a + 4b and z = 4a − 3b are independent, and each has an sd
// of 5.
class Tolerances : public Fitting {
 protected:
  void SetUp() override {
    Fitting::SetUp();
    const Array a = 10 * uniforms(40, 1) - 5;
    const Array b = 10 * uniforms(40, 2) - 5;
    write("t.csv", "a,b,z,y", {a, b, 4 * a - 3 * b, 3 * a + 4 * b});
    write_text("inputs.csv", "input,distribution,a,b\na,normal,0,1\nb,Normal,0,1\n");
  }
  static std::string command(const std::string& options) {
    return "propagate --model run --inputs inputs.csv --draws 80 " + options;
  }
  static Report propagated(const std::string& options, int ranks = 0) {
    return Report(succeed(command("--json " + options), ranks).out);
  }
};

TEST_F(Tolerances, FailureProbabilitiesMatchTheirClosedForms) {
  train("--target y,z");
  for (const double z : {1.0, 3.09}) {
    const Report found = propagated(fmt::format("--limit 'y<={}'", 5 * z));
    EXPECT_NEAR(found["/failure_probability"], share_above(z), 0.1 * share_above(z));
    EXPECT_LT(found["/failure_probability_interval/0"], share_above(z));
    EXPECT_GT(found["/failure_probability_interval/1"], share_above(z));
  }
  const std::string limits = "--limit 'y<=10' --limit 'y>=-10' --limit 'z>=-5' --report r.html";
  const Report found = propagated(limits);
  EXPECT_NEAR(found["/failure_probability"], 1 - (1 - 2 * share_above(2)) * (1 - share_above(1)),
              0.005);
  EXPECT_NEAR(found["/limits/z>=-5/failure_probability"], share_above(1), 0.005);
  EXPECT_NEAR(found["/targets/y/mean"], 0, 0.01);
  EXPECT_NEAR(found["/targets/y/sd"], 5, 0.01);
  EXPECT_NEAR(found["/targets/z/quantiles/0.975"], 9.8, 0.1);
  EXPECT_TRUE(
      mentions(read_text("r.html"), {"breaking any limit", "z&#62;=-5", "normal with mean 0"}));
  EXPECT_EQ(succeed(command(limits)).out, succeed(command(limits + " --threads 2"), 3).out);
  EXPECT_TRUE(mentions(succeed(command("--limit 'y<=1e3' --points 4096")).out,
                       {"None of 4096", "0.00073"}));
}

TEST_F(Tolerances, EachDistributionHasItsMoments) {
  train("--target y,z");
  write_text("inputs.csv", "input,distribution,a,b\na,lognormal,0,0.25\nb,fixed,2,\n");
  const double mean = std::exp(0.25 * 0.25 / 2);
  EXPECT_NEAR(propagated("")["/targets/y/mean"], 3 * mean + 8, 0.01);
  EXPECT_NEAR(propagated("")["/targets/y/sd"], 3 * mean * std::sqrt(mean * mean - 1), 0.01);
  write_text("inputs.csv", "input,distribution,a,b\na,uniform,-1,2\nb,normal,0,0.5\n");
  EXPECT_NEAR(propagated("")["/targets/y/sd"], std::sqrt(9 * 0.75 + 4), 0.01);
  const Report indices(succeed("sensitivity --model run --inputs inputs.csv --json", 3).out);
  EXPECT_NEAR(indices["/targets/y/first_order/b"], 4 / (9 * 0.75 + 4), 0.01);
}

// The same functions are evaluated at every point here, where `propagate` takes a weighted sample.
// An order statistic of 400 draws has a standard error of about 4% of the interval's width.
TEST_F(Tolerances, TheIntervalIsThatOfThePosteriorsFunctions) {
  const Array a = uniforms(8, 1);
  write("t.csv", "a,y", {a, (6 * a).sin() + 0.2 * normals(8, 2)});
  train(
      "--kernel 'rbf(lengthscale=0.2)' --likelihood 'gaussian(variance=0.04)' --fix "
      "kernel,likelihood");
  write_text("inputs.csv", "input,distribution,a,b\na,uniform,0,1\n");
  succeed("sample --model run --grid a=0:1:500 --draws 400 --out draws.csv");
  Array shares =
      (read_table({"draws.csv"}).rightCols(400).array() > 0.6).cast<double>().colwise().mean();
  std::ranges::sort(shares);
  const Report found(
      succeed("propagate --model run --inputs inputs.csv --limit 'y<=0.6' --json").out);
  const double width = shares[389] - shares[10];
  EXPECT_GT(width, 0.1);
  EXPECT_NEAR(found["/failure_probability"], shares.mean(), 0.1 * width);
  EXPECT_NEAR(found["/posterior_interval/0"], shares[10], 0.1 * width);
  EXPECT_NEAR(found["/posterior_interval/1"], shares[389], 0.1 * width);
}

// At a coverage of 85%, fewer than 6 of 10 has a chance of 1%.
TEST_F(Tolerances, WithFewRunsTheIntervalHoldsTheTruth) {
  write_text("inputs.csv", "input,distribution,a,b\na,normal,0,1\nb,normal,0,1\n");
  int held = 0;
  for (int seed = 0; seed < 10; ++seed) {
    const Array a = 9 * uniforms(20, 2 * seed) - 4.5;
    const Array b = 9 * uniforms(20, 2 * seed + 1) - 4.5;
    write("t.csv", "a,b,y", {a, b, ((a + b) / 6).exp()});
    train("");
    const Report found =
        propagated(fmt::format("--limit 'y<={}'", std::exp(2.326 * std::sqrt(2) / 6)));
    EXPECT_LE(found["/failure_probability_interval/0"], found["/posterior_interval/0"]);
    EXPECT_GE(found["/failure_probability_interval/1"], found["/posterior_interval/1"]);
    held += static_cast<int>(found["/failure_probability_interval/0"] < 0.01 &&
                             found["/failure_probability_interval/1"] > 0.01);
  }
  EXPECT_GE(held, 6);
}

TEST_F(Tolerances, BadDistributionsAreExplained) {
  train("--target y,z --steps 1");
  for (const auto& [row, cause] : std::map<std::string, std::string>{
           {"a,weibull,1,2", "'weibull' is not a known distribution"},
           {"a,normal,1,-2", "standard deviation of 0 or more"},
           {"a,normal,1,", "not a mean and a standard deviation"},
           {"a,lognormal,900,1", "natural logarithm"},
           {"a,fixed,1,2", "nothing in b"},
           {"y,normal,0,1", "'y' is not an input"}}) {
    write_text("inputs.csv", "input,distribution,a,b\nb,fixed,0,\n" + row + '\n');
    EXPECT_TRUE(fails(command(""), 65, {"inputs.csv, line 3", cause}));
  }
  write_text("inputs.csv", "input,distribution,a,b\na,normal,0,9\n");
  EXPECT_TRUE(mentions(succeed(command("")).err, {"beyond its training range", "given for 'b'"}));
  EXPECT_TRUE(fails(command("--report inputs.csv"), 64, {"also an input"}, 2));
  write_text("inputs.csv", "input,lower,upper\na,0,1\n");
  EXPECT_TRUE(fails(command(""), 65, {"input,distribution,a,b"}, 2));
}

}  // namespace
}  // namespace shardgp::test
