#include <cmath>
#include <numbers>
#include <thread>

#include "shardgp/model.hpp"
#include "support/program.hpp"

namespace shardgp::test {
namespace {

class Commands : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate friedman --rows 400 --out train.csv");
    succeed("generate friedman --rows 300 --seed 1 --out test.csv");
  }
};

TEST_F(Commands, NamingTheFileIsEnough) {
  const Result result = succeed("train --data train.csv --out run");
  EXPECT_TRUE(mentions(
      result.out, {"The method is exact, because", "step", "objective", "rows/s", "time left"}));
  EXPECT_EQ(result.err, "");
  for (const char* file :
       {"model.h5", "checkpoint.h5", "checkpoint.prev.h5", "config.ini", "history.csv"}) {
    EXPECT_TRUE(exists(std::string("run/") + file)) << file;
  }
  const Report run = summary("run");
  EXPECT_EQ(run.text("/status"), "finished");
  EXPECT_EQ(run["/rows"], 400);
  EXPECT_EQ(run["/resumed_from_step"], 0);
  EXPECT_NEAR(run["/seconds_per_step"] * run["/steps"], run["/seconds"], 1e-9);
  EXPECT_EQ(read_table({"run/history.csv"}, {"step"}).rows(), run["/steps"]);

  const Report model(succeed("inspect run --json").out);
  EXPECT_EQ(model["/objective"], run["/objective"]);
  EXPECT_NEAR(model["/targets/y/hyperparameters/likelihood.variance"], 1, 0.3);
  const Report held_out = scores("run", "test.csv");
  EXPECT_LT(held_out["/targets/y/rmse"], 1.25);
  EXPECT_NEAR(held_out["/targets/y/coverage95"], 0.95, 0.04);
}

TEST_F(Commands, AutoChoosesBySizeAndLikelihood) {
  succeed("generate friedman --rows 20001 --out large.h5");
  const auto chosen = [](const std::string& options) {
    succeed("train --out run --overwrite --steps 1 --inducing 8 " + options);
    return summary("run").text("/method");
  };
  EXPECT_EQ(chosen("--data train.csv"), "sgpr");
  EXPECT_EQ(chosen("--data large.h5"), "svgp");
  EXPECT_EQ(chosen("--data train.csv --likelihood student-t"), "svgp");
  EXPECT_TRUE(
      fails("train --data large.h5 --out other --method exact", 64, {"10000", "20001", "sgpr"}));
}

TEST_F(Commands, EveryStartAndOptimiserLearns) {
  for (const char* options :
       {"--inducing-init greedy", "--inducing-init random", "--optimizer adam", "--hyper-every 3",
        "--mean zero", "--mean linear --standardize false", "--bound tight"}) {
    succeed(std::string("train --data train.csv --out run --overwrite --method svgp --inducing 30 "
                        "--batch-size 100 ") +
            options);
    EXPECT_LT(scores("run", "test.csv")["/targets/y/rmse"], 1.35) << options;
  }
}

TEST_F(Commands, EvaluateScoresWhatPredictWritesFromColumnsInAnyOrder) {
  succeed("train --data train.csv --out run --inducing 10 --steps 5");
  const Matrix p = predictions("run", "test.csv");
  EXPECT_TRUE(read_text("predictions.csv")
                  .starts_with("mean,variance,lower,upper,latent_mean,latent_variance\n"));
  const Matrix test = read_table({"test.csv"});
  const Eigen::ArrayXd error = test.col(5) - p.col(0);
  const Eigen::ArrayXd variance = p.col(1);
  const Report metrics = scores("run", "test.csv");
  EXPECT_NEAR(metrics["/targets/y/rmse"], std::sqrt(error.square().mean()), 1e-12);
  EXPECT_NEAR(metrics["/targets/y/nlpd"],
              ((2 * std::numbers::pi * variance).log() + error.square() / variance).mean() / 2,
              1e-12);
  EXPECT_TRUE(is_close(p.col(3) - p.col(0), 1.959963984540054 * variance.sqrt(), 1e-12));

  write_csv("reversed.csv", "x5,x4,x3,x2,x1", test.leftCols(5).rowwise().reverse());
  succeed("predict --model run/model.h5 --data reversed.csv --out p.h5");
  EXPECT_EQ(read_table({"p.h5"}), p);
}

TEST_F(Commands, TheResolvedConfigRerunsTheJobAndTheCommandLineWins) {
  succeed(
      "train --data train.csv --out 'run #1' --kernel 'rbf(columns=[x1,\"x2\"]) + linear' "
      "--inducing 9 --batch-size 50 --steps 20 --seed 4");
  succeed("train --config 'run #1/config.ini' --out again");
  EXPECT_TRUE(same_bytes("run #1/model.h5", "again/model.h5"));
  succeed("train --config 'run #1/config.ini' --overwrite --steps 7");
  EXPECT_EQ(summary("run #1")["/steps"], 7);
}

TEST_F(Commands, EveryExampleConfigRuns) {
  write_csv("classes.csv", "x,y", Matrix{{0, 0}, {1, 0}, {2, 1}, {3, 1}});
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SHARDGP_SOURCE "/configs")) {
    EXPECT_EQ(run("train --data classes.csv --out run --overwrite --steps 2 --config " +
                  entry.path().string())
                  .err,
              "");
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST_F(Commands, FixedGroupsKeepTheirValuesInTheDatasUnits) {
  succeed(
      "train --data train.csv --out run --inducing 8 --features x1,4 --fix kernel --steps 9 "
      "--kernel 'rbf(variance=7, lengthscale=[0.5,3])' --likelihood 'gaussian(variance=2)'");
  const Report run = summary("run");
  EXPECT_EQ(run.text("/features/1"), "x4");
  EXPECT_NEAR(run["/targets/y/hyperparameters/kernel.variance"], 7, 1e-12);
  EXPECT_NEAR(run["/targets/y/hyperparameters/kernel.lengthscale/1"], 3, 1e-12);
  EXPECT_GT(run["/targets/y/hyperparameters/likelihood.variance"], 4);
}

TEST_F(Commands, EachHasHelpWithAnExampleInEightyColumns) {
  std::string all = succeed("--help").out;
  for (const std::string name :
       {"train", "predict", "evaluate", "sample", "sensitivity", "sweep", "inspect", "generate",
        "convert", "series fit", "series impute", "series denoise", "series synthesize"}) {
    const std::string help = succeed(name + " --help").out;
    EXPECT_TRUE(mentions(help, {"Usage: shardgp " + name, "Example"}));
    all += help;
  }
  std::istringstream lines(all);
  for (std::string line; std::getline(lines, line);) {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    EXPECT_LE(std::ranges::count_if(line, starts_character), 80) << line;
  }
  const std::string train = succeed("train --help").out;
  EXPECT_EQ(succeed("help train").out, train);
  for (const char* common : {"\n  --data ", "\n  --out ", "\n  --target ", "\n  --resume "})
    EXPECT_LT(train.find(common), train.find("\n\n", train.find("Common options:"))) << common;
  EXPECT_TRUE(mentions(succeed("--version").out, {"BLAS", "vector target", "MPI", "HDF5"}));
}

TEST_F(Commands, ATypoGetsTheNearestName) {
  const std::string train = "train --data train.csv --out run ";
  write_text("typo.ini", "kernal = rbf\n");
  for (const auto& [command, nearest] : std::map<std::string, std::string>{
           {"trian", "'train'"},
           {"impute", "'series impute'"},
           {"--verison", "'--version'"},
           {train + "--kernel 'rbf(lenghtscale=1)'", "'lengthscale'"},
           {train + "--indusing 5", "'--inducing'"},
           {train + "--config typo.ini", "'kernel'"},
           {train + "--method svpg", "'svgp'"},
           {train + "--kernel matren52", "'matern52'"},
           {train + "--ignore x11", "'x1'"}}) {
    EXPECT_TRUE(mentions(run(command).err, {"did you mean " + nearest})) << command;
  }
  EXPECT_FALSE(mentions(run(train + "--zzzzzz 5").err, {"did you mean"}));
  EXPECT_FALSE(exists("run"));
}

TEST_F(Commands, TheLibraryPredictsTheSameARowAtATimeAndFromThreads) {
  succeed("train --data train.csv --out run --inducing 20 --steps 5");
  const Matrix expected = predictions("run", "test.csv", {"mean", "variance"});
  const Matrix inputs = read_table({"test.csv"}).leftCols(5);
  const Model model = Model::load("run");
  EXPECT_EQ(model.predict(inputs).mean, expected.col(0));
  Matrix singly(inputs.rows(), 2);
  const auto half = [&](Index first) {
    for (Index i = first; i < inputs.rows(); i += 2) {
      const Prediction one = model.predict(inputs.row(i));
      singly.row(i) << one.mean[0], one.variance[0];
    }
  };
  std::thread other(half, 1);
  half(0);
  other.join();
  EXPECT_TRUE(is_close(singly, expected, 1e-12));
  EXPECT_TRUE(is_refused([&] { std::ignore = model.predict(inputs.leftCols(4)); }, Fault::data,
                         {"4 columns"}));
}

TEST_F(Commands, BadInputGivesOneMessageAndLeavesTheRunAsItWas) {
  succeed("train --data train.csv --out run --inducing 5 --steps 2");
  const auto before = contents_of("run");
  write_text("bad.csv", read_text("train.csv") + "1,2,3,oops,5,6\n");
  write_text("nan.csv", read_text("train.csv") + "1,2,3,4,5,nan\n");
  write_text("bad.ini", "steps = 3\nstepz = 4\n");
  const std::string train = "train --out run --overwrite --data ";
  for (const int ranks : {0, 3}) {
    EXPECT_TRUE(fails(train + "none.csv", 66, {"none.csv"}, ranks));
    EXPECT_TRUE(
        fails(train + "bad.csv", 65, {"bad.csv, line 402, column 4 ('x4')", "'oops'"}, ranks));
    EXPECT_TRUE(fails(train + "nan.csv", 65, {"nan.csv, line 402, column 6 ('y')"}, ranks));
    EXPECT_TRUE(fails(train + "train.csv --step 3", 64, {"--step"}, ranks));
    EXPECT_TRUE(
        fails(train + "train.csv --config bad.ini", 64, {"bad.ini, line 2", "'stepz'"}, ranks));
    EXPECT_TRUE(fails(train + "train.csv --target yy", 64, {"'yy'", "'x1'"}, ranks));
    EXPECT_TRUE(fails("train --data train.csv --out train.csv/run", 74, {"train.csv/run"}, ranks));
    EXPECT_TRUE(fails("train --data train.csv --out run", 64, {"--resume", "--overwrite"}, ranks));
    EXPECT_TRUE(fails("predict --model run --data bad.csv --out p.csv", 65, {"line 402"}, ranks));
  }
  EXPECT_TRUE(fails(train + "train.csv --seed 1 stray", 64, {"'stray'"}));
  EXPECT_TRUE(fails(train + "train.csv --steps -1", 64, {"--steps", "'-1'"}));
  EXPECT_TRUE(fails(train + "train.csv --learning-rate nan", 64, {"--learning-rate"}));
  EXPECT_TRUE(fails(train + "train.csv --inducing 1e9", 64, {"16384"}));
  EXPECT_TRUE(fails(train + "train.csv --max-time 5", 64, {"duration"}));
  EXPECT_TRUE(fails(train + "train.csv --kernel --resume", 64, {"--kernel"}));
  EXPECT_TRUE(fails(train + "train.csv --validation bad.csv", 65, {"line 402"}));
  EXPECT_TRUE(fails(train + "none.csv --method fitc --likelihood bernoulli", 64,
                    {"fitc", "bernoulli", "svgp"}));
  EXPECT_TRUE(fails(train + "none.csv --method dtc --bound tight", 64, {"tight", "sgpr"}));
  EXPECT_TRUE(fails("predict --model run --data test.csv --out test.csv", 64, {"also an input"}));
  EXPECT_TRUE(fails("predict --model run --data test.csv --out none/p.h5", 74, {"none/p.h5"}));
  EXPECT_TRUE(fails("predict --model none --data test.csv --out p.csv", 66, {"none"}));
  EXPECT_TRUE(fails("evaluate --model test.csv --data test.csv", 65, {"not a ShardGP model"}));
  EXPECT_TRUE(fails("evaluate --model run --data run/history.csv", 65, {"no column 'x1'"}));
  EXPECT_TRUE(fails("train --data bad.csv --out fresh", 65, {"oops"}));
  EXPECT_FALSE(exists("p.csv") || exists("fresh"));
  EXPECT_EQ(contents_of("run"), before);
}

TEST_F(Commands, ALaunchThatLooksWrongGetsAWarning) {
  const std::string train = "train --data train.csv --out run --overwrite --steps 1";
  EXPECT_TRUE(mentions(succeed(train + " --threads 1024").err, {"more than a rank has cores"}));
  EXPECT_TRUE(mentions(Process("export SLURM_STEP_NUM_TASKS=4; " + shardgp(train)).wait().err,
                       {"each runs alone"}));
  EXPECT_TRUE(
      mentions(Process("export SLURM_NTASKS=4; " + shardgp(train)).wait().err, {"only one rank"}));
}

}  // namespace
}  // namespace shardgp::test
