#pragma once

#include <functional>

#include "core/context.hpp"

namespace shardgp {

/// The cores that share the O(m³) work on m × m matrices: the threads of this process, and perhaps
/// those of other ranks.
///
/// Every rank holds whole matrices. The ranks form groups of consecutive numbers, and each group
/// computes the whole result: every member computes some rows or columns, and sends them to the
/// others.
class Cores {
 public:
  /// Uses only this process's threads. The work then neither communicates nor heeds stop requests.
  explicit Cores(int threads = 1) : threads_(threads) {}
  /// Uses the ranks too. All work is then collective, and long work may throw `Stopped`.
  explicit Cores(const Context& context)
      : team_(&context.team), threads_(context.threads), group_size_(context.group_size) {}

  /// Returns how many of this process's threads are worth using on matrices of order m.
  [[nodiscard]] int threads(Index m) const;

  /// Calls visit(j) for each j below m, on this process's threads. It is for O(m²) work, which
  /// every rank does in full.
  void for_each_column(Index m, const std::function<void(Index)>& visit) const;

 private:
  friend class Division;

  Team* team_ = nullptr;
  int threads_;
  int group_size_ = 1;
};

/// Deals the rows or columns of a matrix of order m out to the cores, in parts. The same part
/// always goes to the same core, so results do not depend on timing.
class Division {
 public:
  /// Parts begin at multiples of this, which is a multiple of the height of every packed panel.
  static constexpr Index unit = 48;
  static constexpr Index widest_part = 4 * unit;

  using Task = std::function<void(RowRange part, int thread)>;

  Division(const Cores& cores, Index m);

  [[nodiscard]] int threads() const { return threads_; }

  /// Runs `task` on this rank's parts, from row or column `first` on. `flops` is about the most
  /// work that one row or column takes, and sets how often the ranks look for a stop request.
  void for_each_part(Index first, double flops, const Task& task);

  /// Completes `a` on every rank, after each rank has computed its own columns.
  void share_columns(Matrix& a) const;
  /// Completes `block` on every rank, after each rank has computed its own rows. The block's top
  /// row is row `first` of the matrix.
  void share_rows(Index first, Eigen::Ref<Matrix> block);
  /// Adds up `values`, which each rank has summed over its own parts.
  void sum(std::span<double> values) const;
  /// Returns whether `mine` is true on any rank that must take the same branch as this one.
  [[nodiscard]] bool any(bool mine) const;

 private:
  struct Part {
    RowRange range;
    int member;  // the owner's position in its group
    int thread;
  };
  [[nodiscard]] std::vector<Part> parts(Index first, Index end) const;

  Team* team_;
  Index m_;
  int threads_;
  int group_size_ = 1;
  int member_ = 0;
  Index workers_ = 1;  // in a group
  Index width_ = unit;
  double unchecked_flops_ = 0;  // the work since the ranks last looked for a stop request
  bool is_long_ = false;
  Buffer staging_;
};

}  // namespace shardgp
