#pragma once

#include "model/gp.hpp"

namespace shardgp {

/// Weak priors on the hyperparameters, as a penalty that training subtracts from the objective.
/// The objective that is reported never includes it. It has two parts, and both are exactly 0 for a
/// table with noise, many rows and up to 10 features.
///
/// The first keeps the ratio R of the kernel's variance to a learned noise variance where float64
/// can resolve it. For n rows it is n log²(R/R₀) above R₀.
///
/// The second stops the lengthscales of many irrelevant inputs from fitting the noise. With a
/// feature's standard deviation sₖ and lengthscale ℓₖ, let rₖ = sₖ/(ℓₖ + sₖ/3) and uₖ = rₖ/|r|.
/// Each feature costs c log((1 + uₖ/ε)/(1 + uₖ/κ)), which rises from 0 for an ignored feature to a
/// plateau for a major one. It depends mainly on the ratios of lengthscales, so it favours neither
/// smooth nor rough fits. Since rₖ is bounded, one tiny lengthscale cannot make all the others look
/// ignored. The strength c grows with the number of features, and falls with the number of rows.
class Hyperprior {
 public:
  /// Makes a flat prior.
  Hyperprior() = default;
  /// Makes the prior for the parameters that `mask` lets move. `gp` must outlive it. If the
  /// `rows` are a sample, `share` is their share of the table.
  Hyperprior(const Gp& gp, const Vector& mask, double rows, double share = 1);

  /// Returns the penalty at θ, in nats. If there is a `gradient` with respect to θ, the penalty's
  /// gradient is subtracted from it.
  double penalty(const Vector& theta, Vector* gradient = nullptr) const;

 private:
  struct Lengthscales {
    Slice slice;
    Vector spread;
    double strength;
  };

  double ratio_penalty(const Vector& values, Vector& by_values) const;

  const Gp* gp_ = nullptr;
  double rows_ = 0;
  Vector
      corner_;  // the input at which the kernel's variance is taken; empty without the first part
  std::vector<Lengthscales> lengthscales_;
};

}  // namespace shardgp
