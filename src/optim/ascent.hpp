#pragma once

#include "optim/lbfgs.hpp"

namespace shardgp {

/// A short run of L-BFGS that only has to find the neighbourhood of a maximum.
class Ascent {
 public:
  struct Position {
    Vector theta;
    double score = 0;
    Vector gradient;
  };
  using Function = std::function<Position(const Vector&)>;

  /// The ascent ends after three steps in a row that each gain less than `small_gain`.
  Ascent(Function function, const Vector& start, double small_gain);

  /// Takes one step, and returns whether another is worthwhile.
  bool step();
  /// Returns the best position so far. Where the function is not finite, the score is −∞.
  [[nodiscard]] const Position& position() const { return current_; }

 private:
  [[nodiscard]] Position evaluate(const Vector& theta) const;

  Function function_;
  double small_gain_;
  Position current_;
  Lbfgs memory_;
  int idle_steps_ = 0;
};

}  // namespace shardgp
