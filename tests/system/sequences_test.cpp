#include <fmt/format.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "job/run_files.hpp"
#include "support/program.hpp"

// Random sequences of what users do to one folder. After each action the last finished model, or a
// newer state, still predicts, and no input has changed.
namespace shardgp::test {
namespace {

// Every new run has a seed of its own, higher than all before, so a state's seed and steps say how
// new it is.
struct Age {
  Index seed = -1;
  Index steps = 0;
  bool operator>=(const Age& other) const {
    return std::pair(seed, steps) >= std::pair(other.seed, other.steps);
  }
};

class Sequence {
 public:
  explicit Sequence(std::uint64_t seed) : dice_(uniform_matrix(2000, 1, seed)) {
    std::filesystem::remove_all("f");
    std::filesystem::create_directory("f");
    succeed("generate friedman --rows 200 --out f/a.csv");
    succeed("generate friedman --rows 250 --seed 1 --out f/b.csv");
    inputs_ = contents_of("f");
  }

  void act_and_check() {
    const std::string command = choose_command();
    SCOPED_TRACE(log_ += '\n' + command);
    const Result result = launch(command);
    ++endings[result.code];
    ASSERT_TRUE(result.code != 70 &&
                (result.code < 128 || result.code == 128 + SIGKILL || result.code == 128 + SIGTERM))
        << result.code << result.err;
    for (const auto& [path, bytes] : inputs_) ASSERT_EQ(read_text(path), bytes);
    for (const char* folder : {"f", "f/svgp-4", "f/svgp-6"}) check(folder);
  }

  std::map<int, int> endings;

 private:
  double roll() { return dice_(rolls_++); }
  std::string one_of(const Names& choices) {
    return choices[static_cast<std::size_t>(roll() * static_cast<double>(choices.size()))];
  }

  std::string choose_command() {
    ++actions_;
    const std::string steps = fmt::format(" --out f --checkpoint-every {} --steps {}",
                                          one_of({"3", "1m"}), 30 + 10 * actions_);
    const std::string data = one_of({" --data f/a.csv", " --data f/b.csv"});
    const std::string fresh = fmt::format("{} --batch-size 50 --seed {}", steps, actions_);
    const std::string train = "train --inducing 6" + fresh;
    const std::string sweep = "sweep --method svgp --inducing 4,6" + data;
    if (roll() < 0.75) {
      return one_of({train + data, train + data + " --overwrite",
                     train + data + " --overwrite --init-from f", "train --resume" + steps,
                     "train --resume" + steps, sweep + fresh + " --overwrite",
                     sweep + steps + " --batch-size 50 --resume"});
    }
    return one_of(
        {train + " --overwrite --data f/typo.csv", train + " --overwrite --data f/history.csv",
         train + data + " --overwrite --target typo",
         train + data + " --overwrite --kernel 'rbf(variance=1e308) * rbf(variance=1e308)'",
         sweep + fresh + " --overwrite --target typo", "train --resume --kernel rbf" + steps,
         "predict --model f --data f/a.csv --out " + one_of({"f/a.csv", "f/model.h5"})});
  }

  // Half of the commands are stopped or killed, at a moment within about the time that they take.
  Result launch(const std::string& command) {
    const double fate = roll();
    const double moment = roll();
    const auto began = std::chrono::steady_clock::now();
    Process job(shardgp(command));
    if (fate < 0.5) {
      std::this_thread::sleep_for(moment * usual_time_);
      job.signal(fate < 0.3 ? SIGKILL : SIGTERM);
      log_ += fate < 0.3 ? "  (killed)" : "  (stopped)";
    }
    Result result = job.wait();
    if (result.code == 0) usual_time_ = std::chrono::steady_clock::now() - began;
    return result;
  }

  // Not only a finished model: whatever once predicted must never give way to anything older.
  void check(const std::string& folder) {
    Age& newest = newest_[folder];
    if (newest.seed < 0 && !holds_model(folder)) return;
    ASSERT_TRUE(predictions(folder, "f/a.csv").allFinite()) << folder;
    const StateDict state = read_model(folder, [](const std::string&) {}).entries;
    const Age age{state.get<Index>("intake/seed"), steps_in(state)};
    // A sweep that is resumed without a seed starts its missing runs with seed 0.
    ASSERT_TRUE(age >= newest || (age.seed == 0 && folder != "f")) << folder;
    newest = age;
  }

  Matrix dice_;
  Index rolls_ = 0;
  int actions_ = 0;
  std::chrono::duration<double> usual_time_{0.05};
  std::string log_;
  std::map<std::string, std::string> inputs_;
  std::map<std::string, Age> newest_;
};

using Sequences = InFolder;

TEST_F(Sequences, OfRandomActionsLoseNoModelAndChangeNoInput) {
  const char* wanted = std::getenv("SHARDGP_TEST_SEQUENCES");
  std::map<int, int> endings;
  for (int seed = 0; seed < (wanted != nullptr ? std::stoi(wanted) : 3); ++seed) {
    Sequence sequence(seed);
    for (int i = 0; i < 25; ++i) ASSERT_NO_FATAL_FAILURE(sequence.act_and_check());
    for (const auto& [code, count] : sequence.endings) endings[code] += count;
  }
  for (const auto& [code, count] : endings) std::cout << count << " ended with " << code << '\n';
  for (const int code : {0, 64, 128 + SIGKILL}) EXPECT_GT(endings[code], 0);
}

}  // namespace
}  // namespace shardgp::test
