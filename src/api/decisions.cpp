#include "shardgp/decisions.hpp"

#include "analysis/input_tables.hpp"
#include "api/known_table.hpp"
#include "api/monitored_call.hpp"
#include "api/variations.hpp"
#include "decisions/optimize.hpp"
#include "decisions/propagate.hpp"
#include "decisions/suggest.hpp"
#include "options/job_options.hpp"
#include "options/table_options.hpp"
#include "update/updated_run.hpp"

namespace shardgp {
namespace {

// A monitored call with the options of one command.
class DecisionCall : public MonitoredCall {
 public:
  DecisionCall(OptionTable table, Options options, const Monitor& monitor, Reducer* ranks)
      : MonitoredCall(options, monitor, ranks),
        table_(std::move(table)),
        options_(std::move(options)),
        value(table_, options_),
        context{team(), read_threads(value), value.offers("seed") ? read_seed(value) : 0} {}

  // Applies any table that the options name, and then the `variations`. Collective.
  InputSpace varied(InputSpace space, const InputVariations& variations) {
    const bool are_bounds = value.offers("bounds");
    (are_bounds ? read_bounds : read_distributions)(value(are_bounds ? "bounds" : "inputs").text(),
                                                    space, team(), observer().warn);
    team().each([&] { apply_variations(variations, are_bounds, space, observer().warn); });
    return space;
  }

 private:
  OptionTable table_;
  Options options_;

 public:
  const OptionReader value;
  const Context context;
};

std::vector<double> as_row_of_x(const std::vector<Input>& inputs, const Vector& values) {
  std::vector<double> row;
  for (Index k = 0; const Input& input : inputs)
    row.push_back(values[k++] * (input.kind == Input::Kind::date ? seconds_a_day : 1));
  return row;
}

Suggestions suggestion_call(const Model* model, std::int64_t count, const InputVariations& bounds,
                            const MatrixRef* candidates, Options options, const Monitor& monitor,
                            Reducer* ranks) {
  options["count"] = std::to_string(count);
  if (candidates != nullptr && options.contains("bounds"))
    fail(Fault::options, "give candidates or bounds, not both");
  DecisionCall call(suggestion_options(), std::move(options), monitor, ranks);
  const LoadedModel* loaded = model != nullptr ? &model->parts() : nullptr;
  const SuggestionRequest request = read_suggestion_request(call.value, loaded);
  Suggestions result;
  call.run([&] {
    const Observer& observer = call.observer();
    const InputSpace space =
        call.varied(loaded != nullptr ? InputSpace(*loaded) : InputSpace(), bounds);
    const Matrix no_targets(candidates != nullptr ? candidates->rows() : 0, 0);
    const MatrixRef y = no_targets;
    std::unique_ptr<ModelTable> table;
    if (candidates != nullptr) {
      table = std::make_unique<ModelTable>(TableFiles(), *loaded, WantedTargets::none, call.team(),
                                           observer.warn,
                                           table_for(*model, {}, *candidates, y, {}, call.team()));
    }
    const Chunk runs = suggest_runs(loaded, space, table.get(), request, call.context,
                                    observer.notice, observer.warn);
    result.inputs = columns_of_inputs(space.inputs());
    const Matrix values = input_values(space.inputs(), runs);
    for (const auto run : values.colwise()) result.runs.push_back(as_row_of_x(space.inputs(), run));
    if (table) result.candidates.assign(runs.number.begin(), runs.number.end());
  });
  return result;
}

// Returns `x` with a last column of weights, if the model needs one that `x` lacks.
Matrix with_weights(const Model& model, const MatrixRef& x) {
  const Index usual = std::ssize(model.inputs()) + (model.offset_column().empty() ? 0 : 1) +
                      (model.noise_column().empty() ? 0 : 1);
  if (model.parts().usage.weight_column.empty() || x.cols() > usual) return x;
  Matrix all = Matrix::Ones(x.rows(), x.cols() + 1);
  all.leftCols(x.cols()) = x;
  return all;
}

}  // namespace

Model update(const Model& model, const MatrixRef& x, const MatrixRef& y, const Options& options,
             const Monitor& monitor, Reducer* ranks) {
  refuse_file_options(options, {"data", "target-data"});
  DecisionCall call(update_options(), options, monitor, ranks);
  const Model::Parts& parts = model.parts();
  require_updatable(parts);
  std::shared_ptr<const Model::Parts> result;
  call.run([&] {
    const Matrix all = with_weights(model, x);
    const MatrixRef inputs = all;
    auto source = table_for(model, parts, inputs, y, read_table_files(call.value).reading,
                            call.team(), parts.usage.weight_column);
    UpdatedModel updated =
        run_update(parts, options, call.context, call.observer().warn, std::move(source));
    call.team().each([&] {
      result = std::make_shared<const Model::Parts>(
          LoadedModel(std::move(updated.model), {}, Cores(call.context.threads)));
    });
  });
  return Model(result);
}

Suggestions first_design(const InputVariations& bounds, std::int64_t count, const Options& options,
                         const Monitor& monitor) {
  return suggestion_call(nullptr, count, bounds, nullptr, options, monitor, nullptr);
}

Suggestions suggest(const Model& model, std::int64_t count, const InputVariations& bounds,
                    const Options& options, const Monitor& monitor, Reducer* ranks) {
  return suggestion_call(&model, count, bounds, nullptr, options, monitor, ranks);
}

Suggestions suggest_among(const Model& model, std::int64_t count, const MatrixRef& candidates,
                          const Options& options, const Monitor& monitor, Reducer* ranks) {
  return suggestion_call(&model, count, {}, &candidates, options, monitor, ranks);
}

Optimum optimize(const Model& model, const Options& options, const InputVariations& bounds,
                 const Monitor& monitor, Reducer* ranks) {
  DecisionCall call(optimization_options(), options, monitor, ranks);
  const Model::Parts& parts = model.parts();
  const OptimizationRequest request = read_optimization_request(call.value, parts);
  Optimum result;
  call.run([&] {
    const InputSpace space = call.varied(InputSpace(parts), bounds);
    const BestDesign design = find_best_design(parts, space, request, call.context,
                                               call.observer().notice, call.observer().warn);
    result = {as_row_of_x(parts.inputs, design.inputs), design.targets,
              json_text(design_json(design, space, request))};
  });
  return result;
}

Propagation propagate(const Model& model, const InputVariations& inputs, const Options& options,
                      const Monitor& monitor, Reducer* ranks) {
  DecisionCall call(propagation_options(), options, monitor, ranks);
  const Model::Parts& parts = model.parts();
  const PropagationRequest request = read_propagation_request(call.value, parts);
  Propagation result;
  call.run([&] {
    const Propagated found =
        propagate_inputs(parts, call.varied(InputSpace(parts), inputs), request, call.context,
                         call.observer().notice, call.observer().warn);
    const FailureProbability failure = found.failure.value_or(FailureProbability());
    result = {{},
              failure.value,
              failure.lower,
              failure.upper,
              json_text(propagation_json(found, parts, request))};
    for (std::size_t t = 0; const TargetDistribution& own : found.targets)
      result.targets.push_back({parts.spec(t++).target.name, own.mean, own.sd});
  });
  return result;
}

}  // namespace shardgp
