#include "methods/choice.hpp"
#include "methods/catalogue.hpp"

namespace shardgp {
namespace {

constexpr Index auto_exact_rows = 1000;
constexpr Index auto_collapsed_rows = 20'000;

// Returns the name of the method that `auto` chooses, and the reason for the choice.
std::pair<std::string, std::string> automatic_method(const ModelOptions& options, Index rows,
                                                     const SavedModel* earlier) {
  const std::string likelihood =
      Expression::parse("--likelihood", options.design.likelihood).name();
  if (likelihood != "gaussian")
    return {"svgp", "the " + likelihood + " likelihood has no collapsed bound"};
  if (options.optimizer.asks_for_minibatches())
    return {"svgp", "options for minibatch training are given"};
  if (rows > auto_collapsed_rows) {
    return {"svgp", fmt::format("minibatches are faster above {} rows", auto_collapsed_rows)};
  }
  const bool from_exact = earlier != nullptr && earlier->spec().design.method == "exact";
  const bool sparse = options.start.inducing || !options.start.inducing_file.empty() ||
                      (earlier != nullptr && !from_exact) || options.design.bound == "tight";
  if (from_exact && !sparse && rows <= find_method("exact").traits.most_rows)
    return {"exact", "the model of --init-from is exact"};
  if (rows <= auto_exact_rows && !sparse) {
    return {"exact", fmt::format("up to {} rows need no approximation", auto_exact_rows)};
  }
  return {"sgpr",
          fmt::format("the noise is Gaussian, and up to {} rows are quick to pass over in full",
                      auto_collapsed_rows)};
}

}  // namespace

const Method& choose_method(const ModelOptions& options, Index rows, const SavedModel* earlier,
                            const Notify& notice) {
  if (options.design.method == "auto") {
    const auto [choice, reason] = automatic_method(options, rows, earlier);
    notice(fmt::format("The method is {}, because {}.", choice, reason));
    return find_method(choice);
  }
  const Method& method = find_method(options.design.method);
  const MethodTraits& traits = method.traits;
  if (rows > traits.most_rows) {
    fail(Fault::options, "--method {} takes up to {} rows, and the table has {}; use sgpr or svgp",
         traits.name, traits.most_rows, rows);
  }
  if (!traits.has_inducing_points &&
      (options.start.inducing || !options.start.inducing_file.empty()))
    notice(fmt::format("The {} GP has no inducing points, so the options for them have no effect.",
                       traits.name));
  if (!traits.takes_batches && options.optimizer.asks_for_minibatches()) {
    notice(fmt::format(
        "{} uses L-BFGS on all rows, so the options for minibatch training have no effect.",
        traits.name));
  }
  return method;
}

void complete_design(Design& design, const Names& features) {
  if (design.method != "auto") find_method(design.method).complete(design, std::ssize(features));
  const Vector ones = Vector::Ones(std::ssize(features));
  Specification spec{{features, ones, ones, ones, ones, ones}, {}, design};
  spec.target.labels = {"", ""};
  const Gp trial(spec);
}

}  // namespace shardgp
