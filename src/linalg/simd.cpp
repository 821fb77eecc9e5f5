#include "linalg/simd.hpp"

#include <algorithm>
#include <numbers>
#include <type_traits>

#include "core/errors.hpp"
#include "core/text.hpp"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

// Highway compiles the first half of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/simd.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

// SIMD vectors are kept in plain arrays, because std::array is compiled for the baseline
// instruction set.
// NOLINTBEGIN(modernize-avoid-c-arrays)
HWY_BEFORE_NAMESPACE();
namespace shardgp::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::ScalableTag<double>;
using One = hn::CappedTag<double, 1>;

// Calls body(tag, vectors, i) over [0, count): first N SIMD vectors at a time, then one vector at a
// time, then one element at a time.
template <Index N, class Body>
HWY_INLINE void sweep_by(Index count, Body body) {
  const auto lanes = static_cast<Index>(hn::Lanes(Wide()));
  Index i = 0;
  for (; i + N * lanes <= count; i += N * lanes)
    body(Wide(), std::integral_constant<Index, N>(), i);
  for (; i + lanes <= count; i += lanes) body(Wide(), std::integral_constant<Index, 1>(), i);
  for (; i < count; ++i) body(One(), std::integral_constant<Index, 1>(), i);
}

template <class Body>
HWY_INLINE void sweep(Index count, Body body) {
  sweep_by<1>(count, [&](auto d, auto /*one*/, Index i) HWY_ATTR { body(d, i); });
}

// A running sum of products that accepts both the full vectors and the single elements that `sweep`
// produces.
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

// Computes factor · exp(rate · in) for N vectors, accurate to 2 units in the last place. The
// exponential is evaluated as 2ⁿ exp r, with |r| ≤ ½ log 2. Highway's Exp is slower: it also
// handles overflow and subnormal results, and it takes one vector at a time, which leaves the
// processor waiting for each step of the polynomial.
template <Index N, class Tag>
HWY_INLINE void decay(Tag d, const double* in, double rate, double factor, double* out) {
  // The polynomial for exp r, highest power first: a Chebyshev fit of (exp r − 1 − r)/r², followed
  // by the coefficients of r and 1.
  constexpr Index terms = 12;
  static constexpr double coefficients[terms] = {2.510038549551032e-08,
                                                 2.7620088445409746e-07,
                                                 2.7557268459997064e-06,
                                                 2.4801521295954376e-05,
                                                 0.00019841269863053618,
                                                 0.0013888888917213717,
                                                 0.008333333333330062,
                                                 0.04166666666662413,
                                                 0.16666666666666669,
                                                 0.5000000000000001,
                                                 1,
                                                 1};
  // Adding this rounds to the integer n, and leaves the biased exponent of 2ⁿ in the low bits.
  const auto rounder = hn::Set(d, 0x1.8p52 + 1023);
  const auto lanes = hn::Lanes(d);
  hn::Vec<Tag> r[N], power[N], sum[N];
  for (Index v = 0; v < N; ++v) {
    const auto x = hn::Mul(hn::LoadU(d, in + v * lanes), hn::Set(d, rate));
    const auto shifted = hn::MulAdd(x, hn::Set(d, std::numbers::log2e), rounder);
    const auto n = hn::Sub(shifted, rounder);
    const auto underflows = hn::Lt(x, hn::Set(d, -700));
    const auto bits = hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<Tag>(), shifted));
    power[v] = hn::IfThenZeroElse(underflows, hn::Mul(hn::BitCast(d, bits), hn::Set(d, factor)));
    r[v] = hn::NegMulAdd(n, hn::Set(d, 0x1.62e42feep-1), x);  // log 2, in two parts
    r[v] =
        hn::IfThenZeroElse(underflows, hn::NegMulAdd(n, hn::Set(d, 0x1.a39ef35793c76p-33), r[v]));
    sum[v] = hn::Set(d, coefficients[0]);
  }
#pragma GCC unroll 12
  for (Index term = 1; term < terms; ++term) {
    for (Index v = 0; v < N; ++v) sum[v] = hn::MulAdd(sum[v], r[v], hn::Set(d, coefficients[term]));
  }
  for (Index v = 0; v < N; ++v) hn::StoreU(hn::Mul(sum[v], power[v]), d, out + v * lanes);
}

void scaled_exp(const double* in, Index count, double rate, double factor, double* out) {
  sweep_by<4>(count, [=](auto d, auto vectors, Index i)
                         HWY_ATTR { decay<vectors>(d, in + i, rate, factor, out + i); });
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

// With r the distance to the nearest whole cycle, cos 2πr = sin 2π(¼ − r). That angle is within
// ±π/2, where ten terms of the sine's series are exact, at a third of the cost of a general cosine.
void waves(const double* amplitude, const double* phase, Index count, double* a) {
  constexpr int terms = 10;
  constexpr auto series = [] {
    std::array<double, terms> factors{1};
    for (int k = 1; k < terms; ++k) factors[k] = -factors[k - 1] / (2 * k * (2 * k + 1));
    return factors;
  }();
  sweep(count, [=](auto d, Index i) HWY_ATTR {
    const auto cycles = hn::Add(hn::LoadU(d, a + i), hn::LoadU(d, phase + i));
    const auto angle =
        hn::NegMulAdd(hn::Abs(hn::Sub(cycles, hn::Round(cycles))), hn::Set(d, 2 * std::numbers::pi),
                      hn::Set(d, std::numbers::pi / 2));
    const auto square = hn::Mul(angle, angle);
    auto sum = hn::Set(d, series[terms - 1]);
    for (int k = terms - 2; k >= 0; --k) sum = hn::MulAdd(sum, square, hn::Set(d, series[k]));
    hn::StoreU(hn::Mul(hn::Mul(hn::LoadU(d, amplitude + i), angle), sum), d, a + i);
  });
}

double dot(const double* a, const double* b, Index count) {
  constexpr Index chains = 4;  // independent sums hide the latency of each multiply-add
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

// `distance_columns` and `moment_columns` take N columns of x at a time, so that each load of z is
// used N times.
template <Index N>
HWY_INLINE void distance_columns(const double* z, Index m, Index dims, const double* x,
                                 double* out) {
  sweep_by<2>(m, [=](auto d, auto vectors, Index j) HWY_ATTR {
    constexpr Index count = N * vectors;
    const auto row = [=](Index s) HWY_ATTR { return j + s % vectors * hn::Lanes(d); };
    decltype(hn::Zero(d)) sums[count];
    for (Index s = 0; s < count; ++s) sums[s] = hn::Zero(d);
    for (Index k = 0; k < dims; ++k) {
      for (Index s = 0; s < count; ++s) {
        const auto delta =
            hn::Sub(hn::LoadU(d, z + k * m + row(s)), hn::Set(d, x[s / vectors * dims + k]));
        sums[s] = hn::MulAdd(delta, delta, sums[s]);
      }
    }
    for (Index s = 0; s < count; ++s) hn::StoreU(sums[s], d, out + s / vectors * m + row(s));
  });
}

void squared_distances(const double* z, Index m, Index dims, const double* x, Index t,
                       double* out) {
  constexpr Index group = 4;
  Index i = 0;
  for (; i + group <= t; i += group) distance_columns<group>(z, m, dims, x + i * dims, out + i * m);
  for (; i < t; ++i) distance_columns<1>(z, m, dims, x + i * dims, out + i * m);
}

template <Index N>
HWY_INLINE void moment_columns(const double* z, Index m, Index dims, const double* x,
                               const double* a, const double* b, double* dz, double* moment) {
  constexpr Index block = 256;  // this many rows of w stay in the L1 cache over all k
  HWY_ALIGN double w[N * block];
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

template <Index N>
HWY_INLINE void offsets_of(const double* z, Index m, const double* x, const double* a,
                           const double* b, double* out) {
  Total totals[N];
  sweep(m, [&](auto d, Index j) HWY_ATTR {
    const auto w = hn::Mul(hn::LoadU(d, a + j), hn::LoadU(d, b + j));
    for (Index k = 0; k < N; ++k)
      totals[k].add_product(d, w, hn::Sub(hn::LoadU(d, z + k * m + j), hn::Set(d, x[k])));
  });
  for (Index k = 0; k < N; ++k) out[k] = totals[k].value();
}

void column_offsets(const double* z, Index m, Index dims, const double* x, const double* a,
                    const double* b, double* out) {
  constexpr Index group = 4;
  Index k = 0;
  for (; k + group <= dims; k += group) offsets_of<group>(z + k * m, m, x + k, a, b, out + k);
  for (; k < dims; ++k) offsets_of<1>(z + k * m, m, x + k, a, b, out + k);
}

void metric_distances(const double* z, Index count, Index stride, const double* x,
                      const double* metric, Index dims, double* out) {
  sweep_by<4>(count, [=](auto d, auto vectors, Index j) HWY_ATTR {
    const auto lanes = static_cast<Index>(hn::Lanes(d));
    hn::Vec<decltype(d)> sums[decltype(vectors)::value];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (Index k = 0; k < dims; ++k) {
      for (Index v = 0; v < vectors; ++v) {
        const auto offset = hn::Sub(hn::LoadU(d, z + k * stride + j + v * lanes), hn::Set(d, x[k]));
        const auto scaled = hn::Mul(offset, hn::Set(d, metric[k]));
        sums[v] = hn::MulAdd(scaled, scaled, sums[v]);
      }
    }
    for (Index v = 0; v < vectors; ++v) hn::StoreU(sums[v], d, out + j + v * lanes);
  });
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
HWY_EXPORT(waves);
HWY_EXPORT(column_offsets);
HWY_EXPORT(dot);
HWY_EXPORT(combine);
HWY_EXPORT(squared_distances);
HWY_EXPORT(metric_distances);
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

void waves(const ConstView& amplitude, const ConstView& phase, View a) {
  const auto run = HWY_DYNAMIC_DISPATCH(waves);
  for (Index i = 0; i < a.cols(); ++i) run(amplitude.data(), phase.data(), a.rows(), &a(0, i));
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

void metric_distances(const double* z, Index count, Index stride, const double* x,
                      const Vector& metric, double* out) {
  HWY_DYNAMIC_DISPATCH(metric_distances)(z, count, stride, x, metric.data(), metric.size(), out);
}

void distance_moments(const ConstView& z, const ConstView& x, const ConstView& a,
                      const ConstView& b, View dz, View moment) {
  const auto run = HWY_DYNAMIC_DISPATCH(distance_moments);
  run(z.data(), z.rows(), z.cols(), x.data(), x.cols(), a.data(), b.data(), dz.data(),
      moment.data());
}

void weighted_offsets(const ConstView& z, const ConstView& x, const ConstView& a,
                      const ConstView& b, View out) {
  const auto run = HWY_DYNAMIC_DISPATCH(column_offsets);
  for (Index i = 0; i < x.cols(); ++i)
    run(z.data(), z.rows(), z.cols(), x.col(i).data(), a.col(i).data(), b.col(i).data(),
        &out(0, i));
}

static void apply_limit() {
  const char* given = std::getenv("SHARDGP_VECTOR_TARGET");
  if (given == nullptr) return;
  const std::string name = given;
  // Highway gives better instruction sets lower bits.
  for (std::int64_t rest = HWY_TARGETS; rest != 0; rest &= rest - 1) {
    const std::int64_t bit = rest & -rest;
    if (name == hwy::TargetName(bit)) return hwy::DisableTargets(bit - 1);
  }
  Names known;
  for (const auto bit : hwy::SupportedAndGeneratedTargets())
    known.emplace_back(hwy::TargetName(bit));
  fail(Fault::options, "SHARDGP_VECTOR_TARGET must be one of {}, not {}", join(known), shown(name));
}

void limit_target_from_environment() {
  [[maybe_unused]] static const bool once = (apply_limit(), true);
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
