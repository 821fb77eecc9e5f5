#pragma once

#include <array>
#include <cstdint>

#include "core/matrix.hpp"

namespace shardgp {

/// Each use of random numbers has its own stream, so that no use changes the numbers of another.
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
  synthesis,
  search,
  folds,
  ordering,
  decisions
};

/// A counter-based generator: its numbers are a pure function of the seed, the stream and two
/// counters a and b. There is no state to save, and every rank gets the same numbers.
class KeyedRandom {
 public:
  KeyedRandom(std::uint64_t seed, Stream stream, std::uint64_t substream = 0)
      : key_{seed, (substream << 8U) | static_cast<std::uint64_t>(stream)} {}

  [[nodiscard]] std::array<std::uint64_t, 2> bits(std::int64_t a, std::int64_t b = 0) const;

  /// Returns a uniform draw from the open interval (0, 1).
  [[nodiscard]] double uniform(std::int64_t a, std::int64_t b = 0) const;

  /// Fills `out` with standard normal draws, two from each of the counters (a, first), (a,
  /// first + 1) and so on.
  void fill_normal(std::int64_t a, std::int64_t first, std::span<double> out) const;
  /// Returns two independent standard normal draws.
  [[nodiscard]] std::array<double, 2> normals(std::int64_t a, std::int64_t b = 0) const;

 private:
  std::array<std::uint64_t, 2> key_;
};

/// A sequential generator that reads a `KeyedRandom` at the counters (a, 0), (a, 1) and so on.
class RandomSequence {
 public:
  RandomSequence(KeyedRandom random, std::int64_t a) : random_(random), a_(a) {}

  std::uint64_t bits() { return random_.bits(a_, next_++)[0]; }
  double uniform() { return random_.uniform(a_, next_++); }
  Matrix normals(Index rows, Index cols = 1);
  /// Puts a vector into a random order. Unlike `std::shuffle`, it is the same in every library.
  template <class Dense>
  void shuffle(Dense&& values) {
    for (Index i = values.size() - 1; i > 0; --i)
      std::swap(values[i], values[static_cast<Index>(bits() % (i + 1))]);
  }

 private:
  KeyedRandom random_;
  std::int64_t a_;
  std::int64_t next_ = 0;
};

}  // namespace shardgp
