#pragma once

#include <memory>

#include "inference/mean.hpp"
#include "inference/point.hpp"
#include "likelihoods/gaussian.hpp"

namespace shardgp {

/// Q latent functions with one kernel and one set of inducing inputs.
struct Prior {
  KernelPtr kernel;
  Mean mean;
  Slice inducing;
  Index m = 0;
  Index d = 0;
  Index latents = 1;

  /// Z, or its gradient: m × d.
  [[nodiscard]] ConstView z(const Vector& values) const { return {&values[inducing.offset], m, d}; }
  [[nodiscard]] View z(Vector& values) const { return {&values[inducing.offset], m, d}; }
};

/// A specification made ready for computing. It never changes; a `Point` holds the values.
class Gp {
 public:
  /// `sample` helps some kernels to choose where to start.
  explicit Gp(Specification spec, const Tile* sample = nullptr);

  [[nodiscard]] const Specification& spec() const { return spec_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  [[nodiscard]] const Prior& prior() const { return prior_; }
  [[nodiscard]] const Likelihood& likelihood() const { return *likelihood_; }
  /// Null for any other likelihood.
  [[nodiscard]] const Gaussian* gaussian() const {
    return dynamic_cast<const Gaussian*>(likelihood_.get());
  }

  /// The starting hyperparameters, these inducing inputs, and q at the prior.
  [[nodiscard]] Point start(const ConstView& z, double jitter) const;

  /// The hyperparameters in the data's units, by name.
  [[nodiscard]] std::vector<std::pair<std::string, Vector>> hyperparameters(const Point& at) const;
  /// Z in the data's units.
  [[nodiscard]] Matrix inducing_inputs(const Point& at) const;

 private:
  Specification spec_;
  Parameters parameters_;
  LikelihoodPtr likelihood_;
  Prior prior_;
};

/// A model that can predict.
struct Fitted {
  std::shared_ptr<const Gp> gp;
  Point point;

  /// The layout that docs/files.md describes.
  [[nodiscard]] Blocks save() const;
  static Fitted load(const Blocks& blocks);
};

}  // namespace shardgp
