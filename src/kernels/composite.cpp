#include "kernels/composite.hpp"

namespace shardgp {
namespace {

// Two kernels, added or multiplied.
class Pair final : public Kernel {
 public:
  Pair(KernelPtr left, KernelPtr right, bool product)
      : parts_{std::move(left), std::move(right)}, product_(product) {}

  [[nodiscard]] KernelDescription describe() const override {
    return {.kind = product_ ? KernelDescription::Kind::product : KernelDescription::Kind::sum,
            .parts = {parts_[0]->describe(), parts_[1]->describe()}};
  }

  void cross(const KernelInputs& in, View k, KernelScratch& scratch) const override {
    combine(&Kernel::cross, in, k, scratch, cross_at);
  }
  void cross_backward(const KernelInputs& in, const ConstView& /*k*/, const ConstView& dk,
                      KernelScratch& scratch, KernelGradient out) const override {
    for (const int p : {0, 1}) {
      parts_[p]->cross_backward(in, *scratch.arrays[cross_at + p],
                                share(dk, scratch, cross_at + 1 - p), scratch.parts[p], out);
    }
  }
  void diagonal(const KernelInputs& in, View k, KernelScratch& scratch) const override {
    combine(&Kernel::diagonal, in, k, scratch, diagonal_at);
  }
  void diagonal_backward(const KernelInputs& in, const ConstView& dk, KernelScratch& scratch,
                         KernelGradient out) const override {
    for (const int p : {0, 1}) {
      parts_[p]->diagonal_backward(in, share(dk, scratch, diagonal_at + 1 - p), scratch.parts[p],
                                   out);
    }
  }

  RandomFeatures draw_features(const Vector& values, Index dims,
                               RandomSequence& sequence) const override {
    const RandomFeatures left = parts_[0]->draw_features(values, dims, sequence);
    const RandomFeatures right = parts_[1]->draw_features(values, dims, sequence);
    return [this, left, right](const ConstView& x, std::span<const Index> numbers) -> Matrix {
      if (product_) return left(x, numbers).cwiseProduct(right(x, numbers));
      return left(x, numbers) + right(x, numbers);
    };
  }

 private:
  // `cross_at` and `diagonal_at` each start a pair of scratch arrays, one for each part.
  enum Slot { cross_at = 0, diagonal_at = 2, share_at = 4 };

  void combine(decltype(&Kernel::cross) evaluate, const KernelInputs& in, View k,
               KernelScratch& scratch, int at) const {
    scratch.parts.resize(2);
    const View left = scratch.arrays[at].shape(k.rows(), k.cols());
    const View right = scratch.arrays[at + 1].shape(k.rows(), k.cols());
    (*parts_[0].*evaluate)(in, left, scratch.parts[0]);
    (*parts_[1].*evaluate)(in, right, scratch.parts[1]);
    if (product_) {
      k = left.cwiseProduct(right);
    } else {
      k = left + right;
    }
  }

  // Returns the gradient with respect to one part's covariances. `other` is the index of the
  // scratch array that holds the other part's covariances.
  ConstView share(const ConstView& dk, KernelScratch& scratch, int other) const {
    if (!product_) return dk;
    View result = scratch.arrays[share_at].shape(dk.rows(), dk.cols());
    result = dk.cwiseProduct(*scratch.arrays[other]);
    return result;
  }

  std::array<KernelPtr, 2> parts_;
  bool product_;
};

class OnColumns final : public Kernel {
 public:
  OnColumns(KernelPtr inner, std::vector<Index> chosen)
      : inner_(std::move(inner)), chosen_(std::move(chosen)) {}

  [[nodiscard]] KernelDescription describe() const override {
    return {.kind = KernelDescription::Kind::on_columns,
            .columns = chosen_,
            .parts = {inner_->describe()}};
  }

  void cross(const KernelInputs& in, View k, KernelScratch& scratch) const override {
    const KernelInputs narrowed = narrow(in, scratch);
    inner_->cross(narrowed, k, scratch.parts[0]);
  }
  void diagonal(const KernelInputs& in, View k, KernelScratch& scratch) const override {
    const KernelInputs narrowed = narrow(in, scratch);
    inner_->diagonal(narrowed, k, scratch.parts[0]);
  }
  void cross_backward(const KernelInputs& in, const ConstView& k, const ConstView& dk,
                      KernelScratch& scratch, KernelGradient out) const override {
    const KernelGradient part = blank(out, scratch);
    inner_->cross_backward(narrow(in, scratch), k, dk, scratch.parts[0], part);
    widen(part, out);
  }
  void diagonal_backward(const KernelInputs& in, const ConstView& dk, KernelScratch& scratch,
                         KernelGradient out) const override {
    const KernelGradient part = blank(out, scratch);
    inner_->diagonal_backward(narrow(in, scratch), dk, scratch.parts[0], part);
    widen(part, out);
  }

  RandomFeatures draw_features(const Vector& values, Index /*all*/,
                               RandomSequence& sequence) const override {
    return [this, inner = inner_->draw_features(values, dims(), sequence)](
               const ConstView& x, std::span<const Index> numbers) {
      return inner(Matrix(x(chosen_, Eigen::indexing::all)), numbers);
    };
  }

 private:
  enum Slot { z_at, x_at, dz_at, dx_at };

  [[nodiscard]] Index dims() const { return std::ssize(chosen_); }

  KernelInputs narrow(const KernelInputs& in, KernelScratch& scratch) const {
    scratch.parts.resize(1);
    View z = scratch.arrays[z_at].shape(in.z.rows(), dims());
    View x = scratch.arrays[x_at].shape(dims(), in.x.cols());
    for (Index c = 0; c < dims(); ++c) {
      z.col(c) = in.z.col(chosen_[c]);
      x.row(c) = in.x.row(chosen_[c]);
    }
    return {in.values, z, x};
  }
  KernelGradient blank(const KernelGradient& out, KernelScratch& scratch) const {
    return {out.values, scratch.arrays[dz_at].zeros(out.z.rows(), dims()),
            scratch.arrays[dx_at].zeros(dims(), out.x.cols())};
  }
  void widen(const KernelGradient& part, KernelGradient& out) const {
    for (Index c = 0; c < dims(); ++c) {
      out.z.col(chosen_[c]) += part.z.col(c);
      if (out.wants_x()) out.x.row(chosen_[c]) += part.x.row(c);
    }
  }

  KernelPtr inner_;
  std::vector<Index> chosen_;
};

KernelPtr fold(std::vector<KernelPtr> parts, bool product) {
  KernelPtr result;
  for (KernelPtr& part : parts) {
    result = result ? std::make_unique<Pair>(std::move(result), std::move(part), product)
                    : std::move(part);
  }
  return result;
}

}  // namespace

KernelPtr sum_of(std::vector<KernelPtr> parts) { return fold(std::move(parts), false); }
KernelPtr product_of(std::vector<KernelPtr> parts) { return fold(std::move(parts), true); }

KernelPtr on_columns(KernelPtr kernel, std::vector<Index> chosen) {
  return std::make_unique<OnColumns>(std::move(kernel), std::move(chosen));
}

}  // namespace shardgp
