#pragma once

#include <cmath>
#include <limits>
#include <memory>

#include "likelihoods/gaussian.hpp"
#include "model/mixing.hpp"

namespace shardgp {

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
///
/// If `Design::latents` is above 0, it is one of two things, and its layer has no kernel. With
/// `Specification::mixed` it is the GP of all those targets, and has a `Mixing`. Without, it holds
/// what belongs to one such target: its weights on the latent functions, mean and likelihood.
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
  [[nodiscard]] const Mixing* mixing() const { return mixing_.get(); }
  /// Returns the order of each q.
  [[nodiscard]] Index order() const { return last().m * (mixing_ ? spec_.design.latents : 1); }
  [[nodiscard]] Support support() const { return support_; }
  /// With a `Mixing`, it returns the likelihood of the first target.
  [[nodiscard]] const Likelihood& likelihood() const { return *likelihood_; }
  /// Returns the likelihood if it is Gaussian, and null otherwise.
  [[nodiscard]] const Gaussian* gaussian() const {
    return dynamic_cast<const Gaussian*>(likelihood_.get());
  }

  [[nodiscard]] bool has_predictive_objective() const {
    return spec_.design.objective == "predictive";
  }
  /// Returns whether the optimal q has a closed form.
  [[nodiscard]] bool is_conjugate() const {
    return gaussian() != nullptr && !is_deep() && !has_predictive_objective();
  }

  /// Returns the noise variance of a typical row, in the model's units. The likelihood must be
  /// Gaussian. With a `Mixing`, it is that of the least noisy target.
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
  void add_kernels(const Tile* sample);
  void add_mixing();
  void add_likelihood_and_mean(Approximation approximation);
  [[nodiscard]] Features inputs_of(std::size_t layer) const;
  [[nodiscard]] std::string name_in(std::size_t layer, const char* group) const;

  Specification spec_;
  Parameters parameters_;
  std::shared_ptr<const Likelihood> likelihood_;
  std::unique_ptr<Mixing> mixing_;
  Support support_;
  std::vector<Prior> layers_;
};

}  // namespace shardgp
