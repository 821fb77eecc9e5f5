#include <sys/auxv.h>
#include <unistd.h>

#include <cmath>
#include <string_view>
#include <vector>

#include "core/machine.hpp"

// While OpenBLAS is being loaded it starts a thread for each core, and each maps 128 MiB. Under
// `ulimit -v` those that fail try for ever, and the program can never exit. ShardGP has no use for
// them, but only the environment can say so that early. So under such a limit the program starts
// itself again with that setting, before any library's initialisation has run.
namespace shardgp {
namespace {

void restart_without_blas_threads(int /*argc*/, char** arguments, char** environment) {
  if (std::isinf(address_space_limit())) return;
  constexpr std::string_view setting = "OPENBLAS_NUM_THREADS=1";
  std::vector<char*> changed = {const_cast<char*>(setting.data())};
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (*entry == setting) return;
    if (!std::string_view(*entry).starts_with("OPENBLAS_NUM_THREADS=")) changed.push_back(*entry);
  }
  changed.push_back(nullptr);
  ::execve(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)), arguments, changed.data());
}

[[gnu::section(".preinit_array"), gnu::used]] constexpr auto before_libraries =
    restart_without_blas_threads;

}  // namespace
}  // namespace shardgp
