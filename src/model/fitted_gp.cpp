#include "model/fitted_gp.hpp"
#include <algorithm>
#include <map>

namespace shardgp {
namespace {

// Makes θ agree with the hyperparameters and inducing inputs that the file also stores by name, in
// the data's units.
void restore_named_values(const Gp& gp, const StateDict& entries, ModelState& state) {
  const Parameters& parameters = gp.parameters();
  std::vector<Parameters::Entry> named = parameters.entries();
  std::erase_if(named, [](const auto& entry) { return entry.name.starts_with("inducing"); });
  // The intercept depends on the slope, so it comes last.
  const auto is_intercept = [](const Parameters::Entry& entry) {
    return entry.name == "mean.constant";
  };
  std::stable_partition(named.begin(), named.end(), std::not_fn(is_intercept));
  auto all = gp.hyperparameters(state);
  for (const Parameters::Entry& entry : named) {
    Vector offset = Vector::Zero(entry.slice.size);
    if (is_intercept(entry)) all = gp.hyperparameters(state);
    const Vector& implied =
        std::ranges::find(all, entry.name, &decltype(all)::value_type::first)->second;
    if (is_intercept(entry)) {
      const Vector values = parameters.constrain(state.theta);
      offset = implied - entry.slice.of(values).cwiseProduct(entry.unit);
    }
    parameters.reconcile(state.theta, entry.slice, implied,
                         entries.get<Vector>("hyperparameters/" + entry.name), entry.unit, offset);
  }

  const auto for_each_point = [&](const Vector& row) -> Vector {
    return row.transpose().replicate(gp.first().m, 1).eval().reshaped();
  };
  const Features& features = gp.spec().features;
  const auto transformed = [&](const Matrix& z) -> Vector {
    if (z.cols() != gp.first().d)
      fail(Fault::data, "the saved inducing inputs have the wrong size");
    Matrix points = z.transpose();
    features.transform(view(points));
    return points.transpose().eval().reshaped();
  };
  parameters.reconcile(state.theta, gp.first().inducing, transformed(gp.inducing_inputs(state)),
                       transformed(entries.get<Matrix>("inducing_inputs")),
                       for_each_point(features.scale), for_each_point(features.centre));
}

}  // namespace

FittedGp FittedGp::respecified(std::shared_ptr<const Gp> other, const Matrix& more_z) const {
  FittedGp result{std::move(other), state, rows};
  if (more_z.rows() > 0) {
    const Vector values = gp->parameters().constrain(state.theta);
    Matrix z(result.gp->first().m, more_z.cols());
    z << gp->first().z(values), more_z;
    const Index count = gp->inducing().offset;
    result.state.theta = result.gp->theta_for(result.gp->parameters().starting_values(), z);
    result.state.theta.head(count) = state.theta.head(count);
  }
  StateDict named = save();
  named.set("inducing_inputs", result.gp->inducing_inputs(result.state));
  restore_named_values(*result.gp, named, result.state);
  return result;
}

StateDict FittedGp::save() const {
  StateDict entries = state.save();
  entries.nest("features", save_fields(gp->spec().features));
  entries.nest("target", save_fields(gp->spec().target));
  entries.nest("design", save_fields(gp->spec().design));
  for (std::size_t p = 0; p < gp->spec().mixed.size(); ++p)
    entries.nest(fmt::format("mixed/{}", p), save_fields(gp->spec().mixed[p]));
  for (auto& [name, value] : gp->hyperparameters(state)) {
    entries.set("hyperparameters/" + name, std::move(value));
  }
  entries.set("inducing_inputs", gp->inducing_inputs(state));
  return entries;
}

FittedGp FittedGp::load(const StateDict& entries, GpMaker make_gp) {
  Specification spec{load_fields<Features>(entries.part("features")),
                     load_fields<Target>(entries.part("target")),
                     load_fields<Design>(entries.part("design"))};
  for (const StateDict& target : entries.numbered("mixed"))
    spec.mixed.push_back(load_fields<Target>(target));
  if ((spec.design.latents > 0) == spec.mixed.empty())
    fail(Fault::data, "the saved latent functions do not match the saved targets");
  FittedGp fitted{make_gp(std::move(spec), nullptr), ModelState::load(entries)};
  const Prior& prior = fitted.gp->last();
  const auto fits = [&](const WhitenedGaussian& q) { return q.mean.size() == fitted.gp->order(); };
  if (fitted.state.theta.size() != fitted.gp->parameters().size() ||
      std::ssize(fitted.state.q) != (prior.m > 0 ? prior.first_latent + prior.latents : 0) ||
      !std::ranges::all_of(fitted.state.q, fits)) {
    fail(Fault::data, "the saved parameters do not match the saved kernel and likelihood");
  }
  restore_named_values(*fitted.gp, entries, fitted.state);
  return fitted;
}

}  // namespace shardgp
