#include "train/start.hpp"
#include "methods/catalogue.hpp"
#include "train/warm_start.hpp"

namespace shardgp {
namespace {

// Returns whether the new model has more capacity than the earlier sparse one: it is exact, or has
// more inducing points.
bool has_more_capacity(const ModelOptions& options, const Design& earlier) {
  if (!find_method(earlier.method).traits.has_inducing_points) return false;
  return !find_method(options.design.method).traits.has_inducing_points ||
         options.start.inducing.value_or(0) > earlier.inducing;
}

// Returns whether to reset the lengthscales of inputs that the earlier model ignored. That is
// worthwhile if the new model is larger, or if the earlier model fits the new data worse than its
// own. Collective.
bool deserves_second_chance(const ModelOptions& options, const Design& earlier,
                            const std::function<bool()>& fits_worse, Team& team) {
  if (options.optimizer.steps == 0 || std::ranges::count(options.optimizer.fix, "kernel") > 0)
    return false;
  if (has_more_capacity(options, earlier)) return true;
  bool is_worse = false;
  team.leader([&] { is_worse = fits_worse(); });
  return team.any(is_worse);
}

}  // namespace

Matrix read_inducing_file(const ModelOptions& model, const TrainingData& data, Team& team) {
  const StartOptions& options = model.start;
  if (options.inducing_file.empty() || !find_method(model.design.method).traits.has_inducing_points)
    return {};
  Table table(TableFiles{{options.inducing_file}}, team);
  table.count_rows(team);
  if (table.rows() > most_inducing || table.rows() != options.inducing.value_or(table.rows())) {
    fail(Fault::options, "--inducing-file {} has {} rows, but {}", table.title(), table.rows(),
         options.inducing ? fmt::format("--inducing is {}", *options.inducing)
                          : fmt::format("the limit is {}", most_inducing));
  }
  RowReader reader(table, match_inputs(table, data.blank_model()));
  Chunk chunk;
  team.each([&] { chunk = reader.read({0, table.rows()}); });
  return (((*chunk.cells).colwise() - data.features.centre).array().colwise() /
          data.features.scale.array())
      .transpose();
}

SavedModel starting_model(const ModelOptions& options, const TrainingData& data,
                          const SavedModel* earlier, const Matrix& given_z, const Context& context,
                          const Notify& notice) {
  const Method& method = find_method(options.design.method);
  const Chunk sample =
      subsample(*data.shard, method.sample_size(options, *data.shard), context.seed, context.team);
  const Names far =
      earlier != nullptr ? features_far_from(earlier->spec().features, data.features) : Names();
  if (!far.empty()) {
    notice(fmt::format(
        "All new values of {} lie outside the earlier model's range, so a run without --init-from "
        "may well fit better.",
        some_of(far)));
  }

  SavedModel model = data.blank_model();
  for (std::size_t i = 0; i < data.targets.size(); ++i) {
    // Only the first target gives notices, since those about inducing points are the same for all.
    StartRequest request{options.start,
                         {data.features, data.targets[i], options.design},
                         nullptr,
                         given_z,
                         sample,
                         data.rows(),
                         data.selection.placement(i),
                         context,
                         i == 0 ? notice : [](const std::string&) {}};
    std::optional<EarlierModel> source;
    if (earlier != nullptr) {
      const FittedGp& fitted = earlier->targets[i].fitted;
      const Parameters& parameters = fitted.gp->parameters();
      source.emplace(EarlierModel{fitted, parameters.constrain(fitted.state.theta)});
      const auto is_worse = [&] {
        return fits_worse(earlier->targets[i],
                          earlier->usage.mean_weight * static_cast<double>(earlier->rows), sample,
                          request.columns);
      };
      if (deserves_second_chance(options, fitted.gp->spec().design, is_worse, context.team) &&
          shorten_lost_lengthscales(parameters, source->values)) {
        notice(
            fmt::format("The earlier model of {} ignored some inputs. Their lengthscales start "
                        "short again, so that this model can use them.",
                        shown(data.targets[i].name)));
      }
      request.spec = with_scaling_of(fitted.gp->spec(), request.spec);
      request.earlier = &*source;
    }
    model.targets.push_back({method.start(request), {}, 0});
  }
  return model;
}

}  // namespace shardgp
