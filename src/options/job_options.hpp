#pragma once

#include "options/option.hpp"

namespace shardgp {

/// Where a job keeps its files, and when it writes checkpoints and stops.
struct JobOptions {
  std::string out;  ///< The run's folder. If it is empty, nothing is written.
  bool resume = false;
  bool overwrite = false;
  std::optional<Index> checkpoint_steps;
  std::optional<double> checkpoint_seconds;
  std::optional<double> max_seconds;
  bool profile = false;
};

/// The threads, memory and scratch folder that each rank may use.
struct ResourceOptions {
  int threads = 1;
  std::optional<Index> memory;  ///< in bytes
  std::string scratch;
  int group_size = 0;  ///< how many ranks share the O(m³) work, or 0 for `auto`
};

/// Returns the options for `JobOptions` and `ResourceOptions`. A command may leave `--profile`,
/// `--threads` and `--group-size` out of its table.
OptionTable job_options();
JobOptions read_job_options(const OptionReader& given);
ResourceOptions read_resource_options(const OptionReader& given);

Option threads_option();
int read_threads(const OptionReader& given);

Option seed_option(const std::string& help = "Seed for every random choice.");
std::uint64_t read_seed(const OptionReader& given);

}  // namespace shardgp
