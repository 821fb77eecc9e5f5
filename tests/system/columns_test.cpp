#include <fmt/format.h>

#include <numbers>

#include "support/program.hpp"

// Weights, offsets, imputation, unseen levels, lists of columns, and what is copied to an output.
namespace shardgp::test {
namespace {

class ColumnRoles : public InFolder {
 protected:
  // Writes a table whose row i is `row(i)`.
  static void write_rows(const std::string& path, const std::string& header, Index count,
                         const std::function<std::string(Index)>& row) {
    std::string text = header + '\n';
    for (Index i = 0; i < count; ++i) text += row(i) + '\n';
    write_text(path, text);
  }

  const Matrix u = uniform_matrix(900, 4, 1);
  const Matrix z = normal_matrix(900, 1, 2);
};

TEST_F(ColumnRoles, AWholeWeightTrainsTheModelOfRepeatedRows) {
  std::string weighted = "x,y,w\n";
  std::string repeated = "x,y\n";
  for (Index i = 0; i < 60; ++i) {
    const std::string row =
        fmt::format("{},{}", u(i, 0), std::exp(std::sin(5 * u(i, 0)) + z(i) / 5));
    weighted += fmt::format("{},{}\n", row, i % 4);
    for (Index copy = 0; copy < i % 4; ++copy) repeated += row + '\n';
  }
  write_text("weighted.csv", weighted);
  write_text("repeated.csv", repeated);
  write_csv("z.csv", "x", Vector::LinSpaced(6, 0, 1));
  for (const char* options : {"--method exact --transform log", "--method sgpr", "--method fitc",
                              "--method svgp", "--likelihood gamma"}) {
    const std::string train = fmt::format(
        "train {} --inducing-file z.csv --restarts 1 --steps 4 --overwrite --data ", options);
    succeed(train + "repeated.csv --out plain");
    for (const int ranks : {0, 3}) {
      SCOPED_TRACE(fmt::format("{} on {} ranks", options, ranks));
      EXPECT_TRUE(mentions(succeed(train + "weighted.csv --weights w --out run", ranks).out,
                           {"Dropped 15 of 60 rows for their weight of 0"}));
      EXPECT_NEAR(summary("run")["/objective"], summary("plain")["/objective"], 1e-6);
      EXPECT_TRUE(is_close(predictions("run", "z.csv"), predictions("plain", "z.csv"), 1e-7));
      if (!mentions(options, {"sgpr"})) continue;
      for (const char* bound : {"/targets/y/lower_bound", "/targets/y/upper_bound"})
        EXPECT_NEAR(summary("run")[bound], summary("plain")[bound], 1e-6);
    }
  }
  write_text("weighted.csv", weighted + "0.5,1,-2\n");
  EXPECT_TRUE(
      fails("train --data weighted.csv --weights w --out no", 65, {"line 62", "negative"}, 2));
  EXPECT_TRUE(fails("train --data weighted.csv --weights w --target w --out no", 64, {"one role"}));
}

TEST_F(ColumnRoles, APoissonModelWithAnOffsetRecoversTheRates) {
  const auto rate = [](double x) { return 0.02 * std::exp(std::sin(4 * x)); };
  double events = 0;
  write_rows("t.csv", "x,count,log_years,years", 900, [&](Index i) {
    // The exposure grows with x, so a model without the offset would be far off.
    const double years = std::exp(3 + 3 * u(i, 0) + 2 * u(i, 1));
    const double mean = years * rate(u(i, 0));
    int count = 0;
    for (double p = std::exp(-mean), below = p; below < u(i, 2); below += p) p *= mean / ++count;
    events += count;
    return fmt::format("{},{},{},{}", u(i, 0), count, std::log(years), years);
  });
  const Vector x = Vector::LinSpaced(9, 0.1, 0.9);
  write_csv("unit.csv", "x", x);
  write_csv("ten.csv", "x,log_years",
            (Matrix(9, 2) << x, Vector::Constant(9, std::log(10))).finished());
  const std::string train =
      "train --data t.csv --likelihood poisson --features x --target count --inducing 8 --steps "
      "300 ";
  for (const int ranks : {1, 3}) {
    const std::string run = fmt::format("run{}", ranks);
    succeed(train + "--offset log_years --out " + run, ranks);
    // Eight values fitted to these events each have a relative error of about √(8/events).
    const Matrix found = predictions(run, "ten.csv", {"mean"});
    const Eigen::ArrayXd ratio = found.array() / (10 * x.unaryExpr(rate)).array();
    EXPECT_LT(std::sqrt(ratio.log().square().mean()), 2 * std::sqrt(8 / events));
    EXPECT_TRUE(is_close(found, predictions("run1", "ten.csv", {"mean"}), 1e-6));
  }
  EXPECT_TRUE(
      mentions(succeed("predict --model run1 --data unit.csv --out p.csv").err, {"offset 0"}));
  EXPECT_TRUE(is_close(10 * read_table({"p.csv"}, {"mean"}),
                       predictions("run1", "ten.csv", {"mean"}), 1e-12));
  EXPECT_GT(scores("run1", "t.csv")["/targets/count/r2"], 0.7);
  succeed("train --data t.csv --init-from run1 --steps 1 --out again");
  EXPECT_EQ(summary("again").text("/offset"), "log_years");
  EXPECT_TRUE(fails(train + "--offset years --out no", 65, {"'years'", "logarithm"}));
  EXPECT_TRUE(
      fails("train --data t.csv --likelihood softmax --offset x --out no", 64, {"softmax"}));
}

TEST_F(ColumnRoles, AGaussianOffsetIsSubtractedFromTheTarget) {
  const auto signal = [&](Index i) { return std::sin(5 * u(i, 0)) + z(i) / 10; };
  write_rows("with.csv", "x,base,y", 50, [&](Index i) {
    return fmt::format("{},{},{}", u(i, 0), 100 * u(i, 1), signal(i) + 100 * u(i, 1));
  });
  write_rows("less.csv", "x,y", 50,
             [&](Index i) { return fmt::format("{},{}", u(i, 0), signal(i)); });
  succeed("train --data with.csv --offset base --steps 5 --out with");
  succeed("train --data less.csv --steps 5 --out less");
  EXPECT_NEAR(summary("with")["/objective"], summary("less")["/objective"], 1e-6);
  EXPECT_TRUE(is_close(predictions("with", "with.csv", {"mean"}) - 100 * u.col(1).head(50),
                       predictions("less", "less.csv", {"mean"}), 1e-7));
}

TEST_F(ColumnRoles, ImputingKeepsRowsAndLearnsWhatMissingMeans) {
  // A missing x adds 2, and a missing site subtracts 2.
  const auto truth = [&](Index i) { return (i % 5 == 0 ? 2 : u(i, 0)) - (i % 7 == 0 ? 2 : i % 2); };
  write_rows("t.csv", "x,site,c,y", 140, [&](Index i) {
    return fmt::format("{},{},{},{}", i % 5 == 0 ? "NA" : fmt::format("{}", u(i, 0)),
                       i % 7 == 0   ? ""
                       : i % 2 == 0 ? "east"
                                    : "west",
                       u(i, 1), truth(i) + z(i) / 20);
  });
  const std::string train = "train --data t.csv --impute --method sgpr --inducing 20 --steps ";
  EXPECT_TRUE(
      mentions(succeed(train + "30 --out run").out, {"Missing values of 'x'", "'(missing)'"}));
  EXPECT_EQ(summary("run")["/rows"], 140);
  EXPECT_EQ(summary("run").text("/features/1"), "x=(missing)");
  const Matrix found = predictions("run", "t.csv", {"mean"});
  // The fit is closer to the truth than the observations are.
  EXPECT_LT((found - Vector::NullaryExpr(140, truth)).norm() / std::sqrt(140), 1.0 / 20);
  // L-BFGS magnifies rounding, so the ranks are compared after few steps from the plain start.
  succeed(train + "3 --restarts 1 --out one");
  succeed(train + "3 --restarts 1 --out three", 3);
  EXPECT_TRUE(is_close(predictions("three", "t.csv"), predictions("one", "t.csv"), 1e-7));
  for (const char* command :
       {"evaluate --data t.csv --report r.html", "sensitivity --points 256 --draws 2"})
    EXPECT_EQ(succeed(command + std::string(" --model run")).err, "");

  write_text("new.csv", "x,site,c\n0.5,east,NA\n");
  EXPECT_TRUE(mentions(succeed("predict --model run --data new.csv --out p.csv").err,
                       {"1 of the 1 rows", "error bars do not allow"}));
  write_text("more.csv", read_text("t.csv") + "0.5,east,NA,0.5\n");
  EXPECT_TRUE(mentions(succeed("train --data more.csv --init-from run --steps 1 --out warm").err,
                       {"1 of the 141 rows", "error bars do not allow"}));
  write_text("t.csv", read_text("t.csv") + "1,east,1,NA\n");
  EXPECT_TRUE(fails(train + "3 --out no", 65, {"line 142", "--drop-missing"}));
  EXPECT_TRUE(mentions(succeed(train + "3 --drop-missing --out fewer").out, {"Dropped 1 of 141"}));
  write_text("t.csv", "x,e,y\n1,,2\n2,,3\n3,,5\n");
  EXPECT_TRUE(fails(train + "3 --out no", 65, {"every value of 'e'"}));
}

TEST_F(ColumnRoles, AnUnseenLevelHasWiderErrorBarsOnRequest) {
  const Names sites = {"a", "b", "c", "d"};
  write_rows("t.csv", "x,site,y", 80, [&](Index i) {
    return fmt::format("{},{},{}", u(i, 0), sites[i % 4],
                       std::sin(3 * u(i, 0) + i % 4) + z(i) / 20);
  });
  succeed("train --data t.csv --out run");
  write_text("new.csv", "x,site\n0.5,a\n0.5,b\n0.5,c\n0.5,d\n0.5,e\n");
  const std::string predict = "predict --model run --data new.csv --out p.csv";
  EXPECT_TRUE(fails(predict, 65, {"'e'", "--allow-unseen"}));
  EXPECT_TRUE(mentions(succeed(predict + " --allow-unseen").err, {"1 of the 5 rows"}));
  const Matrix found = read_table({"p.csv"}, {"mean", "variance", "lower", "upper"});
  EXPECT_GT(found(4, 1), found.col(1).head(4).maxCoeff());
  // The new level's interval is at least as wide as the known levels are apart.
  EXPECT_GT(found(4, 3) - found(4, 2),
            found.col(0).head(4).maxCoeff() - found.col(0).head(4).minCoeff());
}

TEST_F(ColumnRoles, ListsTakeRangesAndPatterns) {
  write_csv("t.csv", "id,x1,x2,T [K],a:b,y1,y2,y*", normal_matrix(12, 8, 1));
  for (const auto& [options, reading] : std::map<std::string, std::string>{
           {"--target y1:y2 --features 'x*'", "'y1', 'y2' from 'x1', 'x2'."},
           {"--target 'y*' --features 2:3,x2,a:b", "'y*' from 'x1', 'x2', 'a:b'."},
           {"--target 'Y?' --ignore 'id:x2,* [k]'", "'y1', 'y2', 'y*' from 'a:b'."},
           {"--target a:b:y1 --features id", "'a:b', 'y1' from 'id'."}}) {
    EXPECT_TRUE(mentions(
        succeed("train --data t.csv --steps 0 --out run --overwrite " + options).out, {reading}));
  }
  succeed("train --data t.csv --steps 0 --out k --kernel 'rbf(columns=x1:x2)+linear(columns=y?)'");
  EXPECT_GT(summary("k")["/targets/y*/hyperparameters/kernel.1.rbf.lengthscale/1"], 0);
  for (const char* none : {"y2:y1", "'z*'", "x1:nothing"})
    EXPECT_TRUE(
        fails(fmt::format("train --data t.csv --out no --target {}", none), 64, {"no column"}));
}

TEST_F(ColumnRoles, KeptColumnsAreCopiedAsTheyAreWritten) {
  write_csv("t.csv", "x,y", normal_matrix(20, 2, 1));
  succeed("train --data t.csv --steps 1 --out run");
  write_text(
      "new.csv",
      "id,note,x,mean\n007,\"a, b\",0.10,1\n1152921504606846977,=1+1,NA,2\n,,,\n3,NA,0.3,3\n,,,\n");
  const std::string predict = "predict --model run --data new.csv --drop-missing ";
  for (const int ranks : {0, 3}) {
    succeed(predict + "--keep id:x --out p.csv", ranks);
    EXPECT_TRUE(mentions(read_text("p.csv"),
                         {"id,note,x,mean,variance", "\n007,\"a, b\",0.10,",
                          "\n1152921504606846977,'=1+1,NA,NaN,", "\n,,,NaN,", "\n3,NA,0.3,"}));
    EXPECT_EQ(std::ranges::count(read_text("p.csv"), '\n'), 5);
    succeed(predict + "--keep note,x --out p.h5", ranks);
    const Report stored(succeed("inspect p.h5 --json").out);
    EXPECT_EQ(stored.text("/columns/0/levels/1"), "a, b");
    EXPECT_EQ(stored["/columns/1/highest"], 0.3);
  }
  succeed("sample --model run --data new.csv --drop-missing --draws 2 --keep id --out d.csv");
  EXPECT_TRUE(mentions(read_text("d.csv"), {"id,draw1,draw2\n007,", "\n,NaN,NaN\n3,"}));
  EXPECT_TRUE(fails(predict + "--keep id --out p.h5", 65, {"line 3", "write CSV"}, 2));
  EXPECT_TRUE(fails(predict + "--keep mean --out p.csv", 64, {"already have", "'mean'"}));
}

TEST_F(ColumnRoles, AnEmptyRowGivesARowOfNaN) {
  write_csv("t.csv", "a,b,y", normal_matrix(20, 3, 1));
  succeed("train --data t.csv --steps 1 --out run");
  write_text("new.csv", "a,b\n0,0\n,\n1,1\n");
  EXPECT_TRUE(
      mentions(succeed("predict --model run --data new.csv --out p.csv").err, {"1 of the 3 rows"}));
  EXPECT_EQ(std::ranges::count(read_text("p.csv"), '\n'), 4);
  EXPECT_TRUE(mentions(read_text("p.csv"), {"\nNaN,NaN,"}));
}

TEST_F(ColumnRoles, EmptyRowsKeepInputsAndTheirTargetsTogether) {
  write_text("x.csv", "a,b\n1,1\n,\n3,3\n4,4\n5,5\n");
  write_text("y.csv", "y\n10\n20\n30\n\"\"\n50\n");
  const std::string files = " --data x.csv --target-data y.csv";
  succeed("convert --drop-missing --out both.csv" + files, 2);
  EXPECT_EQ(read_text("both.csv"), "a,b,y\n1,1,10\n3,3,30\n5,5,50\n");
  EXPECT_TRUE(fails("train --out no" + files, 65, {"x.csv, line 3", "--drop-missing"}));
  // An empty row that only one of the files has is there for spacing.
  write_text("y.csv", "y\n10\n30\n40\n50\n");
  succeed("convert --out both.csv" + files);
  EXPECT_EQ(read_text("both.csv"), "a,b,y\n1,1,10\n3,3,30\n4,4,40\n5,5,50\n");
}

TEST_F(ColumnRoles, AColumnsMarkFollowsItIntoOtherTables) {
  write_text("t.csv", "a,b,site,y\n-1,1,p,1\n2,-1,q,2\n3,4,p,4\n5,2,q,3\n");
  write_text("swapped.csv", "b,a,site,y\n1,-1,p,1\n-1,2,new,2\n1,2,new,2\n");
  write_text("bare.csv", "-1,1,p\n2,-1,q\n");
  const std::string train = "train --data t.csv --drop-missing --steps 1 --out run --overwrite ";
  EXPECT_TRUE(mentions(succeed(train + "--missing bb=-1").err, {"no column 'bb'"}));
  for (const char* mark : {"b=-1", "2=-1", "'b*=-1'"}) {
    succeed(train + "--missing " + mark);
    EXPECT_EQ(summary("run")["/dropped_rows"], 1);
    for (const char* data : {"swapped.csv", "bare.csv"}) {
      succeed(fmt::format(
          "predict --model run --data {} --drop-missing --allow-unseen --keep 1 --out p.csv",
          data));
      const bool is_bare = data == std::string("bare.csv");
      EXPECT_TRUE(mentions(read_text("p.csv"), {is_bare ? "\n2,NaN," : "\n-1,NaN,"})) << mark;
      EXPECT_FALSE(mentions(read_text("p.csv"), {is_bare ? "\n-1,NaN," : "\n1,NaN,"})) << mark;
    }
  }
  EXPECT_TRUE(mentions(succeed(train + "--validation swapped.csv --allow-unseen").err,
                       {"2 of the 3 rows"}));
}

TEST_F(ColumnRoles, CopyingKeepsADecimalCommaAndWarnsOfRoundedIds) {
  write_text("t.csv", "id;x;y\n9007199254740995;-0,5;1\n9007199254740997;0,25;2\n");
  EXPECT_TRUE(mentions(succeed("convert --data t.csv --out c.csv").err, {"'id'", "rounded"}));
  succeed("train --data t.csv --ignore id --steps 0 --out run");
  succeed("predict --model run --data t.csv --keep x --out p.csv");
  EXPECT_TRUE(mentions(read_text("p.csv"), {"\n\"-0,5\","}));
}

TEST_F(ColumnRoles, UndeclaredMissingValuesGetAWarning) {
  struct Case {
    std::string mark;
    double low, high;  // of the other values
    Index every;
  };
  const auto warnings = [&](const std::string& more, int ranks) {
    return succeed(
               "train --data t.csv --method sgpr --inducing 3 --steps 0 --out run --overwrite " +
                   more,
               ranks)
        .err;
  };
  for (const Case& c : std::vector<Case>{{"-99.99", 50, 65, 30},
                                         {"99", 0, 12, 10},
                                         {"-200", 0.1, 2000, 10},
                                         {"-9999", -40, 8000, 50},
                                         {"1e+20", 0, 1, 200},
                                         {"5312", 50, 65, 200}}) {
    write_rows("t.csv", "x,sea level", 200, [&](Index i) {
      return fmt::format(
          "{},{}", i,
          i % c.every == 7 ? c.mark : fmt::format("{:.2f}", std::lerp(c.low, c.high, u(i, 0))));
    });
    const std::string remedy = "--missing 'sea level=" + c.mark + "'";
    EXPECT_TRUE(mentions(warnings("", c.mark == "99" ? 3 : 0), {"the column 'sea level'", remedy}));
    EXPECT_TRUE(mentions(succeed("inspect t.csv").err, {remedy}));
    EXPECT_EQ(warnings("--drop-missing " + remedy, 0), "");
  }
  // A sampled wave, flags, levels from −1, ages up to 99, amounts that are often 0, and a heavy
  // tail are all data.
  write_rows("t.csv", "wave,flag,level,age,amount,y", 900, [&](Index i) {
    return fmt::format(
        "{:.9g},{},{},{},{},{}", std::sin(static_cast<double>(i) * 2 * std::numbers::pi / 3),
        i % 2 * 9999, i % 7 - 1, i % 100, i % 3 == 0 ? 0 : 100 + 200 * u(i, 0), std::exp(2 * z(i)));
  });
  EXPECT_EQ(warnings("", 0), "");
}

}  // namespace
}  // namespace shardgp::test
