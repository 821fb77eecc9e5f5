#include "plot/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cassert>

#include "plot/markup.hpp"

namespace shardgp::plot {
namespace {

constexpr int letter = 7;  // a generous mean width of a character, in pixels
constexpr int line_height = 17;

// Okabe and Ito's palette.
const char* colour_of(const Style& style) {
  constexpr std::array palette = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                  "#e69f00", "#56b4e9", "#000000", "#b8a900"};
  if (style.rgb != nullptr) return style.rgb;
  return style.colour < 0 ? "#7a828c" : palette[style.colour % palette.size()];
}

Values shifted(Values values, double by) {
  for (double& value : values) value += by;
  return values;
}

std::string text(double x, double y, const char* anchor, std::string_view words) {
  return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escaped(words));
}

}  // namespace

// Lays a chart out, and writes its parts.
class Chart::Canvas {
 public:
  explicit Canvas(const Chart& chart) : chart_(chart) {
    y_ticks_ = chart.y_.ticks(std::max(3, chart.height_ / 60));
    int longest = 1;
    for (Tick& tick : y_ticks_) {
      tick.text = shortened(tick.text, chart.width_ * 2 / 5 / letter);
      longest = std::max(longest, characters(tick.text));
    }
    left_ = (chart.y_.label().empty() ? 12 : 30) + letter * longest;
    width_ = chart.width_ - left_ - 16;
    write_legend();
    height_ = chart.height_ - top_ - 44;
  }

  [[nodiscard]] const std::string& legend() const { return legend_; }

  [[nodiscard]] std::string axes() const {
    std::string grid;
    std::string words;
    for (const auto& [at, label] : y_ticks_) {
      grid += fmt::format("M{} {:.1f}h{}", left_, top_ + y(at), width_);
      words += text(left_ - 6, top_ + y(at) + 4, "end", label);
    }
    double taken = 0;
    for (const auto& [at, whole] : chart_.x_.ticks(std::max(3, width_ / 80))) {
      const std::string label = shortened(whole, 16);
      const double half = letter * characters(label) / 2.0;
      const double middle = std::min(left_ + x(at), chart_.width_ - half);
      grid += fmt::format("M{:.1f} {}v{}", left_ + x(at), top_, height_);
      if (middle - half < taken) continue;
      words += text(middle, top_ + height_ + 16, "middle", label);
      taken = middle + half + 4;
    }
    words += text(left_ + width_ / 2.0, chart_.height_ - 8, "middle",
                  shortened(chart_.x_.label(), width_ / letter));
    words += fmt::format(
        R"svg(<g transform="rotate(-90)">{}</g>)svg",
        text(-top_ - height_ / 2.0, 15, "middle", shortened(chart_.y_.label(), height_ / letter)));
    return fmt::format(R"(<path d="{}" stroke="#e6e9ed"/>{})"
                       R"(<path d="M{} {}v{}h{}" fill="none" stroke="#7a828c"/>)",
                       grid, words, left_, top_, height_, width_);
  }

  // Returns the marks inside an inner svg element, which clips them to the axes.
  [[nodiscard]] std::string marks() const {
    std::string all = fmt::format(R"(<svg x="{}" y="{}" width="{}" height="{}" fill="none">)",
                                  left_, top_, width_, height_);
    for (const Marks& marks : chart_.marks_)
      all += fmt::format("<path d=\"{}\" {}/>\n", outline(marks), paint(marks));
    return all + "</svg>";
  }

 private:
  [[nodiscard]] double x(double value) const {
    return width_ * std::clamp(chart_.x_.position(value), -50.0, 50.0);
  }
  [[nodiscard]] double y(double value) const {
    return height_ * (1 - std::clamp(chart_.y_.position(value), -50.0, 50.0));
  }

  [[nodiscard]] bool shows(const Marks& m, std::size_t i) const {
    const auto shown = [&](double a, double b) {
      return chart_.x_.can_show(a) && chart_.y_.can_show(b);
    };
    // The foot of a bar may lie infinitely far down a log axis.
    return shown(m.x0[i], m.y0[i]) &&
           (m.x1.empty() || m.shape == Shape::boxes || shown(m.x1[i], m.y1[i]));
  }

  [[nodiscard]] std::string outline(const Marks& m) const {
    const auto at = [&](double a, double b) { return fmt::format("{:.1f} {:.1f}", x(a), y(b)); };
    const bool joined = m.shape == Shape::line || m.shape == Shape::band;
    std::string path;
    std::size_t start = 0;  // the first index of the current unbroken run
    for (std::size_t i = 0; i <= m.x0.size(); ++i) {
      if (i == m.x0.size() || !shows(m, i)) {
        for (std::size_t j = i; m.shape == Shape::band && j > start; --j)
          path += 'L' + at(m.x1[j - 1], m.y1[j - 1]);
        start = i + 1;
        continue;
      }
      path += (joined && i > start ? 'L' : 'M') + at(m.x0[i], m.y0[i]);
      if (m.shape == Shape::points) path += "h0";
      if (m.shape == Shape::segments) path += 'L' + at(m.x1[i], m.y1[i]);
      if (m.shape == Shape::boxes)
        path += fmt::format("H{:.1f}V{:.1f}H{:.1f}z", x(m.x1[i]), y(m.y1[i]), x(m.x0[i]));
    }
    return path;
  }

  static std::string paint(const Marks& m) {
    const char* colour = colour_of(m.style);
    if (m.style.rgb != nullptr) {
      return m.shape == Shape::boxes
                 ? fmt::format(R"(fill="{}" shape-rendering="crispEdges")", colour)
                 : fmt::format(R"(stroke="{}" stroke-width="5")", colour);
    }
    if (m.shape == Shape::band || m.shape == Shape::boxes) {
      return fmt::format(R"(fill="{}" fill-opacity="{}")", colour,
                         m.shape == Shape::band ? 0.2 : 0.75);
    }
    const bool crowded = m.x0.size() > 100;
    double width = m.style.dashed || m.x0.size() > 300 ? 1.2 : 2;
    double opacity = 1;
    if (m.shape == Shape::points) {
      width = crowded ? 3.5 : 6.5;
      opacity = crowded ? 0.7 : 1;
    } else if (m.shape == Shape::segments) {
      width = crowded ? 1 : 1.5;
      opacity = crowded ? 0.3 : 0.9;
    }
    return fmt::format(R"(stroke="{}" stroke-width="{}" stroke-opacity="{}"{})", colour, width,
                       opacity, m.style.dashed ? R"( stroke-dasharray="5 4")" : "");
  }

  void write_legend() {
    int at = chart_.width_;
    for (const Marks& m : chart_.marks_) {
      if (m.style.label.empty()) continue;
      const std::string label = shortened(m.style.label, std::min(40, width_ / letter - 4));
      const int length = 36 + letter * characters(label);
      if (at + length > chart_.width_) {
        at = std::min(left_, 60);
        top_ += line_height;
      }
      const char* key = m.shape == Shape::points                            ? "m7 0h0"
                        : m.shape == Shape::band || m.shape == Shape::boxes ? "m0-5h14v10h-14z"
                                                                            : "h14";
      legend_ += fmt::format(R"(<path d="M{} {}{}" {}/>)", at, top_ - 14, key, paint(m));
      legend_ += text(at + 19, top_ - 10, "start", label);
      at += length;
    }
  }

  const Chart& chart_;
  std::vector<Tick> y_ticks_;
  std::string legend_;
  int left_ = 0;  // These four give the area inside the axes, in pixels.
  int top_ = 10;
  int width_ = 0;
  int height_ = 0;
};

Chart& Chart::add(Marks marks) {
  assert(marks.x0.size() == marks.y0.size() && marks.x1.size() == marks.y1.size());
  for (const Values* side : {&marks.x0, &marks.x1})
    for (const double value : *side) x_.include(value);
  for (const Values* side : {&marks.y0, &marks.y1})
    for (const double value : *side) y_.include(value);
  marks_.push_back(std::move(marks));
  return *this;
}

Chart& Chart::line(Values x, Values y, Style style) {
  return add({Shape::line, std::move(x), std::move(y), {}, {}, std::move(style)});
}

Chart& Chart::points(Values x, Values y, Style style) {
  return add({Shape::points, std::move(x), std::move(y), {}, {}, std::move(style)});
}

Chart& Chart::band(Values x, Values low, Values high, Style style) {
  return add({Shape::band, x, std::move(low), std::move(x), std::move(high), std::move(style)});
}

Chart& Chart::intervals(Values x, Values low, Values high, Style style) {
  return add({Shape::segments, x, std::move(low), std::move(x), std::move(high), std::move(style)});
}

Chart& Chart::bars(const Values& x, Values height, double width, Style style) {
  return add({Shape::boxes, shifted(x, -width / 2), std::move(height), shifted(x, width / 2),
              Values(x.size()), std::move(style)});
}

Chart& Chart::sideways_bars(const Values& y, Values length, double width, Style style) {
  return add({Shape::boxes, std::move(length), shifted(y, -width / 2), Values(y.size()),
              shifted(y, width / 2), std::move(style)});
}

Chart& Chart::boxes(Values x0, Values y0, Values x1, Values y1, Style style) {
  return add(
      {Shape::boxes, std::move(x0), std::move(y0), std::move(x1), std::move(y1), std::move(style)});
}

void Chart::share_y_axis(std::vector<Chart>& charts) {
  for (Chart& chart : charts) {
    for (const Chart& other : charts) chart.y_.include(other.y_);
  }
}

std::string Chart::svg(const std::string& title) const {
  const Canvas canvas(*this);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" )"
      R"(role="img" aria-label="{2}" font-family="Helvetica,Arial,sans-serif" font-size="12" )"
      R"(fill="#30363d" stroke-linecap="round" stroke-linejoin="round">)"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{3}\n{4}{5}</svg>",
      width_, height_, escaped(title), canvas.axes(), canvas.marks(), canvas.legend());
}

}  // namespace shardgp::plot
