#include "train/start.hpp"
#include <deque>
#include "methods/catalogue.hpp"
#include "search/search.hpp"
#include "train/mixed_start.hpp"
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
  if (find_method(earlier.method).traits.keeps_rows) return false;  // its rows are not loaded
  bool is_worse = false;
  team.leader([&] { is_worse = fits_worse(); });
  return team.any(is_worse);
}

// Returns the values that GP `i` takes over from the model of `--init-from`. Collective.
EarlierModel inherited(const ModelOptions& options, const SavedModel& earlier, std::size_t i,
                       const StartRequest& request, const Notify& notice) {
  const FittedGp& fitted = earlier.gps()[i].fitted;
  const Parameters& parameters = fitted.gp->parameters();
  EarlierModel source{fitted, parameters.constrain(fitted.state.theta)};
  if (fitted.gp->mixing() != nullptr) return source;
  const auto is_worse = [&] {
    const auto rows = static_cast<double>(fitted.gp->spec().target.rows);
    return fits_worse(earlier.gps()[i], earlier.usage.mean_weight * rows, request.sample,
                      request.columns);
  };
  if (deserves_second_chance(options, fitted.gp->spec().design, is_worse, request.context.team) &&
      shorten_lost_lengthscales(parameters, source.values)) {
    notice(
        fmt::format("The earlier model of {} ignored some inputs. Their lengthscales start "
                    "short again, so that this model can use them.",
                    shown(request.spec.target.name)));
  }
  return source;
}

void refuse_other_transform(const std::string& asked, const Features& inherited) {
  if (asked != "none" || inherited.knee.size() == 0) return;
  fail(Fault::options,
       "--input-transform is none, but the model of --init-from transforms its inputs; leave one "
       "of the two options out");
}

void announce_transforms(const Features& features, const Target& target, const Notify& notice) {
  Names transformed;
  for (Index c = 0; c < features.knee.size(); ++c) {
    if (features.is_transformed(c)) transformed.push_back(features.names[c]);
  }
  if (transformed.empty()) return;
  notice(
      fmt::format("To predict {}, the heavy tails of {} are compressed by an asinh transform, "
                  "which is like a logarithm. --input-transform none turns this off.",
                  shown(target.name), some_of(transformed)));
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
  return (*chunk.cells).transpose();
}

std::vector<SavedModel::Entry> starting_gps(const ModelOptions& options, const Features& features,
                                            std::span<const GpData> gps, const SavedModel* earlier,
                                            const Matrix& given_z, const Context& context,
                                            const Notify& notice, const MethodRevision& revise) {
  std::map<const Shard*, Chunk> samples;
  const auto sample_of = [&](const Shard& shard) -> const Chunk& {
    if (samples.contains(&shard)) return samples[&shard];
    const Index rows = find_method(options.design).sample_size(options, shard);
    return samples[&shard] = subsample(shard, rows, context.seed, context.team);
  };
  const Notify silence = [](const std::string&) {};
  const Names far =
      earlier != nullptr ? features_far_from(earlier->spec().features, features) : Names();
  if (!far.empty()) {
    notice(fmt::format(
        "All new values of {} lie outside the earlier model's range, so a run without --init-from "
        "may well fit better.",
        some_of(far)));
  }

  std::vector<StartRequest> requests;
  std::deque<EarlierModel> sources;
  double least_noise = NAN;
  for (std::size_t i = 0; i < gps.size(); ++i) {
    const GpData& data = gps[i];
    // Only the first GP gives notices, since those about inducing points are the same for all.
    StartRequest request{options.start,
                         {features, data.target, options.design, data.mixed},
                         nullptr,
                         given_z,
                         sample_of(*data.shard),
                         data.shard->table_rows(),
                         *data.shard,
                         options.optimizer,
                         data.columns,
                         context,
                         i == 0 ? notice : silence};
    const Notify& own_notice = gps.size() <= most_listed_targets ? notice : silence;
    if (earlier != nullptr) {
      const Specification& source = earlier->gps()[i].spec();
      request.earlier = &sources.emplace_back(inherited(options, *earlier, i, request, own_notice));
      request.spec = with_scaling_of(source, request.spec);
      request.spec.design.kernel = source.design.kernel;
      refuse_other_transform(options.start.input_transform, request.spec.features);
    } else if (!data.mixed.empty()) {
      find_mixed_start(request, options.latents);
    } else {
      FoundStart found = search_for_start(request);
      announce_transforms(found.features, data.target, own_notice);
      request.spec.features = std::move(found.features);
      request.found = std::move(found.values);
      least_noise = std::fmin(least_noise, found.noise_share);
    }
    requests.push_back(std::move(request));
  }

  const Method& method = revise(least_noise);
  std::vector<SavedModel::Entry> started;
  for (StartRequest& request : requests) {
    request.spec.design.method = method.traits.name;
    started.push_back({method.start(request), {}, 0});
  }
  return started;
}

}  // namespace shardgp
