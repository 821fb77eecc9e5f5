#include "support/program.hpp"
#include "support/gpu.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

namespace shardgp::test {
namespace {

std::string rank_file(const std::string& log, int rank) {
  return fmt::format("{}.rank{}", log, rank);
}

}  // namespace

Process::Process(const std::string& command) {
  static int count = 0;
  log_ = std::filesystem::absolute(fmt::format("process{}", ++count));
  std::string shell = "/bin/sh";
  std::string flag = "-c";
  std::string line =
      fmt::format("export LOG={0}; exec </dev/null >{0}.out 2>{0}.err; {1}", log_, command);
  const std::array<char*, 4> words = {shell.data(), flag.data(), line.data(), nullptr};
  if (::posix_spawn(&id_, shell.c_str(), nullptr, nullptr, words.data(), environ) != 0) {
    throw std::runtime_error("cannot start " + command);
  }
}

Process::~Process() {
  if (!is_running()) return;
  ::kill(id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

bool Process::is_running() {
  int status = 0;
  if (!code_ && ::waitpid(id_, &status, WNOHANG) == id_) {
    code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !code_;
}

void Process::signal(int number) {
  if (is_running()) ::kill(id_, number);
}

void Process::signal_rank(int rank, int number) {
  const std::string file = rank_file(log_, rank);
  if (!wait_until([&] { return read_text(file).ends_with('\n'); })) return;
  const int id = std::stoi(read_text(file));
  // Only while it is still one of this command's: its id may have been given to another process.
  if (mentions(read_text(fmt::format("/proc/{}/environ", id)), {"LOG=" + log_ + '\0'}))
    ::kill(id, number);
}

bool Process::wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(10);
  while (is_running()) {
    if (condition()) return true;
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("a process hangs");
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return false;
}

Result Process::wait() {
  wait_until([] { return false; });
  return {code_.value_or(-1), read_text(log_ + ".out"), read_text(log_ + ".err")};
}

std::string on_ranks(int ranks, const std::string& command) {
  // MPI libraries do not free their memory at exit, so only runs without one are checked for leaks.
  // Open MPI's files go into the test's folder, since killed ranks leave them behind.
  return fmt::format(
      "export MPIRUN={} ASAN_OPTIONS=detect_leaks=0 OMPI_MCA_mpi_yield_when_idle=1 "
      "OMPI_MCA_btl_vader_backing_directory=\"$PWD\" OMPI_MCA_btl_sm_backing_directory=\"$PWD\" "
      "OMPI_MCA_orte_tmpdir_base=\"$PWD\" OMPI_MCA_odls_base_sigkill_timeout=0; "
      "exec {}/jobs/local-mpirun.sh {} sh -c 'export RANK=${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}; "
      "echo $$ > $LOG.rank$RANK; exec \"$0\" \"$@\"' {}",
      SHARDGP_MPIRUN, SHARDGP_SOURCE, ranks, command);
}

std::string shardgp(const std::string& arguments, int ranks) {
  std::string command = fmt::format("{} {}", SHARDGP_PROGRAM, arguments);
  for (const std::string verb : {"train ", "predict ", "evaluate "}) {
    if (tests_gpu() && arguments.starts_with(verb))
      command.insert(command.size() - arguments.size() + verb.size(), "--device cuda ");
  }
  return ranks == 0 ? "exec " + command : on_ranks(ranks, command);
}

Result run(const std::string& arguments, int ranks) {
  return Process(shardgp(arguments, ranks)).wait();
}

Result succeed(const std::string& arguments, int ranks) {
  Result result = run(arguments, ranks);
  if (result.code != 0) {
    throw std::runtime_error(
        fmt::format("shardgp {} ended with {}:\n{}", arguments, result.code, result.err));
  }
  return result;
}

::testing::AssertionResult fails(const std::string& arguments, int code, const Names& parts,
                                 int ranks) {
  const Result result = run(arguments, ranks);
  const std::string mark = "shardgp: error:";
  const auto first = result.err.find(mark);
  if (result.code != code || first == std::string::npos || first != result.err.rfind(mark)) {
    return ::testing::AssertionFailure()
           << arguments << " ended with " << result.code << " and said: " << result.err;
  }
  return mentions(result.err, parts);
}

Report::Report(const std::string& json) {
  const auto flat = nlohmann::json::parse(json).flatten();
  for (const auto& [pointer, value] : flat.items()) {
    values_[pointer] = value.is_string() ? value.get<std::string>() : value.dump();
  }
}

const std::string& Report::text(const std::string& pointer) const {
  if (!values_.contains(pointer)) throw std::runtime_error("the JSON has no " + pointer);
  return values_.at(pointer);
}

double Report::operator[](const std::string& pointer) const { return std::stod(text(pointer)); }

Report summary(const std::string& run) { return Report(read_text(run + "/summary.json")); }

Report scores(const std::string& run, const std::string& data) {
  return Report(succeed(fmt::format("evaluate --model {} --data {} --json", run, data)).out);
}

Matrix predictions(const std::string& run, const std::string& data, const Names& columns) {
  succeed(fmt::format("predict --model {} --data {} --out predictions.csv", run, data));
  return read_table({"predictions.csv"}, columns);
}

::testing::AssertionResult same_bytes(const std::string& a, const std::string& b) {
  const std::string bytes = read_text(a);
  if (!bytes.empty() && bytes == read_text(b)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << a << " and " << b << " differ, or are missing";
}

bool exists(const std::string& path) { return std::filesystem::exists(path); }

}  // namespace shardgp::test
