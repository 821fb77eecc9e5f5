#pragma once

#include "cli/console.hpp"
#include "job/job_result.hpp"
#include "job/observer.hpp"
#include "shardgp/train.hpp"

namespace shardgp {

/// Prints training as a table. Under mpirun nothing can tell a terminal from a log file, so it
/// prints whole lines for both: every second at first, and in the end every half minute.
class ProgressTable {
 public:
  explicit ProgressTable(const Console& console) : console_(console) {}

  void add(const Progress& record);
  /// One that prints to the same console, and to this table.
  Observer observer();

 private:
  // Since a target's last line.
  struct Stretch {
    double began = 0;
    Index first_step = 0;
    Index records = 0;
    double rows = 0;
    double objective = 0;
    Metrics validation;
    bool ended = false;
  };

  void print(const Progress& record, const Stretch& stretch);

  const Console& console_;
  std::map<std::string, Stretch> stretches_;
  double launched_ = 0;
  bool has_heading_ = false;
};

/// Such as 45s, 3m05s or 2h10m.
std::string duration_text(double seconds);

/// Prints how a job ended, with `model` if it finished. Returns the exit code.
int conclude_job(const Console& console, const JobResult& result, const std::string& out,
                 const std::string& model);

}  // namespace shardgp
