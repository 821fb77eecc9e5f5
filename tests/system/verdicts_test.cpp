#include <fmt/format.h>

#include <regex>

#include "support/fitting.hpp"

// What `train`, `evaluate` and the report say about a model, and whether their remedies work.
namespace shardgp::test {
namespace {

class Verdicts : public Fitting {
 protected:
  // Writes a sine with the given errors.
  static void write_sine(const std::string& path, const Array& errors, std::uint64_t seed) {
    const Array x = 6 * uniforms(errors.size(), seed);
    write(path, "x,y", {x, x.sin() + errors});
  }
  static void train_on_sine() {
    write_sine("t.csv", 0.1 * normals(300, 1), 2);
    train("");
  }
  static std::string verdict(const std::string& data = "test.csv") {
    return scores("run", data).text("/targets/y/verdict");
  }
  static std::string verdict_for(const Array& errors) {
    write_sine("test.csv", errors, 4);
    return verdict();
  }
};

TEST_F(Verdicts, LeadWithAccuracyAndTellTheFaultsOfIntervalsApart) {
  train_on_sine();
  const Array noise = 0.1 * normals(1000, 3);
  Array outliers = noise;
  outliers.head(3) = 20;
  const Names findings = {"error bars hold", "biased", "too narrow", "wider than", "heavy tails"};
  const std::vector<Array> errors = {noise, noise + 0.11, 2 * noise, noise / 3, outliers};
  for (std::size_t k = 0; k < errors.size(); ++k) {
    const std::string text = verdict_for(errors[k]);
    EXPECT_TRUE(text.starts_with("The model explains")) << text;
    for (const std::string& finding : findings)
      EXPECT_EQ(static_cast<bool>(mentions(text, {finding})), finding == findings[k]) << text;
  }
}

TEST_F(Verdicts, DoNotPraiseErrorBarsThatHoldOnlyOnAverage) {
  const auto write_rows = [](const std::string& path, bool is_skewed, std::uint64_t seed) {
    const Array a = uniforms(400, seed);
    const Array b = uniforms(400, seed + 1);
    const Array e = normals(400, seed + 2);
    write(path, "a,b,y", {a, b, is_skewed ? Array((4 * b + 0.3 * e).exp()) : Array(9 * b + a * e)});
  };
  for (const bool is_skewed : {false, true}) {
    write_rows("t.csv", is_skewed, 1);
    write_rows("test.csv", is_skewed, 4);
    train("");
    const std::string remedy = is_skewed ? "--transform log" : "--likelihood heteroscedastic";
    EXPECT_TRUE(mentions(verdict(), {is_skewed ? "of the predictions" : "of 'a'", remedy}));
    EXPECT_FALSE(mentions(verdict(), {"error bars hold"}));
    train(remedy + " --inducing 10");
    EXPECT_TRUE(mentions(verdict(), {"error bars hold"}));
  }
}

TEST_F(Verdicts, SayWhenAModelDoesNotCarryOverToNewGroups) {
  const Array site = (10 * uniforms(200, 1)).floor();
  write("t.csv", "site,x,y",
        {site, site + 0.1 * uniforms(200, 2), (site * site).sin() + 0.1 * normals(200, 3)});
  EXPECT_TRUE(mentions(succeed("cross-validate --data t.csv --groups site").out, {"new groups"}));
}

TEST_F(Verdicts, SayThatAFlatFitExplainsNothingAndNameARemedyThatWorks) {
  const Array x = Array::LinSpaced(200, 0, 200);
  write("t.csv", "x,y", {x, x.sin()});
  write("test.csv", "x,y", {x + 0.4, (x + 0.4).sin()});
  EXPECT_TRUE(mentions(train("--restarts 1").out, {"explains nothing", "--restarts 40"}));
  EXPECT_TRUE(mentions(verdict(), {"explains nothing", "--restarts 40"}));
  EXPECT_FALSE(mentions(verdict(), {"hold"}));
  EXPECT_FALSE(mentions(train("--restarts 40").out, {"Warning"}));
  EXPECT_GT(score("r2", "test.csv"), 0.99);

  write("t.csv", "x,y", {x, normals(200, 1)});
  EXPECT_TRUE(mentions(train("").out, {"explains nothing", "may not determine the target"}));
}

TEST_F(Verdicts, NameStructureThatTooFewInducingPointsMiss) {
  const Array x = uniforms(800, 1);
  write("t.csv", "x,y", {x, 4 * x + (60 * x).sin() + 0.1 * normals(800, 2)});
  const std::string coarse = train("--inducing 10").out;
  EXPECT_TRUE(mentions(coarse, {"misses some structure", "--inducing 40"}));
  EXPECT_FALSE(mentions(coarse, {"unlikely to help"}));
  train("--inducing 40");
  EXPECT_LT(score("rmse"), 1.5 * 0.1);
}

TEST_F(Verdicts, SayWhenTheNoiseOfASimulatorIsTheErrorOfItsInducingPoints) {
  succeed("generate friedman --rows 400 --noise 0 --out t.csv");
  // With more points, rounding can end training before the noise variance has come down.
  EXPECT_TRUE(mentions(train("--inducing 20 --steps 150").out, {"Warning", "--inducing 80"}));
  const double coarse = score("rmse");
  train("--inducing 80 --steps 20");
  EXPECT_LT(score("rmse"), coarse / 2);
}

TEST_F(Verdicts, RecogniseTheTrainingTableInAnyOrder) {
  train_on_sine();
  write_csv("reversed.csv", "x,y", read_table({"t.csv"}).colwise().reverse());
  for (const char* data : {"t.csv", "reversed.csv"})
    EXPECT_TRUE(mentions(verdict(data), {"training rows", "cross-validate"}));
  EXPECT_FALSE(mentions(verdict_for(0.1 * normals(300, 3)), {"training rows"}));
  train("--holdout 0.2");
  EXPECT_TRUE(mentions(verdict("t.csv"), {"training rows", "--held-out"}));
  EXPECT_FALSE(mentions(verdict("t.csv --held-out"), {"These are the training rows"}));
}

TEST_F(Verdicts, SayThatANoisyRunWhichIsStillRisingHasNotConverged) {
  succeed("generate friedman --rows 3000 --out t.csv");
  succeed("generate friedman --rows 200 --seed 1 --out test.csv");
  const std::string options = "--inducing 30 --batch-size 100 --restarts 1 ";
  EXPECT_TRUE(mentions(train(options + "--steps 100").out, {"had not converged"}));
  EXPECT_EQ(summary("run").text("/targets/y/converged"), "false");
  succeed("evaluate --model run --data test.csv --report r.html");
  EXPECT_TRUE(mentions(read_text("r.html"), {"had not converged", "smoothed"}));
  EXPECT_FALSE(mentions(read_text("r.html"), {"levelled off"}));
  EXPECT_FALSE(mentions(train(options).out, {"had not converged"}));
}

TEST_F(Verdicts, SayThatTheErrorBarsOfOneValueMeanNothing) {
  for (const char* table : {"x,y\n1,5\n", "x,y\n1,5\n2,5\n3,5\n"}) {
    write_text("t.csv", table);
    EXPECT_TRUE(mentions(train("").out, {"error bars mean nothing"}));
    for (const char* command : {"predict --data t.csv --out p.csv", "sensitivity --draws 2"})
      EXPECT_TRUE(mentions(succeed(command + std::string(" --model run")).err,
                           {"error bars mean nothing"}));
  }
}

TEST_F(Verdicts, HintAtBernoulliForATargetOfZerosAndOnes) {
  const Array x = normals(50, 1);
  write("t.csv", "x,y", {x, (x > 0).cast<double>()});
  EXPECT_TRUE(mentions(train("--steps 2").out, {"--likelihood bernoulli"}));
}

TEST_F(Verdicts, EndTrainingWithTheFitEachLengthscaleAndACommandThatRuns) {
  succeed("generate friedman --rows 120 --extra-features 3 --out t.csv");
  const std::string text = train("").out;
  EXPECT_TRUE(mentions(text, {"the model explains", "ignored", "'extra3'"}));
  EXPECT_TRUE(std::regex_search(text, std::regex(R"('x1' +\d)"))) << text;
  const std::string next = text.substr(text.rfind("shardgp ") + 8);
  EXPECT_TRUE(mentions(succeed(next.substr(0, next.find('\n'))).out, {"Each of 5 folds"}));
  EXPECT_TRUE(mentions(read_text("report.html"), {"root mean square error"}));
}

TEST_F(Verdicts, AreReadableForOneRow) {
  train_on_sine();
  write_text("one.csv", "x,y\n1,0.84\n");
  const std::string text = succeed("evaluate --model run --data one.csv --report r.html").out +
                           succeed("predict --model run --data one.csv --out p.csv").out;
  EXPECT_TRUE(mentions(text, {"on 1 row\n", "1 prediction ", "root mean square error"}));
  for (const char* blemish : {"nan", "e+02%", " 1 rows"}) {
    EXPECT_FALSE(mentions(text, {blemish})) << text;
    EXPECT_FALSE(mentions(read_text("r.html"), {fmt::format(">{}", blemish)}));
  }
}

// The AUC is the share of pairs of a positive and a negative row that are in the right order. It
// comes from a histogram, which counts the few pairs within one bin as ties.
TEST_F(Verdicts, GiveAClassifierItsAucPrecisionAndRecall) {
  const Array x = normals(300, 1);
  const Array y = (x + normals(300, 2) > 0.5).cast<double>();
  write("t.csv", "x,y", {x, y});
  train("--likelihood bernoulli --inducing 5 --steps 60");
  const Array p = predictions("run", "t.csv", {"p_1"});
  double ordered = 0;
  for (Index i = 0; i < y.size(); ++i)
    ordered += y[i] * ((p < p[i]).cast<double>() * (1 - y)).sum();
  const Array predicted = (p > 0.5).cast<double>();
  const Report found(succeed("evaluate --model run --data t.csv --json", 3).out);
  EXPECT_NEAR(found["/targets/y/auc"], ordered / y.sum() / (1 - y).sum(), 1e-3);
  EXPECT_NEAR(found["/targets/y/precision"], (predicted * y).sum() / predicted.sum(), 1e-12);
  EXPECT_NEAR(found["/targets/y/recall"], (predicted * y).sum() / y.sum(), 1e-12);
}

}  // namespace
}  // namespace shardgp::test
