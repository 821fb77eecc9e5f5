#include "methods/method.hpp"

#include "predict/leave_one_out.hpp"

namespace shardgp {
namespace {

std::function<double(const Vector&)> noise_of(const Gp& gp) {
  if (gp.gaussian() == nullptr) return {};
  return [&gp](const Vector& theta) { return gp.typical_noise(gp.parameters().constrain(theta)); };
}

// An inducing point can move further where the function is smoother, so its stride along a feature
// is that feature's lengthscale.
std::function<Vector(const Vector&, double)> strides_of(const Gp& gp) {
  if (gp.is_deep() || gp.first().m == 0) return {};
  return [&gp](const Vector& theta, double limit) {
    const Vector lengths = gp.shortest_lengthscales(gp.parameters().constrain(theta));
    const Vector& usual = gp.parameters().entries().back().typical;
    const Index m = gp.first().m;
    Vector strides = Vector::Ones(usual.size());
    for (Index c = 0; c < lengths.size(); ++c) {
      if (!std::isfinite(lengths[c])) continue;
      const double stride = std::min(lengths[c], limit * gp.spec().features.spread[c]);
      strides.segment(c * m, m).setConstant(stride / usual[c * m]);
    }
    return strides;
  };
}

}  // namespace

TrainerSetup TargetProblem::trainer_setup(Engine& engine, Names also_fixed) const {
  also_fixed.insert(also_fixed.end(), options.optimizer.fix.begin(), options.optimizer.fix.end());
  const Vector mask = gp.parameters().mask(also_fixed);
  const double total_weight = mean_weight * static_cast<double>(shard.table_rows());
  return {
      .options = options.optimizer,
      .engine = engine,
      .batches = batches,
      .team = context.team,
      .notice = notice,
      .mask = mask,
      .rows = shard.table_rows(),
      .inducing = gp.inducing(),
      .inner_latents = gp.last().first_latent,
      .may_lower_jitter = !options.start.jitter,
      .noise = noise_of(gp),
      .strides = strides_of(gp),
      .is_conjugate = gp.is_conjugate(),
      .abundance = plan.abundance,
      .mean_weight = mean_weight,
      .prior = options.optimizer.has_priors ? Hyperprior(gp, mask, total_weight) : Hyperprior()};
}

double TargetProblem::value_on_all_rows(Engine& engine, ModelState& state) const {
  AllRows rows(shard);
  return engine.value_at(state, rows) + log_jacobian;
}

Approximation Method::approximation(const Design& design) const {
  return {design.bound == "tight" ? Approximation::Penalty::tight : Approximation::Penalty::trace};
}

std::unique_ptr<MarginalPredictor> Method::make_leave_one_out(const FittedGp& fitted,
                                                              const Cores& cores) const {
  return leave_one_out(fitted, cores);
}

std::string Method::obstacle_to_conditioning(const Gp& gp) const {
  if (gp.gaussian() == nullptr) return "the likelihood " + shown(gp.spec().design.likelihood);
  if (gp.has_predictive_objective()) return "the predictive objective";
  return gp.is_deep() ? "several layers" : "";
}

Vector starting_values(const Gp& gp, const StartRequest& request) {
  Vector values = gp.parameters().starting_values();
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    if (!request.found.has(entry.name) || entry.is_given) continue;
    const auto found = request.found.get<Vector>(entry.name);
    if (found.size() == entry.slice.size) entry.slice.of(values) = found;
  }
  if (request.earlier == nullptr) return values;
  const auto& known = request.earlier->fitted.gp->parameters().entries();
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    const auto same = std::ranges::find(known, entry.name, &Parameters::Entry::name);
    if (same != known.end() && same->slice.size == entry.slice.size)
      entry.slice.of(values) = same->slice.of(request.earlier->values);
  }
  return values;
}

}  // namespace shardgp
