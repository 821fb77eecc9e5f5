#pragma once

#include "kernels/context.hpp"
#include "likelihoods/catalogue.hpp"
#include "model/prior.hpp"

namespace shardgp {

/// The linear model of coregionalisation: P targets are a mix of Q independent latent GPs,
/// f = mean + W g. Each latent GP has its own kernel, and each target its own mean and likelihood.
/// All latent GPs have the same inducing inputs.
struct Mixing {
  struct Output {
    std::shared_ptr<const Likelihood> likelihood;
    Mean mean;
  };

  /// Declares the parameters of the targets `spec.mixed`, but not yet the inducing inputs. W starts
  /// as the identity.
  Mixing(const Specification& spec, KernelContext context);

  /// Returns the P × Q view of W in a vector of parameter values, or of its gradient.
  [[nodiscard]] ConstView w(const Vector& values) const {
    return {values.data() + weights.offset, std::ssize(outputs), std::ssize(latents)};
  }
  [[nodiscard]] View w(Vector& values) const {
    return {values.data() + weights.offset, std::ssize(outputs), std::ssize(latents)};
  }

  std::vector<Prior> latents;
  std::vector<Output> outputs;
  Slice weights;
};

/// These give the name of latent function or target k, counted from 0, in the names of parameters.
inline std::string latent_name(Index k) { return fmt::format("latent{}", k + 1); }
inline std::string output_name(Index k) { return fmt::format("target{}", k + 1); }

/// Returns the name of a parameter that belongs to `owner`, such as kernel.latent1.variance for
/// kernel.variance.
inline std::string owned_by(const std::string& owner, std::string name) {
  return name.insert(name.find('.'), '.' + owner);
}

}  // namespace shardgp
