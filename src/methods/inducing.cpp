#include "methods/inducing.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/bytes.hpp"
#include "core/random.hpp"
#include "linalg/blas.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

using blas::Op;

// Returns the first index whose score is within `tolerance` of the best. Gridded data has exact
// ties, and rounding errors must not decide them.
Index first_of_best(const auto& scores, double tolerance) {
  const double threshold = scores.maxCoeff() - tolerance;
  Index best = 0;
  while (best + 1 < scores.size() && !(scores[best] >= threshold)) ++best;
  return best;
}

class Greedy final : public InducingSearch {
 public:
  Greedy(const Gp& gp, Vector values, const Matrix& taken, const Matrix& candidates)
      : prior_(gp.first()), values_(std::move(values)), taken_(taken.rows()) {
    const Index count = std::min(candidates.cols(), std::max<Index>(2048, 4 * prior_.m));
    points_.resize(taken_ + count, prior_.d);
    if (taken_ > 0) points_.topRows(taken_) = taken;
    points_.bottomRows(count) = candidates.leftCols(count).transpose();
    factor_.resize(points_.rows(), prior_.m);
    left_.resize(points_.rows());
    const Matrix x = points_.transpose();
    prior_.kernel->diagonal({values_, points_, x}, view(left_), scratch_);
    scale_ = left_.maxCoeff();
  }

  bool advance() override {
    const Index j = std::ssize(chosen_);
    const Index pivot = j < taken_ ? j : first_of_best(left_, 1e-9 * scale_);
    chosen_.push_back(pivot);
    const Vector x = points_.row(pivot);
    const Vector row = factor_.row(pivot).head(j);
    View column = columns(view(factor_), j, 1);
    prior_.kernel->cross({values_, points_, x}, column, scratch_);
    blas::gemm(-1, columns(view(factor_), 0, j), Op::plain, row, Op::plain, 1, column);
    column /= std::sqrt(std::max(left_[pivot], 0.0) + 1e-8 * scale_ + 1e-300);
    left_ -= column.cwiseAbs2();
    left_[pivot] = -INFINITY;
    return j + 1 < prior_.m;
  }

  [[nodiscard]] Matrix result() const override { return points_(chosen_, Eigen::indexing::all); }

 private:
  const Prior& prior_;
  Vector values_;
  Index taken_;
  Matrix points_;
  Matrix factor_;
  Vector left_;
  double scale_ = 0;
  std::vector<Index> chosen_;
  KernelScratch scratch_;
};

class Kmeans final : public InducingSearch {
 public:
  Kmeans(const Matrix& candidates, Index m, const Vector& spread, int rounds)
      : spread_(spread),
        points_(candidates.leftCols(std::min(candidates.cols(), 32 * m)).array().colwise() /
                spread.array()),
        centres_(points_.leftCols(m).transpose()),
        rounds_(points_.cols() > m ? rounds : 0) {}

  bool advance() override {
    if (rounds_-- == 0) return false;
    constexpr Index strip = 8;
    Matrix sums = Matrix::Zero(points_.rows(), centres_.rows());
    Vector counts = Vector::Zero(centres_.rows());
    Buffer distances;
    for (Index first = 0; first < points_.cols(); first += strip) {
      const View x = columns(view(points_), first, std::min(strip, points_.cols() - first));
      simd::squared_distances(centres_, x, distances.shape(centres_.rows(), x.cols()));
      for (Index i = 0; i < x.cols(); ++i) {
        const Index nearest = first_of_best(-(*distances).col(i), 1e-12);
        sums.col(nearest) += x.col(i);
        ++counts[nearest];
      }
    }
    for (Index j = 0; j < centres_.rows(); ++j) {
      if (counts[j] > 0) centres_.row(j) = sums.col(j) / counts[j];
    }
    return true;
  }

  [[nodiscard]] Matrix result() const override { return centres_ * spread_.asDiagonal(); }

 private:
  Vector spread_;
  Matrix points_;
  Matrix centres_;
  int rounds_;
};

}  // namespace

Matrix distinct_candidates(const ConstView& x, const Matrix& taken, std::uint64_t seed) {
  std::unordered_set<std::uint64_t> seen;
  const auto is_new = [&](const Vector& point) {
    const Vector plain = point.array() + 0.0;  // adding 0 turns −0 into 0
    return seen.insert(hash_bytes(bytes_of(plain))).second;
  };
  for (Index j = 0; j < taken.rows(); ++j) is_new(taken.row(j));
  const KeyedRandom random(seed, Stream::inducing);
  std::vector<std::pair<std::uint64_t, Index>> order;
  for (Index i = 0; i < x.cols(); ++i) {
    if (is_new(x.col(i))) order.emplace_back(random.bits(i)[0], i);
  }
  std::ranges::sort(order);
  Matrix result(x.rows(), std::ssize(order));
  for (Index i = 0; i < result.cols(); ++i) result.col(i) = x.col(order[i].second);
  return result;
}

std::unique_ptr<InducingSearch> greedy_search(const Gp& gp, Vector values, const Matrix& taken,
                                              const Matrix& candidates) {
  return std::make_unique<Greedy>(gp, std::move(values), taken, candidates);
}

std::unique_ptr<InducingSearch> kmeans_search(const Matrix& candidates, Index m,
                                              const Vector& spread, int rounds) {
  return std::make_unique<Kmeans>(candidates, m, spread, rounds);
}

}  // namespace shardgp
