#include "objectives/vecchia.hpp"

#include "core/threads.hpp"
#include "likelihoods/special.hpp"
#include "linalg/simd.hpp"
#include "model/local_gp.hpp"

namespace shardgp {
namespace {

// Let C be the covariance of a row's neighbours and then the row, and r their residuals. With b the
// weights that predict the row from its neighbours, and D the variance of that prediction's error,
//
//     u = (−b, 1)/√D      z = uᵀr      α = (the neighbours' block of C)⁻¹ r, and then 0
//     ℓ = −½ (log 2πD + z²)      ∂ℓ/∂C = u vᵀ + v uᵀ, with v = ¼ (z² − 1) u + ½ z α
//
// A row of weight w stands for w copies of itself, as in the exact GP.
class VecchiaTerm {
 public:
  VecchiaTerm(const Gp& gp, const Vector& values, double jitter, Index width)
      : local_(gp, values, jitter, width), noise_(gp.gaussian()->learned()) {}

  // Returns ℓ, and adds its gradient to `gradient` unless that is empty.
  double evaluate(const ConstView& neighbours, const double* row, Vector& gradient) {
    const Index k = neighbours.cols();
    local_.condition(neighbours, row, true);
    const Elimination& matrix = local_.matrix();
    const double sd = std::sqrt(std::max(matrix(k, k), local_.least_variance()));
    const double z = matrix(k + 1, k) / sd;
    const double w = local_.weight(k);
    double value = -(special::log_two_pi + z * z) / 2 - std::log(sd);
    if (w != 1)
      value += ((1 - w) * (special::log_two_pi + std::log(local_.noise(k))) - std::log(w)) / 2;
    if (gradient.size() == 0) return value;

    matrix.solve_for_row(k, k, solution_);
    u_.resize(k + 1);
    u_.head(k) = -solution_ / sd;
    u_[k] = 1 / sd;
    matrix.solve_for_row(k + 1, k, solution_);
    v_ = (z * z - 1) / 4 * u_;
    v_.head(k) += z / 2 * solution_;
    by_mean_ = z * u_;
    local_.backward(u_, v_, by_mean_, gradient);
    noise_.of(gradient).array() += (1 - w) / (2 * local_.noise(k));
    return value;
  }

 private:
  LocalGp local_;
  Slice noise_;
  Vector solution_, u_, v_, by_mean_;
};

// Some rows in the form of a `RowCoder`, and how many rows of the table each stands for.
struct WeightedRows {
  Matrix rows;
  Vector weights;
};

// Adds the rows that `next` supplies, until it returns false on all ranks. A batch that fits into
// one round is never abandoned at a request to stop. Collective.
void add_in_rounds(VecchiaSums& sums, Regions& regions, const NeighbourRule& rule,
                   const Context& context, const std::function<bool(WeightedRows&)>& next) {
  Team& team = context.team;
  WeightedRows some;
  Neighbourhoods neighbours;
  bool has_more = true;
  do {
    some = {Matrix(regions.width(), 0), {}};
    team.each([&] { has_more = has_more && next(some); });
    regions.find(some.rows, rule, context, neighbours);
    const Profile::Scope scope(team.profile(), Phase::row_pass);
    team.each([&] { sums.add(some.rows, some.weights, neighbours, context.threads); });
    if (!team.any(has_more)) return;
  } while (!team.stopping());
  throw Stopped();
}

class Vecchia final : public Objective {
 public:
  Vecchia(const Gp& gp, TargetColumns columns, const Context& context, KeptRows& kept, Index count)
      : gp_(gp), columns_(columns), context_(context), kept_(kept), count_(count) {}

  void evaluate(ModelState& at, Rows& rows, EvaluationRequest request,
                ObjectiveValue& out) override {
    VecchiaSums sums(gp_, at.theta, at.jitter, request.derivatives == Derivatives::all);
    const NeighbourRule rule = sums.rule(count_);
    const Index most = kept_.regions.queries_at_a_time(rule);
    WeightedRows chunk;
    Index taken = 0;
    // Reads a chunk if none is left, and returns whether there may be more rows.
    const auto refill = [&] {
      if (taken < chunk.weights.size()) return true;
      const Chunk* read = rows.next();
      if (read == nullptr) return false;
      chunk = {kept_.coder.encode(*read, columns_), (*read->weight).reshaped().head(read->count())};
      taken = 0;
      return true;
    };
    rows.rewind();
    add_in_rounds(sums, kept_.regions, rule, context_, [&](WeightedRows& some) {
      if (!refill()) return false;
      const Index count = std::min(most, chunk.weights.size() - taken);
      some = {chunk.rows.middleCols(taken, count), chunk.weights.segment(taken, count)};
      taken += count;
      return refill();
    });
    sums.conclude(context_.team, out);
  }

 private:
  const Gp& gp_;
  TargetColumns columns_;
  Context context_;
  KeptRows& kept_;
  Index count_;
};

}  // namespace

VecchiaSums::VecchiaSums(const Gp& gp, const Vector& theta, double jitter, bool has_gradient)
    : gp_(gp),
      theta_(theta),
      values_(gp.parameters().constrain(theta)),
      sizes_(Vector::Ones(has_gradient ? theta.size() : 0)),
      jitter_(jitter),
      sums_(1 + sizes_.size()) {
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    if (has_gradient)
      entry.slice.of(sizes_) = entry.typical.size() > 0 ? entry.typical : entry.slice.of(values_);
  }
}

void VecchiaSums::add(const ConstView& rows, const ConstView& weights,
                      const Neighbourhoods& neighbours, int threads) {
  std::vector parts(threads, ExactSums(1 + sizes_.size()));
  on_threads(threads, [&](int thread) {
    const simd::FlushSubnormals flush;
    VecchiaTerm term(gp_, values_, jitter_, rows.rows());
    Vector gradient(sizes_.size());
    for (Index i = thread; i < rows.cols(); i += threads) {
      const double value = term.evaluate(neighbours.of(i), rows.col(i).data(), gradient.setZero());
      parts[thread].add(0, weights(i) * value);
      for (Index p = 0; p < gradient.size(); ++p)
        parts[thread].add(1 + p, weights(i) * gradient[p] * sizes_[p]);
    }
  });
  for (const ExactSums& part : parts) sums_.merge(part);
}

void VecchiaSums::conclude(Team& team, ObjectiveValue& out) {
  {
    const Profile::Scope scope(team.profile(), Phase::allreduce);
    team.sum(sums_.parts());
  }
  const Vector totals = sums_.totals();
  out.value = totals.allFinite() ? totals[0] : NAN;
  if (sizes_.size() == 0) return;
  out.gradient = totals.tail(sizes_.size()).cwiseQuotient(sizes_);
  gp_.parameters().pull_back(theta_, out.gradient);
}

std::unique_ptr<Objective> make_vecchia(const Gp& gp, TargetColumns columns, const Context& context,
                                        KeptRows& kept, Index count) {
  return std::make_unique<Vecchia>(gp, columns, context, kept, count);
}

double vecchia_on_all_rows(const Gp& gp, const ModelState& at, const Context& context,
                           KeptRows& kept, Index count) {
  VecchiaSums sums(gp, at.theta, at.jitter, false);
  const NeighbourRule rule = sums.rule(count);
  Regions& regions = kept.regions;
  // A search may reorder the rows the first time that it has this metric, so that is done first.
  Neighbourhoods none;
  regions.find(Matrix(regions.width(), 0), rule, context, none);
  const Matrix& own = regions.tree()->rows();
  Index taken = 0;
  add_in_rounds(sums, regions, rule, context, [&](WeightedRows& some) {
    const Index size = std::min(regions.queries_at_a_time(rule), own.rows() - taken);
    some = {own.middleRows(taken, size).transpose(), Vector::Ones(size)};
    taken += size;
    return taken < own.rows();
  });
  ObjectiveValue found;
  sums.conclude(context.team, found);
  return found.value;
}

}  // namespace shardgp
