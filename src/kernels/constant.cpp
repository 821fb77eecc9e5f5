#include "kernels/catalogue.hpp"

namespace shardgp {
namespace {

// Two different draws share all of the variance (constant), or none of it (white).
class Flat final : public ConstantDiagonal {
 public:
  Flat(Slice variance, bool shared) : ConstantDiagonal(variance), shared_(shared) {}

  void cross(const KernelInputs& in, View k, KernelScratch& /*scratch*/) const override {
    k.setConstant(shared_ ? variance(in) : 0);
  }
  void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                      KernelScratch& /*scratch*/, KernelGradient out) const override {
    variance_backward(in, k, dk, out);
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
