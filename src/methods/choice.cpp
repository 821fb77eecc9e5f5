#include "methods/choice.hpp"
#include "methods/catalogue.hpp"
#include "methods/mixed.hpp"

namespace shardgp {
namespace {

constexpr double cheap_pass = 3e8;     // rows × inducing points², for a pass over all rows
constexpr double little_noise = 0.01;  // as a share of the target's variance

// Chooses between the two sparse methods for Gaussian noise.
MethodChoice sparse_method(const ModelOptions& options, Index rows, const SavedModel* earlier,
                           double noise_share) {
  const Method& sgpr = find_method("sgpr");
  const Method& svgp = find_method("svgp");
  if (rows > auto_collapsed_rows)
    return {svgp, fmt::format("minibatches are faster above {} rows", auto_collapsed_rows)};
  const auto m = static_cast<double>(sgpr.planned_inducing(options, earlier, rows));
  // A number of steps means far more training for sgpr than for svgp, so it keeps the method.
  if (static_cast<double>(rows) * m * m <= cheap_pass || options.optimizer.steps ||
      std::isnan(noise_share))
    return {sgpr, "the noise is Gaussian, and the rows are few enough to pass over in full"};
  if (noise_share < little_noise)
    return {sgpr, "the target has little noise, and minibatches would fit it less closely"};
  return {svgp, "the target is noisy, so minibatches reach as good a fit sooner"};
}

MethodChoice method_for_mixing(const ModelOptions& options, Index rows, const SavedModel* earlier) {
  const bool is_sparse = options.start.inducing || !options.start.inducing_file.empty() ||
                         (earlier != nullptr && earlier->spec().design.method != "exact");
  if (!is_sparse && rows * options.design.latents <= usual_mixed_order)
    return {mixed_method("exact"), "so few rows and targets need no approximation"};
  if (rows <= auto_collapsed_rows / 2)
    return {mixed_method("sgpr"), "the rows are few enough to pass over in full"};
  return {mixed_method("svgp"),
          fmt::format("minibatches are faster above {} rows", auto_collapsed_rows / 2)};
}

}  // namespace

MethodChoice automatic_method(const ModelOptions& options, Index rows, const SavedModel* earlier,
                              double noise_share) {
  const Method& exact = find_method("exact");
  const std::string likelihood =
      Expression::parse("--likelihood", options.design.likelihood).name();
  const bool mixes = options.design.latents > 0;
  const Method& svgp = mixes ? mixed_method("svgp") : find_method("svgp");
  if (likelihood != "gaussian")
    return {svgp, "the " + likelihood + " likelihood has no collapsed bound"};
  if (options.design.objective == "predictive") return {svgp, "the objective is predictive"};
  if (options.optimizer.asks_for_minibatches())
    return {svgp, "options for minibatch training are given"};
  if (mixes) return method_for_mixing(options, rows, earlier);
  const bool from_exact = earlier != nullptr && earlier->spec().design.method == "exact";
  const bool sparse = options.start.inducing || !options.start.inducing_file.empty() ||
                      (earlier != nullptr && !from_exact) || options.design.bound == "tight" ||
                      options.uses_gpu;
  if (from_exact && !sparse && rows <= exact.traits.most_rows)
    return {exact, "the model of --init-from is exact"};
  if (rows <= auto_exact_rows && !sparse)
    return {exact, fmt::format("up to {} rows need no approximation", auto_exact_rows)};
  return sparse_method(options, rows, earlier, noise_share);
}

const Method& choose_method(const ModelOptions& options, Index rows, const SavedModel* earlier,
                            const Notify& notice) {
  if (options.design.method == "auto") return automatic_method(options, rows, earlier).method;
  const Method& method = find_method(options.design);
  const MethodTraits& traits = method.traits;
  if (rows > traits.most_rows) {
    fail(Fault::options, "--method {} takes up to {} rows, and the table has {}; use sgpr or svgp",
         traits.name, traits.most_rows, rows);
  }
  if (!traits.has_inducing_points &&
      (options.start.inducing || !options.start.inducing_file.empty()))
    notice(
        fmt::format("--method {} has no inducing points, so the options for them have no effect.",
                    traits.name));
  if (!traits.takes_batches && options.optimizer.asks_for_minibatches()) {
    notice(fmt::format(
        "{} uses L-BFGS on all rows, so the options for minibatch training have no effect.",
        traits.name));
  }
  return method;
}

void complete_design(Design& design, const Names& features, Index rows) {
  if (design.method != "auto")
    find_method(design.method).complete(design, std::ssize(features), rows);
  const Vector ones = Vector::Ones(std::ssize(features));
  Specification spec{{features, ones, ones, ones, ones, ones}, {}, design};
  spec.target.labels = {"", ""};
  const Gp trial(spec);
}

}  // namespace shardgp
