#pragma once

#include <array>
#include <optional>

#include "likelihoods/special.hpp"

/// Integrals of a function of f against a normal distribution.
namespace shardgp::quadrature {

struct Normal {
  double mean = 0;
  double sd = 0;

  Normal(double mean_value, double variance)
      : mean(mean_value), sd(std::sqrt(std::max(variance, 1e-16))) {}
  [[nodiscard]] double variance() const { return sd * sd; }
};

/// One node of the Gauss–Hermite rule for N(0, 1). Training uses this rule because it is cheap and
/// is smooth in the mean and variance.
struct Node {
  double x;
  double weight;
};
constexpr int hermite_order = 32;
const std::array<Node, hermite_order>& hermite_nodes();

/// The value of f near which an integrand changes quickly, and the width of that region.
struct Peak {
  double at;
  double width;
};

// Predictions need a finer rule: at a count of 100,000 the likelihood is far narrower than the
// space between two Hermite nodes. The two functions below use the trapezoid rule in u, where
// f = at + width·sinh u. Its nodes are dense near the `Peak` and still span the normal
// distribution.

/// Returns E g(f) for f ~ q. It uses the Gauss–Hermite rule if `feature` is wider than q or far out
/// in its tails.
double expectation(const Normal& q, const special::Function& g, Peak peak);

/// Returns log E exp(log_g(f)) for f ~ q, with the nodes centred on the mode of g·q. `slope` is the
/// derivative of `log_g`. If g has heavy tails, g·q may have a second mode, so the caller passes
/// the `peak` of g itself.
double log_expectation(const Normal& q, const special::Function& log_g,
                       const special::Function& slope, std::optional<Peak> peak = {});

}  // namespace shardgp::quadrature
