#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/students_t.hpp>

#include "likelihoods/catalogue.hpp"
#include "support/numbers.hpp"

// Each likelihood against Boost's distributions, integrated on a dense grid.
namespace shardgp::test {
namespace {

namespace math = boost::math;
using Function = std::function<double(double)>;

double dense_mean(double mean, double variance, const Function& g, int half = 1500) {
  double sum = 0;
  for (int i = -half; i <= half; ++i) {
    const double z = 8.0 * i / half;
    sum += math::pdf(math::normal(), z) * g(mean + std::sqrt(variance) * z);
  }
  return sum * 8 / half;
}

double sigmoid(double f) { return 1 / (1 + std::exp(-f)); }

// One row, with q(f) = N(means, diag variances).
struct Row {
  Row(const std::string& text, double y, const Vector& means, const Vector& variances) {
    const Expression call = Expression::parse("", text);
    likelihood = likelihood_kind(call).make(call, {&parameters, 1, 1, means.size(), {}});
    tile.x.shape(1, 1);
    tile.y.shape(1).setConstant(y);
    tile.weight.shape(1).setOnes();
    tile.number = number;
    q.mean.shape(1, means.size()) = means.transpose();
    q.variance.shape(1, means.size()) = variances.transpose();
    q.unexplained.zeros(1);
  }
  Row(const std::string& text, double y, double mean, double variance)
      : Row(text, y, Vector::Constant(1, mean), Vector::Constant(1, variance)) {}

  [[nodiscard]] double expected_log() const {
    Marginals slopes = q;
    Vector gradient = Vector::Zero(parameters.size());
    return likelihood->row_terms(parameters.starting_values(), tile, q, slopes, gradient);
  }
  [[nodiscard]] double log_predictive() const {
    double out = 0;
    likelihood->log_predictive(parameters.starting_values(), tile, q, {&out, 1, 1});
    return out;
  }
  [[nodiscard]] Predictive predictive() const {
    Predictive out;
    dynamic_cast<const Regression&>(*likelihood)
        .predict(parameters.starting_values(), tile, q, true, {&out, 1});
    return out;
  }
  [[nodiscard]] Vector probabilities(Index classes) const {
    Vector out(classes);
    dynamic_cast<const Classification&>(*likelihood).probabilities(q, {out.data(), 1, classes});
    return out;
  }

  Parameters parameters;
  LikelihoodPtr likelihood;
  std::array<Index, 1> number = {0};
  Tile tile;
  Marginals q;
};

// `given(f)` is the distribution of y or, with a `scale`, of (y − f)/scale.
template <class Given>
void check_predictions(const std::string& text, double y, double mean, double variance, Given given,
                       bool counts = false, double scale = 0, int half = 1500) {
  SCOPED_TRACE(::testing::Message() << text << " at y = " << y << ", variance " << variance);
  const auto standard = [&](double value, double f) {
    return scale > 0 ? (value - f) / scale : value;
  };
  const double unit = scale > 0 ? scale : 1;
  const auto over_f = [&](const Function& g) { return dense_mean(mean, variance, g, half); };
  const auto mean_at = [&](double f) { return scale > 0 ? f : math::mean(given(f)); };
  const auto cdf = [&](double value) {
    return counts && value < 0
               ? 0
               : over_f([&](double f) { return math::cdf(given(f), standard(value, f)); });
  };
  const Row row(text, y, mean, variance);
  EXPECT_NEAR(
      row.log_predictive(),
      std::log(over_f([&](double f) { return math::pdf(given(f), standard(y, f)) / unit; })), 1e-6);

  const Predictive p = row.predictive();
  const double expected_mean = over_f(mean_at);
  const double expected_variance = over_f([&](double f) {
    return unit * unit * math::variance(given(f)) + std::pow(mean_at(f) - expected_mean, 2);
  });
  EXPECT_NEAR(p.mean / expected_mean, 1, 1e-6);
  EXPECT_NEAR(p.variance / expected_variance, 1, 1e-5);
  for (const auto& [end, level] : {std::pair(p.lower, 0.025), std::pair(p.upper, 0.975)}) {
    EXPECT_GE(cdf(end), level - 2e-5);
    EXPECT_LE(cdf(counts ? end - 1 : end), level + 2e-5);
  }
}

template <class Given>
void check(const std::string& text, double y, double mean, Given given, bool counts = false,
           double scale = 0) {
  const auto log_density = [&](double f) {
    return std::log(std::max(
        1e-300, scale > 0 ? math::pdf(given(f), (y - f) / scale) / scale : math::pdf(given(f), y)));
  };
  for (const double variance : {1e-6, 0.2}) {
    EXPECT_NEAR(Row(text, y, mean, variance).expected_log(),
                dense_mean(mean, variance, log_density), 1e-6)
        << text;
  }
  for (const double variance : {1e-6, 0.2, 1.5})
    check_predictions(text, y, mean, variance, given, counts, scale);
}

auto poisson_at(double f) { return math::poisson(std::exp(f)); }
auto student_at(double /*f*/) { return math::students_t(5); }

TEST(Likelihoods, Gaussian) {
  check(
      "gaussian(variance=0.25)", 0.9, 0.4, [](double /*f*/) { return math::normal(); }, false, 0.5);
}

TEST(Likelihoods, StudentT) {
  check("student-t(df=5, scale=0.5)", 0.9, 0.4, student_at, false, 0.5);
  for (const double y : {0.5, 3.0, 200.0})
    check_predictions("student-t(df=5, scale=0.02)", y, 0.4, 1, student_at, false, 0.02, 4000);
}

TEST(Likelihoods, Poisson) { check("poisson", 4, 1, poisson_at, true); }

TEST(HardCases, PoissonPredictionsAtCountsNear30Near100000AndMostlyZero) {
  check_predictions("poisson", 33, std::log(30), 0.1, poisson_at, true);
  check_predictions("poisson", 100'400, std::log(1e5), 1e-7, poisson_at, true);
  check_predictions("poisson", 110'000, std::log(1e5), 0.05, poisson_at, true, 0, 4000);
  check_predictions("poisson", 0, -4, 1, poisson_at, true);
  check_predictions("poisson", 3, -4, 1, poisson_at, true);
}

TEST(Likelihoods, NegativeBinomial) {
  const auto given = [](double f) { return math::negative_binomial(4, 4 / (4 + std::exp(f))); };
  check("negative-binomial(dispersion=0.25)", 0, 0.5, given, true);
  check("negative-binomial(dispersion=0.25)", 150, 5, given, true);
}

TEST(Likelihoods, Gamma) {
  for (const double shape : {0.7, 40.0}) {
    check_predictions("gamma(shape=" + std::to_string(shape) + ")", 2, 0.5, 0.8, [=](double f) {
      return math::gamma_distribution(shape, std::exp(f) / shape);
    });
  }
  check("gamma(shape=3)", 2, 0.5,
        [](double f) { return math::gamma_distribution(3.0, std::exp(f) / 3); });
}

TEST(Likelihoods, Beta) {
  for (const double precision : {3.0, 60.0}) {
    check("beta(precision=" + std::to_string(precision) + ")", 0.7, 0.5, [=](double f) {
      return math::beta_distribution(precision * sigmoid(f), precision * sigmoid(-f));
    });
  }
}

TEST(Likelihoods, Bernoulli) {
  const Function probit = [](double f) { return math::cdf(math::normal(), f); };
  for (const auto& [text, link] :
       {std::pair("bernoulli", probit), std::pair("bernoulli(link=logit)", Function(sigmoid))}) {
    const Function& p = link;
    EXPECT_NEAR(Row(text, 0, 0.7, 1).expected_log(),
                dense_mean(0.7, 1, [&](double f) { return std::log(p(-f)); }), 1e-8);
    for (const double variance : {0.01, 1.0, 400.0}) {
      const Row row(text, 1, 0.7, variance);
      EXPECT_NEAR(row.probabilities(2)[1], dense_mean(0.7, variance, p), 1e-7);
      EXPECT_NEAR(row.log_predictive(), std::log(dense_mean(0.7, variance, p)), 1e-6);
    }
    EXPECT_TRUE(std::isfinite(Row(text, 0, 900, 1).expected_log()));
    EXPECT_TRUE(std::isfinite(Row(text, 0, 900, 1).log_predictive()));
  }
}

double over_two(const Vector& means, const Vector& variances,
                const std::function<double(double, double)>& g) {
  return dense_mean(
      means[0], variances[0],
      [&](double a) {
        return dense_mean(
            means[1], variances[1], [&](double b) { return g(a, b); }, 60);
      },
      300);
}

TEST(Likelihoods, Heteroscedastic) {
  const Vector means{{0.4, 0.3}};
  const Vector variances{{0.2, 0.6}};
  const Row row("heteroscedastic(variance=0.5)", 1.4, means, variances);
  const auto given = [](double f, double g) {
    return math::normal(f, std::sqrt(0.5 * std::exp(g)));
  };
  const auto log_density = [](double f, double g) {
    return -0.5 * (std::log(std::numbers::pi) + g) - std::pow(1.4 - f, 2) * std::exp(-g);
  };
  EXPECT_NEAR(row.expected_log(), over_two(means, variances, log_density), 1e-8);
  EXPECT_NEAR(row.log_predictive(),
              std::log(over_two(means, variances,
                                [&](double f, double g) { return math::pdf(given(f, g), 1.4); })),
              1e-7);
  const Predictive p = row.predictive();
  EXPECT_EQ(p.mean, 0.4);
  EXPECT_NEAR(p.variance,
              0.2 + over_two(means, variances,
                             [&](double f, double g) { return math::variance(given(f, g)); }),
              1e-8);
  EXPECT_NEAR(over_two(means, variances,
                       [&](double f, double g) { return math::cdf(given(f, g), p.lower); }),
              0.025, 1e-6);
}

TEST(Likelihoods, SoftmaxWithinMonteCarloError) {
  const Vector means{{0.4, -0.3, 1}};
  const Vector variances{{0.8, 1.5, 1e-12}};
  const auto first = [](double a, double b) {
    return std::exp(a) / (std::exp(a) + std::exp(b) + std::exp(1));
  };
  const Row row("softmax(samples=100000)", 0, means, variances);
  EXPECT_NEAR(row.expected_log(),
              over_two(means, variances, [&](double a, double b) { return std::log(first(a, b)); }),
              5e-3);
  const Vector p = row.probabilities(3);
  EXPECT_NEAR(p[0], over_two(means, variances, first), 3e-3);
  EXPECT_NEAR(p.sum(), 1, 1e-12);
  EXPECT_NEAR(row.log_predictive(), std::log(p[0]), 1e-12);
}

}  // namespace
}  // namespace shardgp::test
