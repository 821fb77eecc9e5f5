#include "train/model_memory.hpp"

#include "engine/device.hpp"
#include "likelihoods/catalogue.hpp"
#include "optim/lbfgs.hpp"
#include "options/option_value.hpp"

namespace shardgp {
namespace {

// Numbers of m × m matrices.
struct Matrices {
  double per_latent = 0;        // for each latent function of each target's last layer
  double per_inner_latent = 0;  // and of its other layers
  double per_layer = 0;
  double once = 0;  // work space that the targets use in turn
};

// Every latent function has q, two packed forms of it, each thread's sum G, and half a matrix in
// the allreduce. Minibatch training adds the reduced G and the optimiser's state, and keeps q and
// that state twice, so that a step can be undone. Validation keeps the best q, and factorises the
// model. Every layer has L⁻¹, its packed forms and work space. The closing pass is a second pass's
// worth.
Matrices count_matrices(const TrainOptions& options, bool copies_state) {
  const double threads = options.threads;
  const double copy = copies_state ? 1 : 0;
  const double validates = options.holdout || !options.validation.empty() ? 1 : 0;
  if (options.design.method == "exact") return {0, 0, 1, 2.5 * validates};
  if (!options.design.takes_batches())
    return {3.5 + threads + 1.5 * copy + validates, 0, 5, 6 + threads};
  const auto with_optimiser = [&](double state) {
    return 5.5 + threads + 2 * state + copy * (2 + 2 * state) + validates * (2 + copy);
  };
  constexpr double adam = 2;
  return {with_optimiser(options.natural ? 1 : adam), with_optimiser(adam), 5, 4 + threads};
}

Index count_latents(const Design& design, Index classes) {
  const Expression call = Expression::parse("--likelihood", design.likelihood);
  Parameters unused;
  const LikelihoodContext context{&unused, 1, 1, std::max<Index>(classes, 2), {}};
  return likelihood_kind(call).make(call, context)->latents();
}

// Vectors as long as θ: gradients, and Adam's moments or the pairs of L-BFGS, which a step copies.
double count_parameter_vectors(const TrainOptions& options) {
  const Index pairs = std::min(options.steps.value_or(Lbfgs::most_pairs), Lbfgs::most_pairs);
  return 2 * options.threads + 26 +
         (options.design.takes_batches() ? 0 : 6 * static_cast<double>(pairs));
}

}  // namespace

MemoryNeed memory_need(const TrainOptions& options, const ColumnSelection& selection,
                       const RunSize& size) {
  const Design& design = options.design;
  const auto real = [](Index count) { return static_cast<double>(count); };
  const double m = real(size.inducing);
  const double targets = real(std::ssize(selection.targets));
  const double layers = real(std::max<Index>(design.layers, 1));
  const double inner_latents = (layers - 1) * real(design.width);
  const double latents = real(count_latents(design, size.classes));

  const Matrices count = count_matrices(options, size.copies_state);
  const double matrices =
      count.once + targets * (latents * count.per_latent + inner_latents * count.per_inner_latent +
                              layers * count.per_layer);
  const double parameters = m * (real(selection.feature_count()) + inner_latents);
  const double tiles =
      design.method == "exact" ? 0 : options.threads * (latents + inner_latents + 6 * layers);
  const double numbers =
      matrices * m * m + targets * (count_parameter_vectors(options) * parameters +
                                    tiles * m * real(cpu_device().rows_at_a_time()));

  // The default batch grows to four times its first size.
  const double batch =
      real(options.batch_size.value_or(4 * std::max<Index>(1024, 4 * size.inducing)));
  const double steps =
      design.takes_batches() ? real(options.steps.value_or(OptionValue::unlimited)) : 0;
  return {sizeof(double) * numbers, sizeof(double) * real(size.own_rows * selection.width()),
          sizeof(double) * real(selection.width() + 2) * batch * steps / size.ranks,
          design.method == "exact" ? "--method sgpr" : "fewer inducing points or targets"};
}

}  // namespace shardgp
