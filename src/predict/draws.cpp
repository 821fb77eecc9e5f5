#include "predict/draws.hpp"

#include <numeric>

#include "linalg/blas.hpp"
#include "linalg/simd.hpp"
#include "predict/tile_draws.hpp"

namespace shardgp {

namespace {

using blas::Op;

// The posterior draws of one layer. Latent function k of draw j has the index j · Q + k.
class LayerPaths {
 public:
  LayerPaths(const Prior& prior, const LayerStack& stack, RowRange numbers,
             const KeyedRandom& random)
      : prior_(prior), values_(stack.values()), weights_(prior.m, numbers.count * prior.latents) {
    const ModelState& at = stack.fitted().state;
    double jitter = at.jitter;
    const Matrix l = inducing_factor(prior, values_, at.nugget, jitter, Cores(stack.threads()));
    Vector noise = Vector::Constant(prior.m, jitter);
    if (at.nugget.size() > 0) noise += at.nugget;
    const Matrix z = prior.z(values_).transpose();
    std::vector<Index> keys(prior.m);  // negative, so that they differ from every row's key
    std::iota(keys.begin(), keys.end(), -prior.m);

    Matrix v(prior.m, weights_.cols());
    for (Index j = 0; j < v.cols(); ++j) {
      const Index latent = prior.first_latent + j % prior.latents;
      RandomSequence sequence(random,
                              (numbers.first + j / prior.latents) * std::ssize(at.q) + latent);
      features_.push_back(prior.kernel->draw_features(values_, prior.d, sequence));
      weights_.col(j) = prior_draw(features_[j], z, keys) +
                        noise.cwiseSqrt().cwiseProduct(sequence.normals(prior.m));
      const WhitenedGaussian& q = at.q[latent];
      v.col(j).setZero();
      if (q.factor->size() > 0) {
        v.col(j) = sequence.normals(prior.m);
        blas::trmv(*q.factor, Op::transposed, columns(view(v), j, 1));
      }
      v.col(j) += q.mean;
    }
    blas::trsm(blas::Side::left, l, Op::plain, weights_);
    weights_ = v - weights_;
    blas::trsm(blas::Side::left, l, Op::transposed, weights_);
  }

  // Evaluates `draws` at the inputs `x`. Returns one t × Q block for each draw, side by side.
  [[nodiscard]] Matrix at(const ConstView& x, std::span<const Index> keys, RowRange draws) const {
    const Index latents = prior_.latents;
    thread_local KernelScratch scratch;
    Matrix k(prior_.m, x.cols());
    prior_.kernel->cross({values_, prior_.z(values_), x}, view(k), scratch);
    Matrix f(x.cols(), draws.count * latents);
    blas::gemm(1, k, Op::transposed, columns(ConstView(weights_), draws.first * latents, f.cols()),
               Op::plain, 0, view(f));
    for (Index j = 0; j < f.cols(); ++j) {
      f.col(j) += prior_draw(features_[draws.first * latents + j], x, keys);
      if (j % latents == 0) prior_.mean.add(values_, x, columns(view(f), j, latents));
    }
    return f;
  }

 private:
  const Prior& prior_;
  const Vector& values_;
  std::vector<RandomFeatures> features_;
  Matrix weights_;  // L⁻ᵀ(v − L⁻¹g(Z))
};

class PathwiseDraws final : public TileDraws {
 public:
  PathwiseDraws(const LayerStack& stack, RowRange numbers, const KeyedRandom& random)
      : TileDraws(stack.gp(), stack.values(), numbers.count), width_(stack.gp().first().latents) {
    const simd::FlushSubnormals flush;
    for (const Prior& prior : stack.gp().layers())
      layers_.emplace_back(prior, stack, numbers, random);
  }

 private:
  void draw_at(const Tile& tile, const Visit& visit) const override {
    const Matrix all = layers_[0].at(*tile.x, tile.number, {0, count()});
    for (Index j = 0; j < count(); ++j) {
      Matrix f = all.middleCols(j * width_, width_);
      for (const LayerPaths& layer : std::span(layers_).subspan(1))
        f = layer.at(Matrix(f.transpose()), tile.number, {j, 1});
      visit(j, f);
    }
  }

  Index width_;  // the number of latent functions in the first layer
  std::vector<LayerPaths> layers_;
};

}  // namespace

std::unique_ptr<FunctionDraws> pathwise_draws(const LayerStack& stack, RowRange numbers,
                                              const KeyedRandom& random) {
  return std::make_unique<PathwiseDraws>(stack, numbers, random);
}

}  // namespace shardgp
