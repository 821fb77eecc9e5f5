#pragma once

#include "methods/method.hpp"

namespace shardgp {

/// Returns the default jitter. It acts like extra noise, so it starts well below a noise variance
/// that is very small.
double starting_jitter(const Gp& gp, const Vector& values);

/// The base class of all methods with inducing points. It chooses the points and makes the
/// predictor.
class SparseMethod : public Method {
 public:
  using Method::Method;

  [[nodiscard]] Index planned_inducing(const ModelOptions& options, const SavedModel* earlier,
                                       Index rows) const final;
  [[nodiscard]] Index sample_size(const ModelOptions& options, const Shard& shard) const final;
  [[nodiscard]] FittedGp start(const StartRequest& request) const final;
  [[nodiscard]] std::unique_ptr<Predictor> make_predictor(FittedGp fitted,
                                                          const Cores& cores) const final;
  [[nodiscard]] ConditionedGp condition(const ConditioningRequest& request) const final;
  [[nodiscard]] std::string title(const Design& design) const override;

 protected:
  [[nodiscard]] virtual Index default_inducing(const Design& /*design*/) const { return 256; }

  /// Computes the lower and upper bounds on the log marginal likelihood at `state`, and adds them
  /// to `findings`. It needs Gaussian noise. Collective.
  Bounds add_bounds(const TargetProblem& problem, const ModelState& state,
                    Findings& findings) const;
};

}  // namespace shardgp
