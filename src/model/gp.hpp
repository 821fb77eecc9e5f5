#pragma once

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
  Index first_latent = 0;  ///< among those of all layers

  /// Z, or its gradient: m × d.
  [[nodiscard]] ConstView z(const Vector& values) const { return {&values[inducing.offset], m, d}; }
  [[nodiscard]] View z(Vector& values) const { return {&values[inducing.offset], m, d}; }
  [[nodiscard]] std::span<const WhitenedGaussian> q(const ModelState& at) const {
    return std::span(at.q).subspan(first_latent, latents);
  }
};

/// A specification made ready for computing. It never changes; a `ModelState` holds the values.
class Gp {
 public:
  /// `sample` helps some kernels to choose where to start.
  explicit Gp(Specification spec, Approximation approximation = {}, const Tile* sample = nullptr);

  [[nodiscard]] const Specification& spec() const { return spec_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  /// From the one that sees the features to the one that the likelihood sees. Only a deep model
  /// has several.
  [[nodiscard]] std::span<const Prior> layers() const { return layers_; }
  [[nodiscard]] const Prior& first() const { return layers_.front(); }
  [[nodiscard]] const Prior& last() const { return layers_.back(); }
  [[nodiscard]] bool is_deep() const { return layers_.size() > 1; }
  /// The inducing inputs of all layers, which come last among the parameters.
  [[nodiscard]] Slice inducing() const {
    return {first().inducing.offset, parameters_.size() - first().inducing.offset};
  }
  [[nodiscard]] Support support() const { return support_; }
  [[nodiscard]] const Likelihood& likelihood() const { return *likelihood_; }
  /// Null for any other likelihood.
  [[nodiscard]] const Gaussian* gaussian() const {
    return dynamic_cast<const Gaussian*>(likelihood_.get());
  }

  /// θ with the hyperparameters of `values`, and `z` as the first layer's inducing inputs.
  [[nodiscard]] Vector theta_for(Vector values, const ConstView& z) const;

  /// A state with that θ, and with q at the prior.
  /// Inner layers start nearly certain of their means.
  [[nodiscard]] ModelState start(Vector values, const ConstView& z, double jitter) const;

  /// The hyperparameters in the data's units, by name.
  [[nodiscard]] std::vector<std::pair<std::string, Vector>> hyperparameters(
      const ModelState& at) const;
  /// The first layer's Z in the data's units.
  [[nodiscard]] Matrix inducing_inputs(const ModelState& at) const;

 private:
  Specification spec_;
  Parameters parameters_;
  LikelihoodPtr likelihood_;
  Support support_;
  std::vector<Prior> layers_;
};

}  // namespace shardgp
