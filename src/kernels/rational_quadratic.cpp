#include "kernels/catalogue.hpp"
#include "kernels/stationary.hpp"
#include "kernels/waves.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// φ = (1 + u)^−α, with u = r²/2α
class RationalQuadratic final : public Stationary {
 public:
  RationalQuadratic(const Expression& call, const KernelContext& context)
      : Stationary(call, context) {
    set_shape(context.parameters->add_positive(context.prefix + ".alpha",
                                               call.positive("alpha").value_or(1)));
  }

  [[nodiscard]] KernelDescription describe() const override {
    return described_as(KernelDescription::Kind::rational_quadratic);
  }

 private:
  void profile(Strip strip) const override {
    const double alpha = strip.shape;
    simd::scaled_log1p(strip.slope, 0.5 / alpha, strip.by_shape);
    simd::scaled_exp(strip.by_shape, -alpha, strip.variance, strip.k);
    const auto u = strip.slope.array() * (0.5 / alpha);
    strip.by_shape = strip.k.array() * (u / (1 + u) - strip.by_shape.array());
    strip.slope = -0.5 * strip.k.array() / (1 + u);
  }

  // φ is a mixture of RBF kernels, whose inverse squared lengthscales have a gamma distribution.
  double radius(double tail, Index dims, double alpha, RandomSequence& sequence) const override {
    return gaussian_radius(tail, dims) *
           std::sqrt(gamma_quantile(alpha, sequence.uniform()) / alpha);
  }
};

}  // namespace

KernelPtr make_rational_quadratic(const Expression& call, const KernelContext& context) {
  return std::make_unique<RationalQuadratic>(call, context);
}

}  // namespace shardgp
