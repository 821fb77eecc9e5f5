#include "model/mixed_targets.hpp"

#include <map>

namespace shardgp {
namespace {

using Entry = SavedModel::Entry;

// Makes a target's entry. `value_of` gives the values of a parameter, by its name.
Entry target_entry(const Entry& source, const Target& target, Index latents,
                   const std::function<Vector(const Parameters::Entry&)>& value_of) {
  const Specification& trained = source.fitted.gp->spec();
  Specification spec{trained.features, target, trained.design};
  spec.design.latents = latents;
  const auto gp = std::make_shared<const Gp>(std::move(spec));
  Vector values(gp->parameters().size());
  for (const Parameters::Entry& entry : gp->parameters().entries()) {
    if (entry.slice.size > 0) entry.slice.of(values) = value_of(entry);
  }
  const ModelState state{gp->parameters().unconstrain(values), {}, source.fitted.state.jitter, {}};
  return {{gp, state}, {}, source.steps};
}

std::vector<Entry> targets_of_mixing(const Entry& source) {
  const Gp& gp = *source.fitted.gp;
  const Vector values = gp.parameters().constrain(source.fitted.state.theta);
  std::map<std::string, Slice> slices;
  for (const Parameters::Entry& entry : gp.parameters().entries()) slices[entry.name] = entry.slice;
  std::vector<Entry> targets;
  for (Index p = 0; p < std::ssize(gp.spec().mixed); ++p) {
    const auto value_of = [&](const Parameters::Entry& entry) -> Vector {
      if (entry.name == "mixing") return gp.mixing()->w(values).row(p);
      return slices.at(owned_by(output_name(p), entry.name)).of(values);
    };
    Entry& own = targets.emplace_back(
        target_entry(source, gp.spec().mixed[p], gp.spec().design.latents, value_of));
    const std::string prefix = output_name(p) + '/';
    for (const auto& [name, value] : source.findings) {
      if (name == "converged") own.findings[name] = value;
      if (name.starts_with(prefix)) own.findings[name.substr(prefix.size())] = value;
    }
  }
  return targets;
}

// Returns one finding of each latent function, which is NaN where it is absent.
Vector findings_of_latents(const SavedModel& model, const std::string& name) {
  return Vector::NullaryExpr(std::ssize(model.latents),
                             [&](Index k) { return model.latents[k].finding(name); });
}

// A target's errors are those of the scores, which are taken to be independent, and the part that
// the basis leaves out.
std::vector<Entry> targets_of_basis(const SavedModel& model) {
  const Basis& basis = *model.basis;
  const Vector noise = noise_of_scores(model);
  const Vector errors = findings_of_latents(model, "fit_rmse").cwiseAbs2();
  const Vector converged = findings_of_latents(model, "converged");
  const Entry& first = model.latents[0];
  std::vector<Entry> targets;
  for (Index p = 0; p < basis.origin.size(); ++p) {
    const Target& target = basis.targets[p];
    const Vector squares = basis.weights.row(p).cwiseAbs2();
    const auto value_of = [&](const Parameters::Entry& entry) -> Vector {
      if (entry.name == "mixing") return basis.weights.row(p);
      if (entry.name == "mean.slope") return Vector::Zero(entry.slice.size);
      return Vector::Constant(1, entry.name == "mean.constant"
                                     ? basis.origin[p]
                                     : squares.dot(noise) + basis.left_out[p]);
    };
    Entry& own = targets.emplace_back(target_entry(first, target, basis.size(), value_of));
    own.steps = std::ranges::max(model.latents, {}, &Entry::steps).steps;
    if (converged.allFinite()) own.findings["converged"] = converged.minCoeff();
    if (!errors.allFinite() || target.sd == 0) continue;
    const double rmse = target.scale * std::sqrt(squares.dot(errors) + basis.left_out[p]);
    own.findings["fit_r2"] = 1 - std::pow(rmse / target.sd, 2);
    if (!target.log) own.findings["fit_rmse"] = rmse;
    own.findings["fit_rows"] = std::min<double>(first.findings.at("fit_rows"), target.rows);
    own.findings["fit_leaves_one_out"] = first.findings.at("fit_leaves_one_out");
  }
  return targets;
}

}  // namespace

std::vector<Entry> mixed_targets(const SavedModel& model) {
  return model.basis ? targets_of_basis(model) : targets_of_mixing(model.latents[0]);
}

Vector mixing_weights(const FittedGp& target) {
  const Parameters& parameters = target.gp->parameters();
  const Vector values = parameters.constrain(target.state.theta);
  return parameters.entries().front().slice.of(values);
}

Vector noise_of_scores(const SavedModel& model) {
  return Vector::NullaryExpr(std::ssize(model.latents), [&](Index k) {
    const auto& [gp, state, rows] = model.latents[k].fitted;
    return std::pow(gp->spec().target.scale, 2) *
           gp->typical_noise(gp->parameters().constrain(state.theta));
  });
}

}  // namespace shardgp
