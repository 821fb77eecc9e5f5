#pragma once

#include "model/fitted_gp.hpp"
#include "model/hidden.hpp"
#include "predict/frozen_layer.hpp"

namespace shardgp {

/// The layers of a trained model. They give the last layer's marginals as an equally weighted
/// mixture. A single-layer model has one component. A deep GP has one for each of a fixed set of
/// samples through the inner layers. All rows use the same samples, so a row's prediction does not
/// depend on the other rows.
class LayerStack {
 public:
  /// One thread's memory.
  struct Workspace {
    std::vector<Marginals> components;  ///< the result of `forward`
    FrozenLayer::Workspace layer;
    std::vector<Marginals> inner;
    std::vector<HiddenSample> hidden;
  };

  LayerStack(FittedGp fitted, const Cores& cores);
  LayerStack(const LayerStack&) = delete;
  LayerStack& operator=(const LayerStack&) = delete;

  [[nodiscard]] const FittedGp& fitted() const { return fitted_; }
  [[nodiscard]] const Gp& gp() const { return *fitted_.gp; }
  [[nodiscard]] const Vector& values() const { return values_; }
  /// Returns the number of threads that the stack was factorised with.
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] const FrozenLayer& last() const { return layers_.back(); }

  void forward(const ConstView& x, Workspace& work) const;
  /// Returns the gradient (d × t) of a function with respect to the inputs `x`, given `slopes`, its
  /// derivatives with respect to each component's marginals. Call `forward` first.
  [[nodiscard]] Matrix backward(const ConstView& x, std::span<const Marginals> slopes,
                                Workspace& work) const;

 private:
  ConstView follow_draw(Index component, Workspace& work) const;

  FittedGp fitted_;
  Vector values_;
  int threads_;
  std::vector<FrozenLayer> layers_;
  Matrix noise_;  // ε, with a row per inner latent function and a column per component
};

}  // namespace shardgp
