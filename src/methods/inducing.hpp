#pragma once

#include "model/gp.hpp"

namespace shardgp {

/// The distinct columns of `x` that are not rows of `taken`, in an order keyed by the seed.
Matrix distinct_candidates(const ConstView& x, const Matrix& taken, std::uint64_t seed);

/// Chooses inducing inputs among candidates, a little at a time.
class InducingSearch {
 public:
  InducingSearch() = default;
  InducingSearch(const InducingSearch&) = delete;
  InducingSearch& operator=(const InducingSearch&) = delete;
  virtual ~InducingSearch() = default;

  /// False once it has finished.
  virtual bool advance() = 0;
  /// m × d
  [[nodiscard]] virtual Matrix result() const = 0;
};

/// Each next point is the candidate with the most prior variance left unexplained by the rows of
/// `taken` and by the points so far: a pivoted Cholesky factorisation (Burt et al. 2020).
std::unique_ptr<InducingSearch> greedy_search(const Gp& gp, Vector values, const Matrix& taken,
                                              const Matrix& candidates);

/// Lloyd's algorithm, from the first m candidates, with distances in units of `spread`. With no
/// rounds, that is a random choice.
std::unique_ptr<InducingSearch> kmeans_search(const Matrix& candidates, Index m,
                                              const Vector& spread, int rounds);

}  // namespace shardgp
