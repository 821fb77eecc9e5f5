#include "train/outputs.hpp"

#include "methods/catalogue.hpp"
#include "methods/devices.hpp"
#include "methods/mixed.hpp"

namespace shardgp {
namespace {

// The noise of scores is a mix of the targets' noise, so only Gaussian noise that is learned will
// do.
bool suits_a_basis(const Design& design) {
  const Expression call = Expression::parse("--likelihood", design.likelihood);
  return call.name() == "gaussian" && !call.has("variance") && noise_column(call).name.empty();
}

void check_mixed(const ModelOptions& options) {
  const Design& design = options.design;
  if (design.method != "auto") mixed_method(design.method);
  if (count_latents(design, 0) > 1) {
    fail(
        Fault::options,
        "--outputs correlated needs a likelihood with one latent function, and {} has several; use "
        "--outputs independent",
        shown(design.likelihood));
  }
  if (design.bound == "tight")
    fail(Fault::options, "--bound tight does not apply to a mix of correlated targets");
  if (design.objective == "predictive")
    fail(Fault::options,
         "--objective predictive does not apply to a learned mix of correlated targets");
  if (options.uses_gpu) require_gpu_support(design);
}

}  // namespace

Outputs plan_outputs(ModelOptions& options, const ColumnSelection& selection,
                     const SavedModel* earlier) {
  const Index targets = std::ssize(selection.targets);
  if (!options.correlates || (earlier != nullptr && !earlier->is_correlated()))
    return Outputs::independent;
  if (targets == 1) {
    fail(Fault::options,
         "--outputs correlated needs several targets, and there is only {}; list them in --target",
         shown(selection.targets[0]));
  }
  if (options.latents > targets) {
    fail(Fault::options, "--latents is {}, which is more than the {} targets",
         options.latents.value_or(0), targets);
  }
  Design& design = options.design;
  if (targets > most_mixed_targets && suits_a_basis(design)) {
    if (design.method != "auto" && find_method(design.method).traits.keeps_rows) {
      fail(Fault::options, "--method {} does not support --outputs correlated; use another method",
           design.method);
    }
    return Outputs::basis;
  }
  design.latents = earlier != nullptr
                       ? earlier->spec().design.latents
                       : options.latents.value_or(std::min(targets, most_mixed_targets));
  check_mixed(options);
  return Outputs::mixed;
}

void announce_latents(const SavedModel& model, const Notify& notice) {
  if (!model.is_correlated()) return;
  const std::string mix = fmt::format("The {} targets are a mix of {}", model.targets.size(),
                                      count_of(model.spec().design.latents, "latent function"));
  if (!model.basis) return notice(mix + '.');
  notice(fmt::format(
      "{}, their principal components. These leave out {} of the variance, which counts as noise.",
      mix, percent(model.basis->left_out_share())));
}

}  // namespace shardgp
