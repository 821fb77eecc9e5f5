#pragma once

#include <memory>
#include <optional>

#include "model/fitted_gp.hpp"
#include "objectives/hyperprior.hpp"
#include "objectives/objective.hpp"
#include "optim/ascent.hpp"

namespace shardgp {

/// Changes a specification and its rows so that the target is a number with Gaussian noise, and
/// varies with the inputs as the latent function does. A count becomes its logarithm, for example.
void approximate_by_gaussian(Specification& spec, Chunk& rows, TargetColumns columns);

/// An exact GP on a few hundred rows, on which starting points are tried. Each rank works on its
/// own, without communicating. Points are vectors of the hyperparameters' values, without Z.
class Pilot {
 public:
  /// The parameters in the `fixed` groups, and those that the user gave, never move.
  Pilot(Specification spec, const Chunk& rows, TargetColumns columns, const Names& fixed,
        bool has_priors, Index table_rows);

  [[nodiscard]] const Gp& gp() const { return *gp_; }
  [[nodiscard]] const Tile& rows() const { return rows_; }
  [[nodiscard]] Vector default_point() const {
    return gp_->parameters().starting_values().head(size_);
  }
  [[nodiscard]] bool may_move(const Parameters::Entry& entry) const {
    return !entry.slice.of(mask_).isZero();
  }

  /// Starts to climb from `point`.
  void begin(const Vector& point);
  /// Takes one step of L-BFGS. Returns false if further steps would gain little.
  bool step() { return ascent_->step(); }
  [[nodiscard]] Vector point() const;
  /// Returns the log marginal likelihood at `point()` minus the priors' penalty, or −∞.
  [[nodiscard]] double score() const { return ascent_->position().score; }

  /// Returns each row's error at `point()` when it is predicted from the others, in the model's
  /// units.
  Vector errors();
  /// Returns each feature's shortest lengthscale at `point`, over the terms of the kernel. It is
  /// infinite for a feature that has none.
  [[nodiscard]] Vector shortest_lengthscales(const Vector& point) const;

 private:
  Ascent::Position evaluate(const Vector& theta);

  Reducer alone_;
  Team team_{alone_};
  Chunk cells_;
  TargetColumns columns_;
  Tile rows_;
  std::shared_ptr<const Gp> gp_;
  Index size_;
  Vector mask_;
  Hyperprior prior_;
  std::unique_ptr<Objective> objective_;
  ModelState state_;
  std::optional<Ascent> ascent_;
};

}  // namespace shardgp
