#include <csignal>

#include "archives/archive.hpp"
#include "support/numbers.hpp"
#include "support/program.hpp"

namespace shardgp::test {
namespace {

class Deep : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate ishigami --rows 503 --out train.csv");
    succeed("generate ishigami --rows 40 --seed 1 --out test.csv");
  }
  static Matrix after(const std::string& options, int ranks = 0) {
    succeed(
        "train --data train.csv --out run --overwrite --inducing 12 --batch-size 61 --steps 100 " +
            options,
        ranks);
    return predictions("run", "test.csv");
  }
};

TEST_F(Deep, OneLayerIsExactlySvgp) {
  EXPECT_EQ(after("--method deep --layers 1"), after("--method svgp"));
}

TEST_F(Deep, RanksThreadsAndStreamingAgree) {
  for (const std::string shape :
       {"--method deep", "--method deep --layers 3 --width 2 --samples 3"}) {
    const Matrix expected = after(shape, 1);
    for (const int ranks : {2, 3})
      EXPECT_LT((after(shape, ranks) - expected).cwiseAbs().maxCoeff(), 1e-6) << ranks;
    EXPECT_LT((after(shape + " --threads 2 --memory 20K") - expected).cwiseAbs().maxCoeff(), 1e-6);
  }
}

TEST_F(Deep, AKilledRunResumesBitIdenticalOrOnOtherRanks) {
  const std::string train =
      "train --data train.csv --method deep --inducing 12 --batch-size 61 --steps 400 ";
  succeed(train + "--out whole");
  Process job(shardgp(train + "--out run --checkpoint-every 7"));
  ASSERT_TRUE(job.wait_until([] { return mentions(read_text("run/history.csv"), {"\n140,"}); }));
  job.signal(SIGKILL);
  ASSERT_EQ(job.wait().code, 128 + SIGKILL);
  std::filesystem::copy("run", "moved");
  succeed(train + "--out run --resume");
  EXPECT_GT(summary("run")["/resumed_from_step"], 0);
  EXPECT_TRUE(same_bytes("run/model.h5", "whole/model.h5"));
  succeed(train + "--out moved --resume", 2);
  EXPECT_TRUE(is_close(predictions("moved", "test.csv"), predictions("whole", "test.csv"), 1e-6));
}

TEST_F(Deep, OnlyLargeTablesShareAnInnerCovarianceAndAWarmStartKeepsItsKind) {
  const auto shares = [](const std::string& run, const std::string& options) {
    succeed("train --method deep --inducing 4 --steps 2 --out " + run + options);
    return read_archive(run + "/model.h5").entries.get<Index>("targets/0/design/shares_covariance");
  };
  succeed("generate jump --rows 2000 --out few.csv");
  succeed("generate jump --rows 2001 --out many.csv");
  EXPECT_EQ(shares("small", " --data few.csv"), 0);
  EXPECT_EQ(shares("large", " --data many.csv"), 1);
  EXPECT_EQ(shares("warm", " --data many.csv --init-from small"), 0);
}

TEST_F(Deep, TwoLayersFollowAJumpFarBetterThanOne) {
  succeed("generate jump --rows 500 --out train.csv");
  succeed("generate jump --rows 1000 --seed 1 --out test.csv");
  const auto nlpd = [](const std::string& layers) {
    succeed("train --data train.csv --out run --overwrite --method deep --inducing 32 --layers " +
            layers);
    return scores("run", "test.csv")["/targets/y/nlpd"];
  };
  EXPECT_LT(nlpd("2"), nlpd("1") - 0.3);
}

TEST_F(Deep, TheLastLayerTakesOtherLikelihoods) {
  Matrix rows = uniform_matrix(200, 2, 1);
  rows.col(1) = (3 * rows.col(0).array()).floor();
  write_csv("t.csv", "x,y", rows);
  const auto score = [](const std::string& likelihood, const std::string& name) {
    succeed(
        "train --data t.csv --out run --overwrite --method deep --inducing 8 --steps 120 "
        "--likelihood " +
        likelihood);
    return summary("run")["/steps"] == 120 ? scores("run", "t.csv")["/targets/y/" + name] : NAN;
  };
  EXPECT_GT(score("softmax", "accuracy"), 0.93);
  for (const char* likelihood : {"poisson", "student-t", "heteroscedastic"})
    EXPECT_GT(score(likelihood, "r2"), 0.7) << likelihood;
}

TEST_F(Deep, EveryCommandTakesADeepModel) {
  succeed("sweep --data train.csv --out s --method deep --inducing 8,24 --steps 200");
  const Report sweep(read_text("s/sweep.json"));
  EXPECT_LT(sweep["/trials/1/targets/y/nlpd"], sweep["/trials/0/targets/y/nlpd"]);
  const std::string model = " --model s/deep-24 ";
  succeed("evaluate --data test.csv --report r.html" + model);
  EXPECT_TRUE(mentions(read_text("r.html"), {"Slices through the fit"}));
  succeed("sample --data test.csv --draws 100 --out draws.csv" + model);
  const Vector mean = read_table({"draws.csv"}).rowwise().mean();
  EXPECT_TRUE(is_close(mean, predictions("s/deep-24", "test.csv", {"mean"}), 0.1));
  const Report indices(succeed("sensitivity --draws 4 --points 1024 --json" + model).out);
  EXPECT_NEAR(indices["/targets/y/first_order/x2"], 0.44, 0.15);
}

TEST_F(Deep, ImpossibleShapesAreRefusedBeforeAnyWork) {
  const std::string train = "train --data train.csv --out run ";
  for (const std::string shape :
       {"--layers 0", "--layers 11", "--width 0", "--width 101", "--samples -1"})
    EXPECT_TRUE(fails(train + "--method deep " + shape, 64, {shape.substr(0, shape.find(' '))}));
  EXPECT_TRUE(fails(train + "--method sgpr --layers 2", 64, {"--method deep"}, 2));
  EXPECT_TRUE(fails(train + "--method deep --layers 10 --width 100 --inducing 500 --memory 1G", 64,
                    {"needs at least"}));
  EXPECT_FALSE(exists("run/checkpoint.h5"));
}

}  // namespace
}  // namespace shardgp::test
