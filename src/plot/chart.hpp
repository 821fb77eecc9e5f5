#pragma once

#include "plot/axis.hpp"

namespace shardgp::plot {

using Values = std::vector<double>;

/// The copy of any range of numbers, such as a column of a matrix.
template <class Range>
Values values(const Range& range) {
  return {range.begin(), range.end()};
}

/// Places in a palette that people with colour blindness can tell apart. Any number will do.
constexpr int blue = 0;
constexpr int orange = 1;
constexpr int green = 2;
constexpr int grey = -1;

struct Style {
  int colour = blue;
  std::string label = {};  ///< if it has one, it is in the legend
  bool dashed = false;
};

/// Marks on two axes, drawn in the order in which they are added. Values that an axis cannot show
/// are left out, and leave a gap in a line. Every mark is written out, so thin long series first.
class Chart {
 public:
  /// The size is in pixels; a page scales it.
  Chart(Axis x, Axis y, int width = 480, int height = 320)
      : x_(std::move(x)), y_(std::move(y)), width_(width), height_(height) {}

  Chart& line(Values x, Values y, Style style = {});
  Chart& points(Values x, Values y, Style style = {});
  /// The area between two lines.
  Chart& band(Values x, Values low, Values high, Style style = {});
  /// An upright line at each x.
  Chart& intervals(Values x, Values low, Values high, Style style = {});
  /// A level line at each y.
  Chart& spans(Values y, Values low, Values high, Style style = {});
  /// Upright from 0, and `width` wide in the units of x.
  Chart& bars(const Values& x, Values height, double width, Style style = {});
  /// Level from 0, and `width` thick in the units of y.
  Chart& sideways_bars(const Values& y, Values length, double width, Style style = {});

  /// An element that stands alone as a file, or inside a page. `title` is for screen readers.
  [[nodiscard]] std::string svg(const std::string& title) const;
  [[nodiscard]] int width() const { return width_; }

 private:
  enum class Shape { line, points, band, segments, boxes };
  /// Each element runs from (x0, y0) to (x1, y1), or is the first of these.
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
