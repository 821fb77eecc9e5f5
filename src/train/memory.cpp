#include "train/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>
#include <fstream>

#include "core/bytes.hpp"

namespace shardgp {
namespace {

double number_in(const Path& file) {
  double value = 0;
  return std::ifstream(file) >> value ? value : INFINITY;
}

// The tightest limit on this process's control group or on one above it, as SLURM sets them.
double group_limit() {
  double limit = INFINITY;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_old = line.find(":memory:") != std::string::npos;
    if (!is_old && !line.starts_with("0::")) continue;
    const Path root = is_old ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (Path group = Path(line.substr(line.rfind(':') + 1)).relative_path();;
         group = group.parent_path()) {
      limit = std::min(limit,
                       number_in(root / group / (is_old ? "memory.limit_in_bytes" : "memory.max")));
      if (group.empty()) break;
    }
  }
  return limit;
}

double process_limit() {
  double limit = INFINITY;
  for (const auto kind : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit set{};
    if (getrlimit(kind, &set) == 0 && set.rlim_cur != RLIM_INFINITY)
      limit = std::min(limit, static_cast<double>(set.rlim_cur));
  }
  return limit;
}

Index ranks_on_this_node(Team& team) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::array mine = {hash_bytes(host.data())};
  return std::ranges::count(
      from_bytes<std::uint64_t>(team.concatenate(std::string(bytes_of(mine)))), mine[0]);
}

std::string size_text(double bytes) {
  return bytes < 0x1p30 ? fmt::format("{:.0f} MiB", bytes / 0x1p20)
                        : fmt::format("{:.1f} GiB", bytes / 0x1p30);
}

}  // namespace

void require_memory(const TrainOptions& options, Index inducing, Index latents, Index targets,
                    Index shard_cells, Team& team) {
  // The m × m matrices that training holds at once. Counting low refuses no run that could work.
  const bool exact = options.design.method == "exact";
  const Index each_latent = (options.design.takes_batches() ? 22 : 11) + options.threads;
  const Index matrices = exact ? targets : 6 + targets * latents * each_latent;
  const double model = sizeof(double) * static_cast<double>(matrices) * std::pow(inducing, 2);
  const double cells = sizeof(double) * static_cast<double>(shard_cells);
  const auto allowed = static_cast<double>(options.memory.value_or(Index{1} << 62));
  const double shard = 2 * cells > allowed ? 0 : cells;

  const double node =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  const double there = std::min(
      {process_limit(), group_limit(), node / static_cast<double>(ranks_on_this_node(team))});
  constexpr double least_allowed = 64 << 20;  // a smaller --memory only sizes the streaming
  const double limit = std::min(there, std::max(allowed, least_allowed));
  team.each([&] {
    if (model > limit) {
      fail(Fault::options, "the model needs at least {} on each rank, and {} {}; use {}",
           size_text(model), limit == there ? "a rank has" : "--memory allows", size_text(limit),
           exact ? "--method sgpr" : "fewer inducing points or targets, or more memory");
    }
    if (model + shard > there) {
      fail(Fault::options,
           "a rank's rows need {} and its model {}, and a rank has {}; stream the rows from disk "
           "with --memory, or use more nodes",
           size_text(shard), size_text(model), size_text(there));
    }
  });
}

}  // namespace shardgp
