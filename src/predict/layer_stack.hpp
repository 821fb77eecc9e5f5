#pragma once

#include "model/fitted_gp.hpp"
#include "model/hidden.hpp"
#include "predict/frozen_layer.hpp"

namespace shardgp {

/// A trained model's layers. It gives the last one's marginals as a mixture of equal weights: of
/// one component or, for a deep model, of one for each of a fixed set of draws through the inner
/// layers. All rows share those draws, so no row's prediction depends on the others.
class LayerStack {
 public:
  /// One thread's memory.
  struct Workspace {
    std::vector<Marginals> components;  ///< the result of `forward`
    FrozenLayer::Workspace layer;
    std::vector<Marginals> inner;
    std::vector<HiddenSample> hidden;
  };

  explicit LayerStack(FittedGp fitted);
  LayerStack(const LayerStack&) = delete;
  LayerStack& operator=(const LayerStack&) = delete;

  [[nodiscard]] const FittedGp& fitted() const { return fitted_; }
  [[nodiscard]] const Gp& gp() const { return *fitted_.gp; }
  [[nodiscard]] const Vector& values() const { return values_; }
  [[nodiscard]] const FrozenLayer& last() const { return layers_.back(); }

  void forward(const ConstView& x, Workspace& work) const;
  /// After `forward`: the gradient (d × t) of something whose derivatives by each component are
  /// `slopes`.
  [[nodiscard]] Matrix backward(const ConstView& x, std::span<const Marginals> slopes,
                                Workspace& work) const;

 private:
  ConstView follow_draw(Index component, Workspace& work) const;

  FittedGp fitted_;
  Vector values_;
  std::vector<FrozenLayer> layers_;
  Matrix noise_;  // the inner latent functions × the components
};

}  // namespace shardgp
