#include <cmath>

#include "core/random.hpp"
#include "likelihoods/catalogue.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// p(y = c | f) = exp f_c / Σ exp f, with one latent function per class. Expectations are Monte
// Carlo means over antithetic pairs of draws.
class Softmax final : public Classification {
 public:
  Softmax(Index classes, Index pairs) : classes_(classes), pairs_(pairs), fixed_(2048, classes) {
    // All predictions share these draws, so that a row's prediction does not depend on its position
    // in the file.
    draw(KeyedRandom(0, Stream::monte_carlo), -1, fixed_);
    fixed_.array().rowwise() /= fixed_.array().square().colwise().mean().sqrt().eval();
  }

  [[nodiscard]] Index latents() const override { return classes_; }

  double row_terms(const Vector& /*values*/, const Tile& tile, const Marginals& q,
                   Marginals& slopes, Vector& /*gradient*/) const override {
    const KeyedRandom random(tile.seed, Stream::monte_carlo, tile.step);
    thread_local Matrix noise;
    thread_local LatentDraws draws;
    noise.resize(2 * pairs_, classes_);
    double sum = 0;
    for (Index i = 0; i < tile.count(); ++i) {
      const double w = tile.weight(i);
      const auto y = static_cast<Index>(tile.y(i));
      draw(random, tile.number[i], noise);
      draws.compute(q, i, noise);
      sum += w * (draws.f.col(y).array() - draws.total.array().log()).mean();
      draws.p.col(y).array() -= 1;  // now −∂ log p_y/∂f
      for (Index c = 0; c < classes_; ++c) {
        slopes.mean(i, c) = -w * draws.p.col(c).mean();
        slopes.variance(i, c) =
            -w * draws.p.col(c).cwiseProduct(noise.col(c)).mean() / (2 * sd(q, i, c));
      }
    }
    return sum;
  }

  void log_predictive(const Vector& /*values*/, const Tile& tile, const Marginals& q,
                      View out) const override {
    LatentDraws draws;
    for (Index i = 0; i < tile.count(); ++i) {
      draws.compute(q, i, fixed_);
      out(i) = std::log(std::max(draws.p.col(static_cast<Index>(tile.y(i))).mean(), 1e-300));
    }
  }

  void probabilities(const Marginals& q, View out) const override {
    const Matrix none = Matrix::Zero(1, classes_);
    const Matrix& noise = (*q.variance).isZero(0) ? none : fixed_;
    LatentDraws draws;
    for (Index i = 0; i < out.rows(); ++i) {
      draws.compute(q, i, noise);
      out.row(i) = draws.p.colwise().mean();
    }
  }

 private:
  static double sd(const Marginals& q, Index i, Index c) {
    return std::sqrt(std::max(q.variance(i, c), 1e-16));
  }

  // Monte Carlo draws of one row's latent values f and class probabilities p, both draws × classes.
  // Each draw is shifted so that its largest f is 0.
  struct LatentDraws {
    Matrix f;
    Matrix p;
    Vector total;

    void compute(const Marginals& q, Index i, const Matrix& noise) {
      f.resizeLike(noise);
      p.resizeLike(noise);
      for (Index c = 0; c < f.cols(); ++c)
        f.col(c) = q.mean(i, c) + sd(q, i, c) * noise.col(c).array();
      total = f.rowwise().maxCoeff();
      f.colwise() -= total;
      simd::scaled_exp(f, 1, 1, view(p));
      total = p.rowwise().sum();
      p.array().colwise() /= total.array();
    }
  };

  static void draw(const KeyedRandom& random, Index row, Matrix& noise) {
    const Index pairs = noise.rows() / 2;
    std::array<double, 2> normals{};
    for (Index k = 0; k < pairs * noise.cols(); ++k) {
      if (k % 2 == 0) normals = random.normals(row, k);
      noise(k % pairs, k / pairs) = normals[k % 2];
    }
    noise.bottomRows(pairs) = -noise.topRows(pairs);
  }

  Index classes_;
  Index pairs_;
  Matrix fixed_;
};

}  // namespace

LikelihoodPtr make_softmax(const Expression& call, const LikelihoodContext& context) {
  constexpr int most_samples = 100'000;
  const int samples = call.count("samples", most_samples).value_or(16);
  return std::make_unique<Softmax>(context.classes, (samples + 1) / 2);
}

}  // namespace shardgp
