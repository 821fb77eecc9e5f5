#include <cmath>

#include "kernels/catalogue.hpp"
#include "linalg/blas.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

using blas::Op;

// k = variance · (zᵀx + offset)^degree. The linear kernel has degree 1 and no offset.
class Polynomial final : public Kernel {
 public:
  Polynomial(Slice variance, Slice offset, int degree)
      : variance_(variance), offset_(offset), degree_(degree) {}

  [[nodiscard]] KernelDescription describe() const override {
    return {.kind = KernelDescription::Kind::polynomial,
            .variance = variance_,
            .shape = offset_,
            .order = degree_};
  }

  void cross(const KernelInputs& in, View k, KernelScratch& scratch) const override {
    blas::gemm(1, in.z, Op::plain, in.x, Op::plain, 0, k);
    raise(in.values, k, scratch.arrays[slope_at]);
  }

  void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                      KernelScratch& scratch, KernelGradient out) const override {
    const View w = lower(in.values, k, dk, *scratch.arrays[slope_at], out.values);
    blas::gemm(1, w, Op::plain, in.x, Op::transposed, 1, out.z);
    if (out.wants_x()) blas::gemm(1, in.z, Op::transposed, w, Op::plain, 1, out.x);
  }

  void diagonal(const KernelInputs& in, View k, KernelScratch& scratch) const override {
    k = in.x.colwise().squaredNorm().transpose();
    raise(in.values, k, scratch.arrays[diagonal_slope_at]);
    scratch.arrays[diagonal_at].shape(k.rows()) = k;
  }

  void diagonal_backward(const KernelInputs& in, const ConstView& dk, KernelScratch& scratch,
                         KernelGradient out) const override {
    const View w = lower(in.values, *scratch.arrays[diagonal_at], dk,
                         *scratch.arrays[diagonal_slope_at], out.values);
    if (out.wants_x()) out.x += in.x * (2 * w.col(0)).asDiagonal();
  }

  // Each random feature is a product of `degree` independent random linear functions.
  RandomFeatures draw_features(const Vector& values, Index dims,
                               RandomSequence& sequence) const override {
    const Matrix slopes = sequence.normals(degree_ * feature_count, dims);
    const Vector intercepts = std::sqrt(offset_.of(values).sum()) * sequence.normals(slopes.rows());
    const double sd = std::sqrt(values[variance_.offset]);
    return [=](const ConstView& x, std::span<const Index> /*numbers*/) {
      Matrix factors = intercepts.replicate(1, x.cols());
      blas::gemm(1, slopes, Op::plain, x, Op::plain, 1, view(factors));
      Matrix result = Matrix::Constant(feature_count, x.cols(), sd);
      for (Index first = 0; first < factors.rows(); first += feature_count)
        result.array() *= factors.middleRows(first, feature_count).array();
      return result;
    };
  }

 private:
  enum Slot { slope_at, diagonal_at, diagonal_slope_at };

  // Replaces the inner products in `k` with covariances, and stores ∂k/∂(inner product) in
  // `memory`.
  void raise(const Vector& values, View k, Buffer& memory) const {
    k.array() += offset_.of(values).sum();
    View slope = memory.shape(k.rows(), k.cols());
    slope.setConstant(values[variance_.offset]);
    for (int power = 1; power < degree_; ++power) slope.array() *= k.array();
    k.array() *= slope.array();
    slope *= degree_;
  }

  // Adds the gradients with respect to the variance and the offset to `gradient`. Overwrites
  // `slope` with the gradient with respect to the inner products, and returns it.
  View lower(const Vector& values, const ConstView& k, const ConstView& dk, View slope,
             Vector& gradient) const {
    slope.array() *= dk.array();
    gradient[variance_.offset] += simd::dot(k, dk) / values[variance_.offset];
    offset_.of(gradient).array() += slope.sum();
    return slope;
  }

  Slice variance_;
  Slice offset_;
  int degree_;
};

}  // namespace

KernelPtr make_linear(const Expression& call, const KernelContext& context) {
  const Slice variance = context.add_variance(call, 1 / context.spread.squaredNorm());
  return std::make_unique<Polynomial>(variance, Slice{}, 1);
}

KernelPtr make_polynomial(const Expression& call, const KernelContext& context) {
  constexpr int highest_degree = 10;
  const int degree = call.count("degree", highest_degree).value_or(2);
  const double offset = call.positive("offset").value_or(1);
  const Slice variance =
      context.add_variance(call, std::pow(context.spread.squaredNorm() + offset, -degree));
  return std::make_unique<Polynomial>(
      variance, context.parameters->add_positive(context.prefix + ".offset", offset), degree);
}

}  // namespace shardgp
