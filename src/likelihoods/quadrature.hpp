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

/// The Gauss–Hermite rule for N(0, 1). Training uses it: it is cheap and smooth in its inputs.
struct Node {
  double x;
  double weight;
};
constexpr int hermite_order = 32;
const std::array<Node, hermite_order>& hermite_nodes();

/// Where an integrand changes quickly, and over what distance.
struct Feature {
  double at;
  double width;
};

// Predictions need more: at a count of 100,000 the likelihood is far narrower than the space
// between two Hermite nodes. These two use the trapezoid rule in u, where f = at + width·sinh u,
// which is dense at the feature and still spans the normal distribution.

/// E g(f)
double expectation(const Normal& q, const special::Function& g, Feature feature);

/// log E exp(log_g(f)), centred on the mode of the product. `slope` is the derivative of `log_g`.
/// A g with heavy tails may give that product a second mode, so it names its own `peak`.
double log_expectation(const Normal& q, const special::Function& log_g,
                       const special::Function& slope, std::optional<Feature> peak = {});

}  // namespace shardgp::quadrature
