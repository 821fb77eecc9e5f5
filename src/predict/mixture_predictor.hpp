#pragma once

#include "predict/mixture.hpp"

namespace shardgp {

/// A predictor that needs only the marginals of the latent functions at each row. From those it
/// derives the predictions, the distribution function, the quantiles and the gradients.
class MixturePredictor : public Predictor {
 public:
  [[nodiscard]] const Specification& spec() const final { return gp().spec(); }
  [[nodiscard]] Support support() const final;
  [[nodiscard]] bool is_normal() const final;

  [[nodiscard]] Predictions predict(const Chunk& rows, TargetColumns columns, bool intervals = true,
                                    int threads = 1) const final;
  [[nodiscard]] Matrix distribution(const Chunk& rows, TargetColumns columns, const Matrix& points,
                                    int threads = 1) const final;
  [[nodiscard]] Vector quantile(const Chunk& rows, TargetColumns columns,
                                double probability) const final;
  [[nodiscard]] InputGradients gradients(const Chunk& rows, int threads = 1,
                                         TargetColumns columns = {}) const override;

 protected:
  /// Turns derivatives with respect to a tile's marginals into those with respect to its inputs
  /// (d × t), in the model's units.
  using Backward = std::function<Matrix(const std::vector<Marginals>&)>;
  /// Takes the positions of a tile's rows in their chunk, and their predictive distribution.
  using Visit = std::function<void(RowRange, const PredictiveMixture&, const Backward&)>;

  [[nodiscard]] virtual const Gp& gp() const = 0;
  virtual void for_each_mixture(const Chunk& rows, TargetColumns columns, int threads,
                                const Visit& visit) const = 0;
};

}  // namespace shardgp
