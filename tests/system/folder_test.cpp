#include <fmt/format.h>

#include <csignal>

#include "archives/archive.hpp"
#include "support/program.hpp"

// Ordinary mistakes around a run's folder must lose neither a model nor an input.
namespace shardgp::test {
namespace {

constexpr const char* small_svgp = "--method svgp --inducing 8 --batch-size 50 ";

class Folders : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    succeed("generate friedman --rows 300 --out t.csv");
  }

  const std::string train = std::string("train --data t.csv --out run ") + small_svgp;
  const std::string sweep = "sweep --data t.csv --out s --steps 10 ";
  // Reading this many rows outlasts a time limit of a millisecond.
  const std::string stops_while_loading =
      " --max-time 1ms --data " + join(Names(200, "t.csv"), " ");
};

TEST_F(Folders, AnOverwriteThatFailsLeavesTheOldRunAsItWas) {
  succeed(train + "--steps 20");
  const auto before = contents_of("run");
  for (const char* mistake :
       {"--target typo", "--kernel 'rbf(variance=1e308) * rbf(variance=1e308)'"}) {
    EXPECT_NE(run(train + "--overwrite " + mistake).code, 0);
    EXPECT_EQ(contents_of("run"), before) << mistake;
  }
  succeed("train --out run --resume --steps 30");
  EXPECT_EQ(summary("run")["/resumed_from_step"], 20);
}

TEST_F(Folders, AStoppedOverwriteKeepsTheOldModelUntilItHasItsOwn) {
  succeed(train + "--steps 20");
  const std::string model = read_text("run/model.h5");
  const Matrix before = predictions("run", "t.csv");
  for (const char* start : {small_svgp, "--init-from run "}) {
    EXPECT_EQ(
        run(std::string("train --out run --overwrite --steps 5 ") + start + stops_while_loading, 2)
            .code,
        75);
    EXPECT_EQ(read_text("run/model.h5"), model);
    EXPECT_EQ(predictions("run", "t.csv"), before);
    EXPECT_TRUE(mentions(succeed("inspect run").err, {"has no model yet"}));
  }
  succeed("train --out run --resume");
  EXPECT_EQ(summary("run")["/rows"], 60'000);
  EXPECT_EQ(summary("run")["/steps"], 5);
  EXPECT_EQ(read_table({"run/history.csv"}, {"step"}).size(), 5);
  EXPECT_FALSE(exists("run/.pending"));
}

// The job can be killed between any two of the renames that put a new run in the old one's place.
TEST_F(Folders, AnOverwriteThatIsCutShortIsReadAndFinishedAsTheNewRun) {
  succeed(std::string("train --data t.csv --out old --steps 40 ") + small_svgp);
  succeed(std::string("train --data t.csv --out new --steps 20 --seed 1 ") + small_svgp);
  const Matrix expected = predictions("new", "t.csv");
  const Names moves = {"config.ini", "history.csv", "checkpoint.prev.h5", "checkpoint.h5",
                       "model.h5"};
  for (std::size_t done = 0; done <= moves.size(); ++done) {
    std::filesystem::remove_all("run");
    std::filesystem::copy("old", "run");
    std::filesystem::copy("new", "run/.pending");
    if (done > 0) std::filesystem::remove("run/model.h5");
    for (std::size_t i = 0; i < done; ++i)
      std::filesystem::rename("run/.pending/" + moves[i], "run/" + moves[i]);
    EXPECT_EQ(predictions("run", "t.csv"), expected) << done;
    succeed("train --out run --resume");
    EXPECT_TRUE(same_bytes("run/model.h5", "new/model.h5")) << done;
    EXPECT_FALSE(exists("run/.pending"));
  }
}

TEST_F(Folders, NoRunReplacesATableThatItReads) {
  const std::string table = read_text("t.csv");
  for (const char* name : {"history.csv", "config.ini", "summary.json"}) write_text(name, table);
  std::filesystem::create_directory("linked");
  std::filesystem::create_symlink("../t.csv", "linked/history.csv");
  std::filesystem::create_directories("s/sgpr-4");
  write_text("s/sweep.csv", table);
  write_text("s/sgpr-4/history.csv", table);
  const auto before = contents_of(".");
  for (const char* command :
       {"train --data history.csv --out .", "train --data t.csv --validation summary.json --out .",
        "train --data t.csv --inducing-file config.ini --out .", "train --data t.csv --out linked",
        "series fit --data history.csv --out .",
        "series fit --data t.csv --gaps history.csv --out .",
        "sweep --data s/sweep.csv --out s --inducing 2",
        "sweep --data s/sgpr-4/history.csv --out s --inducing 2,4 --method sgpr"}) {
    EXPECT_TRUE(fails(std::string(command) + " --overwrite", 64, {"an input"}));
  }
  EXPECT_EQ(contents_of("."), before);
}

TEST_F(Folders, ANewRunReplacesAUsersOwnFilesOnlyWithOverwrite) {
  succeed(train + "--steps 2");
  for (const char* name : {"config.ini", "history.csv", "summary.json", "sweep.csv", "sweep.svg"}) {
    std::filesystem::create_directory("mine");
    // A config file that began as a copy of another run's is still the user's own.
    write_text(std::string("mine/") + name, read_text("run/config.ini") + "# my notes\n");
    const auto before = contents_of("mine");
    const std::string command = std::string(name[1] == 'w' ? "sweep" : "train") +
                                " --data t.csv --out mine --inducing 4 --steps 2";
    for (const char* more : {"", " --resume"})
      EXPECT_TRUE(fails(command + more, 64, {std::string("mine/") + name, "--overwrite"}));
    EXPECT_EQ(contents_of("mine"), before);
    succeed(command + " --overwrite");
    std::filesystem::remove_all("mine");
  }
  for (const char* name : {"model.h5", "checkpoint.h5", "checkpoint.prev.h5"})
    std::filesystem::remove(std::string("run/") + name);
  succeed(train + "--steps 2");  // what remains is a run's, and not the user's
}

TEST_F(Folders, AnOutputReplacesAnEarlierOutputButNoRunsFiles) {
  succeed(train + "--steps 2");
  succeed(sweep + "--inducing 2");
  std::filesystem::copy("run", "other");
  std::filesystem::copy("run/model.h5", "saved.h5");
  const auto before = contents_of(".");
  for (const char* out : {"other/model.h5", "other/history.csv", "saved.h5", "s/sweep.csv"}) {
    for (const char* command :
         {"predict --model run --data t.csv --out ", "convert --data t.csv --out ",
          "generate friedman --rows 3 --out ", "evaluate --model run --data t.csv --report "})
      EXPECT_TRUE(fails(std::string(command) + out, 64, {out, "choose another name"}));
  }
  EXPECT_EQ(contents_of("."), before);
  for (const char* out : {"run/p.csv", "run/p.csv", "p.h5", "p.h5"})
    succeed(std::string("predict --model run --data t.csv --out ") + out);
}

TEST_F(Folders, AFolderMeansItsNewestState) {
  succeed(train + "--steps 5");
  Process job(shardgp("train --out run --resume --steps 1e9 --checkpoint-every 50"));
  ASSERT_TRUE(job.wait_until([] { return mentions(read_text("run/history.csv"), {"\n101,"}); }));
  job.signal(SIGKILL);
  job.wait();
  EXPECT_EQ(predictions("run", "t.csv"), predictions("run/checkpoint.h5", "t.csv"));
  EXPECT_TRUE(mentions(succeed("evaluate --model run --data t.csv").err, {"newer than model.h5"}));
}

TEST_F(Folders, AStopWithoutANewStepKeepsTheFinishedModel) {
  succeed(train + "--steps 5");
  const std::string model = read_text("run/model.h5");
  EXPECT_EQ(run("train --out run --resume --steps 1e9 --max-time 1ms").code, 75);
  EXPECT_EQ(read_text("run/model.h5"), model);
}

TEST_F(Folders, TwoWritersOfOnePathNeverMixAndADeadOnesDraftGoes) {
  succeed(train + "--steps 2");
  succeed("generate friedman --rows 400000 --out large.h5");
  succeed("predict --model run --data large.h5 --out expected.csv");
  const std::string predict = "predict --model run --out p.csv --data ";
  const auto has_draft = [] { return !drafts_in(".").empty(); };
  Process slow(shardgp(predict + "large.h5"));
  ASSERT_TRUE(slow.wait_until(has_draft));
  slow.signal(SIGSTOP);
  succeed(predict + "t.csv");
  EXPECT_EQ(read_table({"p.csv"}).rows(), 300);
  slow.signal(SIGCONT);
  EXPECT_EQ(slow.wait().code, 0);
  EXPECT_TRUE(same_bytes("p.csv", "expected.csv"));

  Process killed(shardgp(predict + "large.h5"));
  ASSERT_TRUE(killed.wait_until(has_draft));
  killed.signal(SIGKILL);
  killed.wait();
  // Writers on other nodes count as alive for a day after their last write.
  const std::string elsewhere = ".q.csv.0123456789abcdef-1-00000000.draft";
  const std::string stale = ".q.csv.0123456789abcdef-2-00000000.draft";
  for (const std::string& name : {elsewhere, stale}) write_text(name, "");
  std::filesystem::last_write_time(
      stale, std::filesystem::last_write_time(stale) - std::chrono::hours(25));
  succeed("predict --model run --data t.csv --out another.csv");
  EXPECT_EQ(drafts_in("."), Names{elsewhere});
}

TEST_F(Folders, ASweepThatFailsLeavesTheOldSweepAsItWas) {
  succeed(sweep + "--inducing 2,4");
  const auto before = contents_of("s");
  EXPECT_TRUE(fails(sweep + "--inducing 2,4 --overwrite --target typo", 64, {"typo"}));
  EXPECT_TRUE(fails("sweep --data typo.csv --out s --inducing 1,2,4 --overwrite", 66, {"typo"}, 2));
  EXPECT_EQ(contents_of("s"), before);
}

TEST_F(Folders, AResumedSweepDoesNotTakeOverTheRunsThatItOverwrites) {
  succeed(sweep + "--inducing 2,4 --seed 1");
  const auto before = contents_of("s");
  EXPECT_EQ(run(sweep + "--inducing 2,4 --overwrite --max-time 1ms").code, 75);
  for (const char* file : {"s/sweep.csv", "s/auto-2/model.h5", "s/auto-4/model.h5"})
    EXPECT_EQ(read_text(file), before.at(file));
  succeed(sweep + "--inducing 2,4 --resume");
  succeed("sweep --data t.csv --out whole --steps 10 --inducing 2,4");
  EXPECT_TRUE(same_bytes("s/auto-4/model.h5", "whole/auto-4/model.h5"));
}

TEST_F(Folders, DeletingTheStartOfAnOverwriteReturnsToTheOldSweep) {
  succeed(sweep + "--inducing 2,4 --kernel rbf");
  const Matrix before = predictions("s/auto-4", "t.csv");
  EXPECT_EQ(run("sweep --out s --inducing 2,4 --overwrite" + stops_while_loading).code, 75);
  std::filesystem::remove_all("s/auto-2/.pending");
  succeed("sweep --out s --inducing 2,4 --resume");
  EXPECT_EQ(predictions("s/auto-4", "t.csv"), before);
}

TEST_F(Folders, AResumedSweepGivesItsOptionsToTheRunsThatItStarts) {
  succeed(sweep + "--inducing 2 --seed 3 --holdout 0.3");
  succeed("sweep --out s --inducing 2,4 --resume", 2);
  succeed("sweep --data t.csv --out whole --steps 10 --inducing 2,4 --seed 3 --holdout 0.3");
  EXPECT_TRUE(
      is_close(predictions("s/auto-4", "t.csv"), predictions("whole/auto-4", "t.csv"), 1e-6));

  std::filesystem::create_directory("s/auto-8");
  write_text("s/auto-8/start.h5", "mine");
  EXPECT_TRUE(fails("sweep --out s --inducing 2,4,8 --resume", 64, {"start.h5", "no sweep wrote"}));
}

TEST_F(Folders, AResumedSweepTakesSmallerAndLargerSizes) {
  const std::string both = sweep + "--method sgpr,exact --inducing ";
  succeed(both + "4,8");
  const auto theta = [] {
    return read_archive("s/sgpr-8/model.h5").entries.get<Vector>("targets/0/theta");
  };
  const Vector before = theta();
  succeed(both + "2,4,6,8,10 --resume", 2);
  EXPECT_EQ(read_table({"s/sweep.csv"}, {"inducing"}), (Vector{{2, 4, 6, 8, 10, 270}}));
  EXPECT_EQ(theta(), before);
}

TEST_F(Folders, NoBreakSpacesInNamesSurviveTheConfigFile) {
  write_csv("my\u00A0data.csv", "a\u00A0b,a b,y", normal_matrix(30, 3, 1));
  succeed("train --data my\u00A0data.csv --features a\u00A0b --out my\u00A0run --steps 3");
  const std::string model = read_text("my\u00A0run/model.h5");
  succeed("train --config my\u00A0run/config.ini --overwrite");
  EXPECT_EQ(read_text("my\u00A0run/model.h5"), model);
  EXPECT_FALSE(exists("my run"));

  std::string pasted =
      "data = t.csv # ours\nout = run\nfeatures = x1, x2\nsteps = 1\n"
      "kernel = rbf( variance = 2 ) + linear\nmax-time = 2 h\nmemory = 1 G\n";
  for (std::size_t at = 0; (at = pasted.find(' ', at)) != std::string::npos;)
    pasted.replace(at, 1, "\u00A0");
  write_text("pasted.ini", pasted);
  succeed("train --config pasted.ini");
  EXPECT_EQ(summary("run").text("/features/1"), "x2");
}

}  // namespace
}  // namespace shardgp::test
