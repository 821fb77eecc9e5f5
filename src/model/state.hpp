#pragma once

#include <vector>

#include "core/state_dict.hpp"
#include "model/local_scale.hpp"

namespace shardgp {

/// q(v) = N(μ, S) for one latent function, with S = TᵀT.
struct WhitenedGaussian {
  Vector mean;          ///< μ: m
  SharedMatrix factor;  ///< T: m × m, lower triangular; empty where S = 0

  static WhitenedGaussian prior(Index m) {
    return {Vector::Zero(m), Matrix(Matrix::Identity(m, m))};
  }

  /// Returns KL(q ‖ N(0, I)) = ½ (tr S + μᵀμ − m − log|S|).
  [[nodiscard]] double divergence() const;
  /// Returns the same from μ, tr S and the diagonal of T.
  static double divergence(const Vector& mu, double trace, const Vector& diagonal);

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("mean", self.mean);
    field("factor", self.factor);
  }
};

/// Everything about a model that training changes.
struct ModelState {
  Vector theta;
  std::vector<WhitenedGaussian> q;
  double jitter = 0;
  Vector nugget;         ///< exact GP only: each row's noise variance, added to the diagonal of Kmm
  Index neighbours = 0;  ///< nearest-neighbour GP only: how many rows a prediction uses
  /// Deep GP with the ELBO only: how many paths through the layers a prediction mixes, or 0 for the
  /// most.
  Index paths = 0;
  LocalScale local_scale = {};  ///< nearest-neighbour GP only

  [[nodiscard]] std::uint64_t checksum() const;
  [[nodiscard]] StateDict save() const;
  static ModelState load(const StateDict& entries);
};

}  // namespace shardgp
