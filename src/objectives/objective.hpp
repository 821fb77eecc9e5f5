#pragma once

#include "core/context.hpp"
#include "model/gp.hpp"
#include "objectives/request.hpp"

namespace shardgp {

struct ObjectiveValue {
  double value = 0;  ///< in the model's units; NaN if the point is numerically unusable
  Vector gradient;   ///< by θ
  /// The data term's derivatives by each latent function's μ and S. A collapsed objective has none.
  Matrix p;                  ///< m × Q
  std::vector<Matrix> gram;  ///< at least the lower triangle of each G
};

/// What training maximises. `evaluate` is collective, and gives all ranks the same value.
class Objective {
 public:
  Objective() = default;
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;
  virtual ~Objective() = default;

  /// It may raise `at.jitter`. A collapsed objective also sets `at.q` to its optimum.
  virtual void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                        ObjectiveValue& out) = 0;
};

/// Σ wᵢ ℓᵢ − KL, on a batch of weighted rows.
std::unique_ptr<Objective> make_svgp(const Gp& gp, TargetColumns columns, const Context& context);

/// The same at the best q, for Gaussian noise: Titsias's bound, the tight bound, DTC, Power EP
/// and FITC.
std::unique_ptr<Objective> make_collapsed(const Gp& gp, TargetColumns columns,
                                          const Context& context);

/// The log marginal likelihood of `all`, whose inputs are also the model's Z.
std::unique_ptr<Objective> make_exact(const Gp& gp, TargetColumns columns, const Context& context,
                                      const Chunk& all);

}  // namespace shardgp
