#include "methods/neighbour_tuning.hpp"

#include "methods/catalogue.hpp"
#include "methods/neighbour_scores.hpp"
#include "model/local_gp.hpp"
#include "objectives/vecchia.hpp"
#include "optim/ascent.hpp"

namespace shardgp {
namespace {

constexpr Index fewest_neighbours = 32;

NeighbourSample closing_sample(const TargetProblem& problem) {
  return {problem.shard, problem.columns, *problem.kept, 1000, problem.context, 3};
}

class StartTuner {
 public:
  StartTuner(const FittedGp& fitted, const StartRequest& request, Index neighbours)
      : request_(request),
        context_(request.context),
        neighbours_(neighbours),
        sample_(request.shard, request.columns, *fitted.rows, tuning_rows(neighbours), context_, 2),
        rows_(sample_.rows()),
        weights_(Vector::Ones(rows_.cols())) {}

  // Finds the sample's neighbours under the model's lengthscales, and returns that metric.
  Vector seek(const FittedGp& fitted) {
    const NeighbourRule rule =
        VecchiaSums(*fitted.gp, fitted.state.theta, 0, false).rule(neighbours_);
    fitted.rows->regions.find(rows_, rule, context_, found_);
    return rule.metric;
  }

  // Takes up to `steps` steps with the neighbours that were last found, and returns the score.
  double climb(FittedGp& fitted, Index steps) {
    const Gp& gp = *fitted.gp;
    const Vector mask = free_parameters(gp);
    const auto rows = sample_.count();
    const Hyperprior prior =
        request_.optimizer.has_priors
            ? Hyperprior(gp, mask, rows, rows / static_cast<double>(request_.table_rows))
            : Hyperprior();
    const auto evaluate = [&](const Vector& theta) {
      VecchiaSums sums(gp, theta, fitted.state.jitter, true);
      context_.team.each([&] { sums.add(rows_, weights_, found_, context_.threads); });
      if (context_.team.stopping()) throw Stopped();
      ObjectiveValue at;
      sums.conclude(context_.team, at);
      at.value -= prior.penalty(theta, &at.gradient);
      // The line search branches on these, and other processors might round them differently.
      context_.team.share({&at.value, 1});
      context_.team.share(elements(at.gradient));
      return Ascent::Position{theta, at.value, at.gradient.cwiseProduct(mask)};
    };
    Ascent ascent(evaluate, fitted.state.theta, 0.5);
    for (Index step = 0; step < steps && ascent.step();) ++step;
    fitted.state.theta = ascent.position().theta;
    return ascent.position().score;
  }

  // Rows with equal inputs and equal targets reward a noise of 0, and the sample may lack the few
  // that refute it. From there, training could not climb back. So the noise starts no lower than a
  // small share of the variance that the neighbours leave unexplained.
  void raise_noise(FittedGp& fitted) {
    constexpr double least_share = 0.02;
    const Gp& gp = *fitted.gp;
    const Slice noise = gp.gaussian()->learned();
    if (const Vector mask = free_parameters(gp); noise.of(mask).isZero()) return;
    Vector values = gp.parameters().constrain(fitted.state.theta);
    ExactSums sum(1);
    context_.team.each([&] {
      LocalGp local(gp, values, fitted.state.jitter, rows_.rows());
      for (Index i = 0; i < rows_.cols(); ++i) {
        const Index k = found_.of(i).cols();
        local.condition(found_.of(i), rows_.col(i).data(), false);
        if (k == neighbours_) sum.add(0, local.matrix()(k, k) / gp.spec().target.variance);
      }
    });
    context_.team.sum(sum.parts());
    const double unexplained = gp.spec().target.variance * sum.totals()[0] / sample_.count();
    values[noise.offset] = std::max(values[noise.offset], least_share * unexplained);
    fitted.state.theta[noise.offset] = gp.parameters().unconstrain(values)[noise.offset];
    context_.team.share(elements(fitted.state.theta));
  }

  [[nodiscard]] const NeighbourSample& sample() const { return sample_; }

 private:
  [[nodiscard]] Vector free_parameters(const Gp& gp) const {
    Vector mask = gp.parameters().mask(request_.optimizer.fix);
    for (const Parameters::Entry& entry : gp.parameters().entries()) {
      if (entry.is_given) entry.slice.of(mask).setZero();
    }
    return mask;
  }

  const StartRequest& request_;
  const Context& context_;
  Index neighbours_;
  NeighbourSample sample_;
  const Matrix& rows_;
  Vector weights_;
  Neighbourhoods found_;
};

// The Matérn kernels have the same parameters, so θ carries over.
FittedGp with_kernel(FittedGp fitted, const std::string& kernel) {
  Specification spec = fitted.gp->spec();
  spec.design.kernel = kernel;
  fitted.gp = make_gp(std::move(spec));
  return fitted;
}

// Returns whether two metrics would give much the same neighbours. Only their shapes matter, and
// not the features that both nearly ignore.
bool is_alike(const Vector& a, const Vector& b, const Vector& spread) {
  const auto shape = [&](const Vector& metric) -> Eigen::ArrayXd {
    const Eigen::ArrayXd sides = metric.cwiseProduct(spread);
    return (sides / sides.maxCoeff()).max(0.02);
  };
  const Eigen::ArrayXd change = shape(a) / shape(b);
  return !(change.maxCoeff() > 1.5 * change.minCoeff());
}

}  // namespace

void tune_start(FittedGp& fitted, const StartRequest& request, Index neighbours) {
  constexpr int most_rounds = 4;
  constexpr Index steps = 20;
  Team& team = request.context.team;
  StartTuner tuner(fitted, request, neighbours);
  const bool chooses_kernel = request.options.is_kernel_open && request.earlier == nullptr;
  if (chooses_kernel) fitted = with_kernel(fitted, "matern32");
  Vector metric = tuner.seek(fitted);
  double score = 0;
  for (int round = 1;; ++round) {
    score = tuner.climb(fitted, steps);
    const Gp& gp = *fitted.gp;
    const Vector now = neighbour_metric(gp, gp.parameters().constrain(fitted.state.theta));
    if (round == most_rounds || team.any(is_alike(metric, now, gp.spec().features.spread))) break;
    metric = tuner.seek(fitted);
  }
  if (!chooses_kernel) return tuner.raise_noise(fitted);

  // Nearly all terms of the objective concern the shortest distances. A smooth kernel with a short
  // range can win there, and yet fail in every gap. So both count equally in the choice.
  const NeighbourSample& sample = tuner.sample();
  const FittedGp middle = fitted;
  double least_loss = INFINITY;
  for (const std::string kernel : {"matern32", "matern12", "matern52"}) {
    FittedGp candidate = with_kernel(middle, kernel);
    if (kernel != middle.gp->spec().design.kernel) score = tuner.climb(candidate, steps);
    tuner.raise_noise(candidate);
    const double loss = sample.in_gaps(*candidate.gp, candidate.state, neighbours, metric).nlpd -
                        score / sample.count();
    if (loss < least_loss) std::tie(fitted, least_loss) = std::pair(std::move(candidate), loss);
  }
}

// At short distances the kernel is variance · (1 − r/lengthscale), so only their ratio matters
// there.
void tune_range(const TargetProblem& problem, ModelState& state) {
  constexpr double factor = 16;
  constexpr double harmless = 0.002;  // nats per row
  const Gp& gp = problem.gp;
  const KernelDescription kernel = gp.first().kernel->describe();
  if (kernel.order != 1) return;
  ModelState longer = state;
  kernel.lengthscale.of(longer.theta).array() += std::log(factor);
  kernel.variance.of(longer.theta).array() += std::log(factor);

  const NeighbourSample sample = closing_sample(problem);
  const Vector metric = neighbour_metric(gp, gp.parameters().constrain(state.theta));
  const auto near = [&](const ModelState& at) {
    return sample.left_out(gp, at, fewest_neighbours);
  };
  const auto far = [&](const ModelState& at) {
    return sample.in_gaps(gp, at, fewest_neighbours, metric);
  };
  if (!(near(longer).nlpd < near(state).nlpd + harmless)) return;
  const SampleScores before = far(state);
  const SampleScores after = far(longer);
  if (after.squared_error < before.squared_error && after.nlpd < before.nlpd + 10 * harmless)
    state = std::move(longer);
}

Index choose_prediction_neighbours(const TargetProblem& problem, const ModelState& state) {
  constexpr double clear_gain = 0.005;  // nats per row
  const NeighbourSample sample = closing_sample(problem);
  Index count = 2 * fewest_neighbours;
  for (; count < most_tuned_neighbours; count *= 2) {
    const SampleScores scores = sample.left_out(problem.gp, state, count);
    if (!(scores.nlpd_with_half - scores.nlpd > clear_gain)) break;
  }
  return count;
}

}  // namespace shardgp
