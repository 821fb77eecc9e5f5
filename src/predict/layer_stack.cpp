#include "predict/layer_stack.hpp"

#include <algorithm>

#include "linalg/simd.hpp"

namespace shardgp {
namespace {

Index paths_of(const FittedGp& fitted) {
  if (!fitted.gp->is_deep()) return 1;
  if (fitted.gp->has_predictive_objective()) return fitted.gp->spec().design.samples;
  return fitted.state.paths > 0 ? fitted.state.paths : most_paths;
}

}  // namespace

LayerStack::LayerStack(FittedGp fitted, const Cores& cores)
    : fitted_(std::move(fitted)),
      values_(gp().parameters().constrain(fitted_.state.theta)),
      threads_(cores.threads(gp().last().m)),
      noise_(path_noise(gp().last().first_latent, paths_of(fitted_))) {
  const simd::FlushSubnormals flush;
  for (const Prior& prior : gp().layers())
    layers_.emplace_back(prior, values_, fitted_.state, cores);
}

// Propagates one sample from the first layer's marginals, and returns the last layer's inputs.
ConstView LayerStack::follow_draw(Index component, Workspace& work) const {
  const Index t = (*work.inner[0].mean).rows();
  for (std::size_t l = 0; l < work.inner.size(); ++l) {
    const Prior& prior = gp().layers()[l];
    if (l > 0) layers_[l].forward(*work.hidden[l - 1].output, work.inner[l], work.layer);
    work.hidden[l].noise.shape(prior.latents, t).colwise() =
        noise_.col(component).segment(prior.first_latent, prior.latents);
    work.hidden[l].draw(work.inner[l]);
  }
  return *work.hidden.back().output;
}

void LayerStack::forward(const ConstView& x, Workspace& work) const {
  work.components.resize(noise_.cols());
  if (!gp().is_deep()) return last().forward(x, work.components[0], work.layer);
  work.inner.resize(layers_.size() - 1);
  work.hidden.resize(layers_.size() - 1);
  layers_[0].forward(x, work.inner[0], work.layer);
  for (Index c = 0; c < noise_.cols(); ++c)
    last().forward(follow_draw(c, work), work.components[c], work.layer);
}

Matrix LayerStack::backward(const ConstView& x, std::span<const Marginals> slopes,
                            Workspace& work) const {
  Marginals first;
  Marginals between;
  first.clear(x.cols(), gp().first().latents);
  for (Index c = 0; gp().is_deep() && c < noise_.cols(); ++c) {
    follow_draw(c, work);
    for (std::size_t l = layers_.size() - 1; l > 0; --l) {
      HiddenSample& below = work.hidden[l - 1];
      layers_[l].backward(*below.output, &layers_[l] == &last() ? slopes[c] : between, work.layer,
                          *below.gradient);
      between.clear(x.cols(), gp().first().latents);
      below.pull_back(l == 1 ? first : between);
    }
  }
  Matrix dx = Matrix::Zero(x.rows(), x.cols());
  layers_[0].backward(x, gp().is_deep() ? first : slopes[0], work.layer, view(dx));
  return dx;
}

}  // namespace shardgp
