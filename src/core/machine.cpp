#include "core/machine.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "core/bytes.hpp"

namespace shardgp {
namespace {

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

double resource_limit(decltype(RLIMIT_AS) kind) {
  rlimit set{};
  if (getrlimit(kind, &set) != 0 || set.rlim_cur == RLIM_INFINITY) return INFINITY;
  return static_cast<double>(set.rlim_cur);
}

// Adds the memory limit in `file`, if it holds one. The control group is identified by the file's
// inode, which works even where each container sees its own group as the root.
void add_control_group(const std::filesystem::path& file, std::vector<MemoryPool>& pools) {
  double bytes = 0;
  struct stat status {};
  if (std::ifstream(file) >> bytes && ::stat(file.c_str(), &status) == 0)
    pools.push_back({hash_bytes(host_name(), status.st_ino), bytes, false});
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::vector<MemoryPool> memory_pools() {
  using Path = std::filesystem::path;
  std::vector<MemoryPool> pools = {
      {hash_bytes(host_name()), static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes(), true}};
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version1 = line.find(":memory:") != std::string::npos;
    if (!is_version1 && !line.starts_with("0::")) continue;
    const Path root = is_version1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (Path group = Path(line.substr(line.rfind(':') + 1)).relative_path();;
         group = group.parent_path()) {
      add_control_group(root / group / (is_version1 ? "memory.limit_in_bytes" : "memory.max"),
                        pools);
      if (group.empty()) break;
    }
  }
  return pools;
}

double address_space_limit() {
  return std::min(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA));
}

double address_space_left() {
  // The first count is all mapped pages, and the last is the pages of data and stack.
  std::array<double, 6> pages{};
  std::ifstream usage("/proc/self/statm");
  for (double& count : pages) usage >> count;
  return std::min(resource_limit(RLIMIT_AS) - pages.front() * page_bytes(),
                  resource_limit(RLIMIT_DATA) - pages.back() * page_bytes());
}

}  // namespace shardgp
