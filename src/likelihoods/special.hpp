#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

/// Scalar special functions. On a domain error or overflow they return NaN or infinity, and do not
/// throw.
namespace shardgp::special {

constexpr double log_two_pi = 1.8378770664093453;

inline double square(double x) { return x * x; }
inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
/// log(1 + eˣ)
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

inline double log_normal_pdf(double error, double variance) {
  return -0.5 * (log_two_pi + std::log(variance) + square(error) / variance);
}
inline double normal_cdf(double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); }
/// Returns the inverse of `normal_cdf`, clamped so that it stays finite at 0 and 1.
double normal_quantile(double probability);
/// Returns the logarithm of `normal_cdf`, accurately even in the far left tail.
double log_normal_cdf(double x);

double log_gamma(double x);
double digamma(double x);
/// The regularised incomplete gamma functions P(a, x) and Q(a, x) = 1 − P(a, x), and the
/// regularised incomplete beta function Iₓ(a, b).
double gamma_p(double a, double x);
double gamma_q(double a, double x);
double incomplete_beta(double a, double b, double x);

using Function = std::function<double(double)>;

/// Returns a root of the increasing function `f`, to within about `step`·1e-9. The search moves out
/// from `start` in steps that double, so if there are several roots it finds one near `start`.
double crossing(const Function& f, double start, double step);

}  // namespace shardgp::special
