#include "shardgp/analysis.hpp"
#include "analysis/sensitivity.hpp"
#include "api/matrix_source.hpp"
#include "api/monitored_call.hpp"
#include "api/parts.hpp"
#include "options/job_options.hpp"
#include "report/evaluation.hpp"

namespace shardgp {
namespace {

// Describes the columns of `x`, followed by those of `y`.
std::vector<Column> columns_for(const Model& whole, const LoadedModel& scored, const MatrixRef& x,
                                const MatrixRef& y) {
  std::vector<Column> columns = whole.inputs();
  if (x.rows() == 0) return columns;
  const auto add = [&](Index place, const std::string& name) {
    if (place == TargetColumns::absent) return;
    // A column that is also an input is read from there, and its name must stay unique.
    columns.push_back({std::ranges::count(columns, name, &Column::name) > 0 ? "" : name});
  };
  add(whole.parts().placement(x).offset, whole.offset_column());
  add(whole.parts().placement(x).noise, whole.noise_column());
  if (y.cols() != std::ssize(scored.targets)) {
    fail(Fault::data, "y has {}, but needs one for each target to score: {}",
         count_of(y.cols(), "column"), some_of(scored.target_names()));
  }
  for (const Target& target : targets_of(scored)) columns.push_back({target.name, target.labels});
  return columns;
}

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
      std::vector<Column> columns;
      call.team().each([&] { columns = columns_for(model, scored, *x, *y); });
      ReadOptions reading = parsed.files.reading;
      reading.missing.insert(reading.missing.end(), scored.usage.missing.begin(),
                             scored.usage.missing.end());
      Names targets;
      source = matrix_source(*x, *y, columns, reading, call.team(), targets);
    } else if (parsed.files.paths.empty()) {
      fail(Fault::options, "the option data is missing; name the table to score");
    }
    result = evaluate_table(scored, parsed, {call.team(), read_threads(given)},
                            call.observer().warn, std::move(source));
  });
  return result;
}

// Returns the indices of the `targets`, and then of those together.
std::vector<Sensitivity> sensitivity_call(const Model& model, RowRange targets,
                                          const InputBounds& bounds, const Options& options,
                                          const Monitor& monitor, Reducer* ranks) {
  MonitoredCall call(options, monitor, ranks);
  const OptionTable table = sensitivity_options();
  const OptionReader given(table, options);
  const SensitivityOptions parsed = read_sensitivity_options(given);
  const Context context{call.team(), read_threads(given), read_seed(given)};
  const Model::Parts& parts = model.parts();

  std::vector<Sensitivity> result;
  call.run([&] {
    Box box = read_box(parts, parsed.bounds, call.team(), call.observer().warn);
    call.team().each([&] {
      parts.require_target(targets.first);
      for (const auto& [name, range] : bounds) {
        const auto input = find_name(names_of(parts.inputs), name, false);
        const double unit = input && model.inputs()[*input].is_date ? seconds_a_day : 1;
        set_bounds(parts, "the bounds", name, range.first / unit, range.second / unit, box,
                   call.observer().warn);
      }
    });
    result = sobol_indices(parts, targets, box, parsed, context);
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
  return sensitivity_call(model, {static_cast<Index>(target), 1}, bounds, options, monitor,
                          ranks)[0];
}

std::vector<Sensitivity> sensitivity_of_all(const Model& model, const InputBounds& bounds,
                                            const Options& options, const Monitor& monitor,
                                            Reducer* ranks) {
  return sensitivity_call(model, {0, std::ssize(model.targets())}, bounds, options, monitor, ranks);
}

}  // namespace shardgp
