#include "mpi/world.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "shardgp/mpi.hpp"

namespace shardgp {
namespace {

#ifdef SMPI_H
constexpr bool is_simulated = true;  // SimGrid runs all ranks in one process, without a launcher
#else
constexpr bool is_simulated = false;
#endif

}  // namespace

// A barrier with a time limit, at which ranks that have failed wait for one another.
class World::TimedBarrier {
 public:
  TimedBarrier() { MPI_Comm_dup(MPI_COMM_WORLD, &comm_); }
  TimedBarrier(const TimedBarrier&) = delete;
  TimedBarrier& operator=(const TimedBarrier&) = delete;
  ~TimedBarrier() { MPI_Comm_free(&comm_); }

  bool all_arrive_within(double seconds) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(comm_, &request);
    int done = 0;
    for (const double end = MPI_Wtime() + seconds; done == 0 && MPI_Wtime() < end;) {
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return done != 0;
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

World::World(bool starts_mpi) : reducer_(std::make_unique<Reducer>()) {
  if (!starts_mpi && !is_simulated) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  reducer_ = std::make_unique<MpiReducer>(MPI_COMM_WORLD);
  failures_ = std::make_unique<TimedBarrier>();
}

World::~World() {
  if (!failures_) return;
  MPI_Barrier(MPI_COMM_WORLD);  // mpirun kills the other ranks once one has exited with an error
  reducer_.reset();
  failures_.reset();
  MPI_Finalize();
}

bool World::all_have_failed() { return !failures_ || failures_->all_arrive_within(15); }

void World::abort(int code) {
  MPI_Abort(MPI_COMM_WORLD, code);
  std::_Exit(code);
}

std::string World::mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  text.resize(text.find_first_of(std::string_view(",\n\0", 3)));
  std::ranges::replace(text, '\t', ' ');
  return text;
}

}  // namespace shardgp
