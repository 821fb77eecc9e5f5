#pragma once

#include <cmath>
#include <string>

#include "core/matrix.hpp"
#include "core/rows.hpp"
#include "core/text.hpp"
#include "core/tile.hpp"

namespace shardgp {

/// The inputs, and how they map to the model's units: (x − centre)/scale. A feature with heavy
/// tails may first be replaced by asinh((x − origin)/knee), which is linear within a `knee` of
/// `origin` and logarithmic far from it. With `--sphere`, a longitude, a height and a latitude are
/// first replaced by the Cartesian coordinates of their point, as `on_sphere` gives them.
struct Features {
  Names names;
  Vector centre;
  Vector scale;
  Vector spread;   ///< the standard deviation in the model's units; 1 for a constant column
  Vector lowest;   ///< each feature's minimum over the training rows, in the data's units
  Vector highest;  ///< for a longitude, the two are the ends of the arc that the rows span
  Vector origin = {};
  Vector knee = {};  ///< 0 for a feature that is not transformed; empty if none is
  /// For each feature, the distance in the model's units over which the function is expected to
  /// change. It guides the placing and the steps of the inducing points. If empty, it is `spread`.
  Vector resolution = {};
  Index longitude = -1;  ///< the feature that is a longitude, or −1; the height follows it
  Index latitude = -1;

  [[nodiscard]] bool is_transformed(Index c) const { return knee.size() > 0 && knee[c] > 0; }
  /// Returns the three features that make a point on the sphere, or none.
  [[nodiscard]] std::vector<Index> sphere() const {
    return longitude < 0 ? std::vector<Index>() : std::vector{longitude, longitude + 1, latitude};
  }
  /// Returns x or, for a longitude, the same meridian written to lie nearest to the training range.
  [[nodiscard]] double as_in_training(Index c, double x) const {
    const double middle = (lowest[c] + highest[c]) / 2;
    return c == longitude ? middle + std::remainder(x - middle, 360) : x;
  }
  /// Applies any transforms to points (d × count) in the data's units, but does not scale them.
  void transform(View points) const;
  /// Converts points (d × count) from the data's units to the model's.
  void encode(const Eigen::Ref<const Matrix>& points, View out) const;
  /// Converts points (count × d) from the model's units to the data's.
  [[nodiscard]] Matrix decode(const ConstView& points) const;
  /// Converts gradients with respect to the inputs (d × count) from the model's units to the
  /// data's, in which `points` are given.
  void pull_back(const Eigen::Ref<const Matrix>& points, Matrix& gradients) const;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("names", self.names);
    field("centre", self.centre);
    field("scale", self.scale);
    field("spread", self.spread);
    field("lowest", self.lowest);
    field("highest", self.highest);
    field("origin", self.origin);
    field("knee", self.knee);
    field("resolution", self.resolution);
    field("longitude", self.longitude);
    field("latitude", self.latitude);
  }
};

/// One target, and how it maps to the model's units: (y − centre)/scale, after a logarithm if
/// `log` is set. A label maps to its position in `labels`.
struct Target {
  std::string name;
  bool log = false;
  double centre = 0;
  double scale = 1;
  double level = 0;     ///< the initial value of the mean function, in the model's units
  double variance = 1;  ///< the initial variance of the kernel, in the model's units
  double mean = 0;      ///< over the training rows, in the data's units but after any logarithm
  double sd = 1;
  Names labels;
  Vector codes;  ///< the number that a table reader gives for each label
  std::string noise_column;
  bool noise_is_sd = false;
  double typical_noise = 0;   ///< the noise column's root mean square (sd) or mean (variance)
  std::string offset_column;  ///< the column that is added to the latent function, if any
  Index rows = 0;             ///< how many training rows have a value

  /// Converts `y` to the model's units. Returns NaN for a label that was not seen in training.
  [[nodiscard]] double encode(double y) const;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("name", self.name);
    field("log", self.log);
    field("centre", self.centre);
    field("scale", self.scale);
    field("level", self.level);
    field("variance", self.variance);
    field("mean", self.mean);
    field("sd", self.sd);
    field("labels", self.labels);
    field("codes", self.codes);
    field("noise_column", self.noise_column);
    field("noise_is_sd", self.noise_is_sd);
    field("typical_noise", self.typical_noise);
    field("offset_column", self.offset_column);
    field("rows", self.rows);
  }
};

/// The modelling choices: method, kernel, likelihood, mean function and sizes.
struct Design {
  std::string method = "svgp";  ///< A name in the table of methods.
  std::string bound = "standard";
  double pep_alpha = 0.5;
  std::string kernel = "rbf";
  std::string likelihood = "gaussian";
  std::string mean = "zero";
  Index inducing = 0;  ///< the number of inducing points, m
  // The next three apply to a deep GP, and are 0 for other models.
  Index layers = 0;
  Index width = 0;    ///< latent functions in each inner layer
  Index samples = 0;  ///< Monte Carlo samples through the layers for each row of a batch
  /// The number of neighbours that a nearest-neighbour GP was given. It is 0 for `auto`.
  Index neighbours = 0;
  /// The number of latent functions that correlated targets are a mix of. Otherwise it is 0.
  Index latents = 0;
  std::string objective = "elbo";  ///< or `predictive`
  /// Whether the latent functions of each inner layer have the same covariance S.
  bool shares_covariance = false;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("method", self.method);
    field("bound", self.bound);
    field("pep_alpha", self.pep_alpha);
    field("kernel", self.kernel);
    field("likelihood", self.likelihood);
    field("mean", self.mean);
    field("inducing", self.inducing);
    field("layers", self.layers);
    field("width", self.width);
    field("samples", self.samples);
    field("neighbours", self.neighbours);
    field("latents", self.latents);
    field("objective", self.objective);
    field("shares_covariance", self.shares_covariance);
  }
};

/// Everything about a model that training does not change.
struct Specification {
  Features features;
  Target target;
  Design design;
  /// The targets of a GP that models several at once. `target` then only names that GP.
  std::vector<Target> mixed = {};
};

/// The positions of a model's other columns in a chunk. The features always come first.
struct TargetColumns {
  static constexpr Index absent = -1;
  Index target = absent;
  Index noise = absent;
  Index offset = absent;  ///< without it, the offset is 0
  Index weight = absent;  ///< how many times each row counts in the objective
};

/// Fills `tile` with `count` rows of `chunk`, from `first` on, in the model's units.
void encode_tile(const Specification& spec, TargetColumns placement, const Chunk& chunk,
                 Index first, Index count, Tile& tile);

/// Fills the members of `tile` that depend on the target, from the rows `cells`.
void encode_target(const Target& target, TargetColumns placement, const ConstView& cells,
                   Tile& tile);

}  // namespace shardgp
