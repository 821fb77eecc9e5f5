#pragma once

#include "model/gp.hpp"

namespace shardgp {

/// Returns the distinct columns of `x` that are not rows of `taken`, shuffled according to `seed`.
Matrix distinct_candidates(const ConstView& x, const Matrix& taken, std::uint64_t seed);

/// Chooses inducing inputs from a set of candidates, in short steps so that it can be interrupted.
class InducingSearch {
 public:
  InducingSearch() = default;
  InducingSearch(const InducingSearch&) = delete;
  InducingSearch& operator=(const InducingSearch&) = delete;
  virtual ~InducingSearch() = default;

  /// Takes one step of the search. Returns false once the search has finished.
  virtual bool advance() = 0;
  /// Returns the inducing inputs, as an m × d matrix.
  [[nodiscard]] virtual Matrix result() const = 0;
};

/// Makes a greedy search. Each new point is the candidate with the most prior variance left
/// unexplained by the rows of `taken` and the points chosen so far. This is a pivoted Cholesky
/// factorisation (Burt et al. 2020).
std::unique_ptr<InducingSearch> greedy_search(const Gp& gp, Vector values, const Matrix& taken,
                                              const Matrix& candidates, int threads);

/// Makes a k-means search (Lloyd's algorithm) that starts from the first m candidates, with
/// distances in units of `spread`. With 0 rounds it keeps those candidates, which is a random
/// choice.
std::unique_ptr<InducingSearch> kmeans_search(const Matrix& candidates, Index m,
                                              const Vector& spread, int rounds, int threads);

}  // namespace shardgp
