#include "predict/latent_functions.hpp"

#include "linalg/blas.hpp"

namespace shardgp {
namespace {

class IndependentLatents final : public LatentFunctions {
 public:
  explicit IndependentLatents(std::vector<std::shared_ptr<const Predictor>> predictors)
      : LatentFunctions(std::ssize(predictors), predictors[0]->spec().features.scale.size()),
        predictors_(std::move(predictors)) {}

  [[nodiscard]] InputGradients gradients(const Chunk& rows, const Vector& w,
                                         int threads) const override {
    const auto each = gradients_.at(rows, features_, 2 * count_ * features_, [&] {
      std::vector<InputGradients> found;
      for (const auto& predictor : predictors_)
        found.push_back(predictor->gradients(rows, threads));
      return found;
    });
    const Matrix zeros = Matrix::Zero(rows.count(), features_);
    InputGradients sum{zeros, zeros};
    for (Index k = 0; k < count_; ++k) {
      sum.mean += w[k] * (*each)[k].mean;
      sum.variance += w[k] * w[k] * (*each)[k].variance;
    }
    return sum;
  }

  [[nodiscard]] Matrix covariance(const Chunk& rows, const Vector& w) const override {
    Matrix sum = Matrix::Zero(rows.count(), rows.count());
    for (Index k = 0; k < count_; ++k) sum += w[k] * w[k] * predictors_[k]->covariance(rows);
    return sum;
  }

 private:
  [[nodiscard]] LatentMoments compute_moments(const Chunk& rows, int threads) const override {
    LatentMoments found{Matrix(rows.count(), count_), Matrix(rows.count(), count_)};
    for (Index k = 0; k < count_; ++k) {
      const Matrix numbers = predictors_[k]->predict(rows, {}, false, threads).numbers;
      found.mean.col(k) = numbers.col(Predictions::latent_mean);
      found.covariance.col(k) = numbers.col(Predictions::latent_variance);
    }
    return found;
  }

  [[nodiscard]] Paths make_paths(RowRange numbers, std::uint64_t seed) const override {
    std::vector<std::shared_ptr<const FunctionDraws>> draws;
    for (Index k = 0; k < count_; ++k) draws.push_back(predictors_[k]->draw(numbers, seed, k));
    return [draws](const Chunk& rows, int threads) {
      std::vector<Matrix> values;
      values.reserve(draws.size());
      for (const auto& one : draws) values.push_back(one->latent(rows, threads));
      return values;
    };
  }

  std::vector<std::shared_ptr<const Predictor>> predictors_;
  Memo<std::vector<InputGradients>> gradients_;
};

}  // namespace

Vector LatentMoments::variance_of(const Vector& w) const {
  const Vector factors = covariance.cols() == w.size()
                             ? Vector(w.cwiseAbs2())
                             : Vector(w.lazyProduct(w.transpose()).eval().reshaped());
  Vector variance(mean.rows());
  blas::gemm(1, covariance, blas::Op::plain, factors, blas::Op::plain, 0, view(variance));
  return variance.cwiseMax(0);
}

Matrix LatentMoments::covariance_at(Index row) const {
  const Vector values = covariance.row(row);
  if (values.size() == mean.cols()) return values.asDiagonal();
  return values.reshaped(mean.cols(), mean.cols());
}

std::shared_ptr<const LatentMoments> LatentFunctions::moments(const Chunk& rows,
                                                              int threads) const {
  return moments_.at(rows, features_, 2 * count_, [&] { return compute_moments(rows, threads); });
}

LatentFunctions::Draws LatentFunctions::draw(RowRange numbers, std::uint64_t seed) const {
  const std::lock_guard lock(mutex_);
  const std::tuple request(numbers.first, numbers.count, seed);
  if (last_draws_ && request == last_request_) return last_draws_;
  const auto paths = std::make_shared<const Paths>(make_paths(numbers, seed));
  const auto memo = std::make_shared<const Memo<std::vector<Matrix>>>();
  last_request_ = request;
  last_draws_ = [this, paths, memo, numbers](const Chunk& rows, int threads) {
    return memo->at(rows, features_, count_ * numbers.count,
                    [&] { return (*paths)(rows, threads); });
  };
  return last_draws_;
}

std::shared_ptr<const LatentFunctions> independent_latents(
    std::vector<std::shared_ptr<const Predictor>> predictors) {
  return std::make_shared<const IndependentLatents>(std::move(predictors));
}

}  // namespace shardgp
