#include "linalg/blas.hpp"
#include "model/mixed_layer.hpp"
#include "model/tiles.hpp"
#include "predict/latent_functions.hpp"
#include "predict/layer_paths.hpp"

namespace shardgp {
namespace {

class JointLatents final : public LatentFunctions {
 public:
  JointLatents(FittedGp fitted, const Cores& cores)
      : LatentFunctions(fitted.gp->spec().design.latents, fitted.gp->first().d),
        fitted_(std::move(fitted)),
        gp_(*fitted_.gp),
        values_(gp_.parameters().constrain(fitted_.state.theta)),
        layer_(*gp_.mixing(), cores) {
    const simd::FlushSubnormals flush;
    if (!layer_.set_prior(values_, fitted_.state.jitter))
      fail(Fault::data, "the covariance of the model's inducing inputs cannot be factorised");
    layer_.set_posterior(fitted_.state.q[0]);
  }

  [[nodiscard]] InputGradients gradients(const Chunk& rows, const Vector& w,
                                         int threads) const override {
    InputGradients out{Matrix(rows.count(), features_), Matrix(rows.count(), features_)};
    const Matrix pairs = w.lazyProduct(w.transpose()).eval().reshaped(1, count_ * count_);
    for_each_tile(gp_.spec(), rows, {}, threads, [&](Index first, const Tile& tile) {
      const Index t = tile.count();
      Vector unused = Vector::Zero(values_.size());
      for (const double of_mean : {1, 0}) {
        const MixedLayer::Slopes slopes{of_mean * w.transpose().replicate(t, 1),
                                        (1 - of_mean) * pairs.replicate(t, 1)};
        Matrix by_x = Matrix::Zero(features_, t);
        layer_.backward(*tile.x, slopes, forward(*tile.x),
                        {unused, gp_.first().z(unused), view(by_x)}, no_gradient());
        gp_.spec().features.pull_back((*rows.cells).block(0, first, features_, t), by_x);
        (of_mean == 1 ? out.mean : out.variance).middleRows(first, t) = by_x.transpose();
      }
    });
    return out;
  }

  [[nodiscard]] Matrix covariance(const Chunk& rows, const Vector& w) const override {
    using blas::Op;
    const Index n = rows.count();
    Tile tile;
    encode_tile(gp_.spec(), {}, rows, 0, n, tile);
    MixedLayer::Workspace work;
    layer_.forward(*tile.x, work);
    layer_.add_covariances(work);
    const Matrix points = (*tile.x).transpose();
    Matrix result = Matrix::Zero(n, n);
    Matrix from_q = Matrix::Zero(gp_.order(), n);
    Matrix prior(n, tile_rows);
    for (Index k = 0; k < count_; ++k) {
      MixedLayer::Workspace::Latent& own = work.latents[k];
      for (Index first = 0; first < n; first += tile_rows) {
        const View some = columns(view(prior), 0, std::min(tile_rows, n - first));
        gp_.mixing()->latents[k].kernel->cross(
            {values_, points, columns(*tile.x, first, some.cols())}, some, own.kernel);
        result.middleCols(first, some.cols()) += w[k] * w[k] * some;
      }
      blas::gemm(-w[k] * w[k], *own.a, Op::transposed, *own.a, Op::plain, 1, view(result));
      from_q.bottomRows((*own.t_a).rows()) += w[k] * *own.t_a;
    }
    blas::gemm(1, from_q, Op::transposed, from_q, Op::plain, 1, view(result));
    result.diagonal() = LatentMoments{work.mean, work.covariance}.variance_of(w);
    blas::mirror_lower(view(result));
    return result;
  }

 private:
  // Returns this thread's workspace, with the moments at `x`.
  [[nodiscard]] MixedLayer::Workspace& forward(const ConstView& x) const {
    thread_local MixedLayer::Workspace work;
    layer_.forward(x, work);
    layer_.add_covariances(work);
    return work;
  }

  [[nodiscard]] LatentMoments compute_moments(const Chunk& rows, int threads) const override {
    LatentMoments found{Matrix(rows.count(), count_), Matrix(rows.count(), count_ * count_)};
    for_each_tile(gp_.spec(), rows, {}, threads, [&](Index first, const Tile& tile) {
      const MixedLayer::Workspace& work = forward(*tile.x);
      found.mean.middleRows(first, tile.count()) = work.mean;
      found.covariance.middleRows(first, tile.count()) = work.covariance;
    });
    return found;
  }

  [[nodiscard]] Paths make_paths(RowRange numbers, std::uint64_t seed) const override {
    const simd::FlushSubnormals flush;
    const KeyedRandom random(seed, Stream::draws);
    Matrix v(gp_.order(), numbers.count);
    for (Index j = 0; j < v.cols(); ++j) {
      RandomSequence sequence(random, -1 - numbers.first - j);
      v.col(j) = draw_from(fitted_.state.q[0], sequence);
    }
    auto paths = std::make_shared<std::vector<LayerPaths>>();
    for (const Prior& prior : gp_.mixing()->latents) {
      const auto own_part = [&](Index draw, Index latent, RandomSequence& /*sequence*/) -> Vector {
        return v.col(draw).segment(latent * prior.m, prior.m);
      };
      paths->emplace_back(prior, values_, fitted_.state, Cores(),
                          PathRequest{numbers, count_, random, own_part});
    }
    return [this, paths, numbers](const Chunk& rows, int threads) {
      std::vector values(count_, Matrix(rows.count(), numbers.count));
      for_each_tile(gp_.spec(), rows, {}, threads, [&](Index first, const Tile& tile) {
        for (Index k = 0; k < count_; ++k) {
          values[k].middleRows(first, tile.count()) =
              (*paths)[k].at(*tile.x, tile.number, {0, numbers.count});
        }
      });
      return values;
    };
  }

  FittedGp fitted_;
  const Gp& gp_;
  Vector values_;
  MixedLayer layer_;
};

}  // namespace

std::shared_ptr<const LatentFunctions> joint_latents(FittedGp fitted, const Cores& cores) {
  return std::make_shared<const JointLatents>(std::move(fitted), cores);
}

}  // namespace shardgp
