#pragma once

#include <array>
#include <cstdint>

#include "core/matrix.hpp"

namespace shardgp {

/// Each use of randomness has a stream of its own, so that none disturbs another.
enum class Stream : std::uint8_t {
  batches,
  subsample,
  inducing,
  monte_carlo,
  generate,
  holdout,
  layers,
  draws,
  sensitivity,
  report,
  series,
  synthesis
};

/// Random numbers as a pure function of (seed, stream, a, b): there is no state to save, and the
/// rank that asks makes no difference.
class KeyedRandom {
 public:
  KeyedRandom(std::uint64_t seed, Stream stream, std::uint64_t substream = 0)
      : key_{seed, (substream << 8U) | static_cast<std::uint64_t>(stream)} {}

  [[nodiscard]] std::array<std::uint64_t, 2> bits(std::int64_t a, std::int64_t b = 0) const;

  /// Uniform on the open interval (0, 1).
  [[nodiscard]] double uniform(std::int64_t a, std::int64_t b = 0) const;

  /// Standard normal draws from (a, first), (a, first + 1) and so on, two from each.
  void fill_normal(std::int64_t a, std::int64_t first, std::span<double> out) const;
  /// Two independent standard normal draws.
  [[nodiscard]] std::array<double, 2> normals(std::int64_t a, std::int64_t b = 0) const;

 private:
  std::array<std::uint64_t, 2> key_;
};

/// The numbers (a, 0), (a, 1) and so on of a `KeyedRandom`, one after the other.
class RandomSequence {
 public:
  RandomSequence(KeyedRandom random, std::int64_t a) : random_(random), a_(a) {}

  std::uint64_t bits() { return random_.bits(a_, next_++)[0]; }
  double uniform() { return random_.uniform(a_, next_++); }
  Matrix normals(Index rows, Index cols = 1);

 private:
  KeyedRandom random_;
  std::int64_t a_;
  std::int64_t next_ = 0;
};

}  // namespace shardgp
