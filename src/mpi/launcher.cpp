#include "mpi/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <set>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace shardgp {
namespace {

// The environment variables in which launchers give a process its rank and describe the job.
constexpr std::array rank_variables = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                       "MPIRUN_RANK",          "PALS_RANKID", "ALPS_APP_PE"};
constexpr std::array size_variables = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};
constexpr std::array other_variables = {"PMIX_NAMESPACE", "PMI_FD", "PMI_PORT"};

// Returns the launcher variables that are set, each as NAME=value.
Names launcher_settings() {
  Names settings;
  const auto add = [&](const auto& variables) {
    for (const char* name : variables) {
      if (const char* value = std::getenv(name))
        settings.push_back(fmt::format("{}={}", name, value));
    }
  };
  add(rank_variables);
  add(size_variables);
  add(other_variables);
  return settings;
}

std::set<std::string> records_of(std::int64_t process, const char* file, char separator) {
  std::ifstream in(fmt::format("/proc/{}/{}", process, file));
  std::set<std::string> records;
  for (std::string record; std::getline(in, record, separator);) records.insert(record);
  return records;
}

std::int64_t parent_of(std::int64_t process) {
  for (const std::string_view line : records_of(process, "status", '\n')) {
    if (line.starts_with("PPid:")) return parse_integer(trim(line.substr(5))).value_or(0);
  }
  return 0;
}

// Returns whether an ancestor of this process, up to the launcher, has loaded an MPI library. If
// so, that ancestor is the rank, and this process has only inherited its environment. The launcher
// is the first ancestor whose environment lacks some of the `settings`.
bool is_child_of_a_rank(const Names& settings) {
  if (std::getenv("LD_PRELOAD") != nullptr) return false;  // a profiler may load MPI into any shell
  const auto is_mpi = [](const std::string& mapping) {
    return mapping.find("/libmpi", mapping.rfind('/')) != std::string::npos;
  };
  for (std::int64_t process = ::getppid(); process > 0; process = parent_of(process)) {
    if (std::ranges::any_of(records_of(process, "maps", '\n'), is_mpi)) return true;
    const auto environment = records_of(process, "environ", '\0');
    if (!std::ranges::all_of(settings, [&](const auto& one) { return environment.contains(one); }))
      break;
  }
  return false;
}

}  // namespace

std::int64_t environment_integer(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : parse_integer(text).value_or(0);
}

Launcher Launcher::detect() {
  Launcher launcher;
  const Names settings = launcher_settings();
  launcher.present = !settings.empty();
  for (const char* name : rank_variables)
    launcher.rank = std::max(launcher.rank, environment_integer(name));
  for (const char* name : size_variables)
    launcher.size = std::max(launcher.size, environment_integer(name));

  const char* given = std::getenv("SHARDGP_USE_MPI");
  const std::string choice = lowercase(given != nullptr ? given : "");
  if (choice.empty() || choice == "auto") {
    launcher.independent = launcher.present && is_child_of_a_rank(settings);
  } else if (const auto flag = parse_flag(choice)) {
    launcher.forced = *flag;
    launcher.independent = !*flag;
  } else {
    fail(Fault::options, "SHARDGP_USE_MPI must be auto, true or false, not {}", shown(choice));
  }
  return launcher;
}

}  // namespace shardgp
