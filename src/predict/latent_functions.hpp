#pragma once

#include "linalg/cores.hpp"
#include "model/fitted_gp.hpp"
#include "predict/memo.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// The posterior of Q latent functions at some rows.
struct LatentMoments {
  Matrix mean;  ///< rows × Q
  /// Each row holds a Q × Q matrix or, if the functions are independent, only its diagonal.
  Matrix covariance;

  /// Returns the variance of wᵀg at each row.
  [[nodiscard]] Vector variance_of(const Vector& w) const;
  [[nodiscard]] Matrix covariance_at(Index row) const;
};

/// The trained latent functions g that correlated targets are a mix of. Any number of threads may
/// use them.
class LatentFunctions {
 public:
  /// Gives the values of some draws at `rows`, as one matrix of rows × draws for each function.
  using Paths = std::function<std::vector<Matrix>(const Chunk& rows, int threads)>;
  /// The same, but the latest results are remembered.
  using Draws =
      std::function<std::shared_ptr<const std::vector<Matrix>>(const Chunk& rows, int threads)>;

  LatentFunctions(Index count, Index features) : count_(count), features_(features) {}
  LatentFunctions(const LatentFunctions&) = delete;
  LatentFunctions& operator=(const LatentFunctions&) = delete;
  virtual ~LatentFunctions() = default;

  [[nodiscard]] std::shared_ptr<const LatentMoments> moments(const Chunk& rows, int threads) const;
  /// Returns the same draws to every target that asks with the same arguments.
  [[nodiscard]] Draws draw(RowRange numbers, std::uint64_t seed) const;

  /// Returns the gradients of the mean and the variance of wᵀg.
  [[nodiscard]] virtual InputGradients gradients(const Chunk& rows, const Vector& w,
                                                 int threads) const = 0;
  /// Returns the covariance of wᵀg between all pairs of rows.
  [[nodiscard]] virtual Matrix covariance(const Chunk& rows, const Vector& w) const = 0;

 protected:
  [[nodiscard]] virtual LatentMoments compute_moments(const Chunk& rows, int threads) const = 0;
  [[nodiscard]] virtual Paths make_paths(RowRange numbers, std::uint64_t seed) const = 0;

  const Index count_;
  const Index features_;

 private:
  Memo<LatentMoments> moments_;
  mutable std::mutex mutex_;
  mutable std::tuple<Index, Index, std::uint64_t> last_request_;
  mutable Draws last_draws_;
};

/// Makes latent functions that are independent, each with its own predictor.
std::shared_ptr<const LatentFunctions> independent_latents(
    std::vector<std::shared_ptr<const Predictor>> predictors);

/// Makes the latent functions of a GP with a `Mixing`.
std::shared_ptr<const LatentFunctions> joint_latents(FittedGp fitted, const Cores& cores);

/// Makes the predictor of one correlated target, from its entry in `SavedModel::targets`.
std::unique_ptr<Predictor> mixed_predictor(const FittedGp& target,
                                           std::shared_ptr<const LatentFunctions> latents);

}  // namespace shardgp
