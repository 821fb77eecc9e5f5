#include "predict/neighbour_draws.hpp"

#include <Eigen/SparseCore>
#include <mutex>
#include <unordered_map>

#include "linalg/simd.hpp"
#include "predict/tile_draws.hpp"

namespace shardgp {
namespace {

class NeighbourDraws final : public TileDraws {
 public:
  NeighbourDraws(const KrigingModel& model, RowRange numbers, const KeyedRandom& random)
      : TileDraws(model.gp, model.values, numbers.count),
        model_(model),
        first_number_(numbers.first),
        random_(random) {
    const Prior& prior = model.gp.first();
    for (Index number = numbers.first; number < numbers.end(); ++number) {
      RandomSequence sequence(random, number);
      features_.push_back(prior.kernel->draw_features(model.values, prior.d, sequence));
    }
  }

 private:
  void draw_at(const Tile& tile, const Visit& visit) const override {
    Matrix f(count(), tile.count());
    LocalGp local = model_.local_gp();
    std::vector<Neighbour> found;
    Vector query = Vector::Zero(model_.tree->rows().cols());
    Vector b;
    Vector means(tile.count());
    Vector stretches(tile.count());
    for (Index i = 0; i < tile.count(); ++i) {
      query.head(model_.tree->dims()) = (*tile.x).col(i);
      model_.condition(query.data(), local, found);
      const Index k = std::ssize(found);
      local.matrix().solve_for_row(k, k, b);
      f.col(i) = (residuals(found, local) * b).array() + local.prior_mean(k);
      means[i] = local.prior_mean(k) - local.matrix()(k + 1, k);
      stretches[i] = model_.stretch(found, local);
    }
    for (Index j = 0; j < count(); ++j) {
      const Vector draw = f.row(j).transpose() + prior_draw(features_[j], *tile.x, tile.number);
      visit(j, means + stretches.cwiseProduct(draw - means));
    }
  }

  // Returns y − mean − g − ε for each draw and neighbour. `local` is conditioned on the neighbours.
  Matrix residuals(const std::vector<Neighbour>& found, const LocalGp& local) const {
    Matrix all(count(), std::ssize(found));
    const std::vector<Index> missing = recall(found, all);
    if (missing.empty()) return all;
    const Matrix x = local.inputs()(Eigen::indexing::all, missing);
    std::vector<Index> numbers;  // negative, so that they differ from those of queries and draws
    for (const Index n : missing) numbers.push_back(-1 - static_cast<Index>(found[n].key));
    for (Index j = 0; j < count(); ++j)
      all(j, missing) = -prior_draw(features_[j], x, numbers).transpose();
    for (std::size_t i = 0; i < missing.size(); ++i) {
      const Index n = missing[i];
      const double y = model_.tree->rows()(found[n].position, model_.tree->dims() + 1);
      const double sd = std::sqrt(local.noise(n) / local.weight(n) + model_.jitter);
      for (Index j = 0; j < count(); ++j)
        all(j, n) +=
            y - local.prior_mean(n) - sd * random_.normals(numbers[i], first_number_ + j)[0];
    }
    constexpr Index most_remembered = Index{1} << 23;  // numbers
    const std::scoped_lock lock(mutex_);
    if (std::ssize(known_) * (count() + 8) > most_remembered) known_.clear();
    for (const Index n : missing) known_[found[n].key] = all.col(n);
    return all;
  }

  // Fills in the columns that were computed before, and returns the positions of the others.
  std::vector<Index> recall(const std::vector<Neighbour>& found, Matrix& all) const {
    const std::scoped_lock lock(mutex_);
    std::vector<Index> missing;
    for (Index n = 0; n < all.cols(); ++n) {
      if (const auto known = known_.find(found[n].key); known != known_.end()) {
        all.col(n) = known->second;
      } else {
        missing.push_back(n);
      }
    }
    return missing;
  }

  const KrigingModel& model_;
  Index first_number_;
  KeyedRandom random_;
  std::vector<RandomFeatures> features_;
  // Random features are slow to evaluate, and a training row is a neighbour of many queries.
  mutable std::unordered_map<double, Vector> known_;
  mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<FunctionDraws> neighbour_draws(const KrigingModel& model, RowRange numbers,
                                               const KeyedRandom& random) {
  return std::make_unique<NeighbourDraws>(model, numbers, random);
}

// The errors are E times the values at the queries and at all their neighbours, where each row of E
// has 1 for its query and −b for its neighbours. So their covariance is E C Eᵀ. C can be large, and
// is computed a few columns at a time.
Matrix error_covariance(const KrigingModel& model, const Matrix& queries) {
  const simd::FlushSubnormals flush;
  const Prior& prior = model.gp.first();
  const Index t = queries.cols();
  std::vector<double> inputs;
  std::vector<double> noise;
  std::vector<Eigen::Triplet<double, Index>> terms;
  std::unordered_map<double, Index> places;
  Vector variances(t);
  Vector stretches(t);
  LocalGp local = model.local_gp();
  std::vector<Neighbour> found;
  Vector b;
  const auto add_point = [&](Index n, double own_noise) {
    std::ranges::copy(local.inputs().col(n), std::back_inserter(inputs));
    noise.push_back(own_noise);
  };
  for (Index i = 0; i < t; ++i) {
    model.condition(queries.col(i).data(), local, found);
    const Index k = std::ssize(found);
    local.matrix().solve_for_row(k, k, b);
    variances[i] = std::max(local.matrix()(k, k), local.least_variance());
    terms.emplace_back(i, std::ssize(noise), 1);
    add_point(k, 0);
    for (Index n = 0; n < k; ++n) {
      const auto [place, is_new] = places.try_emplace(found[n].key, std::ssize(noise));
      if (is_new) add_point(n, local.noise(n) / local.weight(n) + model.jitter);
      terms.emplace_back(i, place->second, -b[n]);
    }
    stretches[i] = model.stretch(found, local);
  }
  const ConstView x(inputs.data(), prior.d, std::ssize(noise));
  Eigen::SparseMatrix<double, Eigen::ColMajor, Index> errors(t, x.cols());
  errors.setFromTriplets(terms.begin(), terms.end());

  constexpr Index width = 32;
  Matrix result = Matrix::Zero(t, t);
  KernelScratch scratch;
  Buffer strip;
  Buffer diagonal;
  for (Index first = 0; first < x.cols(); first += width) {
    const ConstView own = columns(x, first, std::min(width, x.cols() - first));
    const Matrix z = own.transpose();
    prior.kernel->cross({model.values, z, x}, strip.shape(z.rows(), x.cols()), scratch);
    prior.kernel->diagonal({model.values, z, own}, diagonal.shape(z.rows()), scratch);
    for (Index j = 0; j < z.rows(); ++j) strip(j, first + j) = diagonal(j) + noise[first + j];
    const Matrix by_query = (*strip * errors.transpose()).transpose();
    result += by_query * errors.middleCols(first, z.rows()).transpose();
  }
  result = ((result + result.transpose()) / 2).eval();
  result.diagonal() = variances;
  return result.cwiseProduct(stretches * stretches.transpose());
}

}  // namespace shardgp
