#include "methods/method.hpp"

namespace shardgp {
namespace {

std::function<double(const Vector&)> noise_of(const Gp& gp) {
  if (gp.gaussian() == nullptr) return {};
  const Target& target = gp.spec().target;
  const double known =
      std::pow(target.typical_noise, target.noise_is_sd ? 2 : 1) / (target.scale * target.scale);
  return [&gp, known](const Vector& theta) {
    const Vector values = gp.parameters().constrain(theta);
    return known + gp.gaussian()->learned().of(values).sum();
  };
}

}  // namespace

TrainerSetup TargetProblem::trainer_setup(Engine& engine, Names also_fixed) const {
  also_fixed.insert(also_fixed.end(), options.optimizer.fix.begin(), options.optimizer.fix.end());
  return {.options = options.optimizer,
          .engine = engine,
          .batches = batches,
          .team = context.team,
          .notice = notice,
          .mask = gp.parameters().mask(also_fixed),
          .rows = shard.table_rows(),
          .inducing = gp.inducing(),
          .inner_latents = gp.last().first_latent,
          .may_lower_jitter = !options.start.jitter,
          .noise = noise_of(gp),
          .mean_weight = mean_weight};
}

double TargetProblem::value_on_all_rows(Engine& engine, ModelState& state) const {
  AllRows rows(shard);
  return engine.value_at(state, rows) + log_jacobian;
}

Approximation Method::approximation(const Design& design) const {
  return {design.bound == "tight" ? Approximation::Penalty::tight : Approximation::Penalty::trace};
}

Vector starting_values(const Gp& gp, const EarlierModel* earlier) {
  Vector values = gp.parameters().starting_values();
  if (earlier == nullptr) return values;
  const auto& known = earlier->fitted.gp->parameters().entries();
  for (const Parameters::Entry& entry : gp.parameters().entries()) {
    const auto same = std::ranges::find(known, entry.name, &Parameters::Entry::name);
    if (same != known.end() && same->slice.size == entry.slice.size)
      entry.slice.of(values) = same->slice.of(earlier->values);
  }
  return values;
}

}  // namespace shardgp
