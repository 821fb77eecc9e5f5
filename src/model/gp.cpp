#include "model/gp.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/catalogue.hpp"
#include "model/hidden.hpp"

namespace shardgp {
namespace {

// The initial kernel variance of an inner layer, as a fraction of its inputs' variance, and the
// initial standard deviation of its q (√S).
constexpr double inner_variance = 0.05;
constexpr double inner_uncertainty = 0.03;

KernelContext kernel_context(const Features& inputs, const Design& design, Parameters& parameters) {
  KernelContext context;
  context.parameters = &parameters;
  context.features = inputs.names;
  context.unit = inputs.scale;
  context.spread = inputs.spread;
  context.reach = starting_reach(design.inducing, inputs.scale.size());
  return context;
}

// Describes an inner layer's outputs as the inputs of the next layer. If there are as many outputs
// as features, they start as the standardised features, and so take their names and units.
Features hidden_inputs(const Features& features, Index width) {
  const Vector ones = Vector::Ones(width);
  if (width == features.scale.size())
    return {features.names, {}, features.scale.cwiseProduct(features.spread), ones, {}, {}};
  Names names;
  for (Index k = 1; k <= width; ++k) names.push_back(fmt::format("hidden{}", k));
  return {names, {}, ones, ones, {}, {}};
}

// Ties the lengthscales of the two axes in the plane of the equator, so that no meridian is
// special.
void tie_around_the_axis(const Features& features, const std::string& prefix,
                         Parameters& parameters) {
  for (const Parameters::Entry& entry : parameters.entries()) {
    if (entry.role != Parameters::Role::lengthscale || !entry.name.starts_with(prefix) ||
        !entry.is_per_feature())
      continue;
    for (Index k = 0; k + 1 < entry.slice.size; ++k) {
      if (entry.features[k] == features.longitude &&
          entry.features[k + 1] == features.longitude + 1)
        parameters.tie(entry.slice.offset + k, entry.slice.offset + k + 1);
    }
  }
}

}  // namespace

double starting_reach(Index m, Index d) {
  return std::max(0.3, std::pow(std::max<Index>(m, 1), -1 / static_cast<double>(d)));
}

Gp::Gp(Specification spec, Approximation approximation, const Tile* sample)
    : spec_(std::move(spec)),
      support_(likelihood_kind(Expression::parse("--likelihood", spec_.design.likelihood)).support),
      // One of several correlated targets has no layers of its own, even if its latent GPs are
      // deep.
      layers_(spec_.design.latents > 0 ? 1 : std::max<Index>(spec_.design.layers, 1)) {
  const Design& design = spec_.design;
  const bool is_mixed_target = design.latents > 0 && spec_.mixed.empty();
  for (std::size_t l = 0; l < layers_.size(); ++l) {
    layers_[l].m = is_mixed_target ? 0 : design.inducing;
    layers_[l].d = inputs_of(l).scale.size();
    layers_[l].first_latent = static_cast<Index>(l) * design.width;
  }
  if (is_mixed_target) {
    const Vector ones = Vector::Ones(design.latents);
    parameters_.add_free("mixing", ones, spec_.target.scale * ones, ones);
  } else if (design.latents > 0) {
    add_mixing();
  } else {
    add_kernels(sample);
  }
  tie_around_the_axis(spec_.features, name_in(0, "kernel") + '.', parameters_);
  if (!mixing_) add_likelihood_and_mean(approximation);

  const auto down_columns = [&](const Vector& row) -> Vector {
    return row.transpose().replicate(last().m, 1).eval().reshaped();
  };
  for (std::size_t l = 0; l < layers_.size(); ++l) {
    const Features inputs = inputs_of(l);
    const Vector stride =
        inputs.resolution.size() > 0 ? inputs.spread.cwiseMin(inputs.resolution) : inputs.spread;
    layers_[l].inducing =
        parameters_.add_free(name_in(l, "inducing"), Vector::Zero(layers_[l].m * layers_[l].d),
                             down_columns(inputs.scale), down_columns(stride));
  }
  for (Index k = 0; mixing_ && k < design.latents; ++k)
    mixing_->latents[k].inducing = first().inducing;
}

Features Gp::inputs_of(std::size_t layer) const {
  return layer == 0 ? spec_.features : hidden_inputs(spec_.features, spec_.design.width);
}

std::string Gp::name_in(std::size_t layer, const char* group) const {
  return layer + 1 == layers_.size() ? group : fmt::format("{}.layer{}", group, layer + 1);
}

void Gp::add_mixing() {
  mixing_ =
      std::make_unique<Mixing>(spec_, kernel_context(spec_.features, spec_.design, parameters_));
  likelihood_ = mixing_->outputs[0].likelihood;
}

void Gp::add_kernels(const Tile* sample) {
  const Design& design = spec_.design;
  const Target& target = spec_.target;
  const Expression kernel = Expression::parse("--kernel", design.kernel);
  Matrix x;
  Vector y;
  if (sample != nullptr) {
    constexpr Index most_sample_rows = 2000;
    const auto some =
        Eigen::seq(0, Eigen::indexing::last, 1 + (sample->count() - 1) / most_sample_rows);
    x = (*sample->x)(Eigen::indexing::all, some);
    y = (*sample->y)(some, 0);
  }

  for (std::size_t l = 0; l < layers_.size(); ++l) {
    Prior& layer = layers_[l];
    KernelContext context = kernel_context(inputs_of(l), design, parameters_);
    context.prefix = name_in(l, "kernel");
    if (l == 0) std::tie(context.sample_x, context.sample_y) = std::tie(x, y);
    if (&layer == &last()) {
      context.variance = target.variance;
      context.variance_unit = target.scale * target.scale;
      layer.kernel = make_kernel(kernel, context);
      break;
    }
    context.variance = inner_variance;
    layer.kernel = make_kernel(kernel.without("variance"), context);
    layer.latents = design.width;
    layer.shares_covariance = design.shares_covariance;
    layer.mean =
        Mean(name_in(l, "mean"), inputs_of(l), design.width, context.sample_x, parameters_);
  }
}

void Gp::add_likelihood_and_mean(Approximation approximation) {
  const Target& target = spec_.target;
  const Expression call = Expression::parse("--likelihood", spec_.design.likelihood);
  likelihood_ = likelihood_kind(call).make(call, {&parameters_, target.scale, target.variance,
                                                  std::ssize(target.labels), approximation});
  layers_.back().latents = likelihood_->latents();
  layers_.back().mean =
      Mean(spec_.design.mean, inputs_of(layers_.size() - 1), target, last().latents, parameters_);
}

double Gp::typical_noise(const Vector& values) const {
  const auto noise_of = [&](const Target& target, const Likelihood& likelihood) {
    const double known = std::pow(target.typical_noise, target.noise_is_sd ? 2 : 1);
    return known / (target.scale * target.scale) +
           dynamic_cast<const Gaussian&>(likelihood).learned().of(values).sum();
  };
  if (!mixing_) return noise_of(spec_.target, *likelihood_);
  double least = INFINITY;
  for (std::size_t p = 0; p < spec_.mixed.size(); ++p)
    least = std::min(least, noise_of(spec_.mixed[p], *mixing_->outputs[p].likelihood));
  return least;
}

Vector Gp::shortest_lengthscales(const Vector& values) const {
  Vector shortest = Vector::Constant(first().d, INFINITY);
  for (const Parameters::Entry& entry : parameters_.entries()) {
    if (entry.role != Parameters::Role::lengthscale) continue;
    for (Index k = 0; k < std::ssize(entry.features); ++k) {
      double& own = shortest[entry.features[k]];
      own = std::min(own, entry.slice.of(values)[k % entry.slice.size]);
    }
  }
  return shortest;
}

Vector Gp::theta_for(Vector values, const ConstView& z) const {
  first().z(values) = z;
  for (std::size_t l = 1; l < layers_.size(); ++l) {
    const Matrix below = layers_[l - 1].z(values).transpose();
    layers_[l].z(values).setZero();
    layers_[l - 1].mean.add(values, below, layers_[l].z(values));
  }
  return parameters_.unconstrain(values);
}

ModelState Gp::start(Vector values, const ConstView& z, double jitter) const {
  ModelState state{theta_for(std::move(values), z), {}, jitter, {}};
  state.q.assign(last().first_latent + last().latents, WhitenedGaussian::prior(order()));
  for (Index k = 0; k < last().first_latent; ++k) state.q[k].factor.edit() *= inner_uncertainty;
  if (is_deep() && !has_predictive_objective()) state.paths = fewest_paths;
  return state;
}

std::vector<std::pair<std::string, Vector>> Gp::hyperparameters(const ModelState& at) const {
  const Vector values = parameters_.constrain(at.theta);
  std::vector<std::pair<std::string, Vector>> result;
  for (const Parameters::Entry& entry : parameters_.entries()) {
    if (entry.name == "mean.constant") {
      const Features& features = spec_.features;
      Vector origin = Vector::Zero(last().d);
      if (!is_deep()) origin = -features.centre.cwiseQuotient(features.scale);
      result.emplace_back(entry.name, last().mean.intercepts(origin, spec_.target, values));
    } else if (!entry.name.starts_with("inducing")) {
      result.emplace_back(entry.name, entry.slice.of(values).cwiseProduct(entry.unit));
    }
    if (const auto end = entry.name.rfind(".frequency"); end != std::string::npos) {
      const Vector period = result.back().second.cwiseAbs().cwiseInverse();
      result.emplace_back(entry.name.substr(0, end) + ".period", period);
    }
  }
  return result;
}

Matrix Gp::inducing_inputs(const ModelState& at) const {
  const Vector values = parameters_.constrain(at.theta);
  return spec_.features.decode(first().z(values));
}

}  // namespace shardgp
