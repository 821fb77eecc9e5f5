#include <array>

#include "analysis/grid.hpp"
#include "report/parts.hpp"

namespace shardgp {
namespace {

constexpr Index map_columns = 60;
constexpr Index map_lines = 40;
// These rise evenly in lightness, from the viridis scale.
constexpr std::array map_colours = {"#440154", "#46327e", "#365c8d", "#277f8e",
                                    "#1fa187", "#4ac16d", "#a0da39", "#fde725"};

// The part of the plane that the training rows cover, cut into cells.
class MapFrame {
 public:
  MapFrame(const Features& features, const Input& across, const Input& up)
      : across_(across),
        up_(up),
        x_(Vector::LinSpaced(map_columns + 1, features.lowest[across.first],
                             features.highest[across.first])),
        y_(Vector::LinSpaced(map_lines + 1, features.lowest[up.first],
                             features.highest[up.first])) {}

  [[nodiscard]] bool has_area() const { return x_[1] > x_[0] && y_[1] > y_[0]; }

  [[nodiscard]] plot::Chart chart() const {
    return {{across_.column, false, x_[0], x_[map_columns]},
            {up_.column, false, y_[0], y_[map_lines]},
            480,
            400};
  }

  // Returns the centre of each cell, line by line, with the other inputs as in `typical`.
  [[nodiscard]] Chunk centres(const Vector& typical) const {
    Chunk rows;
    rows.shape(typical.size(), map_columns * map_lines);
    (*rows.cells).colwise() = typical;
    (*rows.weight).setOnes();
    for (Index i = 0; i < rows.count(); ++i) {
      rows.cells(across_.first, i) = x_.segment<2>(i % map_columns).mean();
      rows.cells(up_.first, i) = y_.segment<2>(i / map_columns).mean();
    }
    return rows;
  }

  // Colours each cell by its value. Adjacent cells of one colour in a line become one box.
  [[nodiscard]] plot::Chart field(const Vector& values) const {
    const Eigen::ArrayXd finite = values.array().isFinite().select(values, values[0]);
    const double low = finite.minCoeff();
    const double step = (finite.maxCoeff() - low) / map_colours.size();
    const Eigen::ArrayXd shades =
        step > 0 ? ((finite - low) / step).floor().min(map_colours.size() - 1).eval()
                 : Eigen::ArrayXd::Zero(values.size()).eval();
    // The legend needs enough digits to tell its limits apart.
    const double digits = std::ceil(std::log10(finite.abs().maxCoeff() / step)) + 1;
    plot::Chart map = chart();
    for (std::size_t shade = 0; shade < (step > 0 ? map_colours.size() : 1); ++shade) {
      const auto level = static_cast<double>(shade);
      std::array<plot::Values, 4> corners;
      for (Index i = 0; i < values.size(); ++i) {
        if (shades[i] != level) continue;
        const Index column = i % map_columns;
        if (column > 0 && shades[i - 1] == level) {
          corners[2].back() = x_[column + 1];
          continue;
        }
        const Index line = i / map_columns;
        const std::array box = {x_[column], y_[line], x_[column + 1], y_[line + 1]};
        for (std::size_t k = 0; k < box.size(); ++k) corners[k].push_back(box[k]);
      }
      const std::string label =
          "from " + number_text(low + level * step, digits < 12 ? static_cast<int>(digits) : 12);
      map.boxes(corners[0], corners[1], corners[2], corners[3],
                {.label = label, .rgb = map_colours[shade]});
    }
    return map;
  }

 private:
  const Input& across_;
  const Input& up_;
  Vector x_;  // the edges of the cells
  Vector y_;
};

plot::Chart residual_map(const ReportTarget& subject, const std::vector<const Input*>& axes) {
  struct Band {
    double below;
    const char* label;
    const char* rgb;
  };
  constexpr std::array<Band, 5> bands = {{{-2, "below -2", "#2166ac"},
                                          {-1, "-2 to -1", "#92c5de"},
                                          {1, "-1 to 1", "#c9ccd1"},
                                          {2, "1 to 2", "#f4a582"},
                                          {INFINITY, "above 2", "#b2182b"}}};
  const Features& features = subject.predictor().spec().features;
  const Chunk& rows = subject.sample;
  const Vector z = subject.scored.sample_predictions[subject.index].col(TableScores::z_column);
  plot::Chart map({axes[0]->column}, {axes[1]->column}, 480, 400);
  double from = -INFINITY;
  for (const Band& band : bands) {
    std::array<plot::Values, 2> places;
    for (Index i = 0; i < z.size(); ++i) {
      for (std::size_t k = 0; k < 2 && z[i] >= from && z[i] < band.below; ++k)
        places[k].push_back(features.as_in_training(axes[k]->first, rows.cells(axes[k]->first, i)));
    }
    map.points(places[0], places[1], {.label = band.label, .rgb = band.rgb});
    from = band.below;
  }
  return map;
}

}  // namespace

void add_maps(plot::Page& page, const ReportTarget& subject) {
  const std::vector<const Input*> axes = map_inputs(subject.model.inputs);
  if (axes.empty()) return;
  const MapFrame frame(subject.predictor().spec().features, *axes[0], *axes[1]);
  if (!frame.has_area()) return;
  const Matrix found = subject.predict(frame.centres(typical_row(subject)), false);
  const char* others =
      subject.model.inputs.size() > 2 ? " The other inputs are held at their medians." : "";
  page.figure("Map of the mean", frame.field(found.col(Predictions::mean)),
              {fmt::format("This is the predicted {} over the range of the training rows.{} For a "
                           "finer map, use predict --grid.",
                           shown(subject.target().name), others)});
  page.figure("Map of the standard deviation",
              frame.field(found.col(Predictions::variance).cwiseSqrt()),
              {"This is the uncertainty of a new observation, in the target's units. It is largest "
               "far from the training rows."});
  page.figure("Map of the residuals", residual_map(subject, axes),
              {"Each point is a scored row, coloured by its error in predictive standard "
               "deviations. Red rows lie above their prediction. A patch of one colour is detail "
               "that the model misses, or a gap in the training rows."});
}

}  // namespace shardgp
