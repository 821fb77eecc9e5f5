#include <fmt/format.h>

#include <csignal>

#include "support/program.hpp"

// How the program is started, and the limits that it is started under.
namespace shardgp::test {
namespace {

class Launches : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate friedman --rows 2000 --out t.csv");
    succeed("train --data t.csv --out run --inducing 4 --steps 2");
  }

  static Result script_on_ranks(int ranks, const std::string& script) {
    write_text("script.sh", fmt::format("set -e; shardgp={}\n{}", SHARDGP_PROGRAM, script));
    return Process(on_ranks(ranks, "sh script.sh")).wait();
  }

  // Runs a script of jobs/ with stand-ins for SLURM's commands, which note their arguments.
  static Result job_script(const std::string& line, const std::string& srun_does = "") {
    std::filesystem::create_directory("bin");
    for (const std::string name : {"srun", "mpirun", "scontrol"}) {
      write_text("bin/" + name, fmt::format("#!/bin/sh\necho {} \"$@\"\n{}\n", name,
                                            name == "srun" ? srun_does : ""));
      std::filesystem::permissions("bin/" + name, std::filesystem::perms::owner_all);
    }
    return Process(fmt::format(
                       "PATH=$PWD/bin:$PATH SLURM_JOB_ID=7 jobs={}/jobs; export SLURM_JOB_ID; {}",
                       SHARDGP_SOURCE, line))
        .wait();
  }
};

TEST_F(Launches, CommandsThatNeedNoMpiDoNotStartIt) {
  const Result result = script_on_ranks(
      2,
      "$shardgp --version; $shardgp --version; $shardgp train --help; $shardgp inspect run\n"
      "$shardgp train --data t.csv --out two --inducing 4 --steps 2");
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_EQ(result.out.find("Usage:"), result.out.rfind("Usage:"));
  EXPECT_EQ(summary("two")["/ranks"], 2);
}

TEST_F(Launches, AScriptUnderMpirunCanRunSeveralCommandsAlone) {
  const std::string twice =
      "for i in a b; do $shardgp predict --model run --data t.csv --out "
      "$i$OMPI_COMM_WORLD_RANK$PMI_RANK.csv; done";
  EXPECT_EQ(script_on_ranks(1, twice).code, 0);
  const Result result = script_on_ranks(2, "export SHARDGP_USE_MPI=false; " + twice);
  EXPECT_EQ(result.code, 0);
  EXPECT_EQ(result.err, "");
  EXPECT_TRUE(same_bytes("a0.csv", "b1.csv"));
  EXPECT_TRUE(mentions(Process("export SHARDGP_USE_MPI=maybe; " + shardgp("--version")).wait().err,
                       {"SHARDGP_USE_MPI", "'maybe'"}));
}

TEST_F(Launches, ASimulationUnderMpiCanCallTheCommand) {
  const std::string simulation =
      fmt::format("{} '{} predict --model run --data t.csv --out p$RANK.csv'", SHARDGP_SIMULATION,
                  SHARDGP_PROGRAM);
  const Result result = Process(on_ranks(2, simulation)).wait();
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_TRUE(same_bytes("p0.csv", "p1.csv"));
}

// Each MPI reads only its own launcher's variables, so one of these two is another's.
TEST_F(Launches, AnotherMpisLauncherGetsAWarning) {
  const bool is_open_mpi = mentions(succeed("--version").out, {"Open MPI"});
  const Result result =
      Process(
          fmt::format("export {} ASAN_OPTIONS=detect_leaks=0; {}",
                      is_open_mpi ? "PMI_SIZE=2 PMI_RANK=0" : "OMPI_COMM_WORLD_SIZE=2 PMIX_RANK=0",
                      shardgp("predict --model run --data t.csv --out p.csv")))
          .wait();
  EXPECT_EQ(result.code, 0);
  EXPECT_TRUE(mentions(result.err, {"2 processes", "another MPI"}));
}

TEST_F(Launches, TheMemoryEstimateCountsEveryClassAndThePointsOfAFile) {
  Matrix cells = uniform_matrix(1000, 2, 1);
  cells.col(1) = (50 * cells.col(0)).array().floor();
  write_csv("classes.csv", "x,y", cells);
  const std::string train = "train --out other --steps 1 --memory 64M ";
  EXPECT_TRUE(fails(train + "--data classes.csv --likelihood softmax --inducing 300", 64,
                    {"--memory allows"}, 2));
  EXPECT_TRUE(fails(train + "--data t.csv --inducing-file t.csv", 64, {"--memory allows"}));
  EXPECT_FALSE(exists("other"));
}

TEST_F(Launches, RanksInOneControlGroupShareItsLimit) {
  if (Process("exec unshare --mount mount -t tmpfs none /sys/fs/cgroup").wait().code != 0)
    GTEST_SKIP() << "this user cannot imitate a control group";
  const auto limited = [](int ranks) {
    write_text("job.sh",
               "mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/memory\n"
               "echo 200000000 | tee /sys/fs/cgroup/memory.max "
               ">/sys/fs/cgroup/memory/memory.limit_in_bytes\n" +
                   shardgp("train --data t.csv --out other --overwrite --inducing 600 --steps 0 "
                           "--inducing-init random",
                           ranks));
    return Process("exec unshare --mount sh job.sh").wait();
  };
  EXPECT_EQ(limited(1).code, 0);
  const Result four = limited(4);
  EXPECT_EQ(four.code, 64);
  EXPECT_TRUE(mentions(four.err, {"4 ranks together", "control group"}));
}

TEST_F(Launches, UnderALimitOnAddressSpaceItRunsOrIsRefused) {
#ifdef SHARDGP_SANITIZED
  GTEST_SKIP() << "the sanitizer itself needs terabytes of address space";
#endif
  std::map<int, int> endings;
  for (int megabytes = 250; megabytes <= 850; megabytes += 50) {
    for (const char* command : {"train --data t.csv --out other --overwrite --inducing 500 "
                                "--inducing-init random --steps 1 --threads 2",
                                "predict --model run --data t.csv --out p.csv"}) {
      const Result result = Process(fmt::format("ulimit -v {}000; exec timeout -s KILL 60 {} {}",
                                                megabytes, SHARDGP_PROGRAM, command))
                                .wait();
      ++endings[result.code];
      ASSERT_TRUE(result.code == 0 || (result.code == 64 && mentions(result.err, {"ulimit"})))
          << megabytes << " MB gave " << result.code << ": " << result.err;
    }
  }
  EXPECT_GT(endings[0], 0);
  EXPECT_GT(endings[64], 0);
}

TEST_F(Launches, TheJobScriptsTakeSlurmsPluginFromOneVariable) {
  for (const std::string script : {"array", "predict", "requeue", "srun", "threads"}) {
    const std::string line = "bash $jobs/" + script + ".sbatch --out run";
    EXPECT_TRUE(mentions(job_script(line).out, {"srun --mpi=pmix "}));
    EXPECT_TRUE(mentions(job_script("SLURM_MPI_TYPE=pmi2 " + line).out, {"srun --mpi=pmi2 "}));
  }
  // Open MPI 5.0.5 takes the program's options for its own unless it has been given one.
  EXPECT_TRUE(
      mentions(job_script("SLURM_NTASKS=4 bash $jobs/mpirun.sbatch").out, {"mpirun -np 4 "}));
}

TEST_F(Launches, AJobStopsRequeueingWhenItsLaunchesMakeNoProgress) {
  write_text("job.ini", "Out = \"run\"  # here\n");
  for (const std::string arguments : {"--out run", "--out=run", "--config job.ini"}) {
    const auto requeues = [&](const char* srun_does) {
      return static_cast<bool>(
          mentions(job_script("bash $jobs/requeue.sbatch " + arguments, srun_does).out,
                   {"scontrol requeue 7"}));
    };
    const char* crashes = "exit 137";
    EXPECT_TRUE(requeues(crashes) && requeues(crashes));
    EXPECT_TRUE(requeues("echo more >>run/checkpoint.h5; exit 137"));
    EXPECT_TRUE(requeues(crashes) && requeues("exit 75"));
    EXPECT_FALSE(requeues(crashes)) << arguments;
  }
}

// When a rank is killed, MPI may abort another with a code of its own, such as 17 in Open MPI.
TEST_F(Launches, AJobIsRequeuedAfterAnyFailureButAnErrorThatShardgpReports) {
  for (const auto& [codes, requeues] : {std::pair(std::vector{1, 17, 75, 137, 141}, true),
                                        {std::vector{0, 64, 65, 66, 70, 74}, false}}) {
    for (const int code : codes) {
      const Result result = job_script("MAX_STALLED=100 bash $jobs/requeue.sbatch --out run",
                                       fmt::format("exit {}", code));
      EXPECT_EQ(static_cast<bool>(mentions(result.out, {"scontrol requeue 7"})), requeues) << code;
      EXPECT_EQ(result.code, code);
    }
  }
}

}  // namespace
}  // namespace shardgp::test
