#include "decisions/multistart.hpp"

#include <nlopt.h>

#include "analysis/tasks.hpp"

namespace shardgp {
namespace {

constexpr Index spread_starts = 32;
constexpr Index known_starts = 8;
constexpr Index points_per_start = 128;  // A start is the best of this many points.
constexpr int most_evaluations = 200;
// The step of the central differences, as a share of an input's range. A shorter one would magnify
// the rounding errors of a noise-free model.
constexpr double difference_step = 1e-4;
// NLopt may end just outside a constraint, so it is asked for this much more.
constexpr double constraint_margin = 1e-7;

LocalOptimum rated(const Vector& point, const Eigen::Ref<const Matrix>& criteria) {
  if (criteria.hasNaN()) return {point};
  return {point, criteria(0, 0), criteria.rightCols(criteria.cols() - 1).cwiseMax(0).sum()};
}

std::vector<LocalOptimum> rated_points(const SearchProblem& problem, const Matrix& points) {
  const Matrix criteria = problem.evaluate(problem.space.rows_at(points));
  std::vector<LocalOptimum> all;
  for (Index i = 0; i < points.cols(); ++i) all.push_back(rated(points.col(i), criteria.row(i)));
  std::ranges::stable_sort(all, &LocalOptimum::is_better_than);
  return all;
}

// Descends from one start. A gradient's differences are one batch of rows, which costs little more
// than one row, and works for every kind of model.
class Descent {
 public:
  Descent(const SearchProblem& problem, LocalOptimum start)
      : problem_(problem), best_(std::move(start)) {
    for (Index k = 0; k < problem.space.size(); ++k) {
      if (problem.space[k].is_fixed()) continue;
      (problem.space[k].levels.empty() ? numbers_ : categories_).push_back(k);
    }
  }

  LocalOptimum run() {
    constexpr int most_rounds = 5;
    for (int round = 0; round < most_rounds; ++round) {
      move_numbers();
      if (!change_levels()) break;
    }
    return best_;
  }

 private:
  // However NLopt ends, `best_` has the best point that it tried.
  void move_numbers() {
    if (numbers_.empty()) return;
    const bool is_constrained = problem_.constraints > 0;
    const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> owner(
        nlopt_create(is_constrained ? NLOPT_LD_SLSQP : NLOPT_LD_LBFGS, numbers_.size()),
        nlopt_destroy);
    solver_ = owner.get();
    if (solver_ == nullptr) throw std::bad_alloc();
    nlopt_set_lower_bounds1(solver_, 0);
    nlopt_set_upper_bounds1(solver_, 1);
    nlopt_set_xtol_abs1(solver_, 1e-8);
    nlopt_set_maxeval(solver_, most_evaluations);
    nlopt_set_min_objective(solver_, objective, this);
    if (is_constrained)
      nlopt_add_inequality_mconstraint(solver_, problem_.constraints, constraints, this, nullptr);
    else
      nlopt_set_vector_storage(solver_, 10);
    Vector x = best_.point(numbers_);
    double value = 0;
    at_.resize(0);
    nlopt_optimize(solver_, x.data(), &value);
    if (thrown_) std::rethrow_exception(thrown_);
  }

  bool change_levels() {
    const Vector before = best_.point;
    for (const Index k : categories_) {
      const Index count = std::ssize(problem_.space[k].levels);
      Matrix points = best_.point.replicate(1, count);
      const double half = 0.5 / static_cast<double>(count);
      points.row(k).setLinSpaced(half, 1 - half);
      const LocalOptimum found = rated_points(problem_, points).front();
      if (found.is_better_than(best_)) best_ = found;
    }
    return best_.point != before;
  }

  // Sets `values_` and `slopes_`. No exception may pass through NLopt.
  bool evaluate(const double* x) noexcept {
    try {
      const Index n = std::ssize(numbers_);
      if (at_.size() == n && at_ == ConstView(x, n, 1)) return true;
      at_ = ConstView(x, n, 1);
      if (at_.allFinite() && differentiate()) return true;
    } catch (...) {
      thrown_ = std::current_exception();
    }
    at_.resize(0);
    nlopt_force_stop(solver_);
    return false;
  }

  bool differentiate() {
    const Index n = at_.size();
    Vector centre = best_.point;
    centre(numbers_) = at_.cwiseMax(0).cwiseMin(1);
    Matrix points = centre.replicate(1, 1 + 2 * n);
    Vector widths(n);
    for (Index j = 0; j < n; ++j) {
      const Index k = numbers_[j];
      points(k, 1 + j) = std::min(centre[k] + difference_step, 1.0);
      points(k, 1 + n + j) = std::max(centre[k] - difference_step, 0.0);
      widths[j] = points(k, 1 + j) - points(k, 1 + n + j);
    }
    const Matrix criteria = problem_.evaluate(problem_.space.rows_at(points));
    values_ = criteria.row(0);
    slopes_ =
        widths.cwiseInverse().asDiagonal() * (criteria.middleRows(1, n) - criteria.bottomRows(n));
    if (const LocalOptimum found = rated(centre, criteria.row(0)); found.is_better_than(best_))
      best_ = found;
    return criteria.allFinite();
  }

  static double objective(unsigned n, const double* x, double* gradient, void* data) {
    auto& self = *static_cast<Descent*>(data);
    const bool is_known = self.evaluate(x);
    if (gradient != nullptr) View(gradient, n, 1).setZero();
    if (gradient != nullptr && is_known) View(gradient, n, 1) = self.slopes_.col(0);
    return is_known ? self.values_[0] : 0;
  }

  static void constraints(unsigned count, double* out, unsigned n, const double* x,
                          double* gradient, void* data) {
    auto& self = *static_cast<Descent*>(data);
    if (!self.evaluate(x)) return;
    View(out, count, 1) = self.values_.tail(count).array() + constraint_margin;
    if (gradient != nullptr) View(gradient, n, count) = self.slopes_.rightCols(count);
  }

  const SearchProblem& problem_;
  LocalOptimum best_;
  std::vector<Index> numbers_;  // the inputs that are free to move
  std::vector<Index> categories_;
  nlopt_opt solver_ = nullptr;
  std::exception_ptr thrown_;
  Vector at_;  // the free numbers at which the next two were computed
  Vector values_;
  Matrix slopes_;  // free numbers × criteria
};

}  // namespace

Matrix points_around(const Vector& centre, Index count, RandomSequence sequence) {
  Matrix points = centre.replicate(1, count);
  for (Index i = 1; i < count; ++i) {
    const double reach = 1e-3 * std::pow(300, sequence.uniform());
    points.col(i) += reach * sequence.normals(centre.size());
  }
  return points.cwiseMax(0).cwiseMin(1);
}

std::vector<LocalOptimum> search_from_many_starts(const SearchProblem& problem, const Chunk& known,
                                                  const Context& context, const Notify& progress) {
  const Index axes = problem.space.size();
  const KeyedRandom random(context.seed, Stream::decisions);
  std::vector<LocalOptimum> hints;
  context.team.each([&] {
    Matrix points(axes, known.count());
    for (Index i = 0; i < known.count(); ++i) points.col(i) = problem.space.point_of(known, i);
    if (known.count() > 0) hints = rated_points(problem, points);
  });
  const Index starts = spread_starts + std::min(known_starts, known.count());
  const auto descend = [&](Index s, View out) {
    const Matrix points =
        s < spread_starts
            ? sobol_points(axes, {s * points_per_start, points_per_start}, random, 0)
            : points_around(hints[s - spread_starts].point, points_per_start, {random, s});
    const LocalOptimum found = Descent(problem, rated_points(problem, points).front()).run();
    out.col(0) << found.point, found.value, found.violation;
  };
  ProgressLines lines("Searching", context.team, progress);
  const Matrix results = share_tasks(starts, axes + 2, context, descend,
                                     [&](Index done) { lines.reach(done, starts); });
  std::vector<LocalOptimum> optima;
  for (const auto result : results.colwise())
    optima.push_back({result.head(axes), result[axes], result[axes + 1]});
  std::ranges::stable_sort(optima, &LocalOptimum::is_better_than);
  return optima;
}

}  // namespace shardgp
