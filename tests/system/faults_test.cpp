#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <iostream>
#include <thread>

#include "support/gpu.hpp"
#include "support/program.hpp"

namespace shardgp::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* svgp = "train --data train.csv --method svgp --inducing 32 --batch-size 100 ";

class Faults : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate friedman --rows 1501 --out train.csv");
  }

  static bool reaches(Process& job, int step) {
    return job.wait_until(
        [&] { return mentions(read_text("run/history.csv"), {fmt::format("\n{},", step)}); });
  }

  static void check_kill_and_resume(const std::string& train, int step) {
    SCOPED_TRACE(train);
    succeed(train + " --out whole --overwrite");
    fs::remove_all("run");
    Process job(shardgp(train + " --out run --checkpoint-every 3"));
    ASSERT_TRUE(reaches(job, step));
    job.signal(SIGKILL);
    ASSERT_EQ(job.wait().code, 128 + SIGKILL);
    succeed(train + " --out run --resume");
    EXPECT_GT(summary("run")["/resumed_from_step"], 0);
    EXPECT_TRUE(same_bytes("run/model.h5", "whole/model.h5"));
    EXPECT_EQ(read_table({"run/history.csv"}, {"step", "objective"}),
              read_table({"whole/history.csv"}, {"step", "objective"}));
  }
};

TEST_F(Faults, AKilledSvgpRunEndsBitIdentical) {
  succeed("generate friedman --rows 100 --seed 1 --out held.csv");
  check_kill_and_resume(svgp, 130);  // until converged
  check_kill_and_resume(
      std::string(svgp) + "--steps 400 --optimizer adam --target y,x1 --validation held.csv", 110);
  check_kill_and_resume(
      fmt::format("{}--steps 400 --likelihood heteroscedastic --memory 20K --threads 2 {}", svgp,
                  tests_gpu() ? "" : "--precision mixed"),
      20);
}

TEST_F(Faults, AKilledLbfgsRunEndsBitIdentical) {
  check_kill_and_resume("train --data train.csv --method sgpr --inducing 20 --steps 120", 25);
}

TEST_F(Faults, AKilledExactRunEndsBitIdentical) {
  succeed("generate friedman --rows 300 --out train.csv");
  check_kill_and_resume("train --data train.csv --method exact", 6);
}

// Kills one rank or both at seeded moments. Every other kill aims at a checkpoint write. A write
// can end before the signal arrives, so the kills go on until some have cut one short.
TEST_F(Faults, RandomKillsLoseNothing) {
  const char* wanted = std::getenv("SHARDGP_TEST_KILLS");
  const int count = wanted != nullptr ? std::stoi(wanted) : 6;
  const std::string train =
      std::string(svgp) + fmt::format("--steps {} --resume", 200 + 20 * count);
  succeed(train + " --out whole", 2);
  const Matrix sequence = uniform_matrix(10 * count, 2, 1);
  const auto is_writing = [] { return mentions(join(drafts_in("run")), {".checkpoint.h5."}); };
  int kills = 0;
  int while_writing = 0;
  for (Index i = 0; (kills < count || while_writing < 2) && i < sequence.rows(); ++i) {
    for (const std::string& draft : drafts_in("run")) fs::remove("run/" + draft);
    fs::remove("run/config.ini");
    Process job(shardgp(train + " --out run --checkpoint-every 2", 2));
    job.signal_rank(1, 0);
    if (i % 5 != 4)
      job.wait_until([] { return exists("run/config.ini"); });  // else during start-up
    std::this_thread::sleep_for(std::chrono::duration<double>(0.08 * sequence(i, 0)));
    if (i % 2 == 1) job.wait_until(is_writing);
    if (sequence(i, 1) < 0.7) job.signal_rank(0, SIGKILL);
    if (sequence(i, 1) > 0.3) job.signal_rank(1, SIGKILL);
    const Result result = job.wait();
    ASSERT_FALSE(mentions(result.err, {"shardgp: "})) << result.err;
    if (result.code == 0) {
      ASSERT_TRUE(same_bytes("run/model.h5", "whole/model.h5"));
      fs::remove_all("run");
      continue;
    }
    ++kills;
    while_writing += is_writing() ? 1 : 0;
  }
  succeed(train + " --out run", 2);
  EXPECT_TRUE(same_bytes("run/model.h5", "whole/model.h5"));
  EXPECT_GE(kills, count);
  EXPECT_GE(while_writing, 2);
  std::cout << kills << " kills, of which " << while_writing << " cut a checkpoint write short\n";
}

TEST_F(Faults, ASignalToAnyOneRankStopsAllWithACheckpoint) {
  const std::string train = std::string(svgp) + "--steps 2500 --resume ";
  succeed(train + "--out whole", 3);
  int step = 0;
  for (const auto& [rank, signal] :
       {std::pair(2, SIGUSR1), std::pair(0, SIGTERM), std::pair(1, SIGINT)}) {
    Process job(shardgp(train + "--out run --checkpoint-every 10", 3));
    ASSERT_TRUE(reaches(job, step + 20));
    job.signal_rank(rank, signal);
    job.signal_rank(rank, signal);
    ASSERT_EQ(job.wait().code, 75);
    const Report run = summary("run");
    EXPECT_EQ(run.text("/status"), "stopped");
    EXPECT_EQ(run.text("/objective"), "null");
    EXPECT_EQ(run["/resumed_from_step"], step);
    step = static_cast<int>(run["/steps"]);
  }
  succeed(train + "--out run", 3);
  EXPECT_TRUE(same_bytes("run/model.h5", "whole/model.h5"));
}

TEST_F(Faults, AStopWithinALongPassAbandonsIt) {
  succeed("generate friedman --rows 500000 --out large.h5");
  // The first step's passes take far longer than the signal does to arrive.
  Process job(shardgp(
      "train --data large.h5 --out run --method sgpr --inducing 600 --inducing-init random", 2));
  ASSERT_TRUE(job.wait_until([] { return exists("run/checkpoint.h5"); }));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  job.signal_rank(1, SIGUSR1);
  EXPECT_EQ(job.wait().code, 75);
  EXPECT_EQ(summary("run")["/steps"], 0);
}

TEST_F(Faults, ATimeLimitStopsEvenWhileLoading) {
  succeed("generate friedman --rows 50000 --out part.csv");
  const std::string train =
      "train --method svgp --inducing 4 --steps 3 --data " + join(Names(60, "part.csv"), " ");
  EXPECT_EQ(run(train + " --out run --max-time 1ms", 2).code, 75);
  EXPECT_TRUE(exists("run/checkpoint.h5"));
  EXPECT_EQ(summary("run").text("/status"), "stopped");
  EXPECT_TRUE(fails("inspect run", 65, {"before its first step"}));
  succeed("train --out run --resume", 2);
  EXPECT_EQ(summary("run")["/rows"], 3e6);
  EXPECT_EQ(summary("run")["/steps"], 3);
}

TEST_F(Faults, ADamagedCheckpointFallsBackToThePreviousOne) {
  succeed(std::string(svgp) + "--steps 50 --checkpoint-every 20 --out run");
  const std::string model = read_text("run/model.h5");
  const auto damage = [](const char* path) { fs::resize_file(path, fs::file_size(path) / 2); };
  damage("run/model.h5");
  EXPECT_TRUE(
      fails("predict --model run --data train.csv --out p.csv", 65, {"run/model.h5 is damaged"}));
  for (int round = 0; round < 2; ++round) {  // the damaged file never replaces the good one
    damage("run/checkpoint.h5");
    EXPECT_TRUE(mentions(succeed("train --out run --resume").err,
                         {"run/checkpoint.h5 is damaged", "checkpoint.prev.h5"}));
    EXPECT_EQ(summary("run")["/resumed_from_step"], 40);
    EXPECT_EQ(read_text("run/model.h5"), model);
  }
  damage("run/checkpoint.h5");
  damage("run/checkpoint.prev.h5");
  EXPECT_TRUE(fails("train --out run --resume", 65, {"checkpoint.h5", "checkpoint.prev.h5"}, 2));
}

TEST_F(Faults, AFileSizeLimitLeavesTheLastCheckpointWhole) {
  succeed(std::string(svgp) + "--steps 10 --out run");
  const std::string checkpoint = read_text("run/checkpoint.h5");
  const Result result =
      Process("ulimit -f 40; " + shardgp("train --out run --resume --steps 20")).wait();
  EXPECT_EQ(result.code, 74);
  EXPECT_TRUE(mentions(result.err, {"cannot write run/checkpoint.h5", "File too large"}));
  EXPECT_EQ(read_text("run/checkpoint.h5"), checkpoint);
}

TEST_F(Faults, AFullDiskGivesExitCode74AndTheRunThenResumes) {
  fs::create_directory("disk");
  const std::string mount = "mount -t tmpfs -o size=4M none disk";
  if (Process("exec unshare --mount " + mount).wait().code != 0)
    GTEST_SKIP() << "this user cannot mount a small disk";
  succeed(std::string(svgp) + "--steps 10 --out first");
  fs::copy("first", "whole");
  succeed("train --out whole --resume --steps 20", 2);
  for (const int free_kib : {0, 8, 16, 60}) {
    const std::string resume = "(" + shardgp("train --out disk/run --resume --steps 20", 2) + ")";
    write_text(
        "job.sh",
        fmt::format(
            "{}; cp -r first disk/run; cat /dev/zero >disk/filler; truncate -s -{}K disk/filler\n"
            "{}; echo \"ended with $?\"; rm disk/filler\n{} && cp disk/run/model.h5 .\n",
            mount, free_kib, resume, resume));
    fs::remove("model.h5");
    const Result result = Process("exec unshare --mount sh job.sh").wait();
    EXPECT_TRUE(mentions(result.out + result.err,
                         {"ended with 74", "No space left", "Resuming from step 10"}))
        << free_kib;
    EXPECT_TRUE(same_bytes("model.h5", "whole/model.h5"));
  }
}

TEST_F(Faults, ALockKeepsASecondJobOut) {
  Process first(shardgp(std::string(svgp) + "--steps 1e9 --out run"));
  ASSERT_TRUE(first.wait_until([] { return exists("run/checkpoint.h5"); }));
  EXPECT_TRUE(fails(std::string(svgp) + "--out run --overwrite", 74, {"locked by another job"}));
  first.signal(SIGTERM);
  EXPECT_EQ(first.wait().code, 75);
}

TEST_F(Faults, ResumingWithOtherDataOrAnotherModelIsRefused) {
  succeed(std::string(svgp) + "--steps 10 --out run --kernel 'rbf + linear'");
  succeed("generate friedman --rows 1501 --seed 1 --out other.csv");
  const std::string resume = "train --out run --resume ";
  EXPECT_TRUE(fails(resume + "--data other.csv", 65, {"other.csv", "differ"}, 2));
  EXPECT_TRUE(fails(resume + "--data train.csv other.csv", 65, {"3002 rows", "1501"}));
  EXPECT_TRUE(fails(resume + "--inducing 33", 64, {"--inducing", "'33'", "'32'"}));
  EXPECT_TRUE(fails(resume + "--kernel rbf", 64, {"--kernel", "'rbf + linear'"}));
  EXPECT_TRUE(fails(resume + "--ignore x2", 64, {"features", "'x2'"}));
  EXPECT_TRUE(fails(resume + "--steps 5", 64, {"already at step 10"}));
  succeed("convert --data train.csv --out moved.h5");
  succeed(resume + "--data moved.h5 --kernel 'RBF+linear' --target 6 --steps 15");
  EXPECT_EQ(summary("run")["/steps"], 15);
}

}  // namespace
}  // namespace shardgp::test
