#pragma once

#include <mpi.h>

#include <algorithm>

#include "shardgp/train.hpp"

// This header is compiled against the caller's MPI, so the library does not depend on any one MPI
// implementation.
namespace shardgp {

/// A `Reducer` over the ranks of an MPI communicator. It works on a duplicate of the communicator,
/// so it cannot interfere with the caller's messages. Its constructor and destructor are
/// collective.
class MpiReducer : public Reducer {
 public:
  explicit MpiReducer(MPI_Comm parent) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started == 0 || ended != 0)
      throw Error(Fault::options, "MPI is not running; train between MPI_Init and MPI_Finalize");
    if (parent == MPI_COMM_NULL)
      throw Error(Fault::options, "the communicator is MPI_COMM_NULL; only its members can train");
    MPI_Comm_dup(parent, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);  // no rank can recover alone
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }
  ~MpiReducer() override { MPI_Comm_free(&comm_); }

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
    in_parts(bytes, [&](char* part, int count) { MPI_Bcast(part, count, MPI_BYTE, from, comm_); });
  }

  std::vector<std::string> gather(std::string bytes) override {
    const std::uint64_t length = bytes.size();
    std::vector<std::uint64_t> lengths(size_);
    MPI_Gather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, 0, comm_);
    if (rank_ != 0) {
      in_parts(bytes, [&](char* part, int count) { MPI_Send(part, count, MPI_BYTE, 0, 0, comm_); });
      return {};
    }
    std::vector<std::string> all(size_);
    all[0] = std::move(bytes);
    for (int from = 1; from < size_; ++from) {
      all[from].resize(lengths[from]);
      in_parts(all[from], [&](char* part, int count) {
        MPI_Recv(part, count, MPI_BYTE, from, 0, comm_, MPI_STATUS_IGNORE);
      });
    }
    return all;
  }

  std::vector<std::string> exchange(std::vector<std::string> parts) override {
    std::vector<std::uint64_t> sent(size_);
    std::vector<std::uint64_t> expected(size_);
    for (int to = 0; to < size_; ++to) sent[to] = parts[to].size();
    MPI_Alltoall(sent.data(), 1, MPI_UINT64_T, expected.data(), 1, MPI_UINT64_T, comm_);
    std::vector<std::string> received(size_);
    received[rank_] = std::move(parts[rank_]);
    std::vector<MPI_Request> requests;
    for (int other = 0; other < size_; ++other) {
      if (other == rank_) continue;
      received[other].resize(expected[other]);
      in_parts(received[other], [&](char* part, int count) {
        MPI_Irecv(part, count, MPI_BYTE, other, 1, comm_, &requests.emplace_back());
      });
      in_parts(parts[other], [&](char* part, int count) {
        MPI_Isend(part, count, MPI_BYTE, other, 1, comm_, &requests.emplace_back());
      });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return received;
  }

  // If the last group is too small to have some member, the group before it stands in.
  void share_in_groups(std::span<const Part> parts, int group_size) override {
    const auto source = [&](int to, int member) {
      const int from = to - to % group_size + member;
      return from < size_ ? from : from - group_size;
    };
    const int first = rank_ - rank_ % group_size;
    std::vector<MPI_Request> requests;
    for (const Part& part : parts) {
      const int from = source(rank_, part.member);
      in_parts(part.values, [&](double* values, int count) {
        if (from != rank_)
          MPI_Irecv(values, count, MPI_DOUBLE, from, 2, comm_, &requests.emplace_back());
        for (int to = first; from == rank_ && to < std::min(size_, first + 2 * group_size); ++to) {
          if (to != rank_ && source(to, part.member) == rank_)
            MPI_Isend(values, count, MPI_DOUBLE, to, 2, comm_, &requests.emplace_back());
        }
      });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

 private:
  // Calls send(first, count) on consecutive parts of an array, since MPI's counts are ints.
  template <class Array, class Send>
  static void in_parts(Array& all, const Send& send) {
    constexpr std::size_t longest = std::size_t{1} << 27U;
    for (std::size_t at = 0; at < all.size(); at += longest)
      send(&all[at], static_cast<int>(std::min(longest, all.size() - at)));
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

/// Trains on the ranks of `comm`, and is otherwise like `train` in shardgp/train.hpp. The call is
/// collective. Each rank passes its own rows, and gets the whole model.
inline Run train(MPI_Comm comm, const MatrixRef& x, const MatrixRef& y, const Options& options = {},
                 const Monitor& monitor = {}, const std::vector<Column>& columns = {}) {
  MpiReducer ranks(comm);
  return train(x, y, options, monitor, columns, &ranks);
}

}  // namespace shardgp
