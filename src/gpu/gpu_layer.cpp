#include "gpu/gpu_layer.hpp"

#include <algorithm>
#include <utility>

#include "model/covariance.hpp"

namespace shardgp::gpu {

bool GpuLayer::set_prior(const Vector& values, double& jitter) {
  if (factorised_ && factorised_->jitter == jitter && factorised_->values == values) return true;
  factorised_.reset();
  auto next = std::make_unique<Factorised>(Factorised{
      values, jitter, GpuKernel(algebra_, prior_.kernel->describe(), values, prior_.d),
      algebra_.upload(prior_.z(values)), algebra_.upload(Matrix(prior_.z(values).transpose()))});
  const DeviceMatrix kmm = next->kernel.cross(next->pairs());
  const double largest = algebra_.download_diagonal(kmm).maxCoeff();
  while (true) {
    if (const auto found = algebra_.inverse_factor(algebra_.combine(1, kmm, 0, {}, jitter))) {
      next->l_inverse = *found;
      next->jitter = jitter;
      factorised_ = std::move(next);
      return true;
    }
    if (!std::isfinite(largest) || jitter > largest) return false;
    jitter = next_jitter(jitter, largest);
  }
}

GpuLayer::Sums GpuLayer::set_posterior(const std::vector<GpuLatent>& q,
                                       const PassRequest& request) {
  const Index m = prior_.m;
  const DeviceView l_inverse = factorised_->l_inverse;
  release_memory();
  Vector unused = Vector::Zero(factorised_->values.size());
  collect(unused);  // A pass that was stopped leaves its sums behind.
  request_ = request;

  Matrix mu(m, prior_.latents);
  Sums sums{algebra_.zeros(m, prior_.latents), {}, {}};
  for (Index k = 0; k < prior_.latents; ++k) {
    mu.col(k) = q[k].mean;
    factors_.push_back(q[k].factor);
    if (request.grams) sums.gram.push_back(algebra_.zeros(m, m));
    if (!request.gradient) continue;
    const DeviceMatrix s = algebra_.times_triangle(q[k].factor, Op::transposed, q[k].factor);
    algebra_.run(Combine{s, 1, s, 0, {}, -1}, s);
    excess_.push_back(s);
    a_to_v_.push_back(algebra_.times_triangle(l_inverse, Op::transposed, s));
  }
  mu_ = algebra_.upload(mu);
  if (request.gradient) alpha_ = algebra_.product(l_inverse, Op::transposed, mu_);
  if (request.gradient && request.unexplained) sums.gram_c = algebra_.zeros(m, m);
  return sums;
}

Matrix GpuLayer::forward(const ConstView& x) {
  const Index latents = prior_.latents;
  block_ = {algebra_.upload(x), {}};
  const DeviceMatrix k = factorised_->kernel.cross({factorised_->z, block_.x});
  const DeviceView a = block_.a = algebra_.times_triangle(factorised_->l_inverse, Op::plain, k);

  const DeviceMatrix out = algebra_.zeros(x.cols(), 2 * latents + 1);
  algebra_.backend().gemm(1, a, Op::transposed, mu_, Op::plain, 0, out.columns(0, latents));
  algebra_.column_dots(a, a, out.columns(2 * latents));
  for (Index f = 0; f < latents && request_.variances; ++f) {
    if (request_.gradient) {
      block_.v.push_back(algebra_.product(a_to_v_[f], Op::plain, a));
      algebra_.column_dots(k, block_.v[f], out.columns(latents + f));
    } else {
      const DeviceMatrix t_a = algebra_.times_triangle(factors_[f], Op::plain, a);
      algebra_.column_dots(t_a, t_a, out.columns(latents + f));
    }
  }
  if (!request_.grams && !request_.gradient) block_ = {};
  return algebra_.download(out);
}

void GpuLayer::backward(const Matrix& slopes, Sums& sums) {
  Backend& backend = algebra_.backend();
  const Index latents = prior_.latents;
  const Block block = std::exchange(block_, {});
  const DeviceMatrix all = algebra_.upload(slopes);
  const DeviceView g = all.columns(0, latents);
  const auto h = [&](Index f) { return all.columns(latents + f); };

  backend.gemm(1, block.a, Op::plain, g, Op::plain, 1, sums.p);
  for (Index f = 0; f < std::ssize(sums.gram); ++f)
    backend.syrkx(block.a, algebra_.scale_columns(block.a, h(f)), sums.gram[f]);
  if (!request_.gradient) return;

  const DeviceView dk = block.v[0];
  for (Index f = 0; f < latents; ++f)
    algebra_.run(ScaleColumns{2, block.v[f], h(f), f > 0 ? 1.0 : 0.0, dk}, dk);
  backend.gemm(1, alpha_, Op::plain, g, Op::transposed, 1, dk);
  if (request_.unexplained) {
    const DeviceMatrix a_c = algebra_.scale_columns(block.a, all.columns(2 * latents));
    backend.syrkx(block.a, a_c, sums.gram_c);
    algebra_.run(Combine{dk, 1, dk, -2,
                         algebra_.times_triangle(factorised_->l_inverse, Op::transposed, a_c)},
                 dk);
  }
  factorised_->kernel.backward({factorised_->z, block.x}, dk);
}

void GpuLayer::collect(Vector& gradient) {
  factorised_->kernel.collect(gradient, prior_.z(gradient));
}

// Z is both arguments of Kmm, and ∂Kmm is symmetric, so the gradient with respect to Z is twice
// that through the first argument.
void GpuLayer::finish(const Sums& sums, Vector& gradient) {
  Backend& backend = algebra_.backend();
  const DeviceView l_inverse = factorised_->l_inverse;
  a_to_v_.clear();
  DeviceMatrix y =
      request_.unexplained ? algebra_.combine(1, sums.gram_c) : algebra_.zeros(prior_.m, prior_.m);
  backend.gemm(-0.5, mu_, Op::plain, sums.p, Op::transposed, 1, y);
  for (Index f = 0; f < prior_.latents; ++f)
    backend.gemm(-1, excess_[f], Op::plain, sums.gram[f], Op::plain, 1, y);
  algebra_.run(CompleteLower{y, true}, y);  // −½ B
  y = algebra_.times_triangle(l_inverse, Op::plain, y, Side::right);
  y = algebra_.times_triangle(l_inverse, Op::transposed, y);

  factorised_->kernel.backward(factorised_->pairs(), y);
  Matrix by_z = Matrix::Zero(prior_.m, prior_.d);
  factorised_->kernel.collect(gradient, view(by_z));
  prior_.z(gradient) += 2 * by_z;
  release_memory();
}

void GpuLayer::release_memory() {
  factors_.clear();
  excess_.clear();
  a_to_v_.clear();
  block_ = {};
}

// A block holds A, each V, and then either two more matrices or those that the kernel needs.
Index GpuLayer::block_rows() const {
  const Index matrices = prior_.latents + 2 + GpuKernel::spare_matrices(prior_.kernel->describe());
  const Index rows = block_numbers / (matrices * prior_.m + prior_.d);
  return std::clamp(rows / tile_rows * tile_rows, tile_rows, most_block_rows);
}

Index GpuLayer::products_per_row() const {
  const Index each = (request_.gradient    ? 2
                      : request_.variances ? 1
                                           : 0) +
                     (request_.grams ? 1 : 0);
  return (request_.gradient && request_.unexplained ? 3 : 1) + each * prior_.latents;
}

}  // namespace shardgp::gpu
