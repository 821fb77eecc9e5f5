#pragma once

#include "model/fitted_gp.hpp"
#include "predict/kriging.hpp"
#include "predict/mixture_predictor.hpp"

namespace shardgp {

/// The predictor of a nearest-neighbour GP. It predicts each row by an exact GP on the training
/// rows that are nearest to it.
class NeighbourPredictor final : public MixturePredictor {
 public:
  /// With `Candidates::others`, each row is left out of its own prediction. The rows' numbers must
  /// then be their positions in the training data.
  explicit NeighbourPredictor(FittedGp fitted, Candidates candidates = Candidates::all);

  [[nodiscard]] bool is_spread() const override { return fitted_.rows->regions.is_spread(); }
  void fetch_for(const Chunk& rows, const Context& context) const override;

  /// It is the covariance of the rows' prediction errors, and so that of the draws.
  [[nodiscard]] Matrix covariance(const Chunk& rows) const override;
  [[nodiscard]] Vector noise_scales(const Chunk& rows) const override;
  [[nodiscard]] std::unique_ptr<FunctionDraws> draw(RowRange numbers, std::uint64_t seed,
                                                    std::uint64_t substream = 0) const override;

 private:
  [[nodiscard]] const Gp& gp() const override { return *fitted_.gp; }
  void for_each_mixture(const Chunk& rows, TargetColumns columns, int threads,
                        const Visit& visit) const override;

  FittedGp fitted_;
  Vector values_;
  NeighbourRule rule_;
  mutable KrigingModel model_;  // `fetch_for` replaces its tree
};

}  // namespace shardgp
