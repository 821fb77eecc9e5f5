#pragma once

#include "core/exact_sums.hpp"
#include "model/kept_rows.hpp"
#include "objectives/objective.hpp"

namespace shardgp {

/// Sums the terms of Vecchia's (1988) approximation to the log marginal likelihood. A row's term is
/// its log density given its neighbours among the earlier rows. The sums are the same to the last
/// bit on any number of ranks and threads.
class VecchiaSums {
 public:
  /// `gp` must outlive the sums.
  VecchiaSums(const Gp& gp, const Vector& theta, double jitter, bool has_gradient);

  /// Returns the rule by which a row's `count` neighbours are found.
  [[nodiscard]] NeighbourRule rule(Index count) const {
    return {count, Candidates::earlier, neighbour_metric(gp_, values_)};
  }

  /// Adds the terms of `rows`, each multiplied by its `weight`.
  void add(const ConstView& rows, const ConstView& weights, const Neighbourhoods& neighbours,
           int threads);
  /// Sums over the ranks, and sets the value and the gradient with respect to θ. Collective.
  void conclude(Team& team, ObjectiveValue& out);

 private:
  const Gp& gp_;
  Vector theta_;
  Vector values_;
  Vector sizes_;  // these make the gradient's elements comparable before they are rounded
  double jitter_;
  ExactSums sums_;  // the value, and then any gradient
};

/// Makes the Vecchia objective with `count` neighbours, which is evaluated on a batch of weighted
/// rows. `kept` must outlive it.
std::unique_ptr<Objective> make_vecchia(const Gp& gp, TargetColumns columns, const Context& context,
                                        KeptRows& kept, Index count);

/// Returns that objective on all rows. Each rank takes those of its own region. Collective.
double vecchia_on_all_rows(const Gp& gp, const ModelState& at, const Context& context,
                           KeptRows& kept, Index count);

}  // namespace shardgp
