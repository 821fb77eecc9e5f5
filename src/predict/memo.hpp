#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

#include "core/bytes.hpp"
#include "core/rows.hpp"

namespace shardgp {

/// Remembers the results for the latest chunks of rows. Correlated targets are predicted one after
/// another from the same latent functions, which are then computed only once. Any number of threads
/// may use it.
template <class Result>
class Memo {
 public:
  /// Returns what `compute` gives for the first `features` columns of `rows`, which is about `size`
  /// numbers for each row.
  std::shared_ptr<const Result> at(const Chunk& rows, Index features, Index size,
                                   const std::function<Result()>& compute) const {
    const std::uint64_t key =
        hash_bytes(bytes_of(Matrix((*rows.cells).topRows(rows.count() > 0 ? features : 0))),
                   hash_bytes(bytes_of(rows.number)));
    std::unique_lock lock(mutex_);
    if (const auto found = std::ranges::find(kept_, key, &Kept::key); found != kept_.end())
      return found->result;
    lock.unlock();
    auto result = std::make_shared<const Result>(compute());
    lock.lock();
    kept_.push_front({key, size * rows.count() + least_numbers, result});
    for (total_ += kept_.front().size; total_ > most_numbers && kept_.size() > 1; kept_.pop_back())
      total_ -= kept_.back().size;
    return result;
  }

 private:
  static constexpr Index most_numbers = Index{1} << 22;
  static constexpr Index least_numbers = most_numbers / 64;  // so that the list stays short

  struct Kept {
    std::uint64_t key;
    Index size;
    std::shared_ptr<const Result> result;
  };

  mutable std::mutex mutex_;
  mutable std::list<Kept> kept_;
  mutable Index total_ = 0;
};

}  // namespace shardgp
