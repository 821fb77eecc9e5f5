#include "plot/axis.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace shardgp::plot {
namespace {

// Returns the shortest text that distinguishes ticks `step` apart, such as 0.25, 12000 or 1.5e-7.
std::string tick_text(double value, double step) {
  if (std::abs(value) < step / 2) return "0";
  const int exponent = static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-9));
  const int digits = exponent - static_cast<int>(std::floor(std::log10(step) + 1e-9)) + 1;
  if (exponent > -4 && (exponent < 6 || digits > 4))
    return fmt::format("{:.{}g}", value, std::max(digits, exponent + 1));
  return fmt::format("{:.{}g}e{}", value / std::pow(10, exponent), digits, exponent);
}

std::vector<Tick> even_ticks(double low, double high, int wanted) {
  const double rough = (high - low) / wanted;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double ratio = rough / decade;
  const double step = decade * (ratio < 1.5 ? 1 : ratio < 3.2 ? 2 : ratio < 7 ? 5 : 10);
  std::vector<Tick> ticks;
  for (int k = 0; k <= 2 * wanted; ++k) {
    const double at = (std::ceil(low / step - 1e-9) + k) * step;
    ticks.push_back({at, tick_text(at, step)});
  }
  return ticks;
}

// `low` and `high` are logarithms.
std::vector<Tick> decade_ticks(double low, double high, int wanted) {
  const int stride = static_cast<int>(std::ceil((high - low) / wanted));
  const auto multiples = 2.5 * (high - low) < wanted ? std::vector{1, 2, 5} : std::vector{1};
  std::vector<Tick> ticks;
  for (int power = static_cast<int>(std::floor(low)); power <= high; power += stride) {
    const double decade = std::pow(10, power);
    for (const int multiple : multiples)
      ticks.push_back({multiple * decade, tick_text(multiple * decade, decade)});
  }
  return ticks;
}

}  // namespace

Axis named_axis(std::string label, const std::vector<std::string>& names) {
  Axis axis{std::move(label), false, -0.5, static_cast<double>(names.size()) - 0.5};
  for (const std::string& name : names)
    axis.ticks.push_back({static_cast<double>(axis.ticks.size()), name});
  return axis;
}

void Scale::include(double value) {
  if (!can_show(value)) return;
  least_ = std::min(least_, straighten(value));
  most_ = std::max(most_, straighten(value));
}

std::pair<double, double> Scale::ends() const {
  const bool empty = least_ > most_;
  const double margin = empty ? 0 : 0.04 * (most_ - least_);
  const auto end = [&](const std::optional<double>& given, double found) {
    return given && can_show(*given) ? straighten(*given) : found;
  };
  const double low = end(axis_.low, empty ? 0 : least_ - margin);
  const double high = end(axis_.high, empty ? 1 : most_ + margin);
  if (std::abs(high - low) > 1e-13 * std::abs(low)) return {low, high};
  const double half = low == 0 || axis_.log ? 0.5 : 0.05 * std::abs(low);
  return {low - half, low + half};
}

double Scale::position(double value) const {
  const auto [low, high] = ends();
  return (straighten(value) - low) / (high - low);
}

std::vector<Tick> Scale::ticks(int wanted) const {
  const auto [first, last] = ends();
  const double low = std::min(first, last);
  const double high = std::max(first, last);
  std::vector<Tick> ticks = axis_.ticks;
  if (ticks.empty()) {
    ticks = !axis_.log       ? even_ticks(low, high, wanted)
            : high - low < 1 ? even_ticks(std::pow(10, low), std::pow(10, high), wanted)
                             : decade_ticks(low, high, wanted);
  }
  std::erase_if(ticks,
                [&](const Tick& tick) { return !(std::abs(position(tick.at) - 0.5) < 0.5001); });
  return ticks;
}

}  // namespace shardgp::plot
