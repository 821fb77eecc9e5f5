#include <fmt/format.h>

#include <csignal>

#include "support/program.hpp"

// What must not depend on the number of ranks, through real mpirun.
namespace shardgp::test {
namespace {

class Ranks : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate borehole --rows 1003 --out train.csv");
    succeed("generate borehole --rows 101 --seed 1 --out test.csv");
  }

  static Matrix trained(const std::string& options, int ranks,
                        const Names& columns = {"mean", "variance"}) {
    succeed("train --out run --overwrite " + options, ranks);
    EXPECT_EQ(summary("run")["/ranks"], std::max(ranks, 1));
    return predictions("run", "test.csv", columns);
  }
  static double difference(const Matrix& a, const Matrix& b) {
    return (a - b).cwiseAbs().maxCoeff();
  }
};

TEST_F(Ranks, OneTwoThreeAndFiveGiveTheSamePredictions) {
  for (const std::string options :
       {"", "--optimizer adam --kernel matern12 --inducing-init greedy"}) {
    const std::string train =
        "--data train.csv --method svgp --inducing 24 --batch-size 97 --steps 100 " + options;
    const Matrix expected = trained(train, 1);
    for (const int ranks : {2, 3, 5})
      EXPECT_LT(difference(trained(train, ranks), expected), 1e-6) << ranks;
    EXPECT_LT(difference(trained(train + " --threads 3", 2), expected), 1e-6);
  }
}

// 150 inducing points make four parts. Groups of two and three leave ranks over, whose messages
// come from the group before.
TEST_F(Ranks, SharingTheMatricesInGroupsOfAnySizeChangesNothing) {
  for (const std::string method :
       {"--method svgp --batch-size 97 --steps 8",
        "--method svgp --hyper-every 2 --optimizer adam --steps 4", "--method sgpr --steps 2",
        "--method fitc --steps 2", "--method deep --width 2 --steps 3"}) {
    const std::string train = "--data train.csv --inducing 150 --restarts 1 " + method;
    const Matrix expected = trained(train, 0);
    EXPECT_LT(difference(trained(train + " --group-size 3", 4), expected), 1e-6) << method;
    EXPECT_LT(difference(trained(train + " --group-size 2 --threads 2", 3), expected), 1e-6)
        << method;
  }
  const std::string exact = "--data train.csv --method exact --restarts 1 --steps 2";
  EXPECT_LT(difference(trained(exact, 3), trained(exact, 0)), 1e-6);
}

TEST_F(Ranks, ThoseThatShareMatricesMayHaveOtherVectorWidths) {
  const std::string train =
      "--data train.csv --method svgp --inducing 250 --batch-size 97 --restarts 1 --steps 8";
  std::string command = shardgp("train --out mixed " + train, 2);
  command.insert(command.find("exec \"$0\""),
                 "[ $RANK = 0 ] || export SHARDGP_VECTOR_TARGET=SSE4; ");
  if (run("--version").out.find("AVX") == std::string::npos) GTEST_SKIP() << "this is for x86";
  ASSERT_EQ(Process(command).wait().code, 0);
  EXPECT_LT(difference(predictions("mixed", "test.csv", {"mean", "variance"}), trained(train, 0)),
            1e-6);
}

TEST_F(Ranks, AllRaiseTheJitterTogetherWhenASharedFactorisationFails) {
  succeed("generate seasons --rows 1000 --out smooth.csv");
  const Result result = succeed(
      "train --data smooth.csv --features year --out run --method svgp --inducing 250 --jitter 0 "
      "--kernel 'rbf(lengthscale=5)' --restarts 1 --batch-size 100 --steps 3",
      3);
  EXPECT_TRUE(mentions(result.out, {"the jitter rose"}));
}

TEST_F(Ranks, AScaledBatchSuitsTheCoresAndStaysWhenTheyChange) {
  succeed("generate borehole --rows 20011 --out big.h5");
  const std::string train =
      "train --data big.h5 --method svgp --inducing 16 --restarts 1 --resume ";
  const std::string many = " --threads 5 --steps 4";
  EXPECT_TRUE(mentions(succeed(train + "--out idle" + many, 2).out,
                       {"only 102 for each of the 10 cores", "scaled it would have 2560"}));
  EXPECT_TRUE(mentions(succeed(train + "--out run --batch-size scaled" + many, 2).out,
                       {"Each batch has 2560 rows"}));
  EXPECT_TRUE(mentions(read_text("run/config.ini"), {"batch-size = 2560"}));
  succeed(train + "--out run --batch-size scaled --steps 7");
  EXPECT_EQ(summary("run")["/rows_processed"], 3 * 2560);

  // A run that began with another size keeps it, and few cores keep the default.
  succeed(train + "--out idle --batch-size scaled --threads 5 --steps 7", 2);
  EXPECT_EQ(summary("idle")["/rows_processed"], 3 * 1024);
  succeed(train + "--out few --batch-size scaled --steps 4", 2);
  succeed(train + "--out usual --steps 4", 2);
  EXPECT_TRUE(same_bytes("few/model.h5", "usual/model.h5"));
}

TEST_F(Ranks, ASweepWhoseScaledBatchesDifferResumes) {
  succeed("generate borehole --rows 9000 --out big.h5");
  const std::string sweep = "sweep --data big.h5 --out s --method svgp --inducing 8,130 ";
  succeed(sweep + "--restarts 1 --steps 1 --batch-size scaled --threads 9");
  succeed(sweep + "--steps 2 --resume");
  EXPECT_EQ(summary("s/svgp-8")["/rows_processed"], 9 * 256);
  EXPECT_EQ(summary("s/svgp-130")["/rows_processed"], 9 * 260);
}

TEST_F(Ranks, ABatchOfAllRowsTakesTheStepsOfSgpr) {
  const std::string train = "--data train.csv --inducing 12 --restarts 1 --steps 5 --method ";
  const Matrix expected = trained(train + "sgpr", 2);
  EXPECT_LT(difference(trained(train + "svgp --batch-size 1003", 2), expected), 1e-6);
  EXPECT_GT(difference(trained(train + "svgp --batch-size 1003 --learning-rate 0.04", 2), expected),
            1e-3);
}

TEST_F(Ranks, MonteCarloDrawsAndLabelsDoNotDependOnThem) {
  std::string text = "x,class\n";  // sorted, so that each rank sees other labels
  for (int i = 0; i < 100; ++i)
    text += fmt::format("{},{}\n", i + 9 * (i % 3), std::array{"oak", "ash", "elm"}[i / 34]);
  write_text("test.csv", text);
  const std::string train =
      "--data test.csv --likelihood softmax --inducing 6 --batch-size 17 --steps 100";
  const Names columns = {"p_ash", "p_elm", "p_oak"};
  EXPECT_LT(difference(trained(train, 3, columns), trained(train, 0, columns)), 1e-6);
}

TEST_F(Ranks, EachObjectiveEqualsItsDenseFormulaInTheDatasUnits) {
  const Matrix x = 50 + 4 * normal_matrix(61, 2, 1).array();
  const Vector y = 5 * (x.col(0) / 3).array().sin() + normal_matrix(61, 1, 2).array() + 2;
  const Matrix z = x.topRows(9).array() + 0.3;
  write_csv("t.csv", "a,b,y", (Matrix(61, 3) << x, y).finished());
  write_csv("z.csv", "a,b", z);
  const auto k = [](const Matrix& a, const Matrix& b) {
    return rbf_matrix(a, b, 20, Vector{{3, 7}});
  };
  const double jitter = 1e-5 * (y.array() - y.mean()).square().mean();
  const DenseProblem dense{
      k(x, x), k(z, x), k(z, z) + jitter * Matrix::Identity(9, 9), y, Vector::Constant(61, 1.5),
      0.3};
  DenseProblem jittered = dense;
  jittered.kxx.diagonal().array() += jitter;
  const std::vector<std::pair<std::string, std::string>> methods = {
      {"sgpr", "sgpr"},
      {"sgpr", "svgp --steps 1"},
      {"tight", "sgpr --bound tight"},
      {"tight", "svgp --bound tight --steps 1"},
      {"fitc", "fitc"},
      {"dtc", "dtc"},
      {"pep", "pep --pep-alpha 0.3"},
      {"exact", "exact"}};
  for (const auto& [formula, method] : methods) {
    for (const int ranks : {1, 3}) {
      succeed(
          "train --data t.csv --out run --overwrite --mean zero --inducing-file z.csv --jitter "
          "1e-5 --fix kernel,likelihood,inducing "
          "--kernel 'rbf(variance=20, lengthscale=[3,7])' --likelihood 'gaussian(variance=1.5)' "
          "--method " +
              method,
          ranks);
      const Report run = summary("run");
      EXPECT_NEAR(run["/objective"], (formula == "exact" ? jittered : dense).objective(formula),
                  1e-8)
          << method << " on " << ranks;
      if (formula == "exact") continue;
      EXPECT_NEAR(run["/targets/y/lower_bound"], dense.objective("sgpr"), 1e-8);
      EXPECT_NEAR(run["/targets/y/upper_bound"], dense.objective("upper"), 1e-8);
    }
  }
}

TEST_F(Ranks, LbfgsTakesTheSameFirstSteps) {
  const std::string train = "--data train.csv --method pep --inducing 12 --steps 5";
  EXPECT_LT(difference(trained(train, 3), trained(train, 0)), 1e-6);
}

TEST_F(Ranks, ARunMovesFromTwoToThreeToOne) {
  const std::string train =
      "--data train.csv --method svgp --inducing 24 --batch-size 97 --steps 3000 "
      "--checkpoint-every 10";
  const Matrix expected = trained(train, 2);
  double step = 0;
  for (const int ranks : {2, 3}) {
    Process job(shardgp("train --out moved --resume " + train, ranks));
    ASSERT_TRUE(job.wait_until([&] {
      return mentions(read_text("moved/history.csv"), {fmt::format("\n{},", step + 300)});
    }));
    job.signal_rank(1, SIGUSR1);
    ASSERT_EQ(job.wait().code, 75);
    EXPECT_EQ(summary("moved")["/resumed_from_step"], step);
    step = summary("moved")["/steps"];
  }
  succeed("train --out moved --resume", 1);
  EXPECT_LT(difference(predictions("moved", "test.csv", {"mean", "variance"}), expected), 1e-4);
}

TEST_F(Ranks, PredictEvaluateAndGenerateShareRowsAndKeepTheirOrder) {
  succeed("train --data train.csv --out run --inducing 10 --steps 5");
  succeed("generate borehole --rows 30001 --out one.csv");
  succeed("generate borehole --rows 30001 --out three.csv", 3);
  EXPECT_TRUE(same_bytes("one.csv", "three.csv"));
  succeed("predict --model run --data one.csv --out three.h5 --threads 2", 3);
  EXPECT_TRUE(is_close(read_table({"three.h5"}), predictions("run", "one.csv"), 1e-12));
  const Report shared(succeed("evaluate --model run --data one.csv --json", 3).out);
  EXPECT_EQ(shared["/rows"], 30'001);
  EXPECT_NEAR(shared["/targets/flow/nlpd"], scores("run", "one.csv")["/targets/flow/nlpd"], 1e-10);
}

TEST_F(Ranks, ManyFilesConvertedFilesAndStreamedShardsGiveTheSameModel) {
  succeed("generate borehole --rows 20011 --seed 2 --out big.h5");
  succeed("convert --data train.csv big.h5 test.csv --out all.h5", 2);
  for (const std::string method :
       {"--method svgp --batch-size 301 --steps 120", "--method sgpr --steps 3"}) {
    const std::string train =
        "train --overwrite --inducing 12 --validation test.csv --target flow,length " + method;
    succeed(train + " --out held --data train.csv big.h5 test.csv", 3);
    EXPECT_TRUE(mentions(succeed(train + " --out streamed --data all.h5 --memory 200K", 3).out,
                         {"streamed"}));
    EXPECT_TRUE(same_bytes("held/model.h5", "streamed/model.h5")) << method;
  }
}

TEST_F(Ranks, RowsInTimeOrderFitAsWellAsShuffledOnes) {
  succeed("generate seasons --rows 20011 --out ordered.csv");
  succeed("generate seasons --rows 2000 --seed 1 --out test.csv");
  const Matrix ordered = read_table({"ordered.csv"});
  write_csv("shuffled.csv", "year,exposure,y",
            Matrix::NullaryExpr(20'011, 3,
                                [&](Index i, Index c) { return ordered(i * 7919 % 20'011, c); }));
  const auto rmse = [](const std::string& data) {
    succeed(
        "train --out run --overwrite --memory 100K --inducing 80 --batch-size 256 --steps 600 "
        "--kernel 'rbf(lengthscale=0.5)' --data " +
            data,
        2);
    return scores("run", "test.csv")["/targets/y/rmse"];
  };
  const double in_order = rmse("ordered.csv");
  EXPECT_NEAR(in_order, rmse("shuffled.csv"), 0.005);
  EXPECT_LT(in_order, 0.27);  // the noise is 0.25
}

TEST_F(Ranks, MayOutnumberTheRowsAndTheBatch) {
  write_csv("three.csv", "x,y", Matrix{{0, 1}, {1, 3}, {2, 2}});
  write_csv("one.csv", "x,y", Matrix{{4, 7}});
  write_csv("flat.csv", "x,y", Matrix{{0, 7}, {1, 7}, {2, 7}});
  write_csv("test.csv", "x", Matrix{{0.5}, {1.5}});
  const std::string train = "--data three.csv --method svgp --batch-size 2 --steps 50";
  EXPECT_LT(difference(trained(train, 5), trained(train, 0)), 1e-6);
  for (const char* options : {"--data one.csv", "--data one.csv --method svgp --steps 50",
                              "--data flat.csv", "--data flat.csv --method sgpr"}) {
    EXPECT_TRUE(is_close(trained(options, 4, {"mean"}), Vector::Constant(2, 7), 1e-6)) << options;
  }
}

TEST_F(Ranks, ReplicasThatRoundDifferentlyAreRealigned) {
  // OpenBLAS reads this variable, and then runs as it would on another processor.
  std::string command = shardgp(
      "train --data train.csv --out run --method svgp --inducing 40 --batch-size 97 --steps 250",
      2);
  command.insert(command.find("exec \"$0\""),
                 "[ $RANK = 0 ] || export OPENBLAS_CORETYPE=Nehalem; ");
  if (!mentions(Process("export OPENBLAS_CORETYPE=Nehalem; " + shardgp("--version")).wait().out,
                {"Nehalem"})) {
    GTEST_SKIP() << "this BLAS cannot imitate another processor";
  }
  const Result mixed = Process(command).wait();
  ASSERT_EQ(mixed.code, 0);
  EXPECT_TRUE(mentions(mixed.err, {"round differently"}));
  const Matrix actual = predictions("run", "test.csv", {"mean", "variance"});
  EXPECT_LT(
      difference(
          actual,
          trained("--data train.csv --method svgp --inducing 40 --batch-size 97 --steps 250", 2)),
      1e-4);
}

}  // namespace
}  // namespace shardgp::test
