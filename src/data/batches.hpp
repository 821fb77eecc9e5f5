#pragma once

#include <atomic>

#include "data/shard.hpp"

namespace shardgp {

/// Supplies this rank's part of each step's batch.
///
/// The rows of future batches are known in advance. So for a streamed shard, one scan of the
/// scratch file gathers the rows for a whole window of steps, and another thread gathers the next
/// window while this one is in use. The rows and their order are the same as for a shard in memory.
class Batches final : private Rows {
 public:
  /// The current and the next window together take about `bytes` of memory. Neither reaches past
  /// `last_step`.
  Batches(const Shard& shard, Sampler sampler, Index bytes, Index last_step);
  ~Batches() override { cancelled_ = true; }

  Rows& at(Index step);
  [[nodiscard]] const Sampler& sampler() const { return sampler_; }

 private:
  struct Window {
    Index first_step = 0;
    std::vector<Index> starts;  // where each step's rows start in `cells`
    Buffer cells;
    std::vector<std::pair<Index, Index>> wanted;  // each row's number, and its place in `cells`

    [[nodiscard]] Index end_step() const { return first_step + std::ssize(starts); }
  };

  void rewind() override { done_ = 0; }
  const Chunk* next() override;
  bool window_is_ready();
  void start_gathering(Index first_step);
  void gather(Index first_step, Index end_step, Index most_rows, Window& window) const;

  const Shard& shard_;
  Sampler sampler_;
  AllRows all_;
  Index window_rows_;
  Index last_step_;
  Index step_ = 0;
  std::vector<WeightedRow> picks_;
  Index done_ = 0;
  Chunk chunk_;
  Window current_;
  Window ahead_;
  std::atomic<bool> cancelled_ = false;
  std::future<void> gathering_;  // declared last, so that destruction waits for its thread first
};

}  // namespace shardgp
