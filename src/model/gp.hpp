#pragma once

#include <cmath>
#include <limits>
#include <memory>

#include "likelihoods/gaussian.hpp"
#include "model/mean.hpp"
#include "model/state.hpp"

namespace shardgp {

/// Q latent functions with one kernel and one set of inducing inputs.
struct Prior {
  KernelPtr kernel;
  Mean mean;
  Slice inducing;
  Index m = 0;
  Index d = 0;
  Index latents = 1;
  Index first_latent = 0;  ///< index of this layer's first latent function, over all layers

  /// Returns the m × d view of Z in a vector of parameter values, or of its gradient in a vector of
  /// gradients.
  [[nodiscard]] ConstView z(const Vector& values) const {
    return {values.data() + inducing.offset, m, d};
  }
  [[nodiscard]] View z(Vector& values) const { return {values.data() + inducing.offset, m, d}; }
  [[nodiscard]] std::span<const WhitenedGaussian> q(const ModelState& at) const {
    return std::span(at.q).subspan(first_latent, latents);
  }
};

/// Returns the default starting lengthscale, in units of √d standard deviations of a feature. It is
/// about the spacing of m points that fill the space of d features. With a longer one, training
/// would first have to move away from a function that is too smooth.
double starting_reach(Index m, Index d);

/// Returns the least posterior variance that float64 can resolve, as a share of the prior variance.
/// The posterior variance is the prior's minus a sum of m squares, so anything smaller is rounding
/// error. Predictions never report less, since that would claim a certainty that was not computed.
inline double least_variance_share(Index m) {
  return 4 * std::numeric_limits<double>::epsilon() * std::sqrt(static_cast<double>(m));
}

/// The kernels, mean functions and likelihood that a specification describes. A `Gp` never changes;
/// the values of its parameters are in a `ModelState`.
class Gp {
 public:
  /// Some kernels use `sample`, a sample of the training rows, to choose their initial values.
  explicit Gp(Specification spec, Approximation approximation = {}, const Tile* sample = nullptr);

  [[nodiscard]] const Specification& spec() const { return spec_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  /// Returns the layers in order: the first takes the features, and the last feeds the likelihood.
  /// Only a deep GP has more than one.
  [[nodiscard]] std::span<const Prior> layers() const { return layers_; }
  [[nodiscard]] const Prior& first() const { return layers_.front(); }
  [[nodiscard]] const Prior& last() const { return layers_.back(); }
  [[nodiscard]] bool is_deep() const { return layers_.size() > 1; }
  /// Returns the slice of the parameters that holds all layers' inducing inputs. They come last.
  [[nodiscard]] Slice inducing() const {
    return {first().inducing.offset, parameters_.size() - first().inducing.offset};
  }
  [[nodiscard]] Support support() const { return support_; }
  [[nodiscard]] const Likelihood& likelihood() const { return *likelihood_; }
  /// Returns the likelihood if it is Gaussian, and null otherwise.
  [[nodiscard]] const Gaussian* gaussian() const {
    return dynamic_cast<const Gaussian*>(likelihood_.get());
  }

  /// Returns the noise variance of a typical row, in the model's units. The likelihood must be
  /// Gaussian.
  [[nodiscard]] double typical_noise(const Vector& values) const;

  /// Returns the least element of `values` that is a lengthscale of each feature, or infinity for a
  /// feature that has none. The model must have one layer.
  [[nodiscard]] Vector shortest_lengthscales(const Vector& values) const;

  /// Returns θ with the hyperparameters of `values`, and `z` as the first layer's inducing inputs.
  [[nodiscard]] Vector theta_for(Vector values, const ConstView& z) const;

  /// Returns the initial state: θ from `theta_for`, and q equal to the prior. In inner layers q
  /// starts with a small variance instead, so that their outputs are close to their mean functions.
  [[nodiscard]] ModelState start(Vector values, const ConstView& z, double jitter) const;

  /// Returns the hyperparameters by name, in the data's units.
  [[nodiscard]] std::vector<std::pair<std::string, Vector>> hyperparameters(
      const ModelState& at) const;
  /// Returns the first layer's Z in the data's units.
  [[nodiscard]] Matrix inducing_inputs(const ModelState& at) const;

 private:
  Specification spec_;
  Parameters parameters_;
  LikelihoodPtr likelihood_;
  Support support_;
  std::vector<Prior> layers_;
};

}  // namespace shardgp
