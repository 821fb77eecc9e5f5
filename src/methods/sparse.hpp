#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// What all methods with inducing points share: how the points are chosen, and the predictor.
class SparseMethod : public Method {
 public:
  using Method::Method;

  [[nodiscard]] Index planned_inducing(const ModelOptions& options, const SavedModel* earlier,
                                       Index rows) const final;
  [[nodiscard]] Index sample_size(const ModelOptions& options, const Shard& shard) const final;
  [[nodiscard]] FittedGp start(const StartRequest& request) const final;
  [[nodiscard]] std::unique_ptr<Predictor> make_predictor(FittedGp fitted) const final;
  [[nodiscard]] std::string title(const Design& design) const override;

 protected:
  [[nodiscard]] virtual Index default_inducing(const Design& /*design*/) const { return 256; }

  /// For Gaussian noise: computes the bounds at `state`, and adds them to `findings`. Collective.
  Bounds add_bounds(const TargetProblem& problem, const ModelState& state,
                    Findings& findings) const;
};

}  // namespace shardgp
