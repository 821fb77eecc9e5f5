#include "methods/memory.hpp"
#include "likelihoods/catalogue.hpp"
#include "optim/lbfgs.hpp"

namespace shardgp {

Index count_latents(const Design& design, Index classes) {
  const Expression call = Expression::parse("--likelihood", design.likelihood);
  Parameters unused;
  const LikelihoodContext context{&unused, 1, 1, std::max<Index>(classes, 2), {}};
  return likelihood_kind(call).make(call, context)->latents();
}

double model_bytes(const MatrixCount& count, const ModelOptions& options, const ProblemSize& size,
                   bool uses_lbfgs) {
  const auto real = [](Index number) { return static_cast<double>(number); };
  const Design& design = options.design;
  const double m = real(size.inducing);
  const double layers = real(std::max<Index>(design.layers, 1));
  const double inner_latents = (layers - 1) * real(design.width);
  const double latents = real(count_latents(design, size.classes));
  // A function that shares a covariance has its own copy while a checkpoint is read.
  const double inner = design.shares_covariance
                           ? (layers - 1) * count.per_inner_covariance + inner_latents
                           : inner_latents * count.per_inner_covariance;
  const double matrices = latents * count.per_latent + inner + layers * count.per_layer;

  // The vectors as long as θ are the gradients, and either Adam's moments or the correction pairs
  // of L-BFGS, which each step copies.
  const Index pairs =
      std::min(options.optimizer.steps.value_or(Lbfgs::most_pairs), Lbfgs::most_pairs);
  const double vectors = 2 * size.threads + 26 + (uses_lbfgs ? 6 * real(pairs) : 0);
  const double theta_size = m * (real(size.features) + inner_latents);
  const double paths =
      design.objective == "predictive" ? real(std::max<Index>(design.samples, 1)) : 1;
  const double tiles = size.threads * (latents + 10 * (1 + paths * (layers - 1)));

  const double per_target =
      matrices * m * m + vectors * theta_size + tiles * m * real(size.rows_at_a_time);
  return sizeof(double) * (count.once * m * m + real(size.targets) * per_target);
}

}  // namespace shardgp
