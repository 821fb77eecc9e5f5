#pragma once

#include "cli/console.hpp"
#include "job/job_result.hpp"
#include "job/observer.hpp"
#include "shardgp/train.hpp"

namespace shardgp {

/// Prints the progress of training as a table. Under mpirun a terminal cannot be told from a log
/// file, so it always prints whole lines. The interval between lines grows from 1 to 30 seconds.
class ProgressTable {
 public:
  explicit ProgressTable(const Console& console) : console_(console) {}

  void add(const Progress& record);
  /// Returns an observer that sends progress to this table, and messages to the table's console.
  Observer observer();

 private:
  // Totals over a target's steps since its last printed line.
  struct Stretch {
    double began = 0;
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
  double printed_ = 0;  // when the latest line was printed
  bool has_heading_ = false;
};

/// Formats a duration as, for example, 45s, 3m05s or 2h10m.
std::string duration_text(double seconds);

/// Prints how a job ended, and also the text `model` if it finished. Returns the exit code.
int conclude_job(const Console& console, const JobResult& result, const std::string& out,
                 const std::string& model);

}  // namespace shardgp
