#include "series/saved_series.hpp"

#include <algorithm>
#include <numeric>

#include "core/json.hpp"
#include "model/saved_model.hpp"

namespace shardgp::series {
namespace {

// One channel's hyperparameters, in the data's units.
struct Hyperparameters {
  Hyperparameters(const SavedSeries& model, const Channel& channel) {
    const SpectralMixture mixture(model.layout);
    const Vector values = mixture.parameters().constrain(channel.theta);
    const double squared = channel.level.scale * channel.level.scale;
    variance = squared * mixture.variance().of(values);
    lengthscale = mixture.lengthscale().of(values) / model.rate_or_one();
    // At whole lags, the frequency f is indistinguishable from −f and from f + 1.
    const Eigen::ArrayXd cycles = mixture.frequency().of(values);
    frequency = (cycles - cycles.round()).abs() * model.rate_or_one();
    noise = squared * values[mixture.noise()];
  }

  Vector variance;
  Vector lengthscale;
  Vector frequency;
  double noise;
};

// Makes θ agree with the hyperparameters that a file holds by name.
void restore_named_values(const SavedSeries& model, const StateDict& saved, Channel& channel) {
  const SpectralMixture mixture(model.layout);
  const Hyperparameters implied(model, channel);
  const auto restore = [&](Slice slice, const Vector& now, const Vector& named, double unit) {
    mixture.parameters().reconcile(channel.theta, slice, now, named,
                                   Vector::Constant(slice.size, unit), Vector::Zero(slice.size));
  };
  const StateDict named = saved.part("hyperparameters");
  const double squared = channel.level.scale * channel.level.scale;
  restore(mixture.variance(), implied.variance, named.get<Vector>("kernel.variance"), squared);
  restore(mixture.lengthscale(), implied.lengthscale, named.get<Vector>("kernel.lengthscale"),
          1 / model.rate_or_one());
  restore(mixture.frequency(), implied.frequency, named.get<Vector>("kernel.frequency"),
          model.rate_or_one());
  restore({mixture.noise(), 1}, Vector::Constant(1, implied.noise),
          Vector::Constant(1, named.get<double>("likelihood.variance")), squared);
}

Channel load_channel(const StateDict& saved) {
  Channel channel{saved.get<std::string>("name"),
                  {saved.get<double>("centre"), saved.get<double>("scale")},
                  saved.get<Vector>("theta"),
                  saved.get<Index>("steps"),
                  {}};
  if (saved.has("findings/objective")) channel.objective = saved.get<double>("findings/objective");
  return channel;
}

std::string channel_text(const SavedSeries& model, const Channel& channel) {
  constexpr Index most_shown = 8;
  const Hyperparameters found(model, channel);
  std::string text = fmt::format("\n{}: mean {:.4g}, standard deviation {:.4g}, noise {:.4g}\n",
                                 shown(channel.name), channel.level.centre, channel.level.scale,
                                 std::sqrt(found.noise));
  if (channel.objective) text += fmt::format("  log likelihood {:.1f}\n", *channel.objective);
  text +=
      fmt::format("  {:>18} {:>20} {:>9}\n", model.rate > 0 ? "frequency, Hz" : "cycles per sample",
                  model.rate > 0 ? "lengthscale, s" : "lengthscale, samples", "variance");
  std::vector<Index> order(found.variance.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index q) { return found.variance[q]; });
  order.resize(std::min(most_shown, found.variance.size()));
  for (const Index q : order) {
    text +=
        fmt::format("  {:>18.5g} {:>20.4g} {:>8.1f}%\n", found.frequency[q], found.lengthscale[q],
                    100 * found.variance[q] / (found.variance.sum() + found.noise));
  }
  return text;
}

}  // namespace

double SavedSeries::noise_deviation(Index channel) const {
  return std::sqrt(Hyperparameters(*this, channels[channel]).noise);
}

StateDict SavedSeries::save() const {
  StateDict entries;
  entries.set("series/block", layout.block);
  entries.set("series/components", layout.components);
  entries.set("series/rate", rate);
  entries.set("series/depth", Index{depth});
  entries.set("rows", samples);
  for (std::size_t c = 0; c < channels.size(); ++c) {
    const Channel& channel = channels[c];
    const Hyperparameters readable(*this, channel);
    StateDict own;
    own.set("name", channel.name);
    own.set("centre", channel.level.centre);
    own.set("scale", channel.level.scale);
    own.set("theta", channel.theta);
    own.set("steps", channel.steps);
    own.set("hyperparameters/kernel.variance", readable.variance);
    own.set("hyperparameters/kernel.lengthscale", readable.lengthscale);
    own.set("hyperparameters/kernel.frequency", readable.frequency);
    own.set("hyperparameters/likelihood.variance", readable.noise);
    if (channel.objective) own.set("findings/objective", *channel.objective);
    entries.nest(fmt::format("targets/{}", c), own);
  }
  return entries;
}

SavedSeries SavedSeries::load(const StateDict& entries) {
  if (!is_series(entries)) {
    fail(Fault::data,
         "this is the model of a table, from train; use it with predict, or make a model of the "
         "recording with 'series fit'");
  }
  SavedSeries model{{entries.get<Index>("series/block"), entries.get<Index>("series/components")},
                    entries.get<double>("series/rate"),
                    static_cast<int>(entries.get<Index>("series/depth")),
                    entries.get<Index>("rows"),
                    {}};
  for (const StateDict& saved : entries.numbered("targets"))
    model.channels.push_back(load_channel(saved));
  const auto fits = [&](const Channel& channel) {
    return channel.theta.size() == 3 * model.layout.components + 1;
  };
  if (model.channels.empty() || !std::ranges::all_of(model.channels, fits))
    fail(Fault::data, "the saved model of the series is malformed");
  for (std::size_t c = 0; c < model.channels.size(); ++c)
    restore_named_values(model, entries.part(fmt::format("targets/{}", c)), model.channels[c]);
  return model;
}

Json describe(const SavedSeries& model) {
  const auto list = [](const Vector& v) { return std::vector(v.begin(), v.end()); };
  Index steps = 0;
  double objective = 0;
  Json targets;
  for (const Channel& channel : model.channels) {
    const Hyperparameters found(model, channel);
    steps = std::max(steps, channel.steps);
    objective += channel.objective.value_or(NAN);
    targets[channel.name] = {{"steps", channel.steps},
                             {"objective", channel.objective.value_or(NAN)},
                             {"mean", channel.level.centre},
                             {"hyperparameters",
                              {{"kernel.variance", list(found.variance)},
                               {"kernel.lengthscale", list(found.lengthscale)},
                               {"kernel.frequency", list(found.frequency)},
                               {"likelihood.variance", found.noise}}}};
  }
  return {{"method", "series"},
          {"block", model.layout.block},
          {"components", model.layout.components},
          {"rate", model.rate > 0 ? Json(model.rate) : Json()},
          {"rows", model.samples},
          {"steps", steps},
          {"objective", objective},
          {"targets", targets}};
}

std::string model_text(const SavedSeries& model) {
  std::string text = fmt::format(
      "This is a model of a series of {} samples{}, in blocks of {} samples.\n"
      "Its kernel has {} components. Those with the largest variances are listed below.\n",
      model.samples, model.rate > 0 ? fmt::format(" at {:g} Hz", model.rate) : "",
      model.layout.block, model.layout.components);
  for (const Channel& channel : model.channels) text += channel_text(model, channel);
  return text;
}

}  // namespace shardgp::series
