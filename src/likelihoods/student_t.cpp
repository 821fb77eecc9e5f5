#include "likelihoods/scalar.hpp"

namespace shardgp {
namespace {

using namespace scalar;
using special::square;

// y = f + scale · t, where t has df degrees of freedom. The scale is learned; df is not.
struct StudentT {
  static constexpr Support support = Support::real;
  static constexpr bool heavy_tailed = true;
  double scale;
  double df = 0;

  [[nodiscard]] Term constant(double /*y*/) const {
    const double gammas = special::log_gamma((df + 1) / 2) - special::log_gamma(df / 2);
    return {gammas - std::log(std::sqrt(df * std::numbers::pi) * scale), 0, -1 / scale};
  }
  [[nodiscard]] Term varying(double y, double f) const {
    const double width2 = df * square(scale);
    const double by_f = (df + 1) * (y - f) / (width2 + square(y - f));
    return {-(df + 1) / 2 * std::log1p(square(y - f) / width2), by_f, by_f * (y - f) / scale};
  }
  [[nodiscard]] Peak locate(double y) const { return {y, scale}; }
  [[nodiscard]] Moments moments(const Normal& q) const {
    return {q.mean, q.variance() + square(scale) * df / (df - 2), {1, 0}, {0, 1}};
  }
  [[nodiscard]] double cdf(double y, double f) const {
    const double t = (y - f) / scale;
    if (df <= 30 && std::fmod(df, 2) == 0 && std::abs(t) < 30) return cdf_for_even_df(t);
    const double tail = special::incomplete_beta(df / 2, 0.5, df / (df + t * t)) / 2;
    return t < 0 ? tail : 1 - tail;
  }

  // This finite series is many times as fast, but has only absolute accuracy in the tails.
  [[nodiscard]] double cdf_for_even_df(double t) const {
    const double share = df / (df + t * t);
    double term = 1;
    double sum = 1;
    for (int j = 2; j < df; j += 2) sum += term *= share * (j - 1) / j;
    return std::clamp((1 + sum * t / std::sqrt(df + t * t)) / 2, 0.0, 1.0);
  }
};

class StudentTLikelihood final : public Numeric<StudentT> {
 public:
  StudentTLikelihood(Slice scale, double df) : Numeric(scale), df_(df) {}

 private:
  [[nodiscard]] StudentT density(const Vector& values) const override {
    return {Numeric::density(values).scale, df_};
  }

  double df_;
};

}  // namespace

LikelihoodPtr make_student_t(const Expression& call, const LikelihoodContext& context) {
  const double df = call.positive("df").value_or(4);
  if (df <= 2) call.refuse("df must be above 2, or predictions have no variance", "df");
  const double sd = std::sqrt(context.variance);
  const double start = call.positive("scale").value_or(0.3 * sd * context.unit) / context.unit;
  const Slice scale = context.parameters->add_positive("likelihood.scale", start, context.unit,
                                                       std::min(1e-5 * sd, start / 2));
  return std::make_unique<StudentTLikelihood>(scale, df);
}

}  // namespace shardgp
