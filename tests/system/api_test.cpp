#include <csignal>

#include "shardgp/analysis.hpp"
#include "shardgp/series.hpp"
#include "shardgp/train.hpp"
#include "support/numbers.hpp"
#include "support/program.hpp"
#include "support/series.hpp"

// The public C++ API, beside the program.
namespace shardgp::test {
namespace {

class Api : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate ishigami --rows 200 --out t.csv");
    x = read_table({"t.csv"}, {"x1", "x2", "x3"});
    y = read_table({"t.csv"}, {"y"});
  }
  Matrix x, y;
  Options options = {
      {"method", "svgp"}, {"inducing", "9"}, {"batch-size", "50"}, {"steps", "30"}, {"seed", "4"}};
};

TEST_F(Api, TrainsTheCommandLinesModelInSilence) {
  succeed(
      "train --data t.csv --out run --method svgp --inducing 9 --batch-size 50 --steps 30 --seed "
      "4");
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  const Model model = train(x, y, options).model();
  EXPECT_EQ(::testing::internal::GetCapturedStdout() + ::testing::internal::GetCapturedStderr(),
            "");
  EXPECT_EQ(std::signal(SIGTERM, SIG_DFL), SIG_DFL);
  model.save("own.h5");
  EXPECT_TRUE(same_bytes("own.h5", "run/model.h5"));

  EXPECT_EQ(Model::load("run").predict(x).variance, model.predict(x).variance);
  succeed("sample --model own.h5 --data t.csv --draws 3 --seed 5 --out draws.csv");
  EXPECT_TRUE(is_close(model.sample(x, 3, 5), read_table({"draws.csv"}), 1e-12));
  succeed("predict --model own.h5 --data t.csv --gradient --out p.csv");
  EXPECT_TRUE(
      is_close(model.gradients(x).mean.col(1), read_table({"p.csv"}, {"mean_gradient_x2"}), 1e-12));
}

TEST_F(Api, TheCovarianceIsTheDenseFormulaInTheDataUnits) {
  const Model model = train(x, y,
                            {{"method", "exact"},
                             {"kernel", "rbf(variance=9, lengthscale=1.5)"},
                             {"likelihood", "gaussian(variance=0.25)"},
                             {"fix", "kernel,likelihood"},
                             {"jitter", "0"}})
                          .model();
  const auto k = [](const Matrix& a, const Matrix& b) {
    return rbf_matrix(a, b, 9, Vector::Constant(3, 1.5));
  };
  const Matrix at = normal_matrix(7, 3, 1);
  const Matrix noisy = k(x, x) + 0.25 * Matrix::Identity(x.rows(), x.rows());
  const Matrix expected = k(at, at) - times(k(at, x), solve(noisy, k(x, at)));
  EXPECT_TRUE(is_close(model.covariance(at), expected, 1e-9));
  EXPECT_TRUE(is_close(model.predict(at).latent_variance, expected.diagonal(), 1e-9));
}

TEST_F(Api, RecodesATableAndWarnsOfExtrapolation) {
  x.col(0) = (x.col(0).array() > 0).cast<double>();
  x.col(1) *= 86'400;
  options["missing"] = "-99";
  const Model model =
      train(x, y, options, {}, {{"site", {"a", "b"}}, {"when", {}, true}, {"x3"}, {"y"}}).model();
  const Matrix table{{0, 0, -99}, {1, 1, 0.5}};
  Matrix found =
      model.recode(table, {{"site", {"b", "a"}}, {"when", {"1970-01-02", "2024-01-01"}}, {"x3"}});
  EXPECT_TRUE(mentions(join(model.warnings(found)), {"1 of 2 rows", "2024-01-01"}));
  EXPECT_EQ(model.warnings(x), Names());
  EXPECT_TRUE(std::isnan(std::exchange(found(0, 2), 0)));
  EXPECT_EQ(found, (Matrix{{1, 86'400, 0}, {0, 1'704'067'200, 0.5}}));
  EXPECT_TRUE(is_close(model.quantile(x, 0.975), model.predict(x).upper, 1e-7));
}

TEST_F(Api, TakesAnOffsetMissingInputsAndAnUnseenLevel) {
  Matrix table(x.rows(), 4);  // site, x2, offset, sd
  table << (x.col(0).array() > 0).cast<double>(), x.rightCols(2), Vector::Ones(x.rows());
  table(0, 1) = NAN;
  options.insert({{"offset", "o"}, {"impute", "true"}, {"likelihood", "gaussian(noise-sd=sd)"}});
  const Model model =
      train(table, y, options, {}, {{"site", {"a", "b"}}, {"x2"}, {"o"}, {"sd"}, {"y"}}).model();
  table(1, 0) = Model::unseen_level;
  const auto inputs = table.leftCols(2);
  EXPECT_TRUE(is_close(model.predict(table).mean, model.predict(inputs).mean + x.col(2), 1e-12));
  EXPECT_TRUE(
      is_close(model.sample(table.leftCols(3), 1), model.sample(inputs, 1) + x.col(2), 1e-12));
  EXPECT_TRUE(
      is_close(model.covariance(table).diagonal(), model.predict(table).latent_variance, 1e-9));
  EXPECT_TRUE(model.gradients(table).mean.allFinite());
  EXPECT_TRUE(mentions(join(model.warnings(inputs)), {"1 of 200 rows has a level", "offset 0"}));
  EXPECT_TRUE(is_refused([&] { evaluate(model, table, y); }, Fault::data, {"allow-unseen"}));
  EXPECT_NEAR(evaluate(model, table, y, {{"allow-unseen", "true"}}).targets[0].score("rmse"),
              (model.predict(table).mean - y).norm() / std::sqrt(200), 1e-12);
}

TEST_F(Api, EvaluatesAsTheCommandDoes) {
  const Model model = train(x, y, options).model();
  model.save("m.h5");
  const Report command(succeed("evaluate --model m.h5 --data t.csv --json --report c.html").out);
  for (const Evaluation& found :
       {evaluate(model, x, y, {{"report", "memory.html"}}),
        evaluate_on_files(Model::load("m.h5"), {{"data", "t.csv"}, {"report", "files.html"}})}) {
    EXPECT_EQ(found.rows, 200);
    ASSERT_EQ(found.targets.size(), 1U);
    for (const auto& [name, value] : found.targets[0].scores)
      EXPECT_NEAR(value, command["/targets/y/" + name], 1e-12) << name;
    EXPECT_NEAR(found.targets[0].score("rmse"), (model.predict(x).mean - y).norm() / std::sqrt(200),
                1e-12);
    EXPECT_TRUE(
        mentions(succeed("evaluate --model m.h5 --data t.csv").out, {found.targets[0].verdict}));
  }
  EXPECT_TRUE(same_bytes("files.html", "c.html"));
  EXPECT_TRUE(mentions(read_text("memory.html"), {"<svg", "x3"}));
  EXPECT_TRUE(is_refused([&] { evaluate(model, x, x); }, Fault::data, {"3 columns", "'y'"}));
  EXPECT_TRUE(is_refused([&] { evaluate_on_files(model, {}); }, Fault::options, {"data"}));
}

TEST_F(Api, FindsTheCommandsSobolIndices) {
  const Model model = train(x, y, options).model();
  model.save("m.h5");
  write_text("b.csv", "input,lower,upper\nx2,0,1\n");
  const Report command(
      succeed("sensitivity --model m.h5 --bounds b.csv --points 256 --draws 4 --seed 2 --json")
          .out);
  const Sensitivity found =
      sensitivity(model, 0, {{"x2", {0, 1}}}, {{"points", "256"}, {"draws", "4"}, {"seed", "2"}});
  for (const int k : {0, 1, 2}) {
    const std::string input = fmt::format("/x{}", k + 1);
    EXPECT_EQ(found.first_order[k].value, command["/targets/y/first_order" + input]);
    EXPECT_EQ(found.total[k].upper, command["/targets/y/total_interval" + input + "/1"]);
  }
  EXPECT_TRUE(is_refused([&] { sensitivity(model, 1); }, Fault::options, {"no target 1"}));
  const InputBounds reversed = {{"x2", {1, 0}}};
  EXPECT_TRUE(is_refused([&] { sensitivity(model, 0, reversed); }, Fault::data, {"'x2'", "lower"}));
}

TEST_F(Api, ModelsASeriesAsTheCommandsDo) {
  Vector series = Tones().draw(600, 1);
  series.segment(300, 10).setConstant(NAN);
  write_csv("y.csv", "channel1", series);
  succeed("series fit --data y.csv --out run --block 32 --components 4 --steps 20 --rate 50");
  const SeriesModel model = SeriesModel::fit(
      series, {{"block", "32"}, {"components", "4"}, {"steps", "20"}, {"rate", "50"}});
  EXPECT_TRUE(model.finished());
  model.save("own.h5");
  EXPECT_TRUE(same_bytes("own.h5", "run/model.h5"));
  for (const auto& [name, found] :
       {std::pair("impute", model.impute(series)),
        std::pair("denoise", SeriesModel::load("run").denoise(series))}) {
    succeed(fmt::format("series {} --model run --data y.csv --out out.csv", name));
    EXPECT_TRUE(is_close(found.mean, read_table({"out.csv"}, {"mean"}), 1e-12)) << name;
    EXPECT_TRUE(is_close(found.variance, read_table({"out.csv"}, {"variance"}), 1e-12)) << name;
  }
  succeed("series synthesize --model run --seconds 2 --seed 3 --out out.csv");
  EXPECT_TRUE(is_close(model.synthesize(100, 3), read_table({"out.csv"}, {"mean"}), 1e-12));
  EXPECT_TRUE(
      is_refused([&] { std::ignore = model.synthesize(-1); }, Fault::options, {"negative"}));
}

TEST_F(Api, ACallbackStopsTrainingAndItResumes) {
  const Vector whole = train(x, y, options).model().predict(x).mean;
  options["out"] = "run";
  const auto stopped = train(x, y, options, {[](const Progress& at) { return at.step < 10; }});
  EXPECT_FALSE(stopped.finished());
  EXPECT_LT(stopped.steps(), 13);
  options["resume"] = "true";
  const auto throws = [](const Progress& /*at*/) -> bool { throw std::domain_error("mine"); };
  EXPECT_THROW(train(x, y, options, {throws}), std::domain_error);
  EXPECT_EQ(train(x, y, options).model().predict(x).mean, whole);
}

TEST_F(Api, BadInputThrowsAndNamesItsCause) {
  const Model model = train(x, y, options).model();
  EXPECT_TRUE(is_refused([&] { train(x, y.topRows(7)); }, Fault::data, {"200", "7"}));
  EXPECT_TRUE(is_refused(
      [&] {
        train(x, y, {{"indusing", "3"}});
      },
      Fault::options, {"'indusing'"}));
  EXPECT_TRUE(
      is_refused([&] { std::ignore = model.predict(y); }, Fault::data, {"1 column,", "3 inputs"}));
  EXPECT_TRUE(
      is_refused([&] { std::ignore = model.predict(x, 1); }, Fault::options, {"no target 1"}));
  x(5, 1) = NAN;
  EXPECT_TRUE(is_refused([&] { train(x, y); }, Fault::data, {"row 5", "'x2'", "NaN"}));
  EXPECT_TRUE(
      is_refused([&] { std::ignore = model.sample(x, 1); }, Fault::data, {"x(5, 1)", "NaN"}));
  EXPECT_TRUE(is_refused([&] { std::ignore = model.sample(x, -1); }, Fault::options, {"negative"}));
  model.save("m.h5");
  write_text("m.h5", read_text("m.h5").substr(0, 3000));
  EXPECT_TRUE(is_refused([] { Model::load("m.h5"); }, Fault::data, {"m.h5", "damaged"}));
}

}  // namespace
}  // namespace shardgp::test
