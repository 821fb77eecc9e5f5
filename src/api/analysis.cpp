#include "shardgp/analysis.hpp"
#include "analysis/sensitivity.hpp"
#include "api/known_table.hpp"
#include "api/monitored_call.hpp"
#include "api/variations.hpp"
#include "options/job_options.hpp"
#include "report/evaluation.hpp"

namespace shardgp {
namespace {

// Scores the model on the rows of `x` and `y` or, if those are null, on the files in the options.
Evaluation evaluate_call(const Model& model, const MatrixRef* x, const MatrixRef* y,
                         const Options& options, const Monitor& monitor, Reducer* ranks) {
  MonitoredCall call(options, monitor, ranks);
  const OptionTable table = concatenate(
      {evaluation_options(), {{.name = "target", .placeholder = {}, .fallback = {}, .help = {}}}});
  const OptionReader given(table, options);
  const EvaluationOptions parsed = read_evaluation_options(given);
  const Names chosen = given("target").list();
  const LoadedModel whole = model.parts().with_neighbours(given("neighbours"));
  const LoadedModel scored = chosen.empty() ? whole : whole.only(chosen);

  Evaluation result;
  call.run([&] {
    std::unique_ptr<Source> source;
    if (x != nullptr) {
      source = table_for(model, scored, *x, *y, parsed.files.reading, call.team());
    } else if (parsed.files.paths.empty()) {
      fail(Fault::options, "the option data is missing; name the table to score");
    }
    result = evaluate_table(scored, parsed, {call.team(), read_threads(given)},
                            call.observer().warn, std::move(source));
  });
  return result;
}

InputVariations as_variations(const InputBounds& bounds) {
  InputVariations all;
  for (const auto& [name, range] : bounds)
    all.push_back({name, "uniform", range.first, range.second});
  return all;
}

// Returns the indices of the `targets`, and then of those together.
std::vector<Sensitivity> sensitivity_call(const Model& model, RowRange targets,
                                          const InputVariations& inputs, bool are_bounds,
                                          const Options& options, const Monitor& monitor,
                                          Reducer* ranks) {
  MonitoredCall call(options, monitor, ranks);
  const OptionTable table = sensitivity_options();
  const OptionReader given(table, options);
  const SensitivityOptions parsed = read_sensitivity_options(given);
  const Context context{call.team(), read_threads(given), read_seed(given)};
  const Model::Parts& parts = model.parts();

  std::vector<Sensitivity> result;
  call.run([&] {
    InputSpace space = sensitivity_space(parts, parsed, call.team(), call.observer().warn);
    call.team().each([&] {
      parts.require_target(targets.first);
      apply_variations(inputs, are_bounds, space, call.observer().warn);
    });
    result = sobol_indices(parts, targets, space, parsed, context, call.observer().notice);
  });
  return result;
}

}  // namespace

Evaluation evaluate(const Model& model, const MatrixRef& x, const MatrixRef& y,
                    const Options& options, const Monitor& monitor, Reducer* ranks) {
  refuse_file_options(options, {"data", "target-data"});
  return evaluate_call(model, &x, &y, options, monitor, ranks);
}

Evaluation evaluate_on_files(const Model& model, const Options& options, const Monitor& monitor,
                             Reducer* ranks) {
  return evaluate_call(model, nullptr, nullptr, options, monitor, ranks);
}

Sensitivity sensitivity(const Model& model, std::size_t target, const InputBounds& bounds,
                        const Options& options, const Monitor& monitor, Reducer* ranks) {
  return sensitivity_call(model, {static_cast<Index>(target), 1}, as_variations(bounds), true,
                          options, monitor, ranks)[0];
}

std::vector<Sensitivity> sensitivity_of_all(const Model& model, const InputBounds& bounds,
                                            const Options& options, const Monitor& monitor,
                                            Reducer* ranks) {
  return sensitivity_call(model, {0, std::ssize(model.targets())}, as_variations(bounds), true,
                          options, monitor, ranks);
}

std::vector<Sensitivity> sensitivity_over(const Model& model, const InputVariations& inputs,
                                          std::optional<std::size_t> target, const Options& options,
                                          const Monitor& monitor, Reducer* ranks) {
  const RowRange targets{static_cast<Index>(target.value_or(0)),
                         target ? 1 : std::ssize(model.targets())};
  return sensitivity_call(model, targets, inputs, false, options, monitor, ranks);
}

}  // namespace shardgp
