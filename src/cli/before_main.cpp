#include <sys/auxv.h>
#include <unistd.h>

#include <cmath>
#include <string_view>
#include <vector>

#include <cstdio>
#include <cstdlib>
#include "core/machine.hpp"
#include "shardgp/error.hpp"

// While OpenBLAS is being loaded it starts a thread for each core, and each maps 128 MiB. Under
// `ulimit -v`, a thread whose mapping fails retries for ever, and the program can never exit.
// ShardGP does not use these threads, but that early only OPENBLAS_NUM_THREADS can turn them off.
// So under such a limit the program executes itself again with that variable set to 1, before any
// library has been initialised.
namespace shardgp {
namespace {

// This is volatile because a compiler could otherwise run the constructor below at compile time.
volatile bool libraries_have_started = false;

[[gnu::constructor]] void after_libraries() { libraries_have_started = true; }

// Newer versions of OpenBLAS map one buffer even with a single thread, and call exit if that fails.
void explain_early_exit() {
  if (libraries_have_started) return;
  std::fputs(
      "shardgp: error: the libraries cannot start in so little address space; raise 'ulimit -v'\n",
      stderr);
  ::_exit(static_cast<int>(Fault::options));
}

void restart_without_blas_threads(int /*argc*/, char** arguments, char** environment) {
  if (std::isinf(address_space_limit())) return;
  std::atexit(explain_early_exit);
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
