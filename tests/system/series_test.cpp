#include "support/series.hpp"

#include <csignal>

#include "archives/archive.hpp"
#include "series/synthesize.hpp"
#include "support/program.hpp"

namespace shardgp::test {
namespace {

const std::string small = " --block 32 --components 6 ";
const std::string fit = "series fit" + small;

// A long draw, at a tenth of full scale.
Vector tones(Index n, std::uint64_t seed = 0, const Tones& process = {}) {
  return 0.1 * series::Synthesizer(process.model(32), 0, seed).draw({0, n});
}

double decibels(const Vector& truth, const Vector& estimate) {
  return 10 * std::log10(truth.squaredNorm() / (truth - estimate).squaredNorm());
}

double coverage(const Vector& truth, const Matrix& moments) {
  return ((truth - moments.col(0)).array().square() < 1.96 * 1.96 * moments.col(1).array())
      .cast<double>()
      .mean();
}

class Series : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    write_sound("a.wav", tones(6001), 8000, 16);
    write_text("gaps.csv", "start,length\n1000,20\n2990,25\n4000,150\n");
  }
};

TEST_F(Series, FitFindsTheProcessAndReportsItsLikelihoodInTheDataUnits) {
  const Vector y = 5 + 30 * tones(20'000).array();
  write_csv("y.csv", "y", y);
  succeed("series fit --data y.csv --out run --block 64 --components 4 --rate 100");
  const Report found = summary("run");
  const std::string values = "/targets/y/hyperparameters/";
  EXPECT_NEAR(found[values + "likelihood.variance"] / (9 * Tones().noise), 1, 0.15);
  double near_first = 0;
  for (int q = 0; q < 4; ++q) {
    if (std::abs(found[fmt::format("{}kernel.frequency/{}", values, q)] - 5) < 0.5)
      near_first += found[fmt::format("{}kernel.variance/{}", values, q)];
  }
  EXPECT_NEAR(near_first, 9, 1.5);
  // A sample's entropy follows from the variance that those before it leave.
  const double innovation = 3 * cholesky(Tones().matrix(128))(127, 127);
  EXPECT_NEAR(found["/objective"] / 20'000, -std::log(innovation) - 1.4189, 0.02);
  EXPECT_EQ(Report(succeed("inspect run --json").out)["/objective"], found["/objective"]);
  EXPECT_TRUE(mentions(succeed("inspect run").out, {"20000 samples at 100 Hz"}));
}

TEST_F(Series, AnyNumberOfRanksAgree) {
  const std::string data = " --data a.wav --gaps gaps.csv";
  for (const int ranks : {1, 2, 3}) {
    succeed(fmt::format("{}{} --steps 100 --out run{}", fit, data, ranks), ranks);
    EXPECT_NEAR(summary(fmt::format("run{}", ranks))["/objective"], summary("run1")["/objective"],
                1e-6);
    EXPECT_TRUE(is_close(
        read_archive(fmt::format("run{}/model.h5", ranks)).entries.get<Vector>("targets/0/theta"),
        read_archive("run1/model.h5").entries.get<Vector>("targets/0/theta"), 1e-7));
  }
  for (const std::string& command :
       {"impute" + data, "denoise --noise 0.02" + data, std::string("synthesize --seconds 2.5")}) {
    succeed("series " + command + " --model run1 --out one.csv");
    succeed("series " + command + " --model run1 --out three.csv", 3);
    EXPECT_TRUE(is_close(read_table({"three.csv"}), read_table({"one.csv"}), 1e-12)) << command;
  }
}

TEST_F(Series, AKilledOrStoppedFitResumesBitIdentical) {
  const std::string command = fit + "--data a.wav --gaps gaps.csv --steps 500 --batch-size 8";
  succeed(command + " --out whole", 2);
  for (const int signal : {SIGUSR1, SIGKILL}) {
    const int before = exists("run/summary.json") ? static_cast<int>(summary("run")["/steps"]) : 0;
    Process job(shardgp(command + " --out run --resume --checkpoint-every 4 --memory 20K", 2));
    ASSERT_TRUE(job.wait_until([&] {
      return mentions(read_text("run/history.csv"), {fmt::format("\n{},", before + 20)});
    }));
    job.signal_rank(1, signal);
    // Open MPI returns 128 plus the number of a fatal signal, and MPICH the number alone.
    ASSERT_EQ(job.wait().code % 128, signal == SIGKILL ? SIGKILL : 75);
  }
  EXPECT_TRUE(fails("series fit --out run --resume --block 64", 64, {"--block", "32"}));
  write_text("other.csv", "start,length\n5,5\n");
  EXPECT_TRUE(fails("series fit --out run --resume --gaps other.csv", 65, {"differ"}));
  succeed("series fit --out run --resume --gaps gaps.csv", 2);
  EXPECT_GT(summary("run")["/resumed_from_step"], 30);
  EXPECT_TRUE(same_bytes("run/model.h5", "whole/model.h5"));
  succeed("series fit --config whole/config.ini --out again", 2);
  EXPECT_TRUE(same_bytes("again/model.h5", "whole/model.h5"));
}

TEST_F(Series, ImputeConditionsOnBothSidesExactly) {
  write_archive("model.h5", "model", Tones().model(64).save());
  // The first has all of its samples in one window. The gap of the second is longer than a pair.
  for (const Index gap : {9, 150}) {
    Vector y = Tones().draw(gap + 220, 1);
    y.segment(100, gap).setConstant(NAN);
    if (gap == 9) y[115] = NAN;
    write_csv("y.csv", "y", y);
    succeed("series impute --model model.h5 --data y.csv --refit false --out out.csv");
    series::Estimates exact = Tones().signal(y);
    const Matrix found = read_table({"out.csv"}, {"mean", "variance"});
    EXPECT_TRUE(is_close(found.col(0), y.array().isNaN().select(exact.mean, y), 1e-9));
    exact.variance = y.array().isNaN().select(exact.variance.array() + Tones().noise, 0);
    EXPECT_TRUE(is_close(found.col(1), exact.variance, 1e-9));
  }
}

TEST_F(Series, ARefitFollowsTheLocalPitchAndLoudness) {
  Vector y(8000);
  Tones other;
  other.frequency = {0.12, 0.33};
  y << tones(4000), 0.05 * tones(4000, 1, other);
  write_sound("b.wav", y, 8000, AudioFormat::float32);
  std::string gaps = "start,length\n";
  std::vector<Index> quiet;
  for (Index start = 4200; start < 7900; start += 200) {
    gaps += fmt::format("{},12\n", start);
    for (Index i = 0; i < 12; ++i) quiet.push_back(start + i);
  }
  write_text("gaps.csv", gaps);
  succeed("series fit --block 64 --components 10 --data b.wav --gaps gaps.csv --out run");
  const std::string impute = "series impute --model run --data b.wav --gaps gaps.csv --out out.csv";
  succeed(impute);
  const Matrix local = read_table({"out.csv"})(quiet, Eigen::indexing::all);
  succeed(impute + " --refit false");
  const Matrix global = read_table({"out.csv"})(quiet, Eigen::indexing::all);
  EXPECT_GT(decibels(y(quiet), local.col(0)), decibels(y(quiet), global.col(0)) + 1);
  EXPECT_NEAR(coverage(y(quiet), local), 0.93, 0.06);

  // The global model averages the two halves, so in a gap it has half the loud process's variance.
  // A local one has at most the quiet half's whole variance. That half has about 200 degrees of
  // freedom, so three standard errors of its variance are 30%.
  Vector gap = Vector::Zero(268);
  gap.segment(128, 12).setConstant(NAN);
  const double loud = (Tones().signal(gap).variance.segment(128, 12).mean() + Tones().noise) / 2;
  const double at_most = 1.3 * 0.05 * 0.05 * other.matrix(1)(0, 0);
  EXPECT_LT(local.col(1).mean() / global.col(1).mean(), at_most / loud);
}

TEST_F(Series, WhatAGapHoldsHasNoEffectAndTheRestIsKept) {
  const Matrix clean = read_sound("a.wav");
  Matrix spoilt = clean;
  spoilt.middleRows(1000, 20).setConstant(-1);
  spoilt.middleRows(4000, 150).setZero();
  write_sound("b.wav", spoilt, 8000, 16);
  for (const char* name : {"a", "b"}) {
    succeed(fmt::format("{0} --data {1}.wav --gaps gaps.csv --steps 60 --out {1}", fit, name));
    succeed(fmt::format(
        "series impute --model {0} --data {0}.wav --gaps gaps.csv --out {0}-out.wav", name));
  }
  EXPECT_TRUE(same_bytes("a/model.h5", "b/model.h5"));
  EXPECT_TRUE(same_bytes("a-out.wav", "b-out.wav"));
  const Matrix filled = read_sound("a-out.wav");
  EXPECT_EQ(filled.topRows(1000), clean.topRows(1000));
  EXPECT_GT(decibels(clean.middleRows(1000, 20), filled.middleRows(1000, 20)), 2);

  // The same samples as a table, with text in a gap.
  std::string text = "time,<b>level\n";
  for (Index i = 0; i < clean.rows(); ++i)
    text +=
        fmt::format("{:.6f},{}\n", i / 8000.0, i == 1005 ? "ERROR" : fmt::format("{}", clean(i)));
  write_text("a.csv", text);
  succeed("series impute --model a --data a.csv --gaps gaps.csv --out out.h5 --report r.html");
  EXPECT_LE((read_table({"out.h5"}, {"mean"}) - filled).cwiseAbs().maxCoeff(), 0.5 / 32768);
  EXPECT_TRUE(mentions(read_text("r.html"),
                       {"&#60;b&#62;level", "Spectrum", "Samples 2990 to 3014", "95% band"}));
}

TEST_F(Series, ScatteredMissingValuesAreFittedAndFilled) {
  const Vector y = tones(3000);
  const Vector holed = (uniform_matrix(3000, 1, 2).array() < 0.2).select(NAN, y);
  write_csv("y.csv", "y", holed);
  succeed(fit + "--data y.csv --out run --steps 150");
  succeed("series impute --model run --data y.csv --out out.csv");
  std::vector<Index> holes;
  for (Index i = 0; i < 3000; ++i) {
    if (std::isnan(holed[i])) holes.push_back(i);
  }
  const Matrix found = read_table({"out.csv"})(holes, Eigen::indexing::all);
  EXPECT_GT(decibels(y(holes), found.col(0)), 13);
  EXPECT_NEAR(coverage(y(holes), found), 0.94, 0.04);
}

TEST_F(Series, DenoiseFindsTheNoiseOfEachChannel) {
  Tones pure;
  pure.noise = 1e-6;
  Matrix clean(8000, 2);
  clean << tones(8000, 1, pure), tones(8000, 2, pure);
  const Eigen::Vector2d deviations(0.1, 0.03);
  const Matrix noisy = clean + normal_matrix(8000, 2, 3) * deviations.asDiagonal();
  write_sound("noisy.wav", noisy, 8000, 24);
  succeed("series denoise --data noisy.wav --target 'channel*' --out out.csv");
  for (const Index c : {0, 1}) {
    const std::string name = fmt::format("channel{}_", c + 1);
    const Matrix found = read_table({"out.csv"}, {name + "mean", name + "variance"});
    // The exact posterior under the true process leaves the share `ideal` of the noise's variance.
    // Refitting 40 variances to each frame of 512 samples may leave 40/512 more.
    Tones observed;
    observed.noise = std::pow(deviations[c] / 0.1, 2);
    const double ideal = observed.signal(Vector::Zero(400)).variance[200] / observed.noise;
    EXPECT_GT(decibels(clean.col(c), found.col(0)),
              decibels(clean.col(c), noisy.col(c)) - 10 * std::log10(ideal + 40.0 / 512));
    EXPECT_NEAR(coverage(clean.col(c), found), 0.93, 0.05);
  }
}

TEST_F(Series, DenoiseOfOneFrameIsTheExactPosterior) {
  write_archive("model.h5", "model", Tones().model(64).save());
  Vector y = Tones().draw(100, 1);
  y.segment(40, 5).setConstant(NAN);
  write_csv("y.csv", "y", y);
  succeed(
      "series denoise --model model.h5 --data y.csv --noise learned --refit false --out out.csv");
  const Matrix found = read_table({"out.csv"});
  EXPECT_TRUE(is_close(found.col(0), Tones().signal(y).mean, 1e-9));
  EXPECT_TRUE(is_close(found.col(1), Tones().signal(y).variance, 1e-9));
}

TEST_F(Series, SynthesisIsKeyedByItsSeed) {
  succeed(fit + "--data a.wav --out run");
  const std::string command = "series synthesize --model run --seconds ";
  succeed(command + "4 --out long.wav");
  succeed(command + "1 --out short.wav");
  succeed(command + "1 --seed 1 --out other.wav");
  const Matrix sound = read_sound("long.wav");
  ASSERT_EQ(sound.rows(), 32'000);
  EXPECT_EQ(read_sound("short.wav"), sound.topRows(8000));
  EXPECT_LT(decibels(sound.topRows(8000), read_sound("other.wav")), -2);
  EXPECT_NEAR(sound.squaredNorm() / 32'000 / (read_sound("a.wav").squaredNorm() / 6001), 1, 0.15);
}

TEST_F(Series, AwkwardRecordingsGiveFiniteResults) {
  const Eigen::ArrayXd time = Eigen::ArrayXd::LinSpaced(700, 0, 699);
  Vector pause = tones(700);
  pause.segment(100, 400).setZero();
  const std::map<std::string, Vector> cases = {
      {"silence", Vector::Zero(700)},
      {"constant", Vector::Constant(700, 0.3)},
      {"clipped", (30 * tones(700)).cwiseMax(-1).cwiseMin(1)},
      {"tone", (0.3 * time).sin()},
      {"offset", 1.7e9 + time},
      {"pause", pause},
      {"short", tones(9)}};
  for (const auto& [name, y] : cases) {
    SCOPED_TRACE(name);
    write_sound("y.wav", y, 8000, AudioFormat::float64);
    // Both ends, overlapping, and past the end.
    write_text("gaps.csv", fmt::format("0,2\n1,2\n{},2\n{},50\n", y.size() / 2, y.size() - 1));
    const std::string data = " --data y.wav --gaps gaps.csv";
    EXPECT_TRUE(
        mentions(succeed(fit + "--steps 80 --overwrite --out run" + data).err, {"cut off"}));
    for (const std::string& command : {"impute --report r.html" + data, "denoise" + data,
                                       std::string("synthesize --seconds 0.01")}) {
      succeed("series " + command + " --model run --out out.csv");
      const Matrix found = read_table({"out.csv"});  // which refuses NaN
      EXPECT_GE(found.col(1).minCoeff(), 0);
      EXPECT_LE((found.col(0).array() - y.mean()).abs().maxCoeff(),
                5 * (y.maxCoeff() - y.minCoeff()) + 1e-9)
          << command;
    }
  }
}

TEST_F(Series, ATruncatedFileIsUsedOrRefusedByName) {
  const std::string bytes = read_text("a.wav");
  write_text("cut.wav", bytes.substr(0, 2045));
  EXPECT_TRUE(mentions(succeed(fit + "--data cut.wav --steps 1 --out run").err,
                       {"cut.wav", "1000 samples"}));
  write_text("cut.wav", bytes.substr(0, 30));
  EXPECT_TRUE(fails(fit + "--data cut.wav --out no", 65, {"cut.wav"}));
  write_sound("a.flac", tones(30'000), 8000, 16);
  write_text("cut.flac", read_text("a.flac").substr(0, 35'000));
  EXPECT_TRUE(fails(fit + "--data cut.flac --out no", 65, {"cut.flac", "cut short"}, 2));
  EXPECT_FALSE(exists("no"));
}

TEST_F(Series, TimeStampsGiveTheRateOrAreRefused) {
  Matrix rows(900, 2);
  rows << Vector::LinSpaced(900, 100, 100 + 899 * 0.25), tones(900);
  write_csv("y.csv", "when,y", rows);
  succeed(fit + "--data y.csv --steps 1 --out run");
  EXPECT_EQ(summary("run")["/rate"], 4);
  EXPECT_TRUE(fails("series impute --model run --data a.wav --out o.wav", 65, {"8000", "has 4"}));

  rows.col(0).tail(200).array() += 0.5;
  write_csv("y.csv", "when,y", rows);
  EXPECT_TRUE(fails(fit + "--data y.csv --out no", 65, {"line 702", "uneven", "0.75"}, 2));
  succeed(fit + "--data y.csv --steps 1 --time none --out untimed");
  EXPECT_TRUE(fails("series synthesize --model untimed --seconds 9 --out o.wav", 64, {"--rate"}));
  rows.col(0) = Vector::LinSpaced(900, 10, 11).array().square();
  write_csv("y.csv", "t,y", rows);
  EXPECT_TRUE(fails(fit + "--data y.csv --out no", 65, {"uneven", "drifted"}));

  write_text(
      "y.csv",
      "y,date\n1,2024-02-28T23:00\n3,2024-02-29T00:00\n,2024-02-29T01:00\n2,2024-02-29T02:00\n");
  succeed(fit + "--data y.csv --steps 1 --out dated");
  EXPECT_NEAR(3600 * summary("dated")["/rate"], 1, 1e-6);
}

TEST_F(Series, BadRequestsGetOneClearErrorAndHarmNothing) {
  succeed(fit + "--data a.wav --steps 2 --out run");
  const std::string before = read_text("a.wav");
  const std::string impute = "series impute --model run --data a.wav --gaps gaps.csv --out ";
  for (const char* out : {"./a.wav", "gaps.csv", "o.wav --report a.wav"})
    EXPECT_TRUE(fails(impute + out, 64, {"also an input"}));
  EXPECT_TRUE(fails(impute + "run/model.h5", 64, {"a run's own files"}));
  EXPECT_TRUE(fails("series denoise --data a.wav --out a.wav", 64, {"also an input"}));
  EXPECT_EQ(read_text("a.wav"), before);

  const std::map<std::string, Names> tables = {
      {"start,length\n5,5\n6001,5\n", {"line 3", "past the end"}},
      {"start,length\n0.5,5\n", {"line 2", "whole numbers"}},
      {"start,length\n5,-1\n", {"line 2", "-1"}},
      {"start,end\n5,9\n", {"start and length"}},
      {"start,length\n0,6001\n", {"every sample"}}};
  for (const auto& [text, parts] : tables) {
    write_text("gaps.csv", text);
    EXPECT_TRUE(fails(impute + "o.wav", 65, parts));
  }
  EXPECT_FALSE(exists("o.wav"));
  write_sound("two.wav", normal_matrix(100, 2, 0) / 9, 8000, 16);
  EXPECT_TRUE(
      fails("series denoise --model run --data two.wav --out o.wav", 65, {"channel2", "--target"}));

  write_csv("t.csv", "x,y", normal_matrix(20, 2, 0));
  succeed("train --data t.csv --steps 1 --out table");
  EXPECT_TRUE(
      fails("series impute --model table --data a.wav --out o.wav", 65, {"model of a table"}));
  EXPECT_TRUE(fails("predict --model run --data t.csv --out o.csv", 65, {"model of a series"}));
  EXPECT_TRUE(fails("series fit --data a.wav --out table --resume", 64, {"run of train"}));
  EXPECT_TRUE(fails("train --data t.csv --out run --resume", 64, {"series fit"}));
}

}  // namespace
}  // namespace shardgp::test
