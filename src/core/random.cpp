#include "core/random.hpp"

#include <Random123/threefry.h>

#include <cmath>
#include <numbers>

namespace shardgp {
namespace {

double open_unit(std::uint64_t bits) { return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52; }

}  // namespace

std::array<std::uint64_t, 2> KeyedRandom::bits(std::int64_t a, std::int64_t b) const {
  const auto out = r123::Threefry2x64()(
      {{static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)}}, {{key_[0], key_[1]}});
  return {out[0], out[1]};
}

double KeyedRandom::uniform(std::int64_t a, std::int64_t b) const {
  return open_unit(bits(a, b)[0]);
}

std::array<double, 2> KeyedRandom::normals(std::int64_t a, std::int64_t b) const {
  const auto [u, v] = bits(a, b);
  const double radius = std::sqrt(-2 * std::log(open_unit(u)));
  const double angle = 2 * std::numbers::pi * open_unit(v);
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

void KeyedRandom::fill_normal(std::int64_t a, std::int64_t first, std::span<double> out) const {
  for (std::size_t i = 0; i < out.size(); i += 2) {
    const auto pair = normals(a, first++);
    out[i] = pair[0];
    if (i + 1 < out.size()) out[i + 1] = pair[1];
  }
}

Matrix RandomSequence::normals(Index rows, Index cols) {
  Matrix result(rows, cols);
  random_.fill_normal(a_, next_, elements(result));
  next_ += result.size();
  return result;
}

}  // namespace shardgp
