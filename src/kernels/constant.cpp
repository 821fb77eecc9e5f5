#include "kernels/catalogue.hpp"

namespace shardgp {
namespace {

// The constant and white-noise kernels. The covariance between two different observations is the
// whole variance for the constant kernel, and 0 for white noise.
class Flat final : public ConstantDiagonal {
 public:
  Flat(Slice variance, bool shared) : ConstantDiagonal(variance), shared_(shared) {}

  [[nodiscard]] KernelDescription describe() const override {
    return {shared_ ? KernelDescription::Kind::constant : KernelDescription::Kind::white,
            variance_slice()};
  }

  void cross(const KernelInputs& in, View k, KernelScratch& /*scratch*/) const override {
    k.setConstant(shared_ ? variance(in.values) : 0);
  }
  void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                      KernelScratch& /*scratch*/, KernelGradient out) const override {
    variance_backward(in, k, dk, out);
  }

  RandomFeatures draw_features(const Vector& values, Index /*dims*/,
                               RandomSequence& sequence) const override {
    const KeyedRandom random(sequence.bits(), Stream::draws);
    const double sd = std::sqrt(variance(values));
    return [this, random, sd](const ConstView& x, std::span<const Index> numbers) -> Matrix {
      Matrix result(feature_count, x.cols());
      for (Index i = 0; i < x.cols(); ++i) {
        if (shared_ && i > 0) {
          result.col(i) = result.col(0);
        } else {
          random.fill_normal(shared_ ? 0 : numbers[i], 0, elements(result.col(i)));
        }
      }
      return sd * result;
    };
  }

 private:
  bool shared_;
};

}  // namespace

KernelPtr make_constant(const Expression& call, const KernelContext& context) {
  return std::make_unique<Flat>(context.add_variance(call), true);
}

KernelPtr make_white(const Expression& call, const KernelContext& context) {
  return std::make_unique<Flat>(context.add_variance(call, 0.1), false);
}

}  // namespace shardgp
