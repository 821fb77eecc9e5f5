#include "gpu/algebra.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"

namespace shardgp::gpu {

DeviceMatrix Algebra::allocate(Index rows, Index cols) const {
  if (rows * cols == 0) return {{Address::none, rows, cols}};
  const Address address = backend_->allocate(rows * cols);
  if (address == Address::none) {
    fail(Fault::internal,
         "{} has no room for another {}; free it of other programs, or use fewer inducing points",
         backend_->name(), size_text(sizeof(double) * static_cast<double>(rows * cols)));
  }
  const auto release = [backend = backend_, address](void*) { backend->release(address); };
  return {{address, rows, cols}, std::shared_ptr<void>(nullptr, release)};
}

DeviceMatrix Algebra::zeros(Index rows, Index cols) const {
  DeviceMatrix result = allocate(rows, cols);
  run(Combine{result}, result);
  return result;
}

DeviceMatrix Algebra::upload(const ConstView& a) const {
  DeviceMatrix result = allocate(a.rows(), a.cols());
  if (a.size() > 0) backend_->upload(a.data(), result);
  *copied_ += a.size();
  return result;
}

Matrix Algebra::download(DeviceView a) const {
  Matrix result(a.rows, a.cols);
  if (a.size() > 0) backend_->download(a, result.data());
  *copied_ += a.size();
  return result;
}

DeviceMatrix Algebra::upload_symmetric(const Triangle& a) const {
  DeviceMatrix result = allocate(a.order, a.order);
  run(Repack{result, upload(a.values), false}, result);
  return result;
}

Triangle Algebra::download_symmetric(DeviceView a) const {
  const DeviceMatrix packed = allocate(Triangle::start(a.rows, a.rows));
  run(Repack{a, packed, true}, a);
  return {a.rows, download(packed)};
}

Vector Algebra::download_diagonal(DeviceView a) const {
  const DeviceMatrix diagonal = allocate(a.rows);
  run(TakeDiagonal{a, diagonal}, diagonal);
  return download(diagonal);
}

DeviceMatrix Algebra::combine(double a, DeviceView x, double b, DeviceView y,
                              double diagonal) const {
  DeviceMatrix result = allocate(x.rows, x.cols);
  run(Combine{result, a, x, b, y, diagonal}, result);
  return result;
}

DeviceMatrix Algebra::scale_columns(DeviceView in, DeviceView weights) const {
  DeviceMatrix result = allocate(in.rows, in.cols);
  run(ScaleColumns{1, in, weights, 0, result}, result);
  return result;
}

void Algebra::column_dots(DeviceView a, DeviceView b, DeviceView out) const {
  constexpr Index warp = 32;  // the threads that read memory together
  const DeviceMatrix parts = allocate(a.cols, warp);
  backend_->run(PartialDots{a, b, parts}, warp, a.cols);
  run(SumParts{parts, out, false}, out);
}

double Algebra::dot(DeviceView a, DeviceView b) const {
  const DeviceMatrix sums = allocate(a.cols);
  column_dots(a, b, sums);
  return download(sums).sum();
}

DeviceMatrix Algebra::product(DeviceView a, Op op, DeviceView b) const {
  DeviceMatrix result = allocate(op == Op::plain ? a.rows : a.cols, b.cols);
  backend_->gemm(1, a, op, b, Op::plain, 0, result);
  return result;
}

DeviceMatrix Algebra::times_triangle(DeviceView l, Op op, DeviceView b, Side side) const {
  DeviceMatrix result = allocate(b.rows, b.cols);
  backend_->trmm(side, l, op, b, result);
  return result;
}

// As on the CPU, this solves X L = I, which leaves X L − I at the level of rounding error.
DeviceMatrix Algebra::inverse(DeviceView l) const {
  DeviceMatrix result = combine(0, l, 0, {}, 1);
  backend_->trsm(l, result);
  run(CompleteLower{result, false}, result);
  return result;
}

std::optional<DeviceMatrix> Algebra::inverse_factor(DeviceView a) const {
  if (!backend_->potrf(a) || !download_diagonal(a).allFinite()) return std::nullopt;
  return inverse(a);
}

}  // namespace shardgp::gpu
