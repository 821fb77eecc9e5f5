#include "data/principal_components.hpp"

#include "linalg/blas.hpp"

namespace shardgp {
namespace {

using blas::Op;

constexpr double negligible_share = 1e-7;  // of the targets' variance
constexpr double tolerable_share = 1e-4;   // that empty cells may force a basis to leave out
constexpr int imputation_rounds = 4;

// The numbers of rows in which a basis is found.
constexpr Index large_sample = 4096;
constexpr Index small_sample = 512;

struct Components {
  Matrix directions;  // P × count, with orthonormal columns
  Vector variances;   // in descending order
};

// Finds up to `count` components of the rows `z` (P × n), from the smaller of its Gram matrices.
Components leading_components(const Matrix& z, Index count) {
  const bool is_wide = z.rows() > z.cols();
  const Index order = std::min(z.rows(), z.cols());
  const auto rows = static_cast<double>(z.cols());
  Matrix gram(order, order);
  blas::gemm(1 / rows, z, is_wide ? Op::transposed : Op::plain, z,
             is_wide ? Op::plain : Op::transposed, 0, view(gram));
  const Vector all = blas::eigendecompose(view(gram)).reverse();
  count = std::min(count, (all.array() > 1e-13 * all[0]).count());
  Components found{gram.rightCols(count).rowwise().reverse(), all.head(count)};
  if (!is_wide || count == 0) return found;
  Matrix directions(z.rows(), count);
  blas::gemm(1, z, Op::plain, found.directions, Op::plain, 0, view(directions));
  found.directions = directions.colwise().normalized();
  return found;
}

// A basis that was fitted to the deviations of some rows.
struct BasisFit {
  Basis basis;
  Vector left_shares = {};    // of the variance, after the first 1, 2, … components
  bool is_cut_short = false;  // whether empty cells forbade more components

  void fit_complete(const Matrix& y, Index count) {
    const Vector spread = basis.spread();
    const Matrix z = spread.cwiseInverse().asDiagonal() * y;
    const auto [directions, variances] = leading_components(z, count);
    basis.weights = spread.asDiagonal() * directions * variances.cwiseSqrt().asDiagonal();
    const double total = z.squaredNorm() / static_cast<double>(z.cols());
    left_shares = variances;
    double left = total;
    for (double& share : left_shares) share = (left -= share) / total;
    basis.left_out = std::max(left, 0.0) / static_cast<double>(z.rows()) * spread.cwiseAbs2();
  }
};

Matrix reconstructed(const Basis& basis, const Matrix& y) {
  Matrix result = Matrix::Zero(y.rows(), y.cols());
  if (basis.size() > 0)
    blas::gemm(1, basis.weights, Op::plain, basis.scores(y, true), Op::plain, 0, view(result));
  return result;
}

// Empty cells are filled from the components, which are then found again. Their number grows
// slowly, since spare ones would only reproduce the first guesses. It stops growing before the
// scores of over a tenth of the rows would be unknown.
BasisFit fit_basis(const Basis& outline, const Matrix& y, Index count) {
  BasisFit fit{outline};
  if (!y.hasNaN()) {
    fit.fit_complete(y, count);
    return fit;
  }
  Matrix filled = y.array().isNaN().select(0, y);
  for (Index size = 1;; size = std::min(count, size + 1 + size / 3)) {
    BasisFit next{outline};
    for (int round = 0; round < imputation_rounds; ++round) {
      next.fit_complete(filled, size);
      filled = y.array().isNaN().select(reconstructed(next.basis, y), y);
    }
    if (next.basis.size() < size) return fit;
    fit.is_cut_short = 10 * next.basis.scores(y).row(0).array().isNaN().count() > y.cols();
    if (fit.is_cut_short) return fit;
    fit = std::move(next);
    if (size == count || fit.left_shares[size - 1] < negligible_share) return fit;
  }
}

// Returns each target's mean square of the `errors` that are not NaN, or else `fallback`.
Vector mean_squares(const Eigen::ArrayXXd& errors, const Vector& fallback) {
  const Eigen::ArrayXd cells = (!errors.isNaN()).cast<double>().rowwise().sum();
  return (cells > 0).select(errors.isNaN().select(0, errors).square().rowwise().sum() / cells,
                            fallback);
}

// Returns each target's mean square error when a basis from other rows reconstructs it.
Vector cross_validated_errors(const Basis& outline, const Matrix& y, Index count) {
  constexpr Index folds = 5;
  const Index every = 1 + (y.cols() - 1) / small_sample;
  Matrix errors = Matrix::Constant(y.rows(), y.cols(), NAN);
  for (Index fold = 0; fold < folds; ++fold) {
    std::array<std::vector<Index>, 2> parts;
    for (Index i = 0; i < y.cols(); i += every)
      parts[i / every % folds == fold ? 1 : 0].push_back(i);
    if (parts[0].empty() || parts[1].empty()) continue;
    const Basis others = fit_basis(outline, y(Eigen::indexing::all, parts[0]), count).basis;
    const Matrix held_out = y(Eigen::indexing::all, parts[1]);
    errors(Eigen::indexing::all, parts[1]) = held_out - reconstructed(others, held_out);
  }
  return mean_squares(errors, outline.spread().cwiseAbs2());
}

// Returns how many components matter, or 0 if the targets have too little in common: the first
// half of the possible components, or all those that could be kept, hold under 80% of the variance.
Index useful_components(const Vector& left_shares, Index targets) {
  if (left_shares.size() == 0 || left_shares[std::min(left_shares.size(), targets / 2) - 1] > 0.2)
    return 0;
  return std::min(left_shares.size(), (left_shares.array() > negligible_share).count() + 1);
}

// Returns whether the empty cells leave too little to find the basis, or the rows' scores on it.
bool is_too_gappy(const BasisFit& fit, const Matrix& y) {
  const Index size = fit.basis.size();
  if (fit.is_cut_short && (size == 0 || fit.left_shares[size - 1] > tolerable_share)) return true;
  const Index fewest = (!y.array().isNaN()).rowwise().count().minCoeff();
  return fewest < std::min(2 * size + 10, y.cols() / 2);
}

// Returns the saved basis or, as `obstacle`, the reason why there is none.
StateDict basis_of_sample(const TrainingData& data, const Chunk& sample,
                          std::optional<Index> wanted, bool is_centred) {
  const Index targets = std::ssize(data.targets);
  Basis outline{data.targets, Vector::Zero(targets), {}, {}};
  for (Index p = 0; is_centred && p < targets; ++p) outline.origin[p] = data.targets[p].level;
  const Matrix y = outline.deviations(*sample.cells, data.selection.placement(0));
  const BasisFit fit = fit_basis(outline, y, wanted.value_or(usual_most_components));
  const Index count = wanted ? fit.basis.size() : useful_components(fit.left_shares, targets);
  StateDict refusal;
  if (is_too_gappy(fit, y)) {
    refusal.set("obstacle", std::string("have too many empty cells, or too long runs of them,"));
  } else if (count == 0) {
    refusal.set("obstacle", std::string("have too little in common"));
  }
  if (!refusal.empty()) return refusal;
  Basis basis = fit.basis;
  basis.weights.conservativeResize(Eigen::NoChange, count);
  basis.left_out = cross_validated_errors(outline, y, count);
  return basis.save();
}

// The Gram matrix of a wide table has the order of the sample, and empty cells take many rounds.
Chunk sample_for_basis(const TrainingData& data, const Context& context) {
  const bool is_complete = std::ranges::min(data.targets, {}, &Target::rows).rows == data.rows();
  const bool is_cheap = is_complete && data.shard->width() < small_sample;
  return subsample(*data.shard, is_cheap ? large_sample : small_sample, context.seed, context.team);
}

}  // namespace

std::shared_ptr<const Basis> find_basis(const TrainingData& data, std::optional<Index> count,
                                        bool is_centred, const Context& context,
                                        const Notify& notice) {
  const Chunk sample = sample_for_basis(data, context);
  const StateDict found =
      context.team.from_leader([&] { return basis_of_sample(data, sample, count, is_centred); });
  if (found.has("obstacle")) {
    const auto& obstacle = found.get<std::string>("obstacle");
    if (count) {
      fail(Fault::data, "the targets {} for a basis of {}; leave out --latents", obstacle,
           count_of(*count, "latent function"));
    }
    notice(fmt::format("The targets {} for a small basis, so each gets an independent model.",
                       obstacle));
    return nullptr;
  }
  auto basis = std::make_shared<const Basis>(Basis::load(found));
  if (basis->size() < count.value_or(0)) {
    notice(fmt::format("--latents is {}, but these rows give only {}.", count.value_or(0),
                       count_of(basis->size(), "principal component")));
  }
  return basis;
}

Basis measured_on(const TrainingData& data, Basis basis, const Context& context) {
  const Chunk sample = sample_for_basis(data, context);
  return Basis::load(context.team.from_leader([&] {
    const Matrix y = basis.deviations(*sample.cells, data.selection.placement(0));
    basis.left_out =
        basis.left_out.cwiseMax(mean_squares(y - reconstructed(basis, y), basis.left_out));
    return basis.save();
  }));
}

ColumnSelection selection_of_scores(const ColumnSelection& selection, const Basis& basis) {
  ColumnSelection result = selection;
  result.has_offset = false;
  result.targets.clear();
  for (Index k = 0; k < basis.size(); ++k) result.targets.push_back(latent_name(k));
  result.fields.resize(result.inputs.size() + result.targets.size() + (result.has_weights ? 1 : 0));
  return result;
}

std::unique_ptr<Shard> shard_of_scores(const Shard& shard, const ColumnSelection& selection,
                                       const Basis& basis, bool guesses, const Storage& storage,
                                       Team& team) {
  const Index features = selection.feature_count();
  const Index width = selection_of_scores(selection, basis).width();
  const TargetColumns columns = selection.placement(0);
  auto result = std::make_unique<Shard>(width, shard.range().count, storage, team);
  for_each_chunk(shard, team, [&](const Chunk& rows) {
    Matrix cells(width, rows.count());
    cells.topRows(features) = (*rows.cells).topRows(features);
    cells.middleRows(features, basis.size()) =
        basis.scores(basis.deviations(*rows.cells, columns), guesses);
    if (selection.has_weights) cells.bottomRows(1) = (*rows.cells).row(columns.weight);
    result->add(cells);
  });
  result->seal(team);
  return result;
}

}  // namespace shardgp
