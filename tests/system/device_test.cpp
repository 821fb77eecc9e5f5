#include <fmt/format.h>

#include "support/program.hpp"

// `--device cuda` through the program.
namespace shardgp::test {
namespace {

class Devices : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate borehole --rows 403 --out t.csv");
  }

  const std::string train_ = "train --data t.csv --inducing 12 --restarts 1 --resume ";
};

TEST_F(Devices, ARunMovesBetweenTheCpuAndTheGpu) {
  for (const std::string method : {"--method svgp --batch-size 97 --holdout 0.1",
                                   "--optimizer adam --likelihood student-t", "--method fitc"}) {
    const std::string train = train_ + method;
    std::filesystem::remove_all("cpu");
    std::filesystem::remove_all("mixed");
    succeed(train + " --out cpu --steps 3");
    succeed(train + " --out cpu --steps 6");
    succeed(train + " --out cpu --steps 9");
    succeed(train + " --out mixed --steps 3 --device cuda");
    EXPECT_FALSE(mentions(read_text("mixed/config.ini"), {"device"}));
    succeed(train + " --out mixed --steps 6");
    succeed(train + " --out mixed --steps 9 --device cuda", 2);
    EXPECT_TRUE(
        is_close(predictions("mixed --device cuda", "t.csv"), predictions("cpu", "t.csv"), 1e-9))
        << method;
    EXPECT_NEAR(summary("mixed")["/objective"] / summary("cpu")["/objective"], 1, 1e-9) << method;
  }
}

TEST_F(Devices, TheDefaultMethodIsOneThatRunsThereAndReportsWork) {
  succeed("train --data t.csv --out run --restarts 1 --steps 2 --device cuda");
  EXPECT_EQ(summary("run").text("/method"), "sgpr");
  succeed("evaluate --model run --data t.csv --device cuda --report report.html --threads 2", 2);
  EXPECT_TRUE(exists("report.html"));
  EXPECT_NEAR(scores("run --device cuda", "t.csv")["/targets/flow/nlpd"],
              scores("run", "t.csv")["/targets/flow/nlpd"], 1e-7);
}

TEST_F(Devices, WhatTheGpuCannotDoIsRefusedBeforeTheTableIsRead) {
  const std::string train = "train --data absent.csv --out refused --device cuda ";
  for (const std::string method : {"exact", "deep", "neighbours"})
    EXPECT_TRUE(fails(train + "--method " + method, 64, {"--device cuda", method, "svgp"}));
  EXPECT_TRUE(fails(train + "--precision mixed", 64, {"float64", "--precision double"}));
  EXPECT_TRUE(fails("train --data t.csv --out run --device gpu", 64, {"--device", "cuda"}));
  succeed("train --data t.csv --out run --restarts 1 --steps 1");
  const std::string predict = "predict --model run --data absent.csv --out p.csv --device cuda";
  EXPECT_TRUE(fails(predict, 64, {"exact"}, 2));
  EXPECT_TRUE(fails(predict + " --gradient", 64, {"--gradient"}));
}

// These need the host build, which can be told to misbehave.
class FaultyDevices : public Devices {
 protected:
  // Runs the command on three ranks, with a variable set on the last alone.
  static Result with_fault(const std::string& variable, const std::string& arguments) {
    std::string command = shardgp(arguments + " --device cuda", 3);
    command.insert(command.find("exec \"$0\""),
                   fmt::format("export SHARDGP_CUDA_MODULE={}; [ $RANK != 2 ] || export {}; ",
                               SHARDGP_HOST_BACKEND, variable));
    return Process(command).wait();
  }

  static ::testing::AssertionResult stops(const std::string& variable, const std::string& arguments,
                                          int code, const Names& parts) {
    const Result result = with_fault(variable, arguments);
    if (result.code != code || result.err.find(parts[0]) != result.err.rfind(parts[0]))
      return ::testing::AssertionFailure() << result.code << ": " << result.err;
    return mentions(result.err, parts);
  }
};

TEST_F(FaultyDevices, WhatOneRankLacksStopsAllWithOneMessage) {
  const std::string train = train_ + "--out run --steps 2";
  EXPECT_TRUE(stops("SHARDGP_CUDA_MODULE=/absent.so", train, 64, {"cannot be loaded", "nvcc"}));
  EXPECT_TRUE(stops("SHARDGP_CUDA_MODULE=libm.so.6", train, 64, {"is not the CUDA module"}));
  EXPECT_TRUE(stops("HOST_BACKEND_DEVICES=0", train, 64, {"no GPU was found", "--device cpu"}));
  EXPECT_TRUE(
      stops("HOST_BACKEND_FREE=1e6", train, 64, {"3 ranks together need", "GPU 0", "free"}));
  EXPECT_FALSE(exists("run/checkpoint.h5"));
}

// The self-check's arrays have 12 × 200 numbers, and a third of the batch needs 12 × 1,000.
TEST_F(FaultyDevices, MemoryThatRunsOutInAStepLosesNothing) {
  succeed("generate borehole --rows 4000 --out t.csv");
  const std::string train = train_ + "--out run --batch-size 3000 --steps ";
  succeed(train + "2");
  EXPECT_TRUE(stops("HOST_BACKEND_LARGEST=11000", train + "4", 70, {"has no room for another"}));
  succeed(train + "4");
  EXPECT_EQ(summary("run")["/resumed_from_step"], 2);
}

TEST_F(FaultyDevices, AnErrorOfOnePartInAMillionStopsTheRun) {
  const std::string fault = "HOST_BACKEND_ERROR=1e-6";
  for (const std::string method : {"svgp", "sgpr"}) {
    EXPECT_TRUE(
        stops(fault, train_ + "--out run --method " + method, 70, {"fails its self-check"}));
    EXPECT_FALSE(exists("run/model.h5"));
  }
  succeed(train_ + "--out run --steps 2");
  EXPECT_TRUE(stops(fault, "predict --model run --data t.csv --out p.csv", 70, {"self-check"}));
  EXPECT_FALSE(exists("p.csv"));
}

TEST_F(FaultyDevices, RanksTakeTheGpusOfTheirNodeInTurn) {
  succeed("generate borehole --rows 30000 --out t.h5");
  const std::string train =
      "train --data t.h5 --inducing 12 --restarts 1 --steps 1 --out run --overwrite";
  EXPECT_TRUE(mentions(with_fault("HOST_BACKEND_DEVICES=2", train).out,
                       {"3 ranks on 1 GPU,", "for each of the 3 GPUs"}));
  EXPECT_TRUE(mentions(with_fault("HOST_BACKEND_DEVICES=3", train + " --batch-size scaled").out,
                       {"3 ranks on 2 GPUs", "6144 rows, to suit 3 GPUs"}));
}

}  // namespace
}  // namespace shardgp::test
