#include <fmt/format.h>

#include <numbers>

#include "support/fitting.hpp"

namespace shardgp::test {
namespace {

class CrossValidation : public Fitting {
 protected:
  static void write_sine(Index rows) {
    const Array x = 6 * uniforms(rows, 1);
    write("t.csv", "x,y", {x, x.sin() + 0.1 * normals(rows, 2)});
  }
  static Report validate(const std::string& options, int ranks = 0) {
    return Report(succeed("cross-validate --data t.csv --json " + options, ranks).out);
  }
};

// There is no jitter, because it is relative to the target's variance, which changes with the rows.
TEST_F(CrossValidation, LeaveOneOutEqualsARefitWithoutEachRow) {
  constexpr Index n = 15;
  write_sine(n);
  const Matrix all = read_table({"t.csv"});
  write_csv("z.csv", "x", Vector{{0.5, 2, 4, 5.5}});
  for (const char* method : {"exact", "sgpr --inducing-file z.csv", "fitc --inducing-file z.csv"}) {
    const std::string fixed = fmt::format(
        "--kernel 'matern52(variance=1.3, lengthscale=1.5)' --likelihood 'gaussian(variance=0.02)' "
        "--mean zero --jitter 0 --fix kernel,likelihood,inducing --method {}",
        method);
    Array errors(n);
    Array variances(n);
    for (Index i = 0; i < n; ++i) {
      Matrix others = all.topRows(n - 1);
      if (i < n - 1) others.row(i) = all.row(n - 1);
      write_csv("others.csv", "x,y", others);
      write_csv("one.csv", "x,y", all.row(i));
      succeed("train --data others.csv --out run --overwrite " + fixed);
      const Matrix predicted = predictions("run", "one.csv", {"mean", "variance"});
      errors[i] = all(i, 1) - predicted(0, 0);
      variances[i] = predicted(0, 1);
    }
    const double nlpd =
        (errors.square() / variances + (2 * std::numbers::pi * variances).log()).mean() / 2;
    for (const auto& [folds, ranks] : {std::pair("loo", 0), {"loo", 3}, {"15", 0}}) {
      SCOPED_TRACE(fmt::format("{} {} {}", method, folds, ranks));
      const Report found = validate(fmt::format("--folds {} {}", folds, fixed), ranks);
      EXPECT_NEAR(found["/targets/y/rmse"], std::sqrt(errors.square().mean()), 1e-8);
      EXPECT_NEAR(found["/targets/y/nlpd"], nlpd, 1e-8);
      EXPECT_EQ(found.text("/refitted"), "false");
    }
  }
}

TEST_F(CrossValidation, FoldsScoreEveryRowOnceAndAgreeAmongRanks) {
  write_sine(203);
  const Report alone = validate("--folds 4");
  EXPECT_EQ(alone["/rows"], 203);
  EXPECT_EQ(alone["/folds"], 4);
  EXPECT_EQ(alone.text("/refitted"), "true");
  EXPECT_NEAR(alone["/targets/y/rmse"], 0.1, 4 * 0.1 / std::sqrt(2 * 203));
  EXPECT_NEAR(validate("--folds 4", 3)["/targets/y/nlpd"], alone["/targets/y/nlpd"], 1e-6);
  EXPECT_TRUE(mentions(succeed("cross-validate --data t.csv --folds loo --report r.html").out,
                       {"not refitted", "error bars hold"}));
  EXPECT_TRUE(mentions(read_text("r.html"), {"not refitted"}));
}

// Each site has its own level, which says nothing about any other site.
TEST_F(CrossValidation, GroupsKeepAModelFromLearningItsOwnSite) {
  const Array x = uniforms(12, 1);
  const Array level = normals(12, 2);
  const Array noise = 0.01 * normals(120, 3);
  std::string table = "site,x,y\n";
  for (Index i = 0; i < 120; ++i)
    table += fmt::format("s{},{},{}\n", i % 12, x[i % 12], level[i % 12] + noise[i]);
  write_text("t.csv", table);
  EXPECT_GT(validate("--ignore site")["/targets/y/r2"], 0.99);
  const Report grouped = validate("--groups site --folds 3");
  EXPECT_LT(grouped["/targets/y/r2"], 0.5);
  EXPECT_NEAR(validate("--groups site --folds 3", 2)["/targets/y/rmse"], grouped["/targets/y/rmse"],
              1e-6);
  EXPECT_EQ(validate("--groups site --folds loo")["/folds"], 12);
}

TEST_F(CrossValidation, ScoresAClassifierEvenIfAFoldLacksAClass) {
  const Array x = normals(60, 1);
  Array y = (x > 0).cast<double>();
  y[7] = 2;
  write("t.csv", "x,y", {x, y});
  const Report found = validate("--likelihood softmax --inducing 5 --steps 40 --folds 3", 2);
  EXPECT_EQ(found["/rows"], 60);
  EXPECT_GT(found["/targets/y/accuracy"], 0.85);
}

TEST_F(CrossValidation, RefusesWhatItCannotDo) {
  write_text("t.csv", "g,x,y\n1,1,2\n1,2,3\n1,3,5\n");
  const std::string command = "cross-validate --data t.csv ";
  EXPECT_TRUE(fails(command + "--folds 4", 64, {"only 3 rows"}, 2));
  EXPECT_TRUE(fails(command + "--folds many", 64, {"--folds", "loo"}));
  EXPECT_TRUE(fails(command + "--folds loo --likelihood poisson", 64, {"Gaussian noise"}));
  EXPECT_TRUE(fails(command + "--groups g", 65, {"only one"}, 2));
  EXPECT_TRUE(fails(command + "--folds 3 --report t.csv", 64, {"t.csv"}));
}

}  // namespace
}  // namespace shardgp::test
