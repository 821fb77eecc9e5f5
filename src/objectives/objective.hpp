#pragma once

#include "core/context.hpp"
#include "core/triangle.hpp"
#include "model/gp.hpp"
#include "objectives/request.hpp"

namespace shardgp {

struct ObjectiveValue {
  double value = 0;  ///< in the model's units; NaN if it cannot be computed at these parameters
  Vector gradient;   ///< with respect to θ
  /// The derivatives of the data term with respect to each latent function's μ and S. A collapsed
  /// objective leaves them empty.
  Matrix p;  ///< m × Q
  /// Each G. Of latent functions that share a covariance, the first has their mean, and the others
  /// have none.
  std::vector<Triangle> gram;
  /// For the predictive objective: what takes the place of the last G in the step of μ.
  Triangle curvature = {};
};

/// The function that training maximises. `evaluate` is collective, and gives all ranks the same
/// value.
class Objective {
 public:
  Objective() = default;
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;
  virtual ~Objective() = default;

  /// Evaluates the objective at the state `at`, and may raise `at.jitter`. A collapsed objective
  /// also sets `at.q` to its optimum.
  virtual void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                        ObjectiveValue& out) = 0;

  /// Frees the m × m matrices that are kept between evaluations only to save time.
  virtual void release_memory() {}
};

/// Makes the ELBO or the predictive objective, Σ wᵢ ℓᵢ − KL, which is evaluated on a batch of
/// weighted rows.
std::unique_ptr<Objective> make_svgp(const Gp& gp, TargetColumns columns, const Context& context);

/// Returns the cheapest pass that gives these derivatives of the ELBO.
PassRequest pass_for_elbo(const Gp& gp, EvaluationRequest request);

/// Makes a collapsed objective for Gaussian noise, which is Σ wᵢ ℓᵢ − KL at the optimal q. It
/// covers Titsias's bound, the tight bound, DTC, Power EP and FITC.
std::unique_ptr<Objective> make_collapsed(const Gp& gp, TargetColumns columns,
                                          const Context& context);

/// Makes the exact log marginal likelihood of the rows `all`, whose inputs are also the model's Z.
std::unique_ptr<Objective> make_exact(const Gp& gp, TargetColumns columns, const Context& context,
                                      const Chunk& all);

/// Makes the ELBO of a `Gp` with a `Mixing`, whose targets stand side by side from `columns.target`
/// on and may have empty cells. With `collapses`, which needs Gaussian noise, q is at its optimum.
std::unique_ptr<Objective> make_mixed(const Gp& gp, TargetColumns columns, const Context& context,
                                      bool collapses);

}  // namespace shardgp
