#include <algorithm>

#include "kernels/catalogue.hpp"
#include "kernels/stationary.hpp"
#include "kernels/waves.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// With ν = TwiceNu/2 and s = √(2ν) r, φ is exp(−s) times 1, 1 + s or 1 + s + s²/3.
template <int TwiceNu>
class Matern final : public Stationary {
 public:
  using Stationary::Stationary;

  [[nodiscard]] KernelDescription describe() const override {
    return described_as(KernelDescription::Kind::matern, TwiceNu);
  }

 private:
  void profile(Strip strip) const override {
    simd::scaled_sqrt(strip.slope, TwiceNu, strip.slope);
    simd::scaled_exp(strip.slope, -1, strip.variance, strip.k);
    double* k = strip.k.data();
    double* slope = strip.slope.data();
    for (Index i = 0; i < strip.k.size(); ++i) {
      const double s = slope[i];
      const double decay = k[i];
      if constexpr (TwiceNu == 1) {
        // The slope is infinite at s = 0, but there it multiplies a difference of exactly 0, so any
        // finite value will do.
        slope[i] = -0.5 * decay / std::max(s, 1e-100);
      } else if constexpr (TwiceNu == 3) {
        k[i] = (1 + s) * decay;
        slope[i] = -1.5 * decay;
      } else {
        k[i] = (1 + s + s * s * (1.0 / 3)) * decay;
        slope[i] = (-5.0 / 6) * (1 + s) * decay;
      }
    }
  }

  // The spectral density is a multivariate Student's t with 2ν degrees of freedom.
  double radius(double tail, Index dims, double /*shape*/,
                RandomSequence& sequence) const override {
    constexpr double nu = TwiceNu / 2.0;
    return sequence.normals(dims).norm() * std::sqrt(nu / gamma_quantile(nu, tail));
  }
};

}  // namespace

KernelPtr make_matern12(const Expression& call, const KernelContext& context) {
  return std::make_unique<Matern<1>>(call, context);
}

KernelPtr make_matern32(const Expression& call, const KernelContext& context) {
  return std::make_unique<Matern<3>>(call, context);
}

KernelPtr matern32_with(Slice variance, Slice lengthscale) {
  return std::make_unique<Matern<3>>(variance, lengthscale);
}

KernelPtr make_matern52(const Expression& call, const KernelContext& context) {
  return std::make_unique<Matern<5>>(call, context);
}

}  // namespace shardgp
