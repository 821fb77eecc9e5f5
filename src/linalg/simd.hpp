#pragma once

#include <string>

#include "core/matrix.hpp"

/// Elementwise maths on whole tiles, with the vector instructions chosen at run time.
namespace shardgp::simd {

/// out = factor · exp(rate · in), for rate · in ≤ 0. The two may be the same memory, here and
/// below.
void scaled_exp(const ConstView& in, double rate, double factor, View out);
/// out = √(factor · in)
void scaled_sqrt(const ConstView& in, double factor, View out);
/// out = log(1 + factor · in)
void scaled_log1p(const ConstView& in, double factor, View out);

/// a(j, i) = amplitude(j) · cos 2π(a(j, i) + phase(j))
void waves(const ConstView& amplitude, const ConstView& phase, View a);

/// Σ a ∘ b
double dot(const ConstView& a, const ConstView& b);
/// out(i) = a.col(i) · b.col(i)
void column_dots(const ConstView& a, const ConstView& b, View out);
/// out = u gᵀ + 2 V diag(h), or with `add`, out += that
void outer_plus_scaled(const ConstView& u, const ConstView& g, const ConstView& v,
                       const ConstView& h, bool add, View out);

/// out(j, i) = Σₖ (z(j, k) − x(k, i))², for z of m × d and x of d × t.
///
/// It subtracts directly. Expanding the square would allow a gemm, but then close pairs lose
/// their digits and coincident points are not at distance 0.
void squared_distances(const ConstView& z, const ConstView& x, View out);

/// With δₖ = z(j, k) − x(k, i) and w = a ∘ b: dz(j, k) += Σᵢ w δₖ and moment(k) += Σᵢⱼ w δₖ².
void distance_moments(const ConstView& z, const ConstView& x, const ConstView& a,
                      const ConstView& b, View dz, View moment);

/// out(k, i) = Σⱼ a(j, i) b(j, i) (z(j, k) − x(k, i)): what `distance_moments` leaves out.
void weighted_offsets(const ConstView& z, const ConstView& x, const ConstView& a,
                      const ConstView& b, View out);

/// The instruction set in use, such as `AVX2`.
std::string target();
/// Rules out anything better than $SHARDGP_VECTOR_TARGET. Call it before any other maths.
void limit_target_from_environment();

/// While one exists, this thread rounds subnormal numbers to zero. Covariances of distant points
/// underflow, and some processors take a hundred times as long over each such product.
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
