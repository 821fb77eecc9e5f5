#include "methods/device_check.hpp"

#include <numeric>

#include "core/machine.hpp"
#include "data/column_statistics.hpp"
#include "methods/catalogue.hpp"

namespace shardgp {
namespace {

constexpr Index compared_rows = 200;
// The small problem's condition numbers are near 1e5 at most, so rounding explains about 1e-11.
// Arithmetic in float32 would be wrong by more than this.
constexpr double allowed_disagreement = 1e-7;

double largest_prior_variance(const Prior& prior, const Vector& values) {
  const Matrix points = prior.z(values).transpose();
  Vector variances(prior.m);
  KernelScratch scratch;
  prior.kernel->diagonal({values, prior.z(values), points}, view(variances), scratch);
  return variances.maxCoeff();
}

// A trained model can be so ill-conditioned that two correct engines differ. The small one has a
// large jitter instead, and a random q, with which no term of the gradient vanishes.
FittedGp small_model(const FittedGp& fitted) {
  const Prior& whole = fitted.gp->last();
  Specification spec = fitted.gp->spec();
  const Index m = spec.design.inducing =
      std::min(whole.m, static_cast<Index>(1024 / std::cbrt(whole.latents)));
  const auto gp = make_gp(spec);
  const Vector all = fitted.gp->parameters().constrain(fitted.state.theta);
  Vector values = all.head(gp->parameters().size());
  gp->last().z(values) = whole.z(all).topRows(m);

  ModelState state{fitted.state.theta.head(values.size()), {}, 0, {}};
  gp->inducing().of(state.theta) = gp->inducing().of(gp->parameters().unconstrain(values).eval());
  state.jitter = 0.01 * largest_prior_variance(gp->last(), values);
  RandomSequence random({0, Stream::search}, 0);
  for (Index k = 0; k < whole.latents; ++k) {
    const Matrix factor =
        0.5 * Matrix::Identity(m, m) + 0.2 / static_cast<double>(m) * random.normals(m, m);
    state.q.push_back({0.3 * random.normals(m), Matrix(factor.triangularView<Eigen::Lower>())});
  }
  return {gp, state};
}

// If the CPU's numbers are not finite, the fault is the model's, and training reports it.
void require_agreement(const char* what, const Matrix& on_device, const Matrix& on_cpu) {
  if (!on_cpu.allFinite()) return;
  const double error = on_device.size() == on_cpu.size() ? (on_device - on_cpu).norm() : NAN;
  if (error <= allowed_disagreement * on_cpu.norm()) return;
  fail(Fault::internal,
       "the GPU of {} fails its self-check: {} differs from the CPU's by {:.2g} of its size. The "
       "driver, the card or ShardGP is at fault; use another node, or --device cpu",
       host_name(), what, error / on_cpu.norm());
}

void compare_engines(const TargetProblem& problem, const ModelState& start, Rows& rows) {
  const EngineRequest request = find_method(problem.gp.spec().design.method).objective(problem);
  const std::array engines = {problem.device.open(request, start),
                              cpu_device().open(request, start)};
  for (const bool is_last : {false, true}) {
    const Evaluated found = engines[0]->evaluate(rows, {0, Derivatives::all});
    const Evaluated expected = engines[1]->evaluate(rows, {0, Derivatives::all});
    if (!std::isfinite(expected.value)) return;
    // The objective may be near 0 by chance, so its error is measured against the rows as well.
    require_agreement("the objective", Vector{{found.value, compared_rows}},
                      Vector{{expected.value, compared_rows}});
    require_agreement("the gradient", found.gradient, expected.gradient);
    if (is_last || request.objective != "elbo") return;
    // G is no larger than about the objective, so this γ keeps Λ well-conditioned.
    const double gamma = std::min(0.3, 1000 / std::abs(expected.value));
    for (const auto& engine : engines) {
      for (Index k = 0; k < engine->latents(); ++k) {
        if (problem.options.optimizer.natural) {
          engine->natural_step(k, gamma, 1);
        } else {
          engine->adam_step(k, 1e-3);
        }
      }
    }
  }
}

}  // namespace

void check_training(const TargetProblem& problem, const FittedGp& fitted) {
  Team& team = problem.context.team;
  Chunk sample = subsample(problem.shard, compared_rows, problem.context.seed, team);
  team.each([&] {
    const FittedGp small = small_model(fitted);
    const Gp& gp = *small.gp;
    if (gp.gaussian() != nullptr) {  // Little noise would make the optimal Λ ill-conditioned.
      const Vector values = gp.parameters().constrain(small.state.theta);
      const double share = gp.typical_noise(values) / largest_prior_variance(gp.last(), values);
      (*sample.weight).setConstant(std::min(1.0, share) / problem.mean_weight);
    }
    ChunkRows rows(std::move(sample));
    Reducer alone;
    Team own(alone);
    const Context context{own, problem.context.threads, problem.context.seed};
    compare_engines({problem.options,
                     gp,
                     problem.columns,
                     problem.shard,
                     problem.batches,
                     context,
                     problem.device,
                     problem.notice,
                     0,
                     problem.mean_weight,
                     {},
                     problem.plan},
                    small.state, rows);
    check_prediction(problem.device, fitted, context.threads);
  });
}

void check_prediction(const Device& device, const FittedGp& fitted, int threads) {
  const FittedGp small = small_model(fitted);
  const Matrix z = small.gp->inducing_inputs(small.state);
  Chunk rows;
  rows.shape(z.cols(), compared_rows);
  for (Index i = 0; i < compared_rows; ++i)
    (*rows.cells).col(i) = (z.row(i % z.rows()) + z.row((3 * i + 1) % z.rows())) / 2;
  (*rows.weight).setOnes();
  std::iota(rows.number.begin(), rows.number.end(), 0);

  const auto predict = [&](const Device& on) {
    return make_predictor(small, Cores(threads), on)->predict(rows, {}, false, threads).numbers;
  };
  const Matrix found = predict(device);
  const Matrix expected = predict(cpu_device());
  if (!small.gp->spec().target.labels.empty())
    return require_agreement("a prediction", found, expected);
  for (const Index c : {Predictions::latent_mean, Predictions::latent_variance})
    require_agreement("a prediction", found.col(c), expected.col(c));
}

}  // namespace shardgp
