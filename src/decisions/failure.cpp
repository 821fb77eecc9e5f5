#include "decisions/failure.hpp"

#include <bit>

#include "analysis/tasks.hpp"
#include "decisions/shortlist.hpp"

namespace shardgp {
namespace {

constexpr Index failure_blocks = 16;  // independent Sobol sequences, whose spread gives the error
constexpr Index points_per_task = 2048;
constexpr Index doubtful_points = 2048;  // at which the functions are drawn
constexpr Index draw_groups = 8;
constexpr double wanted_error = 0.02;

// Three standard deviations hold 95% of any unimodal error (Vysochanskij and Petunin 1980). The
// second factor allows for the degrees of freedom that fitting the hyperparameters has used: a
// lengthscale for each feature, two variances and a mean.
double band_width(Index rows, Index features) {
  return 3 * std::sqrt(static_cast<double>(rows) /
                       static_cast<double>(std::max<Index>(rows - features - 3, 1)));
}

class FailureEstimator {
 public:
  FailureEstimator(const LoadedModel& model, const InputSpace& space,
                   const std::vector<Limit>& limits, const Context& context, const Notify& progress)
      : model_(model),
        space_(space),
        limits_(limits),
        ranges_(allowed_ranges(limits)),
        context_(context),
        progress_(progress),
        doubtful_(doubtful_points + 1, space.features()) {}

  FailureProbability run(Index most_points, Index draws) {
    FailureProbability result = integrate(most_points);
    Vector changes = changes_in_draws(draws) / static_cast<double>(result.points);
    // p(x) takes the targets to be independent and normal. The draws correct for that.
    const bool is_approximate =
        (model_.is_correlated() && ranges_.size() > 1) || model_.gps()[0].fitted.gp->is_deep();
    const double integral = result.value;
    if (is_approximate) result.value = std::clamp(integral + changes.mean(), 0.0, 1.0);
    changes += result.standard_error * RandomSequence(random_, -1).normals(draws);
    std::ranges::sort(changes);
    // A region that no point has hit may still have this probability.
    const double unseen = 3 / static_cast<double>(result.points);
    const Index tail = draws / 40;
    auto& [lower, upper] = result.posterior_interval;
    lower = std::max(std::min({integral + changes[tail], result.value, 1 - unseen}), 0.0);
    upper = std::min(std::max({integral + changes[draws - 1 - tail], result.value, unseen}), 1.0);
    result.lower = std::clamp(result.lower - 2 * result.standard_error, 0.0, lower);
    result.upper = std::clamp(result.upper + 2 * result.standard_error, upper, 1.0);
    return result;
  }

 private:
  // Returns p(x), whether all of the band fails, whether any of it does, and then the probability
  // of breaking each limit.
  [[nodiscard]] Matrix probabilities(const Chunk& rows) const {
    Matrix all = Matrix::Zero(rows.count(), 3 + std::ssize(limits_));
    Vector log_safe = Vector::Zero(rows.count());
    for (const AllowedRange& range : ranges_) {
      const LatentMarginals at(model_.predictor(range.target), rows);
      log_safe += range.log_probability(at);
      const Eigen::ArrayXd excess =
          (at.mean.array() - range.upper).max(range.lower - at.mean.array());
      const Eigen::ArrayXd band = band_width(model_.rows, space_.features()) * at.sd;
      all.col(1) = (excess > band).select(1, all.col(1));
      all.col(2) = (excess > -band).select(1, all.col(2));
      for (Index k = 0; k < std::ssize(limits_); ++k) {
        if (limits_[k].target == range.target)
          all.col(3 + k) = 1 - limits_[k].probability(at).array();
      }
    }
    all.col(0) = log_safe.unaryExpr([](double x) { return std::abs(std::expm1(x)); });
    return all;
  }

  // The standard deviation of a function's failure at a point, which is its weight in the sample.
  static Eigen::ArrayXd doubt(const Eigen::ArrayXd& p) { return (p * (1 - p)).sqrt(); }

  // Returns the sums of `probabilities` over some points, and offers those to the sample.
  Vector sum_over(Index block, RowRange part) {
    const Chunk rows = space_.rows_at(sobol_points(space_.size(), part, random_, block),
                                      (block << 32U) + part.first);
    const Matrix p = probabilities(rows);
    const auto luck = Eigen::ArrayXd::NullaryExpr(
        part.count, [&](Index i) { return random_.uniform(-2, rows.number[i]); });
    doubtful_.offer(rows, luck / doubt(p.col(0)));
    return p.colwise().sum();
  }

  FailureProbability integrate(Index most_points) {
    const auto most =
        static_cast<Index>(std::bit_floor<std::uint64_t>(most_points / failure_blocks));
    const Index size = std::min(points_per_task, most);
    Matrix sums = Matrix::Zero(3 + std::ssize(limits_), failure_blocks);
    ProgressLines lines("Looking for failures", context_.team, progress_);
    for (Index done = 0, end = size;; done = std::exchange(end, 2 * end)) {
      const Index tasks = failure_blocks * (end - done) / size;
      const Matrix parts = share_tasks(
          tasks, sums.rows(), context_,
          [&](Index task, View out) {
            out = sum_over(task % failure_blocks, {done + task / failure_blocks * size, size});
          },
          [&](Index count) { lines.reach(done + count * size / failure_blocks, most); });
      for (Index task = 0; task < tasks; ++task) sums.col(task % failure_blocks) += parts.col(task);

      const Vector means = sums.rowwise().mean() / static_cast<double>(end);
      const auto deviations = sums.row(0).array() / static_cast<double>(end) - means[0];
      const double error = std::sqrt(deviations.square().mean() / (failure_blocks - 1));
      if (end < most &&
          context_.team.any(!(error < wanted_error * std::min(means[0], 1 - means[0]))))
        continue;
      return {means[0], means[1], means[2], {means.begin() + 3, means.end()}, end * failure_blocks,
              error};
    }
  }

  // Returns, for each function, by how many its failures among all points exceed the sum of p. The
  // sample is a priority sample (Duffield, Lund and Thorup 2007): a point is in it with probability
  // min(1, weight × the lowest key that was left out).
  Vector changes_in_draws(Index draws) {
    Chunk rows = doubtful_.conclude(context_.team);
    if (rows.count() == 0) return Vector::Zero(draws);
    const double threshold =
        rows.count() > doubtful_points ? rows.weight(doubtful_points) : INFINITY;
    rows.keep([](Index i) { return i < doubtful_points; });
    Eigen::ArrayXd p;
    context_.team.each([&] { p = probabilities(rows).col(0); });
    const Eigen::ArrayXd weights =
        (doubt(p) > 0).select((threshold * doubt(p)).min(1).inverse(), 1);

    const auto evaluate = [&](Index group, View out) {
      const RowRange numbers = share_of(draws, draw_groups, group);
      Eigen::ArrayXXd fails = Eigen::ArrayXXd::Zero(rows.count(), numbers.count);
      for (const AllowedRange& range : ranges_) {
        const Matrix f =
            model_.predictor(range.target).draw(numbers, context_.seed, range.target)->latent(rows);
        fails = (f.array() < range.lower || f.array() > range.upper).select(1, fails);
      }
      for (Index j = 0; j < numbers.count; ++j)
        out(numbers.first + j) = (weights * (fails.col(j) - p)).sum();
    };
    ProgressLines lines("Sampling functions", context_.team, progress_);
    return share_tasks(draw_groups, draws, context_, evaluate,
                       [&](Index done) { lines.reach(done, draw_groups); })
        .rowwise()
        .sum();
  }

  const LoadedModel& model_;
  const InputSpace& space_;
  const std::vector<Limit>& limits_;
  std::vector<AllowedRange> ranges_;
  const Context& context_;
  const Notify& progress_;
  KeyedRandom random_{context_.seed, Stream::decisions, 4};
  Shortlist doubtful_;
};

}  // namespace

FailureProbability failure_probability(const LoadedModel& model, const InputSpace& space,
                                       const std::vector<Limit>& limits, Index most_points,
                                       Index draws, const Context& context,
                                       const Notify& progress) {
  return FailureEstimator(model, space, limits, context, progress).run(most_points, draws);
}

}  // namespace shardgp
