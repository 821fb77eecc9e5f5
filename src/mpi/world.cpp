#include "mpi/world.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <thread>

namespace shardgp {
namespace {

constexpr std::size_t longest_message = std::size_t{1} << 27U;  // MPI's counts are ints

// Calls send(first, count) on consecutive parts of an array.
template <class T>
void in_parts(std::span<T> all, const auto& send) {
  for (std::size_t at = 0; at < all.size(); at += longest_message) {
    send(&all[at], static_cast<int>(std::min(longest_message, all.size() - at)));
  }
}

bool was_launched() {
#ifdef SMPI_H
  return true;
#else
  constexpr std::array marks = {
      "OMPI_COMM_WORLD_SIZE", "PMIX_RANK",   "PMI_RANK",   "PMI_FD", "PMI_PORT",
      "MPIRUN_RANK",          "PALS_RANKID", "ALPS_APP_PE"};
  return std::ranges::any_of(marks, [](const char* name) { return std::getenv(name) != nullptr; });
#endif
}

}  // namespace

class World::Communicator final : public Reducer {
 public:
  explicit Communicator(MPI_Comm parent) {
    MPI_Comm_dup(parent, &comm_);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }
  ~Communicator() override { MPI_Comm_free(&comm_); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] double now() const override { return MPI_Wtime(); }

  void sum(std::span<double> values) override {
    in_parts(values, [&](double* part, int count) {
      MPI_Allreduce(MPI_IN_PLACE, part, count, MPI_DOUBLE, MPI_SUM, comm_);
    });
  }

  void broadcast(std::string& bytes, int from) override {
    std::uint64_t length = bytes.size();
    MPI_Bcast(&length, 1, MPI_UINT64_T, from, comm_);
    bytes.resize(length);
    in_parts(std::span(bytes),
             [&](char* part, int count) { MPI_Bcast(part, count, MPI_BYTE, from, comm_); });
  }

  std::vector<std::string> gather(std::string bytes) override {
    const std::uint64_t length = bytes.size();
    std::vector<std::uint64_t> lengths(size_);
    MPI_Gather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, 0, comm_);
    if (rank_ != 0) {
      in_parts(std::span(bytes),
               [&](char* part, int count) { MPI_Send(part, count, MPI_BYTE, 0, 0, comm_); });
      return {};
    }
    std::vector<std::string> all(size_);
    all[0] = std::move(bytes);
    for (int from = 1; from < size_; ++from) {
      all[from].resize(lengths[from]);
      in_parts(std::span(all[from]), [&](char* part, int count) {
        MPI_Recv(part, count, MPI_BYTE, from, 0, comm_, MPI_STATUS_IGNORE);
      });
    }
    return all;
  }

  bool all_arrive_within(double seconds) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(comm_, &request);
    int done = 0;
    for (const double end = now() + seconds; done == 0 && now() < end;) {
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return done != 0;
  }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

World::World() : reducer_(std::make_unique<Reducer>()) {
  if (!was_launched()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  reducer_ = std::make_unique<Communicator>(MPI_COMM_WORLD);
  failures_ = std::make_unique<Communicator>(MPI_COMM_WORLD);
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
  return text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)));
}

}  // namespace shardgp
