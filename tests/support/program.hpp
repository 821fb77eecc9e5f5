#pragma once

#include <sys/types.h>

#include <map>
#include <optional>

#include "support/folder.hpp"
#include "support/numbers.hpp"

/// Running the real program, alone or through mpirun.
namespace shardgp::test {

struct Result {
  int code = 0;  ///< 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

/// A shell command in the background. It is killed if it outlives this object or hangs.
class Process {
 public:
  explicit Process(const std::string& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] bool is_running();
  void signal(int number);
  /// Waits for a rank to start if need be.
  void signal_rank(int rank, int number);
  /// False if the process ended first.
  bool wait_until(const std::function<bool()>& condition);
  Result wait();

 private:
  std::string log_;
  pid_t id_ = 0;
  std::optional<int> code_;
};

/// The shell command that runs `command` on `ranks` ranks through mpirun.
std::string on_ranks(int ranks, const std::string& command);
/// The command that runs `shardgp arguments` on `ranks` ranks through mpirun, or with 0 alone.
std::string shardgp(const std::string& arguments, int ranks = 0);

Result run(const std::string& arguments, int ranks = 0);
/// The same; any exit code but 0 ends the test.
Result succeed(const std::string& arguments, int ranks = 0);

/// The command ends with this code and exactly one error message, which has all the `parts`.
::testing::AssertionResult fails(const std::string& arguments, int code, const Names& parts,
                                 int ranks = 0);

/// A JSON text as a flat map from pointers, such as "/targets/y/rmse".
class Report {
 public:
  explicit Report(const std::string& json);
  [[nodiscard]] double operator[](const std::string& pointer) const;
  /// As JSON, but a string without its quotes.
  [[nodiscard]] const std::string& text(const std::string& pointer) const;

 private:
  std::map<std::string, std::string> values_;
};

Report summary(const std::string& run);
Report scores(const std::string& run, const std::string& data);
Matrix predictions(const std::string& run, const std::string& data, const Names& columns = {});

/// Whether two files have the same bytes, and any.
::testing::AssertionResult same_bytes(const std::string& a, const std::string& b);
bool exists(const std::string& path);

}  // namespace shardgp::test
