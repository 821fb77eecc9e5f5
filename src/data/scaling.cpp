#include "data/scaling.hpp"

#include "model/sphere.hpp"

namespace shardgp {
namespace {

// Chooses each feature's centre and scale. One-hot features stay 0 or 1, so that a rare level is no
// further from the others than a common one is.
Features scale_features(const ColumnSelection& selection, const ColumnStatistics& moments,
                        bool standardize, const Notify& notice) {
  const Index d = selection.feature_count();
  Vector centre = Vector::Zero(d);
  Vector sd = Vector::Ones(d);
  for (const Input& input : selection.inputs) {
    if (moments.sd.segment(input.first, input.width()).isZero(0)) {
      notice(fmt::format("The feature {} is constant, so it tells the model nothing.",
                         shown(input.column)));
    } else if (!input.is_category() && moments.sd[input.first] > 0) {
      sd[input.first] = moments.sd[input.first];
    }
    if (standardize && !input.is_category()) centre[input.first] = moments.mean[input.first];
  }
  const Vector ones = Vector::Ones(d);
  return {selection.features(),    centre,
          standardize ? sd : ones, standardize ? ones : sd,
          moments.lowest.head(d),  moments.highest.head(d)};
}

// A region across the meridian at which the table's longitudes wrap around seems to span the globe.
// Its range is found by cutting the circle opposite the `mean` of its points. Collective.
void narrow_longitudes(TrainingData& data, const Vector& mean, Team& team) {
  Features& features = data.features;
  const Index c = features.longitude;
  const double facing = place_of(mean)[0];
  const double middle = facing < -90 ? facing + 360 : facing;  // so that 180 lies within 170 to 190
  const ValueScan scan = [&](const auto& visit) {
    for_each_chunk(*data.shard, team, [&](const Chunk& rows) {
      const Eigen::ArrayXXd x = (*rows.cells).row(c);
      visit(Matrix(x - 360 * ((x - middle) / 360).round()));
    });
  };
  const ColumnStatistics arc = column_statistics(scan, 1, std::nullopt, team);
  if (arc.highest[0] - arc.lowest[0] >= 0.9 * (features.highest[c] - features.lowest[c])) return;
  features.lowest[c] = arc.lowest[0];
  features.highest[c] = arc.highest[0];
}

// The three coordinates of a place share one scale, which is their spread in a plane. Collective.
void scale_sphere(TrainingData& data, bool standardize, Team& team) {
  Features& features = data.features;
  for (const Input& input : data.selection.inputs) {
    if (input.kind == Input::Kind::longitude) features.longitude = input.first;
    if (input.kind == Input::Kind::latitude) features.latitude = input.first;
  }
  const std::vector<Index> place = features.sphere();
  if (place.empty()) return;
  const ValueScan scan = [&](const auto& visit) {
    for_each_chunk(*data.shard, team, [&](const Chunk& rows) {
      Matrix points = (*rows.cells)(place, Eigen::indexing::all);
      for (auto point : points.colwise()) point = on_sphere(point);
      visit(points);
    });
  };
  const ColumnStatistics moments = column_statistics(scan, 3, std::nullopt, team);
  const double sd = moments.sd.isZero(0) ? 1 : moments.sd.norm() / std::sqrt(2);
  features.centre(place) = (standardize ? 1 : 0) * moments.mean;
  features.scale(place).setConstant(standardize ? sd : 1);
  features.spread(place).setConstant(standardize ? 1 : sd);
  narrow_longitudes(data, moments.mean, team);
}

// `mean` and `sd` are those of the target without its offset.
void scale_target(Target& target, double mean, double sd, Support support,
                  const DataOptions& options, const Design& design, const Notify& notice) {
  const bool zero_mean = design.mean == "zero";
  if (support == Support::real) {
    if (sd == 0) {
      notice(fmt::format("The target {} is constant.", shown(target.name)));
      sd = mean != 0 ? std::abs(mean) : 1;
    }
    if (!(sd > 1e-140 && std::hypot(sd, mean) < 1e140)) {
      fail(Fault::data,
           "the variance of {} is out of the range of floating-point numbers; rescale it",
           shown(target.name));
    }
    if (options.standardize) {
      target.centre = zero_mean ? 0 : mean;
      target.scale = sd;
    }
    target.level = (mean - target.centre) / target.scale;
    target.variance = std::pow(sd / target.scale, 2);
  } else if (support == Support::unit_interval) {
    target.level = std::log(mean / (1 - mean));
  } else if (!is_categorical(support)) {
    target.level = std::log(mean > 0 ? mean : 1e-3);
  }
}

// Returns the statistics of the shard's columns, after any logarithm. With an offset there is one
// more column for each target: the target minus the offset if that is a real number, and otherwise
// the exposure, which is the exponential of the offset.
ColumnStatistics measure_columns(const TrainingData& data, Team& team) {
  const ColumnSelection& selection = data.selection;
  const TargetColumns first = selection.placement(0);
  const Index width = selection.width();
  const Index extra = selection.has_offset ? std::ssize(data.targets) : 0;
  Matrix values;
  const ValueScan scan = [&](const auto& visit) {
    for_each_chunk(*data.shard, team, [&](const Chunk& rows) {
      values.resize(width + extra, rows.count());
      values.topRows(width) = *rows.cells;
      for (Index t = 0; t < std::ssize(data.targets); ++t) {
        auto y = values.row(first.target + t);
        if (data.targets[t].log) y = y.unaryExpr([](double x) { return std::log(x); });
        if (extra == 0) continue;
        const auto offset = values.row(first.offset);
        if (selection.support == Support::real) {
          values.row(width + t) = y - offset;
        } else {
          values.row(width + t) = offset.unaryExpr([](double x) { return std::exp(x); });
        }
      }
      visit(values);
    });
  };
  return column_statistics(scan, width + extra,
                           selection.has_weights ? std::optional(first.weight) : std::nullopt,
                           team);
}

// Between 0 and 1, the variance reaches mean × (1 − mean) only if all values are at the ends.
bool holds_only_zeros_and_ones(const ColumnStatistics& moments, Index c) {
  const double mean = moments.mean[c];
  return moments.lowest[c] == 0 && moments.highest[c] == 1 &&
         std::pow(moments.sd[c], 2) > (1 - 1e-10) * mean * (1 - mean);
}

}  // namespace

void choose_scaling(TrainingData& data, const DataOptions& options, const Design& design,
                    Team& team, const Notify& notice) {
  const ColumnSelection& selection = data.selection;
  const ColumnStatistics moments = measure_columns(data, team);
  data.usage.mean_weight = moments.weight[0] / static_cast<double>(data.rows());
  for (Index t = 0; t < std::ssize(data.targets); ++t) {
    const TargetColumns at = selection.placement(t);
    Target& target = data.targets[t];
    target.rows = moments.count[at.target];
    if (target.rows == 0) {
      fail(Fault::data, "the target {} has no value in any training row; leave it out of --target",
           shown(target.name));
    }
    data.total_weights.push_back(moments.weight[at.target]);
    target.mean = moments.mean[at.target];
    target.sd = moments.sd[at.target];
    const Index extra = selection.width() + t;
    const bool is_real = selection.support == Support::real;
    const Index latent = selection.has_offset && is_real ? extra : at.target;
    scale_target(target, moments.mean[latent], moments.sd[latent], selection.support, options,
                 design, notice);
    if (is_real && holds_only_zeros_and_ones(moments, at.target)) {
      notice(fmt::format("{} is always 0 or 1. If those are classes, use --likelihood bernoulli.",
                         shown(target.name)));
    }
    if (selection.has_offset && !is_real) target.level -= std::log(moments.mean[extra]);
    if (at.noise == TargetColumns::absent) continue;
    target.typical_noise =
        std::hypot(moments.mean[at.noise], target.noise_is_sd ? moments.sd[at.noise] : 0);
  }
  data.features = scale_features(selection, moments, options.standardize, notice);
  scale_sphere(data, options.standardize, team);
}

}  // namespace shardgp
