#pragma once

#include "model/fitted_gp.hpp"
#include "predict/predictor.hpp"

namespace shardgp {

class LayerStack;

/// The predictor of a sparse, exact or deep GP. It factorises the model once.
class Posterior final : public Predictor {
 public:
  explicit Posterior(FittedGp fitted);

  [[nodiscard]] const Specification& spec() const override;
  [[nodiscard]] Support support() const override;
  [[nodiscard]] bool is_normal() const override;

  [[nodiscard]] Predictions predict(const Chunk& rows, TargetColumns columns, bool intervals = true,
                                    int threads = 1) const override;
  [[nodiscard]] Matrix distribution(const Chunk& rows, TargetColumns columns, const Matrix& points,
                                    int threads = 1) const override;
  [[nodiscard]] Vector quantile(const Chunk& rows, TargetColumns columns,
                                double probability) const override;
  [[nodiscard]] InputGradients gradients(const Chunk& rows, int threads = 1,
                                         TargetColumns columns = {}) const override;
  /// A deep model's correlations are estimated from draws.
  [[nodiscard]] Matrix covariance(const Chunk& rows) const override;
  [[nodiscard]] std::unique_ptr<FunctionDraws> draw(RowRange numbers, std::uint64_t seed,
                                                    std::uint64_t substream = 0) const override;

 private:
  std::shared_ptr<const LayerStack> stack_;
};

}  // namespace shardgp
