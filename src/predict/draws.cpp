#include "predict/draws.hpp"

#include <numeric>

#include "linalg/blas.hpp"
#include "model/tiles.hpp"
#include "predict/layer_stack.hpp"
#include "predict/mixture.hpp"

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
    const Matrix l = inducing_factor(prior, values_, at.nugget, jitter);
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
      weights_.col(j) =
          prior_draw(j, z, keys) + noise.cwiseSqrt().cwiseProduct(sequence.normals(prior.m));
      const WhitenedGaussian& q = at.q[latent];
      v.col(j).setZero();
      if (q.factor.size() > 0) {
        v.col(j) = sequence.normals(prior.m);
        blas::trmv(q.factor, Op::transposed, columns(view(v), j, 1));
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
      f.col(j) += prior_draw(draws.first * latents + j, x, keys);
      if (j % latents == 0) prior_.mean.add(values_, x, columns(view(f), j, latents));
    }
    return f;
  }

 private:
  [[nodiscard]] Vector prior_draw(Index j, const ConstView& x, std::span<const Index> keys) const {
    return features_[j](x, keys).colwise().sum().transpose() / std::sqrt(feature_count);
  }

  const Prior& prior_;
  const Vector& values_;
  std::vector<RandomFeatures> features_;
  Matrix weights_;  // L⁻ᵀ(v − L⁻¹g(Z))
};

class PathwiseDraws final : public FunctionDraws {
 public:
  PathwiseDraws(const LayerStack& stack, RowRange numbers, const KeyedRandom& random)
      : stack_(stack), count_(numbers.count) {
    const simd::FlushSubnormals flush;
    for (const Prior& prior : stack.gp().layers())
      layers_.emplace_back(prior, stack, numbers, random);
  }

  [[nodiscard]] Matrix latent(const Chunk& rows, int threads,
                              TargetColumns columns) const override {
    const Target& target = stack_.gp().spec().target;
    Matrix out(rows.count(), count_);
    for_each_draw(
        rows, columns, threads, [&](Index first, const Tile& tile, Index j, const Matrix& f) {
          out.col(j).segment(first, tile.count()) = target.centre + target.scale * f.col(0).array();
        });
    return out;
  }

  [[nodiscard]] std::vector<Matrix> response(const Chunk& rows, int threads,
                                             TargetColumns columns) const override {
    const Index classes = std::ssize(stack_.gp().spec().target.labels);
    std::vector out(std::max<Index>(classes, 1), Matrix(rows.count(), count_));
    for_each_draw(
        rows, columns, threads, [&](Index first, const Tile& tile, Index j, const Matrix& f) {
          Marginals certain;
          certain.clear(f.rows(), f.cols());
          *certain.mean = f;
          Matrix numbers(f.rows(), classes > 0 ? classes : Index{Predictions::column_count});
          PredictiveMixture(stack_.gp(), stack_.values(), tile, {&certain, 1})
              .describe(false, numbers);
          for (Index c = 0; c < std::ssize(out); ++c)
            out[c].col(j).segment(first, f.rows()) = numbers.col(c);
        });
    return out;
  }

 private:
  // Calls visit(first row, tile, draw, the last layer's values there).
  void for_each_draw(
      const Chunk& rows, TargetColumns columns, int threads,
      const std::function<void(Index, const Tile&, Index, const Matrix&)>& visit) const {
    const Index width = stack_.gp().first().latents;
    for_each_tile(stack_.gp().spec(), rows, columns, threads, [&](Index first, const Tile& tile) {
      const Matrix all = layers_[0].at(*tile.x, tile.number, {0, count_});
      for (Index j = 0; j < count_; ++j) {
        Matrix f = all.middleCols(j * width, width);
        for (const LayerPaths& layer : std::span(layers_).subspan(1))
          f = layer.at(Matrix(f.transpose()), tile.number, {j, 1});
        f.col(0) += *tile.offset;
        visit(first, tile, j, f);
      }
    });
  }

  const LayerStack& stack_;
  Index count_;
  std::vector<LayerPaths> layers_;
};

}  // namespace

std::unique_ptr<FunctionDraws> pathwise_draws(const LayerStack& stack, RowRange numbers,
                                              const KeyedRandom& random) {
  return std::make_unique<PathwiseDraws>(stack, numbers, random);
}

}  // namespace shardgp
