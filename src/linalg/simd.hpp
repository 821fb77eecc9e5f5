#pragma once

#include <string>

#include "core/matrix.hpp"

/// Elementwise maths on whole tiles, with the vector instructions chosen at run time.
namespace shardgp::simd {

/// out = factor · exp(rate · in), for rate · in ≤ 0. Here and in the next two functions, `in` and
/// `out` may be the same memory.
void scaled_exp(const ConstView& in, double rate, double factor, View out);
/// out = √(factor · in)
void scaled_sqrt(const ConstView& in, double factor, View out);
/// out = log(1 + factor · in)
void scaled_log1p(const ConstView& in, double factor, View out);

/// a(j, i) = amplitude(j) · cos 2π(a(j, i) + phase(j))
void waves(const ConstView& amplitude, const ConstView& phase, View a);

/// Returns Σ a ∘ b, the sum of the elementwise products.
double dot(const ConstView& a, const ConstView& b);
/// out(i) = a.col(i) · b.col(i)
void column_dots(const ConstView& a, const ConstView& b, View out);
/// Sets `out` to u gᵀ + 2 V diag(h), or adds that to `out` if `add` is set.
void outer_plus_scaled(const ConstView& u, const ConstView& g, const ConstView& v,
                       const ConstView& h, bool add, View out);

/// out(j, i) = Σₖ (z(j, k) − x(k, i))², for z of m × d and x of d × t.
///
/// The differences are computed directly. Expanding the square would allow a gemm, but close pairs
/// would lose precision to cancellation, and coincident points would not be at distance 0.
void squared_distances(const ConstView& z, const ConstView& x, View out);

/// out[j] = Σₖ (metric[k] · (z[j + k · stride] − x[k]))², for j below `count`. Each element is
/// rounded alike, whatever its position.
void metric_distances(const double* z, Index count, Index stride, const double* x,
                      const Vector& metric, double* out);

/// Accumulates the sums that gradients with respect to z and the lengthscales need. With δₖ = z(j,
/// k) − x(k, i) and w = a ∘ b, dz(j, k) += Σᵢ w δₖ and moment(k) += Σᵢⱼ w δₖ².
void distance_moments(const ConstView& z, const ConstView& x, const ConstView& a,
                      const ConstView& b, View dz, View moment);

/// out(k, i) = Σⱼ a(j, i) b(j, i) (z(j, k) − x(k, i)). The gradient with respect to x needs this
/// sum, which `distance_moments` does not compute.
void weighted_offsets(const ConstView& z, const ConstView& x, const ConstView& a,
                      const ConstView& b, View out);

/// Returns the name of the instruction set in use, such as `AVX2`.
std::string target();
/// Disables every instruction set better than the one that $SHARDGP_VECTOR_TARGET names, if it is
/// set. Call this before any other maths.
void limit_target_from_environment();

/// While an instance exists, this thread flushes subnormal numbers to zero (on x86 only).
/// Covariances of distant points underflow, and some processors take a hundred times as long to
/// multiply a subnormal number.
class FlushSubnormals {
 public:
  FlushSubnormals();
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals();

 private:
  [[maybe_unused]] unsigned saved_ = 0;
};

}  // namespace shardgp::simd
