#pragma once

#include "analysis/loaded_model.hpp"
#include "decisions/link.hpp"

/// Choosing a batch of runs from a pool of rows, one after another.
namespace shardgp {

/// One target's posterior over the pool, given the runs that have been picked so far. A run narrows
/// the posterior by the same amount whatever its result, which is taken to be the posterior mean.
class PoolPosterior {
 public:
  PoolPosterior(const Predictor& predictor, const Link& link, const Chunk& pool);

  [[nodiscard]] LatentMarginals marginals() const;
  [[nodiscard]] const Vector& noise() const { return noise_; }
  /// Returns the covariance between the rows, which is computed when it is first needed.
  const Matrix& covariance();

  void observe(Index row, double noise);

 private:
  const Predictor& predictor_;
  const Chunk& pool_;
  Predictions before_;
  Vector noise_;
  Matrix covariance_;
};

/// One target's part of the acquisition function, which is the sum of such terms.
struct AcquisitionTerm {
  std::size_t target = 0;
  /// Returns the term at each row of the pool. `picked` are the positions of the runs so far.
  std::function<Vector(PoolPosterior&, const std::vector<Index>& picked)> score;
  bool ignores_noise = false;  ///< whether a picked run is taken to be exact
};

struct Acquisition {
  Chunk pool;
  std::vector<AcquisitionTerm> terms;
  /// A row that is this near to a training row repeats it. The unit is each feature's standard
  /// deviation.
  double same_distance = 0;
};

/// Returns up to `count` rows of the pool, each the best given those before it. Rows that are very
/// near to an earlier one of the batch come last but for repeats of training rows. Those are left
/// out unless there is noise. Collective.
Chunk pick_batch(const LoadedModel& model, const Acquisition& acquisition, Index count,
                 const Context& context, const Notify& progress);

}  // namespace shardgp
