#include "job/run_files.hpp"
#include "job/trend.hpp"
#include "report/parts.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {
namespace {

struct Curve {
  plot::Values steps;
  plot::Values objective;  // per row
  Trend trend;
};

// Reads one target's objective from a history file, averaged over equal intervals of steps.
Curve read_history(const Path& path, const std::string& target, Index last_step, double rows) {
  constexpr Index stretches = 200;
  Reducer alone;
  Team team(alone);
  Table table(TableFiles{{path}, {.delimiter = ',', .decimal = '.', .header_line = 1}}, team);
  if (table.names().size() < 3) fail(Fault::data, "{} is not a history", path.string());
  table.count_rows(team);
  // `csv_cell` puts an apostrophe before a name that a spreadsheet would run as a formula.
  const std::string guarded = '\'' + target;
  Matrix sums = Matrix::Zero(3, stretches);
  Curve curve;
  scan_share(table, std::array{Field{0}, Field{1, true, true}, Field{2}}, team,
             [&](Chunk& chunk, const LabelCodes& /*words*/) {
               const std::array codes = {LabelCodes().code(target), LabelCodes().code(guarded)};
               for (Index i = 0; i < chunk.count(); ++i) {
                 if (std::ranges::count(codes, chunk.cells(1, i)) == 0) continue;
                 const double step = chunk.cells(0, i);
                 if (step >= 1 && step <= static_cast<double>(last_step))
                   curve.trend.observe(static_cast<Index>(step), chunk.cells(2, i));
                 const double place =
                     std::clamp((step - 1) / static_cast<double>(last_step), 0.0, 0.999);
                 sums.col(static_cast<Index>(place * stretches)) +=
                     Eigen::Vector3d(1, step, chunk.cells(2, i));
               }
               return true;
             });
  for (const auto& sum : sums.colwise()) {
    if (sum[0] == 0) continue;
    curve.steps.push_back(sum[1] / sum[0]);
    curve.objective.push_back(sum[2] / sum[0] / rows);
  }
  return curve;
}

// Returns a moving average, whose window narrows towards the ends so that it stays centred.
plot::Values smoothed(const plot::Values& values) {
  const Index count = std::ssize(values);
  plot::Values result;
  for (Index i = 0; i < count; ++i) {
    const Index reach = std::min({count / 25, i / 3, count - 1 - i});
    result.push_back(Vector::Map(&values[i - reach], 2 * reach + 1).mean());
  }
  return result;
}

// The trainer's own finding counts, if the model has one. It knows whether the optimiser came to
// rest, which a curve may not show.
plot::Sentence on_convergence(const SavedModel::Entry& entry, const Trend& trend, double rows) {
  const auto found = entry.findings.find("converged");
  const std::string steps = count_of(entry.steps, "step");
  if (found == entry.findings.end() ? trend.is_rising(rows) : found->second == 0) {
    return {fmt::format("Training had not converged after {}, so more of them may help. The "
                        "objective of a run with --steps also flattens because its steps shrink.",
                        steps),
            plot::Tone::note};
  }
  return {fmt::format("The objective had levelled off after {}.", steps), plot::Tone::good};
}

}  // namespace

void add_training_curve(plot::Page& page, const ReportTarget& subject) {
  const LoadedModel& model = subject.model;
  const Path folder =
      is_there(model.source / run_file::history) ? model.source : model.source.parent_path();
  if (model.source.empty() || !is_there(folder / run_file::history))
    return page.paragraph(
        {"There is no training curve, because this model was not opened from a run's folder."});
  // Correlated targets are trained together, or through scores of which the first matters most.
  const SavedModel::Entry& entry = model.gps()[model.is_correlated() ? 0 : subject.index];
  const Target& trained = entry.spec().target;
  const Index steps = std::max<Index>(1, entry.steps);
  const double rows = model.usage.mean_weight * static_cast<double>(trained.rows);
  Curve curve;
  try {
    curve = read_history(folder / run_file::history, trained.name, steps, rows);
  } catch (const Error& error) {
    return page.paragraph({fmt::format("There is no training curve: {}.", error.what())});
  }
  const Index count = std::ssize(curve.steps);
  if (count < 2)
    return page.paragraph({"There is no training curve, because training took too few steps."});

  // The low values of the first steps are hidden, because they would flatten the rest of the curve.
  const double lowest =
      Vector::Map(curve.objective.data(), count).tail(count - count / 20).minCoeff();
  plot::Values smooth = smoothed(curve.objective);
  for (plot::Values* values : {&curve.objective, &smooth})
    std::ranges::replace_if(
        *values, [&](double value) { return value < lowest; }, NAN);
  plot::Chart chart({"step"}, {"objective, nats per row"});
  chart.line(curve.steps, curve.objective, {plot::grey})
      .line(curve.steps, smooth, {plot::blue, "smoothed"});
  page.figure(model.basis ? "Training curve of the first latent function" : "Training curve", chart,
              on_convergence(entry, curve.trend, rows));
}

}  // namespace shardgp
