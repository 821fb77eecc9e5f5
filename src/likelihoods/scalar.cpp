#include "likelihoods/scalar.hpp"

namespace shardgp::scalar {
namespace {

// Returns the smallest integer y ≥ 0 with cdf(y) ≥ level. It brackets y by stepping out from
// `guess` in steps that double, and then bisects.
double count_quantile(const special::Function& cdf, double level, double guess) {
  constexpr double largest = 0x1p52;
  double high = std::min(std::round(guess), largest);
  double low = high;
  const bool reached = cdf(high) >= level;
  for (double step = 1 + std::floor(std::sqrt(high) / 8); high < largest; step *= 2) {
    if (reached) {
      high = low;
      low = std::max(low - step, -1.0);
      if (low < 0 || cdf(low) < level) break;
    } else {
      low = high;
      high += step;
      if (cdf(high) >= level) break;
    }
  }
  while (high - low > 1) {
    const double middle = std::floor((low + high) / 2);
    (cdf(middle) >= level ? high : low) = middle;
  }
  return high;
}

// Returns the u at which cdf(u) is the normal probability below `z`. On the normal scale a
// distribution function is nearly straight, so secants find that in about four evaluations.
double smooth_quantile(const special::Function& cdf, double level, double z, double centre,
                       double spread) {
  constexpr int most_secants = 8;
  const auto excess = [&](double u) { return special::normal_quantile(cdf(u)) - z; };
  double u = centre + z * spread;
  double miss = excess(u);
  double step = -miss * spread;
  for (int tries = 0; tries < most_secants && std::isfinite(step); ++tries) {
    u += step;
    if (std::abs(miss) < (tries == 0 ? 1e-10 : 1e-7)) return u;
    const double before = std::exchange(miss, excess(u));
    step *= miss / (before - miss);
  }
  return special::crossing([&](double at) { return cdf(at) - level; }, centre + z * spread,
                           spread / 4);
}

}  // namespace

double quantile(const special::Function& cdf, double level, Support support, Moments moments) {
  const double mean = moments.mean;
  const double z = special::normal_quantile(level);
  const double sd = std::sqrt(moments.variance);
  if (!std::isfinite(mean + sd))
    return level >= 0.5 ? INFINITY : support == Support::real ? -INFINITY : 0;
  // Search in a variable u that ranges over the whole real line, starting from the quantile of a
  // normal approximation in u.
  const auto search = [&](auto to_y, double centre, double spread) {
    return to_y(smooth_quantile([&](double u) { return cdf(to_y(u)); }, level, z, centre, spread));
  };
  if (support == Support::real) return search(std::identity(), mean, sd);
  if (support == Support::unit_interval) {
    const double spread = std::min(sd / (mean * (1 - mean)), 3.0);
    return search(special::sigmoid, std::log(mean / (1 - mean)), spread);
  }
  const double spread = std::sqrt(std::log1p(special::square(sd / mean)));
  const double centre = std::log(mean) - spread * spread / 2;
  if (support == Support::count) {
    return count_quantile(cdf, level, mean > 0 ? std::exp(centre + z * spread) : 0);
  }
  return search([](double u) { return std::exp(u); }, centre, spread);
}

}  // namespace shardgp::scalar
