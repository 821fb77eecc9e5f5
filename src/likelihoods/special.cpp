#include "likelihoods/special.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/toms748_solve.hpp>

namespace shardgp::special {
namespace {

namespace rules = boost::math::policies;
using Quiet = rules::policy<
    rules::promote_double<false>, rules::domain_error<rules::ignore_error>,
    rules::pole_error<rules::ignore_error>, rules::overflow_error<rules::ignore_error>,
    rules::evaluation_error<rules::ignore_error>, rules::rounding_error<rules::ignore_error>>;

}  // namespace

double log_normal_cdf(double x) {
  if (x > -30) return std::log(normal_cdf(x));
  const double u = 1 / square(x);  // the asymptotic series of Mills's ratio
  return log_normal_pdf(x, 1) - std::log(-x) + std::log1p(u * (-1 + u * (3 + u * (-15 + u * 105))));
}

double normal_quantile(double probability) {
  constexpr double least = 1e-15;
  return -std::numbers::sqrt2 *
         boost::math::erfc_inv(2 * std::clamp(probability, least, 1 - least), Quiet());
}

double log_gamma(double x) { return boost::math::lgamma(x, Quiet()); }
double digamma(double x) { return boost::math::digamma(x, Quiet()); }

double gamma_p(double a, double x) {
  return std::isinf(x) ? 1 : boost::math::gamma_p(a, x, Quiet());
}
double gamma_q(double a, double x) {
  return std::isinf(x) ? 0 : boost::math::gamma_q(a, x, Quiet());
}
double incomplete_beta(double a, double b, double x) {
  return boost::math::ibeta(a, b, x, Quiet());
}

double crossing(const Function& f, double start, double step) {
  constexpr int most_tries = 100;
  const double tolerance = 1e-9 * step;
  double near = start;
  double f_near = f(near);
  if (f_near > 0) step = -step;
  double far = near + step;
  double f_far = f(far);
  for (int tries = 0; f_near * f_far > 0 && tries < most_tries; ++tries) {
    near = far;
    f_near = f_far;
    far += step *= 2;
    f_far = f(far);
  }
  if (!(f_near * f_far < 0)) return f_near == 0 ? near : far;
  if (near > far) {
    std::swap(near, far);
    std::swap(f_near, f_far);
  }
  std::uintmax_t iterations = most_tries;
  const auto close = [&](double a, double b) { return std::abs(a - b) <= tolerance; };
  const auto [low, high] =
      boost::math::tools::toms748_solve(f, near, far, f_near, f_far, close, iterations, Quiet());
  return (low + high) / 2;
}

}  // namespace shardgp::special
