#include <cmath>

#include "kernels/catalogue.hpp"
#include "kernels/periodogram.hpp"
#include "kernels/waves.hpp"
#include "linalg/blas.hpp"

namespace shardgp {
namespace {

using blas::Op;

// k = variance · cos(2π fᵀ(z − x)) = variance · (cos a cos b + sin a sin b), with a = 2π fᵀz and
// b = 2π fᵀx. The covariance matrix is therefore a matrix product of rank two.
class Cosine final : public ConstantDiagonal {
 public:
  Cosine(Slice variance, Slice frequency) : ConstantDiagonal(variance), frequency_(frequency) {}

  [[nodiscard]] KernelDescription describe() const override {
    return {.kind = KernelDescription::Kind::cosine,
            .variance = variance_slice(),
            .frequency = frequency_};
  }

  void cross(const KernelInputs& in, View k, KernelScratch& scratch) const override {
    const View u = phasors(in.values, in.z, scratch.arrays[u_at]);
    const View v = phasors(in.values, in.x.transpose(), scratch.arrays[v_at]);
    blas::gemm(variance(in.values), u, Op::plain, v, Op::transposed, 0, k);
  }

  void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                      KernelScratch& scratch, KernelGradient out) const override {
    variance_backward(in, k, dk, out);
    const View u = *scratch.arrays[u_at];
    const View v = *scratch.arrays[v_at];
    const View du = scratch.arrays[du_at].shape(u.rows(), 2);
    const View dv = scratch.arrays[dv_at].shape(v.rows(), 2);
    blas::gemm(two_pi * variance(in.values), dk, Op::plain, v, Op::plain, 0, du);
    blas::gemm(two_pi * variance(in.values), dk, Op::transposed, u, Op::plain, 0, dv);
    const auto by_a = u.col(0).cwiseProduct(du.col(1)) - u.col(1).cwiseProduct(du.col(0));
    const auto by_b = v.col(0).cwiseProduct(dv.col(1)) - v.col(1).cwiseProduct(dv.col(0));
    for (Index c = 0; c < frequency_.size; ++c) {
      const double frequency = frequency_.of(in.values)[c];
      frequency_.of(out.values)[c] += by_a.dot(in.z.col(c)) + by_b.dot(in.x.row(c));
      out.z.col(c) += frequency * by_a;
      if (out.wants_x()) out.x.row(c) += frequency * by_b.transpose();
    }
  }

  RandomFeatures draw_features(const Vector& values, Index dims,
                               RandomSequence& sequence) const override {
    Waves waves(variance(values), dims, sequence);
    waves.frequency.rowwise() = frequency_.of(values).transpose();
    return waves;
  }

 private:
  enum Slot { u_at, v_at, du_at, dv_at };

  View phasors(const Vector& values, const auto& points, Buffer& memory) const {
    View result = memory.shape(points.rows(), 2);
    for (Index i = 0; i < points.rows(); ++i) {
      const double angle = two_pi * points.row(i).dot(frequency_.of(values));
      result(i, 0) = std::cos(angle);
      result(i, 1) = std::sin(angle);
    }
    return result;
  }

  Slice frequency_;
};

}  // namespace

KernelPtr cosine_with(Slice variance, Slice frequency) {
  return std::make_unique<Cosine>(variance, frequency);
}

KernelPtr make_cosine(const Expression& call, const KernelContext& context) {
  const Slice variance = context.add_variance(call);
  return cosine_with(variance, add_frequency(context, starting_frequencies(call, context)));
}

}  // namespace shardgp
