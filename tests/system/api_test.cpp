#include <csignal>

#include "shardgp/train.hpp"
#include "support/numbers.hpp"
#include "support/program.hpp"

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

  const Vector variance = Model::load("run").predict(x).latent_variance;
  EXPECT_TRUE(is_close(model.covariance(x).diagonal(), variance, 1e-12));
  succeed("sample --model own.h5 --data t.csv --draws 3 --seed 5 --out draws.csv");
  EXPECT_TRUE(is_close(model.sample(x, 3, 5), read_table({"draws.csv"}), 1e-12));
  succeed("predict --model own.h5 --data t.csv --gradient --out p.csv");
  EXPECT_TRUE(
      is_close(model.gradients(x).mean.col(1), read_table({"p.csv"}, {"mean_gradient_x2"}), 1e-12));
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
      is_refused([&] { std::ignore = model.predict(y); }, Fault::data, {"1 columns", "3 inputs"}));
  EXPECT_TRUE(
      is_refused([&] { std::ignore = model.predict(x, 1); }, Fault::options, {"no target 1"}));
  x(5, 1) = NAN;
  EXPECT_TRUE(is_refused([&] { train(x, y); }, Fault::data, {"row 5", "'x2'", "NaN"}));
  EXPECT_TRUE(
      is_refused([&] { std::ignore = model.sample(x, 1); }, Fault::data, {"x(5, 1)", "NaN"}));
  model.save("m.h5");
  write_text("m.h5", read_text("m.h5").substr(0, 3000));
  EXPECT_TRUE(is_refused([] { Model::load("m.h5"); }, Fault::data, {"m.h5", "damaged"}));
}

}  // namespace
}  // namespace shardgp::test
