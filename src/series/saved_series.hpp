#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "core/state_dict.hpp"
#include "series/spectral_mixture.hpp"
#include "sound/audio.hpp"

namespace shardgp::series {

/// The centre and the scale that standardise a channel.
struct Scaling {
  double centre = 0;
  double scale = 1;

  [[nodiscard]] Vector standardise(const Vector& y) const { return (y.array() - centre) / scale; }
  [[nodiscard]] Vector restore(const Vector& y) const { return centre + scale * y.array(); }
};

struct Channel {
  std::string name;
  Scaling level;
  Vector theta;
  Index steps = 0;
  /// The log likelihood of all samples, in the data's units. It is set when the fit ends.
  std::optional<double> objective;
};

/// What `model.h5` holds after `series fit`. A checkpoint holds the same entries, and more.
struct SavedSeries {
  Layout layout;
  double rate = 0;  ///< samples per second, or 0 if the recording did not say
  int depth = AudioFormat::float32;
  Index samples = 0;  ///< the length of each channel of the recording, gaps included
  std::vector<Channel> channels;

  /// Returns the sample rate, or 1 if it is unknown, so that time is then counted in samples.
  [[nodiscard]] double rate_or_one() const { return rate > 0 ? rate : 1; }

  /// Returns the standard deviation of a channel's white noise, in the data's units.
  [[nodiscard]] double noise_deviation(Index channel) const;

  [[nodiscard]] Names channel_names() const {
    Names names;
    for (const Channel& channel : channels) names.push_back(channel.name);
    return names;
  }

  [[nodiscard]] StateDict save() const;
  /// Loads a series model, and refuses a model that `train` made.
  static SavedSeries load(const StateDict& entries);
};

/// Describes a model in the data's units, as `inspect` and `summary.json` show it.
nlohmann::ordered_json describe(const SavedSeries& model);
/// Returns a short description of the model, as text for a reader.
std::string model_text(const SavedSeries& model);

}  // namespace shardgp::series
