#include <fmt/format.h>

#include "support/fitting.hpp"

// Choosing the next runs, and the best design.
namespace shardgp::test {
namespace {

double least_distance(const Matrix& a, const Matrix& b, bool are_the_same = false) {
  double least = INFINITY;
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = are_the_same ? i + 1 : 0; j < b.rows(); ++j)
      least = std::min(least, (a.row(i) - b.row(j)).norm());
  }
  return least;
}

// y has its minimum at (0.3, 0.6). With c <= 0.7 the best design is (0.2, 0.5).
class Designs : public Fitting {
 protected:
  static void simulate(const Matrix& x) {
    const Array a = x.col(0);
    const Array b = x.col(1);
    write("t.csv", "a,b,c,y", {a, b, a + b, 1 + (a - 0.3).square() + (b - 0.6).square()});
  }
  static void fit(Index rows, const std::string& options = "") {
    write_text("bounds.csv", "input,lower,upper\na,0,1\nb,0,1\n");
    succeed(fmt::format("suggest --bounds bounds.csv --count {} --out first.csv", rows));
    simulate(read_table({"first.csv"}));
    train("--target c,y " + options);
  }
  static Matrix suggested(const std::string& options, int ranks = 0) {
    succeed("suggest --model run --out next.csv " + options, ranks);
    return read_table({"next.csv"}, {"a", "b"});
  }
  static Report optimum(const std::string& options, int ranks = 0) {
    return Report(succeed("optimize --model run --json " + options, ranks).out);
  }
};

// A plain Latin hypercube of 30 points has a least distance of about 0.05, and a grid one of 0.18.
TEST_F(Designs, AFirstDesignFillsTheBounds) {
  write_text("bounds.csv", "input,lower,upper\na,0,1\nb,5,6\nfixed,2,2\n");
  succeed("suggest --bounds bounds.csv --count 30 --out first.csv", 2);
  Matrix x = read_table({"first.csv"});
  EXPECT_GT(least_distance(x, x, true), 0.13);
  std::ranges::sort(x.col(1));
  EXPECT_TRUE(is_close(x.col(1), Vector::LinSpaced(30, 5 + 1.0 / 60, 6 - 1.0 / 60), 1e-12));
  EXPECT_TRUE((x.col(2).array() == 2).all());

  write_text("bounds.csv", "input,lower,upper\nmetal,=steel|brass,\nday,2024-05-01,2024-05-01\n");
  const Result few = succeed("suggest --bounds bounds.csv --count 3 --out first.csv");
  EXPECT_TRUE(mentions(few.err, {"only 2 of the 3"}));
  EXPECT_TRUE(mentions(read_text("first.csv"), {"metal,day\n", "'=steel,2024-05-01", "brass,"}));
}

TEST_F(Designs, EachRunLowersTheMeanVarianceMost) {
  Matrix x = uniform_matrix(25, 2, 1);
  x.col(0) /= 2;
  const Array y =
      (6 * x.col(0).array()).sin() + (4 * x.col(1).array()).cos() + 0.05 * normals(25, 2);
  write("t.csv", "a,b,y", {x.col(0), x.col(1), y});
  train("--kernel rbf");
  const Matrix candidates = uniform_matrix(60, 2, 3);
  write_csv("c.csv", "a,b", candidates);
  const Matrix found = suggested("--candidates c.csv --count 4", 3);

  const Vector lengths{{learned("kernel.lengthscale/0"), learned("kernel.lengthscale/1")}};
  const auto k = [&](const Matrix& a, const Matrix& b) {
    return rbf_matrix(a, b, learned("kernel.variance"), lengths);
  };
  const double noise = learned("likelihood.variance");
  for (const auto run : found.rowwise()) {
    const Matrix kxx = k(x, x) + noise * Matrix::Identity(x.rows(), x.rows());
    const Matrix c =
        k(candidates, candidates) - times(k(candidates, x), solve(kxx, k(x, candidates)));
    Index best = 0;
    (c.rowwise().squaredNorm().array() / (c.diagonal().array() + noise)).maxCoeff(&best);
    EXPECT_EQ(Matrix(run), Matrix(candidates.row(best)));
    x.conservativeResize(x.rows() + 1, 2);
    x.bottomRows(1) = run;
  }
}

TEST_F(Designs, ALoopOfSuggestionsFindsTheConstrainedMinimum) {
  fit(6);
  Matrix x = read_table({"first.csv"});
  for (int round = 0; round < 6; ++round) {
    const Matrix next =
        suggested("--bounds bounds.csv --count 2 --minimize y --subject-to 'c<=0.7'");
    EXPECT_GT(least_distance(next, next, true), 0.01);
    EXPECT_GT(least_distance(next, x), 1e-5);
    x.conservativeResize(x.rows() + 2, 2);
    x.bottomRows(2) = next;
    simulate(x);
    train("--target c,y");
  }
  EXPECT_LT(least_distance(x, Eigen::RowVector2d(0.2, 0.5)), 0.01);
}

TEST_F(Designs, ANoiseFreeRunIsNeverRepeated) {
  for (const char* method : {"exact", "neighbours"}) {
    fit(20, fmt::format("--method {}", method));
    write_text("c.csv", "id,b,a\nnew,0.90,0.95\nagain,0.90,0.95\n");
    const Matrix old = read_table({"first.csv"});
    for (const auto row : old.rowwise())
      write_text("c.csv", read_text("c.csv") + fmt::format("old,{},{}\n", row[1], row[0]));
    for (const std::string goal : {"", " --minimize y"}) {
      const std::string suggest = "suggest --model run --count 3 --out next.csv" + goal;
      EXPECT_TRUE(
          mentions(succeed(suggest + " --candidates c.csv --keep id", 2).err, {"only 1 of the 3"}));
      EXPECT_TRUE(read_text("next.csv").starts_with("id,a,b\n"));
      EXPECT_TRUE(read_text("next.csv").ends_with(",0.95,0.90\n"));
      EXPECT_TRUE(fails(suggest + " --candidates t.csv", 65, {"has been run already"}));
    }
  }
}

TEST_F(Designs, RanksAndThreadsChangeNothing) {
  fit(15);
  for (const std::string goal : {"--count 3", "--count 3 --maximize y --subject-to 'c>=0.5'"})
    EXPECT_EQ(suggested(goal), suggested(goal + " --threads 2", 3));
  const std::string optimize = "optimize --model run --minimize y --subject-to 'c<=0.7' --json";
  EXPECT_EQ(succeed(optimize).out, succeed(optimize + " --threads 2", 3).out);
}

TEST_F(Designs, TheOptimumMeetsItsLimitWithTheStatedProbability) {
  fit(30);
  EXPECT_NEAR(optimum("--minimize y")["/inputs/a"], 0.3, 0.005);
  EXPECT_NEAR(optimum("--maximize y --bounds bounds.csv")["/targets/y/mean"], 1.85, 0.01);
  const std::string limited = "--minimize y --subject-to 'c<=0.7' --subject-to 'y>=0' ";
  EXPECT_NEAR(optimum(limited)["/inputs/b"], 0.5, 0.005);

  const Matrix rows = read_table({"t.csv"});
  write("t.csv", "a,b,c,y",
        {rows.col(0), rows.col(1), rows.col(2).array() + 0.1 * normals(30, 1), rows.col(3)});
  train("--target c,y");
  for (const auto& [probability, z] : {std::pair(0.5, 0.0), std::pair(0.975, 1.959964)}) {
    const Report found = optimum(fmt::format("{}--probability {}", limited, probability));
    write_csv("best.csv", "a,b", Eigen::RowVector2d(found["/inputs/a"], found["/inputs/b"]));
    const Matrix c = predictions("run", "best.csv", {"c_mean", "c_latent_variance"});
    EXPECT_NEAR(c(0, 0) + z * std::sqrt(c(0, 1)), 0.7, 1e-5);
    EXPECT_NEAR(found["/targets/c/sd"], std::sqrt(c(0, 1)), 1e-9);
    EXPECT_NEAR(found["/limits/c<=0.7/probability"], probability, 1e-4);
  }
}

TEST_F(Designs, CategoriesAreSearchedToo) {
  std::string table = "metal,a,y\n";
  const Array a = uniforms(45, 1);
  const Names metals = {"brass", "steel", "zinc"};
  for (Index i = 0; i < a.size(); ++i)
    table += fmt::format("{},{},{}\n", metals[i % 3], a[i],
                         std::pow(a[i] - 0.4, 2) + (i % 3 == 1 ? 0 : 1 + i % 3));
  write_text("t.csv", table);
  train("");
  EXPECT_EQ(optimum("--minimize y").text("/inputs/metal"), "steel");
  write_text("bounds.csv", "input,lower,upper\nmetal,zinc | brass,\n");
  EXPECT_EQ(optimum("--minimize y --bounds bounds.csv").text("/inputs/metal"), "brass");
  succeed("suggest --model run --count 5 --bounds bounds.csv --out next.csv");
  EXPECT_EQ(read_text("next.csv").find("steel"), std::string::npos);
}

TEST_F(Designs, AFirstRowOfWordsIsNoRowOfUnits) {
  for (const std::string first : {"metal,steel,", "metal,steel", "metal,2024-05-01,2024-05-02"}) {
    write_text("bounds.csv", "input,lower,upper\n" + first + "\na,0,1\nb,0,1\n");
    succeed("suggest --bounds bounds.csv --count 3 --out first.csv");
    EXPECT_TRUE(read_text("first.csv").starts_with("metal,a,b\n")) << first;
  }
}

TEST_F(Designs, AnOpenBoundStaysAtTheTrainingRange) {
  fit(20);
  write_text("bounds.csv", "input,lower,upper\na,0.5,\nb,,0.2\n");
  const Report found = optimum("--maximize c --bounds bounds.csv");
  EXPECT_DOUBLE_EQ(found["/inputs/a"], 0.975);
  EXPECT_DOUBLE_EQ(found["/inputs/b"], 0.2);
}

class DecidingModels : public Designs, public ::testing::WithParamInterface<const char*> {};

// These models are trained only briefly, so the optimum is compared with their own predictions.
TEST_P(DecidingModels, TheOptimumBeatsEveryRowAndABatchIsDiverse) {
  fit(40, fmt::format("--steps 30 --restarts 1 {}", GetParam()));
  const Report found = optimum("--minimize y", 2);
  EXPECT_LE(found["/targets/y/mean"], predictions("run", "t.csv", {"y_mean"}).minCoeff() + 1e-9);
  write_csv("c.csv", "a,b", uniform_matrix(50, 2, 1));
  for (const std::string goal : {"", " --minimize y --subject-to 'c<=1'"}) {
    const Matrix next = suggested("--candidates c.csv --count 3" + goal);
    EXPECT_EQ(next.rows(), 3);
    EXPECT_GT(least_distance(next, next, true), 0.01);
  }
  const Report spread(
      succeed("propagate --model run --limit 'c<=1' --limit 'y<=9' --points 1024 --draws 40 --json")
          .out);
  EXPECT_NEAR(spread["/failure_probability"], 0.5, 0.15);
}

INSTANTIATE_TEST_SUITE_P(Each, DecidingModels,
                         ::testing::Values("--method sgpr --inducing 10 --transform log",
                                           "--method deep --inducing 8 --width 1",
                                           "--method neighbours", "--outputs correlated",
                                           "--likelihood gamma --inducing 10"));

TEST_F(Designs, WhatCannotBeMetOrChosenIsExplained) {
  fit(15, "--transform none,log");
  const std::string optimize = "optimize --model run --minimize y ";
  const std::string suggest = "suggest --model run --count 2 --out next.csv ";
  EXPECT_TRUE(fails(optimize + "--subject-to 'c<=-3'", 65, {"no design", "'c<=-3'", "closest"}, 2));
  EXPECT_TRUE(mentions(succeed(suggest + "--minimize y --subject-to 'c<=-3'").err, {"impossible"}));
  EXPECT_TRUE(
      fails(optimize + "--subject-to 'c<=1' --subject-to 'c>=2'", 64, {"nothing can meet"}));
  EXPECT_TRUE(fails(optimize + "--subject-to 'y<=-1'", 64, {"nothing can meet", "transform"}));
  EXPECT_TRUE(fails(optimize + "--subject-to c=1", 64, {"TARGET<=VALUE"}));
  EXPECT_TRUE(fails(optimize + "--subject-to 'a<=1'", 64, {"'a' is an input"}));
  EXPECT_TRUE(fails("optimize --model run", 64, {"--minimize or --maximize"}));
  EXPECT_TRUE(fails(suggest + "--subject-to 'c<=1'", 64, {"--minimize"}));
  EXPECT_TRUE(fails("suggest --count 2 --out next.csv", 64, {"--model", "--bounds"}));
  EXPECT_TRUE(
      fails("suggest --count 2 --bounds bounds.csv --out bounds.csv", 64, {"also an input"}));
  for (const auto& [rows, cause] :
       std::map<std::string, std::string>{{"", "no rows"},
                                          {"a,0.7,0.2\n", "not a lower and an upper bound"},
                                          {"a,,\n", "not a lower and an upper bound"},
                                          {"a,0.5,0.5\nb,0.5,0.5\n", "nothing to choose"}}) {
    write_text("bounds.csv", "input,lower,upper\n" + rows);
    EXPECT_TRUE(fails(suggest + "--bounds bounds.csv", 65, {cause}, 2));
  }
}

}  // namespace
}  // namespace shardgp::test
