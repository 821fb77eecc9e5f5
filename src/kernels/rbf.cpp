#include "kernels/catalogue.hpp"
#include "kernels/stationary.hpp"
#include "kernels/waves.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// φ = exp(−r²/2)
class Rbf final : public Stationary {
 public:
  using Stationary::Stationary;

  [[nodiscard]] KernelDescription describe() const override {
    return described_as(KernelDescription::Kind::rbf);
  }

 private:
  void profile(Strip strip) const override {
    simd::scaled_exp(strip.slope, -0.5, strip.variance, strip.k);
  }
  [[nodiscard]] double slope_per_value() const override { return -0.5; }
  double radius(double tail, Index dims, double /*shape*/,
                RandomSequence& /*sequence*/) const override {
    return gaussian_radius(tail, dims);
  }
};

}  // namespace

KernelPtr make_rbf(const Expression& call, const KernelContext& context) {
  return std::make_unique<Rbf>(call, context);
}

KernelPtr rbf_with(Slice variance, Slice lengthscale) {
  return std::make_unique<Rbf>(variance, lengthscale);
}

}  // namespace shardgp
