#include "archives/archive.hpp"
#include "support/program.hpp"

// Starting from a trained model, and going on with a run.
namespace shardgp::test {
namespace {

class WarmStarts : public InFolder {
 protected:
  // y = sin(a) + weight · sin(b) + noise of sd 0.05, for a and b between 0 and `range`.
  static void write_table(const std::string& path, Index rows, double range, double weight) {
    Matrix cells(rows, 3);
    cells.leftCols(2) = range * uniform_matrix(rows, 2, rows);
    cells.col(2) = cells.col(0).array().sin() + weight * cells.col(1).array().sin() +
                   0.05 * normal_matrix(rows, 1, rows + 1).array();
    write_csv(path, "a,b,y", cells);
  }
};

TEST_F(WarmStarts, InheritTheScalingAndMeasureTheNewData) {
  write_table("narrow.csv", 200, 1, 1);
  write_table("wide.csv", 300, 6, 1);
  succeed("train --data narrow.csv --out first --inducing 20 --steps 20");
  succeed("train --data wide.csv --out warm --init-from first --steps 20", 2);
  succeed("train --data wide.csv --out fresh --inducing 20 --steps 0");
  const auto entry = [](const std::string& run, const char* name) {
    return *read_archive(run + "/model.h5").entries.values().at(std::string("targets/0/") + name);
  };
  for (const char* name : {"features/centre", "features/scale", "target/centre", "target/scale"})
    EXPECT_TRUE(entry("warm", name) == entry("first", name)) << name;
  for (const char* name : {"features/lowest", "features/highest", "target/mean", "target/sd"})
    EXPECT_TRUE(entry("warm", name) == entry("fresh", name)) << name;
  EXPECT_EQ(succeed("predict --model warm --data wide.csv --out p.csv").err, "");
}

TEST_F(WarmStarts, SayWhenAnInputHasLeftItsOldRange) {
  write_table("old.csv", 100, 1, 1);
  Matrix moved = read_table({"old.csv"});
  moved.col(1).array() += 10;
  write_csv("new.csv", "a,b,y", moved);
  succeed("train --data old.csv --out first --inducing 5 --steps 2");
  const std::string warm = "train --out warm --overwrite --init-from first --steps 2 --data ";
  EXPECT_TRUE(mentions(succeed(warm + "new.csv").out, {"values of 'b' lie outside"}));
  EXPECT_FALSE(mentions(succeed(warm + "old.csv").out, {"lie outside"}));
}

TEST_F(WarmStarts, KeepAnExactModelExact) {
  write_table("small.csv", 170, 6, 1);
  write_table("large.csv", 1100, 6, 1);  // where `auto` alone would take sgpr
  succeed("train --data small.csv --out first");
  for (const char* data : {"small.csv", "large.csv"}) {
    succeed(std::string("train --out warm --overwrite --init-from first --steps 1 --data ") + data);
    EXPECT_EQ(summary("warm").text("/method"), "exact");
  }
  succeed("train --data small.csv --out sparse --init-from first --inducing 20 --steps 1");
  EXPECT_EQ(summary("sparse").text("/method"), "sgpr");
  succeed("train --data small.csv --out all --method sgpr --jitter 0.1 --steps 20");
  EXPECT_TRUE(mentions(summary("all").text("/targets/y/advice"), {"--method exact"}));
}

TEST_F(WarmStarts, GiveALostInputASecondChanceOnlyWhereTheDataHasChanged) {
  write_table("without.csv", 400, 12, 0);
  write_table("more.csv", 401, 12, 0);
  write_table("with.csv", 402, 12, 1);
  succeed("train --data without.csv --out first");
  const std::string warm = "train --init-from first --out warm --overwrite --data ";
  EXPECT_FALSE(mentions(succeed(warm + "more.csv").out, {"ignored some inputs"}));
  EXPECT_TRUE(mentions(succeed(warm + "with.csv", 2).out, {"ignored some inputs"}));
  write_table("test.csv", 403, 12, 1);
  // Without b the error is that of sin(b), about 0.7. The noise alone gives 0.05.
  EXPECT_LT(scores("warm", "test.csv")["/targets/y/rmse"], 0.1);
}

TEST_F(WarmStarts, TheExactGpUsesTheJitter) {
  write_table("t.csv", 50, 6, 1);
  succeed("train --data t.csv --out run --method exact --jitter 0.01");
  EXPECT_EQ(summary("run")["/targets/y/jitter"], 0.01);
}

// Only 10 of the steps 100 to 199 are observed. Their sum over 100 would be a mean that no later
// window can reach, since the objective is negative, and training would end at step 1,100.
TEST_F(WarmStarts, ARunOfSetLengthResumedWithoutOneConvergesAsUsual) {
  succeed("generate friedman --rows 3000 --out t.csv");
  succeed(
      "train --data t.csv --out run --inducing 32 --batch-size 100 --learning-rate 0.002 --steps "
      "190");
  succeed("train --out run --resume --steps auto");
  succeed("train --data t.csv --out whole --inducing 32 --batch-size 100 --learning-rate 0.002");
  EXPECT_GT(summary("run")["/steps"], 1100);
  // Each ends when a window gains less than 0.01 nats per row.
  EXPECT_NEAR(summary("run")["/objective"] / 3000, summary("whole")["/objective"] / 3000, 0.03);
}

}  // namespace
}  // namespace shardgp::test
