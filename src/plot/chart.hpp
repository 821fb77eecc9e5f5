#pragma once

#include "plot/axis.hpp"

namespace shardgp::plot {

using Values = std::vector<double>;

/// Copies any range of numbers, such as a column of a matrix.
template <class Range>
Values values(const Range& range) {
  return {range.begin(), range.end()};
}

/// Indices into a palette of colours that people with colour blindness can tell apart. Any integer
/// is valid: large ones wrap around, and negative ones are grey.
constexpr int blue = 0;
constexpr int orange = 1;
constexpr int grey = -1;

struct Style {
  int colour = blue;
  std::string label = {};  ///< The text in the legend, or empty for no entry.
  bool dashed = false;
  const char* rgb = nullptr;  ///< An opaque colour such as "#440154", in place of `colour`.
};

/// Marks on two axes, drawn in the order in which they are added. Values that an axis cannot show
/// are left out, and leave a gap in a line. Every mark is written to the SVG, so the caller should
/// subsample a long series.
class Chart {
 public:
  /// The size is in pixels; a page scales it.
  Chart(Axis x, Axis y, int width = 480, int height = 320)
      : x_(std::move(x)), y_(std::move(y)), width_(width), height_(height) {}

  Chart& line(Values x, Values y, Style style = {});
  Chart& points(Values x, Values y, Style style = {});
  /// Shades the area between two lines.
  Chart& band(Values x, Values low, Values high, Style style = {});
  /// Draws a vertical line at each x.
  Chart& intervals(Values x, Values low, Values high, Style style = {});
  /// Draws vertical bars that start at 0. `width` is in the units of x.
  Chart& bars(const Values& x, Values height, double width, Style style = {});
  /// Draws horizontal bars that start at 0. `width` is in the units of y.
  Chart& sideways_bars(const Values& y, Values length, double width, Style style = {});

  /// Fills rectangles that run from (x0, y0) to (x1, y1).
  Chart& boxes(Values x0, Values y0, Values x1, Values y1, Style style = {});

  /// Extends the y axis of each chart to cover the marks of all.
  static void share_y_axis(std::vector<Chart>& charts);

  /// Returns an svg element, which can be a file of its own or part of a page. `title` is for
  /// screen readers.
  [[nodiscard]] std::string svg(const std::string& title) const;
  [[nodiscard]] int width() const { return width_; }

 private:
  enum class Shape { line, points, band, segments, boxes };
  /// Each element runs from (x0, y0) to (x1, y1). Lines and points use only (x0, y0).
  struct Marks {
    Shape shape;
    Values x0, y0, x1, y1;
    Style style;
  };
  class Canvas;

  Chart& add(Marks marks);

  Scale x_;
  Scale y_;
  int width_;
  int height_;
  std::vector<Marks> marks_;
};

}  // namespace shardgp::plot
