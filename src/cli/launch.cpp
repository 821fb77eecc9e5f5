#include "cli/launch.hpp"

#include <sched.h>

#include <atomic>
#include <csignal>

#include "linalg/blas_threads.hpp"
#include "mpi/world.hpp"

namespace shardgp {
namespace {

std::atomic<bool> signalled = false;

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

void check_slurm(const Invocation& call) {
  const Launcher launcher = Launcher::detect();
  if (call.team.size() > 1 || launcher.independent || launcher.size > 1) return;
  const auto step_tasks = environment_integer("SLURM_STEP_NUM_TASKS");
  const auto job_tasks = environment_integer("SLURM_NTASKS");
  const char* srun = "'srun --mpi=pmix', or the plugin that your site's MPI needs";
  if (step_tasks > 1 && environment_integer("SLURM_PROCID") == 0) {
    call.console.warn(fmt::format("srun started {} tasks, but each runs alone; start them with {}",
                                  step_tasks, srun));
  } else if (step_tasks == 0 && job_tasks > 1) {
    call.console.warn(fmt::format(
        "the job has {} tasks, but only one rank runs; start it with mpirun, or with {}", job_tasks,
        srun));
  }
}

}  // namespace

Stop catch_stop_signals() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int /*signal*/) { signalled = true; };
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
  // With these signals ignored, the write that caused them fails, and that is reported.
  action.sa_handler = SIG_IGN;
  for (const int signal : {SIGXFSZ, SIGPIPE}) sigaction(signal, &action, nullptr);
  return [] { return signalled.load(); };
}

void warn_of_foreign_launcher(const Launcher& launcher, const Team& team, const Console& console) {
  if (team.size() > 1 || launcher.size <= 1 || launcher.rank > 0) return;
  console.warn(fmt::format(
      "the launcher started {} processes, but each runs alone, because it belongs to another MPI; "
      "use the mpirun of {}, or the 'srun --mpi' plugin for that",
      launcher.size, World::mpi_version()));
}

void check_launch(const Invocation& call, int threads) {
  check_slurm(call);
  call.team.each([&] { blas::reserve_address_space(threads); });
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
