#pragma once

#include "cli/console.hpp"
#include "train/train.hpp"

namespace shardgp {

/// Prints training as a table. Under mpirun nothing can tell a terminal from a log file, so it
/// prints whole lines for both: every second at first, and in the end every half minute.
class ProgressTable {
 public:
  explicit ProgressTable(const Console& console) : console_(console) {}

  void add(const StepRecord& record);

 private:
  // Since a target's last line.
  struct Stretch {
    double began = 0;
    Index first_step = 0;
    Index records = 0;
    double rows = 0;
    double objective = 0;
    Figures validation;
    bool ended = false;
  };

  void print(const StepRecord& record, const Stretch& stretch);

  const Console& console_;
  std::map<std::string, Stretch> stretches_;
  double launched_ = 0;
  bool has_heading_ = false;
};

/// Such as 45s, 3m05s or 2h10m.
std::string duration_text(double seconds);

std::string profile_table(const ProfileReport& profile);

}  // namespace shardgp
