#include "methods/inducing.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/bytes.hpp"
#include "core/random.hpp"
#include "core/rows.hpp"
#include "core/threads.hpp"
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
  Greedy(const Gp& gp, Vector values, const Matrix& taken, const Matrix& candidates, int threads)
      : prior_(gp.first()), values_(std::move(values)), taken_(taken.rows()), threads_(threads) {
    const Index count = std::min(candidates.cols(), std::max<Index>(2048, 4 * prior_.m));
    points_.resize(taken_ + count, prior_.d);
    if (taken_ > 0) points_.topRows(taken_) = taken;
    points_.bottomRows(count) = candidates.leftCols(count).transpose();
    for (Index first = 0; first < points_.rows(); first += block_rows) {
      const Index rows = std::min(block_rows, points_.rows() - first);
      blocks_.push_back({points_.middleRows(first, rows), Matrix(rows, prior_.m), {}});
    }
    left_.resize(points_.rows());
    const Matrix x = points_.transpose();
    prior_.kernel->diagonal({values_, points_, x}, view(left_), blocks_[0].scratch);
    scale_ = left_.maxCoeff();
  }

  bool advance() override {
    const Index j = std::ssize(chosen_);
    const Index pivot = j < taken_ ? j : first_of_best(left_, 1e-9 * scale_);
    chosen_.push_back(pivot);
    const Vector x = points_.row(pivot);
    const Vector row = blocks_[pivot / block_rows].factor.row(pivot % block_rows).head(j);
    const double norm = std::sqrt(std::max(left_[pivot], 0.0) + 1e-8 * scale_ + 1e-300);
    on_threads(threads_, [&](int thread) {
      for (Index b = thread; b < std::ssize(blocks_); b += threads_) {
        auto& [points, factor, scratch] = blocks_[b];
        View column = columns(view(factor), j, 1);
        prior_.kernel->cross({values_, points, x}, column, scratch);
        blas::gemm(-1, columns(view(factor), 0, j), Op::plain, row, Op::plain, 1, column);
        column /= norm;
        left_.segment(b * block_rows, column.size()) -= column.cwiseAbs2();
      }
    });
    left_[pivot] = -INFINITY;
    return j + 1 < prior_.m;
  }

  [[nodiscard]] Matrix result() const override { return points_(chosen_, Eigen::indexing::all); }

 private:
  // Some of the points, with their rows of the Cholesky factor.
  struct Block {
    Matrix points;
    Matrix factor;
    KernelScratch scratch;
  };
  static constexpr Index block_rows = 512;

  const Prior& prior_;
  Vector values_;
  Index taken_;
  int threads_;
  Matrix points_;
  std::vector<Block> blocks_;
  Vector left_;
  double scale_ = 0;
  std::vector<Index> chosen_;
};

class Kmeans final : public InducingSearch {
 public:
  Kmeans(const Matrix& candidates, Index m, const Vector& spread, int rounds, int threads)
      : spread_(spread),
        points_(candidates.leftCols(std::min(candidates.cols(), 32 * m)).array().colwise() /
                spread.array()),
        centres_(points_.leftCols(m).transpose()),
        rounds_(points_.cols() > m ? rounds : 0),
        threads_(threads),
        nearest_(points_.cols()) {}

  bool advance() override {
    if (rounds_ == 0) return false;
    constexpr Index terms_per_thread = 1 << 28;  // of the distances, in one step
    const Index count =
        std::min(points_.cols() - assigned_, threads_ * (1 + terms_per_thread / centres_.size()));
    on_threads(threads_, [&](int thread) {
      const RowRange mine = share_of(count, threads_, thread);
      assign({assigned_ + mine.first, mine.count});
    });
    assigned_ += count;
    if (assigned_ == points_.cols()) finish_round();
    return true;
  }

  [[nodiscard]] Matrix result() const override { return centres_ * spread_.asDiagonal(); }

 private:
  void assign(RowRange some) {
    constexpr Index strip = 8;
    Buffer distances;
    for (Index first = some.first; first < some.end(); first += strip) {
      const View x = columns(view(points_), first, std::min(strip, some.end() - first));
      simd::squared_distances(centres_, x, distances.shape(centres_.rows(), x.cols()));
      for (Index i = 0; i < x.cols(); ++i)
        nearest_[first + i] = first_of_best(-(*distances).col(i), 1e-12);
    }
  }

  void finish_round() {
    Matrix sums = Matrix::Zero(points_.rows(), centres_.rows());
    Vector counts = Vector::Zero(centres_.rows());
    for (Index i = 0; i < points_.cols(); ++i) {
      sums.col(nearest_[i]) += points_.col(i);
      ++counts[nearest_[i]];
    }
    for (Index j = 0; j < centres_.rows(); ++j) {
      if (counts[j] > 0) centres_.row(j) = sums.col(j) / counts[j];
    }
    assigned_ = 0;
    --rounds_;
  }

  Vector spread_;
  Matrix points_;
  Matrix centres_;
  int rounds_;
  int threads_;
  std::vector<Index> nearest_;  // each point's centre
  Index assigned_ = 0;          // the points that this round has dealt with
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
                                              const Matrix& candidates, int threads) {
  return std::make_unique<Greedy>(gp, std::move(values), taken, candidates, threads);
}

std::unique_ptr<InducingSearch> kmeans_search(const Matrix& candidates, Index m,
                                              const Vector& spread, int rounds, int threads) {
  return std::make_unique<Kmeans>(candidates, m, spread, rounds, threads);
}

}  // namespace shardgp
