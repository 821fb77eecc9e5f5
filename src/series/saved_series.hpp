#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "core/state_dict.hpp"
#include "series/spectral_mixture.hpp"
#include "sound/audio.hpp"

namespace shardgp::series {

/// What standardises a channel.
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
  std::optional<double> objective;  ///< of all samples, in the data's units, once the fit has ended
};

/// What `model.h5` holds after `series fit`. A checkpoint holds the same entries, and more.
struct SavedSeries {
  Layout layout;
  double rate = 0;  ///< samples a second, or 0 if the recording did not say
  int depth = AudioFormat::float32;
  Index samples = 0;  ///< of each channel of the recording, gaps included
  std::vector<Channel> channels;

  /// Frequencies and times are per sample where the rate is unknown.
  [[nodiscard]] double rate_or_one() const { return rate > 0 ? rate : 1; }

  /// The standard deviation of a channel's white noise, in the data's units.
  [[nodiscard]] double noise_deviation(Index channel) const;

  [[nodiscard]] Names channel_names() const {
    Names names;
    for (const Channel& channel : channels) names.push_back(channel.name);
    return names;
  }

  [[nodiscard]] StateDict save() const;
  /// Refuses the model of a table.
  static SavedSeries load(const StateDict& entries);
};

/// A model in the data's units, as `inspect` and `summary.json` show it.
nlohmann::ordered_json describe(const SavedSeries& model);
/// The same in short, for a reader.
std::string model_text(const SavedSeries& model);

}  // namespace shardgp::series
