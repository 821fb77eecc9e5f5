#include "linalg/simd.hpp"

#include <algorithm>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

// Highway compiles the first half of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/simd.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

// Vectors live in plain arrays, because std::array is compiled for the baseline instruction set.
// NOLINTBEGIN(modernize-avoid-c-arrays)
HWY_BEFORE_NAMESPACE();
namespace shardgp::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::ScalableTag<double>;
using One = hn::CappedTag<double, 1>;

// Calls body(tag, i) over [0, count): whole vectors first, then the rest one by one.
template <class Body>
HWY_INLINE void sweep(Index count, Body body) {
  const auto lanes = static_cast<Index>(hn::Lanes(Wide()));
  Index i = 0;
  for (; i + lanes <= count; i += lanes) body(Wide(), i);
  for (; i < count; ++i) body(One(), i);
}

// A running sum that takes both kinds of vector that `sweep` produces.
struct Total {
  hn::Vec<Wide> wide;
  double rest = 0;

  HWY_INLINE Total() : wide(hn::Zero(Wide())) {}

  template <class Tag, class V>
  HWY_INLINE void add_product(Tag /*tag*/, V a, V b) {
    if constexpr (std::is_same_v<Tag, Wide>) {
      wide = hn::MulAdd(a, b, wide);
    } else {
      rest += hn::GetLane(a) * hn::GetLane(b);
    }
  }
  [[nodiscard]] HWY_INLINE double value() const {
    return hn::GetLane(hn::SumOfLanes(Wide(), wide)) + rest;
  }
};

void scaled_exp(const double* in, Index count, double rate, double factor, double* out) {
  sweep(count, [=](auto d, Index i) HWY_ATTR {
    const auto power = hn::Exp(d, hn::Mul(hn::LoadU(d, in + i), hn::Set(d, rate)));
    hn::StoreU(hn::Mul(power, hn::Set(d, factor)), d, out + i);
  });
}

void scaled_sqrt(const double* in, Index count, double factor, double* out) {
  sweep(count, [=](auto d, Index i) HWY_ATTR {
    hn::StoreU(hn::Sqrt(hn::Mul(hn::LoadU(d, in + i), hn::Set(d, factor))), d, out + i);
  });
}

void scaled_log1p(const double* in, Index count, double factor, double* out) {
  sweep(count, [=](auto d, Index i) HWY_ATTR {
    hn::StoreU(hn::Log1p(d, hn::Mul(hn::LoadU(d, in + i), hn::Set(d, factor))), d, out + i);
  });
}

double dot(const double* a, const double* b, Index count) {
  constexpr Index chains = 4;  // independent sums hide the latency of each
  const Index part = count / chains;
  Total totals[chains];
  sweep(part, [&](auto d, Index i) HWY_ATTR {
    for (Index c = 0; c < chains; ++c) {
      totals[c].add_product(d, hn::LoadU(d, a + c * part + i), hn::LoadU(d, b + c * part + i));
    }
  });
  double sum = 0;
  for (Index i = chains * part; i < count; ++i) sum += a[i] * b[i];
  for (const Total& total : totals) sum += total.value();
  return sum;
}

void combine(const double* u, double g, const double* v, double h, Index count, bool add,
             double* out) {
  sweep(count, [=](auto d, Index i) HWY_ATTR {
    auto sum = add ? hn::LoadU(d, out + i) : hn::Zero(d);
    sum = hn::MulAdd(hn::LoadU(d, u + i), hn::Set(d, g), sum);
    hn::StoreU(hn::MulAdd(hn::LoadU(d, v + i), hn::Set(d, h), sum), d, out + i);
  });
}

// Both distance routines take N columns at a time, so that each load of z serves N of them.
template <Index N>
HWY_INLINE void distance_columns(const double* z, Index m, Index dims, const double* x,
                                 double* out) {
  sweep(m, [=](auto d, Index j) HWY_ATTR {
    decltype(hn::Zero(d)) sums[N];
    for (Index c = 0; c < N; ++c) sums[c] = hn::Zero(d);
    for (Index k = 0; k < dims; ++k) {
      const auto zk = hn::LoadU(d, z + k * m + j);
      for (Index c = 0; c < N; ++c) {
        const auto delta = hn::Sub(zk, hn::Set(d, x[c * dims + k]));
        sums[c] = hn::MulAdd(delta, delta, sums[c]);
      }
    }
    for (Index c = 0; c < N; ++c) hn::StoreU(sums[c], d, out + c * m + j);
  });
}

void squared_distances(const double* z, Index m, Index dims, const double* x, Index t,
                       double* out) {
  constexpr Index group = 8;
  Index i = 0;
  for (; i + group <= t; i += group) distance_columns<group>(z, m, dims, x + i * dims, out + i * m);
  for (; i < t; ++i) distance_columns<1>(z, m, dims, x + i * dims, out + i * m);
}

template <Index N>
HWY_INLINE void moment_columns(const double* z, Index m, Index dims, const double* x,
                               const double* a, const double* b, double* dz, double* moment) {
  constexpr Index block = 256;  // rows of w, which stay in the first-level cache over all k
  double w[N * block];
  for (Index first = 0; first < m; first += block) {
    const Index count = std::min(block, m - first);
    for (Index c = 0; c < N; ++c) {
      const Index at = c * m + first;
      sweep(count, [&](auto d, Index j) HWY_ATTR {
        const auto product = hn::Mul(hn::LoadU(d, a + at + j), hn::LoadU(d, b + at + j));
        hn::StoreU(product, d, &w[c * block + j]);
      });
    }
    for (Index k = 0; k < dims; ++k) {
      Total totals[N];
      double xk[N];
      for (Index c = 0; c < N; ++c) xk[c] = x[c * dims + k];
      const Index at = k * m + first;
      sweep(count, [&](auto d, Index j) HWY_ATTR {
        const auto zk = hn::LoadU(d, z + at + j);
        auto sum = hn::LoadU(d, dz + at + j);
        for (Index c = 0; c < N; ++c) {
          const auto delta = hn::Sub(zk, hn::Set(d, xk[c]));
          const auto weighted = hn::Mul(hn::LoadU(d, &w[c * block + j]), delta);
          sum = hn::Add(sum, weighted);
          totals[c].add_product(d, weighted, delta);
        }
        hn::StoreU(sum, d, dz + at + j);
      });
      for (const Total& total : totals) moment[k] += total.value();
    }
  }
}

void distance_moments(const double* z, Index m, Index dims, const double* x, Index t,
                      const double* a, const double* b, double* dz, double* moment) {
  constexpr Index group = 4;
  Index i = 0;
  for (; i + group <= t; i += group) {
    moment_columns<group>(z, m, dims, x + i * dims, a + i * m, b + i * m, dz, moment);
  }
  for (; i < t; ++i) moment_columns<1>(z, m, dims, x + i * dims, a + i * m, b + i * m, dz, moment);
}

const char* target() { return hwy::TargetName(HWY_TARGET); }

}  // namespace shardgp::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shardgp::simd {

HWY_EXPORT(scaled_exp);
HWY_EXPORT(scaled_sqrt);
HWY_EXPORT(scaled_log1p);
HWY_EXPORT(dot);
HWY_EXPORT(combine);
HWY_EXPORT(squared_distances);
HWY_EXPORT(distance_moments);
HWY_EXPORT(target);

void scaled_exp(const ConstView& in, double rate, double factor, View out) {
  HWY_DYNAMIC_DISPATCH(scaled_exp)(in.data(), in.size(), rate, factor, out.data());
}

void scaled_sqrt(const ConstView& in, double factor, View out) {
  HWY_DYNAMIC_DISPATCH(scaled_sqrt)(in.data(), in.size(), factor, out.data());
}

void scaled_log1p(const ConstView& in, double factor, View out) {
  HWY_DYNAMIC_DISPATCH(scaled_log1p)(in.data(), in.size(), factor, out.data());
}

double dot(const ConstView& a, const ConstView& b) {
  return HWY_DYNAMIC_DISPATCH(dot)(a.data(), b.data(), a.size());
}

void column_dots(const ConstView& a, const ConstView& b, View out) {
  for (Index i = 0; i < a.cols(); ++i) out(i) = dot(columns(a, i, 1), columns(b, i, 1));
}

void outer_plus_scaled(const ConstView& u, const ConstView& g, const ConstView& v,
                       const ConstView& h, bool add, View out) {
  const auto combine_column = HWY_DYNAMIC_DISPATCH(combine);
  for (Index i = 0; i < v.cols(); ++i) {
    combine_column(u.data(), g(i), v.col(i).data(), 2 * h(i), v.rows(), add, out.col(i).data());
  }
}

void squared_distances(const ConstView& z, const ConstView& x, View out) {
  const auto run = HWY_DYNAMIC_DISPATCH(squared_distances);
  run(z.data(), z.rows(), z.cols(), x.data(), x.cols(), out.data());
}

void distance_moments(const ConstView& z, const ConstView& x, const ConstView& a,
                      const ConstView& b, View dz, View moment) {
  const auto run = HWY_DYNAMIC_DISPATCH(distance_moments);
  run(z.data(), z.rows(), z.cols(), x.data(), x.cols(), a.data(), b.data(), dz.data(),
      moment.data());
}

std::string target() { return HWY_DYNAMIC_DISPATCH(target)(); }

#ifdef __SSE2__
FlushSubnormals::FlushSubnormals() : saved_(_mm_getcsr()) {
  constexpr unsigned flush_results_and_inputs = 0x8040;
  _mm_setcsr(saved_ | flush_results_and_inputs);
}
FlushSubnormals::~FlushSubnormals() { _mm_setcsr(saved_); }
#else
FlushSubnormals::FlushSubnormals() = default;
FlushSubnormals::~FlushSubnormals() = default;
#endif

}  // namespace shardgp::simd
#endif
