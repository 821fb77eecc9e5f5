#include "cli/launch.hpp"

#include <sched.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace shardgp {
namespace {

std::atomic<bool> signalled = false;

std::int64_t from_environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : parse_integer(text).value_or(0);
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

}  // namespace

Stop catch_stop_signals() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
  action.sa_handler = SIG_IGN;  // these become failed writes, which are reported
  for (const int signal : {SIGXFSZ, SIGPIPE}) sigaction(signal, &action, nullptr);
  return [] { return signalled.load(); };
}

void check_launch(const Invocation& call, int threads) {
  const auto step_tasks = from_environment("SLURM_STEP_NUM_TASKS");
  const auto job_tasks = from_environment("SLURM_NTASKS");
  if (call.team.size() == 1 && step_tasks > 1 && from_environment("SLURM_PROCID") == 0) {
    call.console.warn(
        fmt::format("srun started {} tasks, but each runs alone; start them with 'srun --mpi=pmix'",
                    step_tasks));
  } else if (call.team.size() == 1 && step_tasks == 0 && job_tasks > 1) {
    call.console.warn(fmt::format(
        "the job has {} tasks, but only one rank runs; start it with 'srun --mpi=pmix' or mpirun",
        job_tasks));
  }
  double crowded = threads > usable_cores() ? 1 : 0;
  call.team.sum({&crowded, 1});
  if (crowded > 0) {
    call.console.warn(
        fmt::format("--threads is {0}, which is more than a rank has cores; give it more with "
                    "'mpirun --map-by slot:PE={0}' or 'srun --cpus-per-task={0}'",
                    threads));
  }
}

}  // namespace shardgp
