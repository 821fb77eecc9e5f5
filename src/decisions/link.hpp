#pragma once

#include "model/fitted_gp.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

/// The increasing function from a numeric target's latent value to its expected observation.
///
/// Decisions are about that noise-free response. They are worked out on the latent scale, where the
/// posterior is normal for every likelihood and transform. Latent values are in the units of
/// `Predictions::latent_mean`.
class Link {
 public:
  explicit Link(const FittedGp& target);

  [[nodiscard]] Vector response(const Vector& latent) const;
  /// The reverse of `response`. It returns ±∞ for a response that the likelihood cannot give.
  [[nodiscard]] double latent(double response) const;

  /// Returns the variance of the response, for a latent value with a normal distribution.
  [[nodiscard]] double variance_of_response(double mean, double variance) const;
  /// Returns the noise variance of an observation at each row, on the latent scale. Unless the
  /// noise is additive, it is that of a linear approximation.
  [[nodiscard]] Vector noise(const Predictions& rows) const;
  /// Returns the standard deviation of the latent function over the training rows, roughly.
  [[nodiscard]] double spread() const { return target().scale * std::sqrt(target().variance); }

 private:
  [[nodiscard]] const Target& target() const { return gp_->spec().target; }
  [[nodiscard]] bool is_identity() const {
    return gp_->support() == Support::real && !target().log;
  }
  [[nodiscard]] Matrix observations(const Vector& latent) const;

  std::shared_ptr<const Gp> gp_;
  Vector values_;
};

/// The posterior of a target's latent function at some rows.
struct LatentMarginals {
  Vector mean;
  Vector sd;

  LatentMarginals(Vector means, const Vector& variances);
  explicit LatentMarginals(const Predictions& rows)
      : LatentMarginals(rows.numbers.col(Predictions::latent_mean),
                        rows.numbers.col(Predictions::latent_variance)) {}
  LatentMarginals(const Predictor& predictor, const Chunk& rows, int threads = 1)
      : LatentMarginals(predictor.predict(rows, {}, false, threads)) {}
};

}  // namespace shardgp
