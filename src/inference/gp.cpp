#include "inference/gp.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/catalogue.hpp"

namespace shardgp {
namespace {

Approximation approximation_of(const Design& design) {
  using Penalty = Approximation::Penalty;
  if (design.method == "fitc") return {Penalty::power_ep, 1};
  if (design.method == "pep") return {Penalty::power_ep, design.pep_alpha};
  if (design.method == "dtc") return {Penalty::none};
  return {design.bound == "tight" ? Penalty::tight : Penalty::trace};
}

KernelContext kernel_context(const Specification& spec, const Tile* sample) {
  constexpr Index most_sample_rows = 2000;
  KernelContext context;
  context.features = spec.features.names;
  context.unit = spec.features.scale;
  context.spread = spec.features.spread;
  context.variance = spec.target.variance;
  context.variance_unit = spec.target.scale * spec.target.scale;
  // The starting lengthscale is about the spacing of m points that fill the inputs' space. From a
  // longer one, training first has to unlearn a function that is too smooth.
  const auto d = static_cast<double>(spec.features.scale.size());
  context.reach = std::max(0.3, std::pow(std::max<Index>(spec.design.inducing, 1), -1 / d));
  if (sample != nullptr) {
    const auto some = Eigen::seq(0, Eigen::last, 1 + (sample->count() - 1) / most_sample_rows);
    context.sample_x = (*sample->x)(Eigen::all, some);
    context.sample_y = (*sample->y)(some, 0);
  }
  return context;
}

}  // namespace

Gp::Gp(Specification spec, const Tile* sample) : spec_(std::move(spec)) {
  const auto& [features, target, design] = spec_;
  KernelContext context = kernel_context(spec_, sample);
  context.parameters = &parameters_;
  prior_.kernel = make_kernel(Expression::parse("--kernel", design.kernel), context);

  const Expression call = Expression::parse("--likelihood", design.likelihood);
  likelihood_ =
      likelihood_kind(call).make(call, {&parameters_, target.scale, target.variance,
                                        std::ssize(target.labels), approximation_of(design)});

  prior_.latents = likelihood_->latents();
  prior_.mean = Mean(spec_, prior_.latents, parameters_);
  prior_.m = design.inducing;
  prior_.d = features.scale.size();
  const auto down_columns = [&](const Vector& row) -> Vector {
    return row.transpose().replicate(prior_.m, 1).eval().reshaped();
  };
  prior_.inducing =
      parameters_.add_free("inducing", Vector::Zero(prior_.m * prior_.d),
                           down_columns(features.scale), down_columns(features.spread));
}

Point Gp::start(const ConstView& z, double jitter) const {
  Vector values = parameters_.starting_values();
  prior_.z(values) = z;
  Point point{parameters_.unconstrain(values), {}, jitter, {}};
  const bool exact = spec_.design.method == "exact";
  point.q.assign(prior_.latents,
                 exact ? Whitened{Vector::Zero(prior_.m), {}} : Whitened::prior(prior_.m));
  return point;
}

std::vector<std::pair<std::string, Vector>> Gp::hyperparameters(const Point& at) const {
  const Vector values = parameters_.constrain(at.theta);
  std::vector<std::pair<std::string, Vector>> result;
  for (const Parameters::Entry& entry : parameters_.entries()) {
    if (entry.name == "mean.constant") {
      result.emplace_back(entry.name, prior_.mean.intercepts(spec_, values));
    } else if (entry.name != "inducing") {
      result.emplace_back(entry.name, entry.slice.of(values).cwiseProduct(entry.unit));
    }
    if (const auto end = entry.name.rfind(".frequency"); end != std::string::npos) {
      const Vector period = result.back().second.cwiseAbs().cwiseInverse();
      result.emplace_back(entry.name.substr(0, end) + ".period", period);
    }
  }
  return result;
}

Matrix Gp::inducing_inputs(const Point& at) const {
  const Vector values = parameters_.constrain(at.theta);
  return (prior_.z(values) * spec_.features.scale.asDiagonal()).rowwise() +
         spec_.features.centre.transpose();
}

Blocks Fitted::save() const {
  Blocks blocks = point.save();
  blocks.nest("features", save_fields(gp->spec().features));
  blocks.nest("target", save_fields(gp->spec().target));
  blocks.nest("design", save_fields(gp->spec().design));
  for (auto& [name, value] : gp->hyperparameters(point)) {
    blocks.set("hyperparameters/" + name, std::move(value));
  }
  blocks.set("inducing_inputs", gp->inducing_inputs(point));
  return blocks;
}

Fitted Fitted::load(const Blocks& blocks) {
  Fitted fitted{
      std::make_shared<const Gp>(Specification{load_fields<Features>(blocks.part("features")),
                                               load_fields<Target>(blocks.part("target")),
                                               load_fields<Design>(blocks.part("design"))}),
      Point::load(blocks)};
  const Prior& prior = fitted.gp->prior();
  const auto fits = [&](const Whitened& q) { return q.mean.size() == prior.m; };
  if (fitted.point.theta.size() != fitted.gp->parameters().size() ||
      std::ssize(fitted.point.q) != prior.latents || !std::ranges::all_of(fitted.point.q, fits)) {
    fail(Fault::data, "the saved parameters do not match the saved kernel and likelihood");
  }
  return fitted;
}

}  // namespace shardgp
