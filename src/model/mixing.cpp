#include "model/mixing.hpp"

#include "kernels/catalogue.hpp"

namespace shardgp {

Mixing::Mixing(const Specification& spec, KernelContext context)
    : latents(spec.design.latents), outputs(spec.mixed.size()) {
  Parameters& parameters = *context.parameters;
  const Expression kernel = Expression::parse("--kernel", spec.design.kernel).without("variance");
  const Index count = std::ssize(latents);
  for (Index k = 0; k < count; ++k) {
    context.prefix = "kernel." + latent_name(k);
    latents[k].kernel = make_kernel(kernel, context);
    latents[k].m = spec.design.inducing;
    latents[k].d = context.dims();
    latents[k].first_latent = k;
  }

  const Expression call = Expression::parse("--likelihood", spec.design.likelihood);
  Vector unit(outputs.size());
  Vector spread(outputs.size());
  for (Index p = 0; p < unit.size(); ++p) {
    const Target& target = spec.mixed[p];
    unit[p] = target.scale;
    spread[p] = std::sqrt(target.variance);
    const std::size_t first = parameters.entries().size();
    outputs[p].likelihood = likelihood_kind(call).make(
        call, {&parameters, target.scale, target.variance, std::ssize(target.labels), {}});
    outputs[p].mean = Mean(spec.design.mean, spec.features, target, 1, parameters);
    for (Parameters::Entry& entry : parameters.entries_from(first))
      entry.name = owned_by(output_name(p), entry.name);
  }
  const Matrix start = spread.asDiagonal() * Matrix::Identity(unit.size(), count);
  weights = parameters.add_free("mixing", start.reshaped(), unit.replicate(count, 1),
                                spread.replicate(count, 1));
}

}  // namespace shardgp
