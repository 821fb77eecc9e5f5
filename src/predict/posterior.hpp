#pragma once

#include "linalg/cores.hpp"
#include "model/fitted_gp.hpp"
#include "predict/mixture_predictor.hpp"

namespace shardgp {

class LayerStack;

/// The predictor of a sparse, exact or deep GP. It factorises the model once.
class Posterior final : public MixturePredictor {
 public:
  explicit Posterior(FittedGp fitted, const Cores& cores = Cores());

  /// A deep model's correlations are estimated from draws.
  [[nodiscard]] Matrix covariance(const Chunk& rows) const override;
  [[nodiscard]] std::unique_ptr<FunctionDraws> draw(RowRange numbers, std::uint64_t seed,
                                                    std::uint64_t substream = 0) const override;

 private:
  [[nodiscard]] const Gp& gp() const override;
  void for_each_mixture(const Chunk& rows, TargetColumns columns, int threads,
                        const Visit& visit) const override;

  std::shared_ptr<const LayerStack> stack_;
};

}  // namespace shardgp
