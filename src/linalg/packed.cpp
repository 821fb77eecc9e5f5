#include "linalg/packed.hpp"

#include <unistd.h>

#include <algorithm>
#include <cassert>

// Highway compiles the first half of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/packed.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

// SIMD vectors are kept in plain arrays, because std::array is compiled for the baseline
// instruction set.
// NOLINTBEGIN(modernize-avoid-c-arrays)
HWY_BEFORE_NAMESPACE();
namespace shardgp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The size of the block of C that stays in registers: three SIMD vectors tall, and as many columns
// wide as the registers allow.
template <class T>
constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<T>());
template <class T>
constexpr Index block_rows = 3 * lanes<T>;
constexpr Index block_cols = lanes<double> >= 8 ? 8 : lanes<double> >= 4 ? 4 : 3;

struct Span {
  Index begin;
  Index end;
};

// Returns the range of the inner (summed) dimension outside which the `count` rows that start at
// `first` are all 0.
HWY_INLINE Span reach(const Packed& p, Index first, Index count) {
  return {p.shape == Shape::upper ? first : 0,
          p.shape == Shape::lower ? std::min(p.depth, first + count) : p.depth};
}

// `pack_edge` and `pack_inside` pack the columns `ks` of the panel that starts at row `first`.
// `pack_edge` is for where the panel crosses the diagonal or runs past the last row.
template <class T, Index Width>
HWY_INLINE void pack_edge(const Operand& a, const double* scales, Index first, Span ks,
                          T* HWY_RESTRICT panel) {
  const Index down = a.is_transposed ? a.stride : 1;
  const Index across = a.is_transposed ? 1 : a.stride;
  for (Index k = ks.begin; k < ks.end; ++k) {
    const double scale = scales != nullptr ? scales[k] : 1;
    const Index top = a.shape == Shape::lower ? k : 0;
    const Index bottom = a.shape == Shape::upper ? std::min(a.rows, k + 1) : a.rows;
    for (Index i = first; i < first + Width; ++i) {
      const double value = i >= top && i < bottom ? scale * a.data[i * down + k * across] : 0;
      panel[k * Width + i - first] = static_cast<T>(value);
    }
  }
}

template <class T, Index Width>
HWY_INLINE void pack_inside(const Operand& a, const double* scales, Index first, Span ks,
                            T* HWY_RESTRICT panel) {
  if (a.is_transposed) {
    assert(scales == nullptr);
    const double* HWY_RESTRICT source = a.data + first * a.stride;
    for (Index k = ks.begin; k < ks.end; ++k) {
      for (Index i = 0; i < Width; ++i)
        panel[k * Width + i] = static_cast<T>(source[i * a.stride + k]);
    }
    return;
  }
  const hn::CappedTag<double, Width % lanes<double> == 0 ? lanes<double> : 1> d;
  const hn::Rebind<T, decltype(d)> narrow;
  for (Index k = ks.begin; k < ks.end; ++k) {
    const auto scale = hn::Set(d, scales != nullptr ? scales[k] : 1);
    for (Index i = 0; i < Width; i += hn::MaxLanes(d)) {
      const auto values = hn::Mul(scale, hn::LoadU(d, a.data + k * a.stride + first + i));
      if constexpr (std::is_same_v<T, double>) {
        hn::StoreU(values, d, panel + k * Width + i);
      } else {
        hn::StoreU(hn::DemoteTo(narrow, values), narrow, panel + k * Width + i);
      }
    }
  }
}

template <class T, Index Width>
HWY_INLINE void pack_panel(const Operand& a, const double* scales, Index first, Span ks, T* panel) {
  Span inside = ks;
  if (a.shape == Shape::lower) inside.end = std::clamp(first, ks.begin, ks.end);
  if (a.shape == Shape::upper) inside.begin = std::clamp(first + Width, ks.begin, ks.end);
  if (first + Width > a.rows) inside = {ks.end, ks.end};
  pack_edge<T, Width>(a, scales, first, {ks.begin, inside.begin}, panel);
  pack_inside<T, Width>(a, scales, first, inside, panel);
  pack_edge<T, Width>(a, scales, first, {inside.end, ks.end}, panel);
}

template <class T, Index Width>
void pack_as(const Operand& a, const double* scales, Packed& out) {
  out.width = Width;
  const auto bytes = (a.rows + Width) * a.cols * sizeof(T);
  if (out.memory.size() < bytes) out.memory.resize(bytes);
  T* panels = reinterpret_cast<T*>(out.memory.data());
  // Packing `run` columns at a time keeps the reads running down a few columns of memory.
  const Index run = a.is_transposed ? a.cols : 8;
  for (Index k = 0; k < a.cols; k += run) {
    for (Index first = 0; first < a.rows; first += Width) {
      const Span needed = reach(out, first, Width);
      const Span ks{std::max(k, needed.begin), std::min(k + run, needed.end)};
      if (ks.begin < ks.end) pack_panel<T, Width>(a, scales, first, ks, panels + first * a.cols);
    }
  }
}

void pack(const Operand& a, const double* scales, bool left, Packed& out) {
  if (out.precision == Precision::float64) {
    (left ? pack_as<double, block_rows<double>> : pack_as<double, block_cols>)(a, scales, out);
  } else {
    (left ? pack_as<float, block_rows<float>> : pack_as<float, block_cols>)(a, scales, out);
  }
}

struct Block {
  double alpha;
  bool add;
  double* c;
  Index stride;
  Index rows;
  Index cols;
};

template <class T, Index Vectors>
HWY_INLINE void store(const T* HWY_RESTRICT sums, const Block& out) {
  constexpr Index height = Vectors * lanes<T>;
  const hn::ScalableTag<double> d;
  const auto alpha = hn::Set(d, out.alpha);
  for (Index j = 0; j < out.cols; ++j) {
    double* HWY_RESTRICT c = out.c + j * out.stride;
    const T* sum = sums + j * height;
    if (out.rows < height) {
      for (Index i = 0; i < out.rows; ++i) c[i] = (out.add ? c[i] : 0) + out.alpha * sum[i];
      continue;
    }
    for (Index i = 0; i < height; i += lanes<double>) {
      const auto before = out.add ? hn::LoadU(d, c + i) : hn::Zero(d);
      if constexpr (std::is_same_v<T, double>) {
        hn::StoreU(hn::MulAdd(alpha, hn::Load(d, sum + i), before), d, c + i);
      } else {
        const auto wide = hn::PromoteTo(d, hn::Load(hn::Rebind<T, decltype(d)>(), sum + i));
        hn::StoreU(hn::MulAdd(alpha, wide, before), d, c + i);
      }
    }
  }
}

template <class T, Index Vectors>
HWY_NOINLINE void multiply_block(const T* HWY_RESTRICT a, const T* HWY_RESTRICT b, Index b_step,
                                 Index depth, const Block& out) {
  const hn::ScalableTag<T> d;
  for (Index j = 0; j < out.cols; ++j) {
    for (Index i = 0; i < Vectors * lanes<T> + 7; i += 8)
      __builtin_prefetch(out.c + j * out.stride + i, 1);
  }
  constexpr Index count = block_cols * Vectors;
  hn::Vec<decltype(d)> sums[count];
#pragma GCC unroll 24
  for (Index s = 0; s < count; ++s) sums[s] = hn::Zero(d);
#pragma GCC unroll 4
  for (Index k = 0; k < depth; ++k, a += block_rows<T>, b += b_step) {
#pragma GCC unroll 24
    for (Index s = 0; s < count; ++s) {
      sums[s] =
          hn::MulAdd(hn::Load(d, a + s % Vectors * lanes<T>), hn::Set(d, b[s / Vectors]), sums[s]);
    }
  }
  HWY_ALIGN T spilled[count * lanes<T>];
#pragma GCC unroll 24
  for (Index s = 0; s < count; ++s) hn::Store(sums[s], d, spilled + s * lanes<T>);
  store<T, Vectors>(spilled, out);
}

// Multiplies the block `rows` × `ks` of A by B. That block stays in the L2 cache while the loop
// runs over the panels of B.
template <class T>
void multiply_slab(double alpha, const Packed& a, const Packed& b, const Destination& c, Span rows,
                   Span ks) {
  constexpr Index mr = block_rows<T>;
  const T* left = reinterpret_cast<const T*>(a.memory.data());
  const T* right = reinterpret_cast<const T*>(b.memory.data());
  const bool lower = c.shape == Shape::lower;
  for (Index j = 0; j < (lower ? std::min(b.rows, rows.end) : b.rows); j += block_cols) {
    const Span in_b = reach(b, j, block_cols);
    const T* panel = right + (j - j % b.width) * b.depth + j % b.width;
    for (Index i = lower ? std::max(rows.begin, j - j % mr) : rows.begin; i < rows.end; i += mr) {
      const Span in_a = reach(a, i, mr);
      const Index first = std::max(in_a.begin, in_b.begin);
      const Index k = std::max(first, ks.begin);
      const Index depth = std::max<Index>(0, std::min({in_a.end, in_b.end, ks.end}) - k);
      const bool starts = !c.add && first >= ks.begin && first < ks.end;
      if (depth == 0 && !starts) continue;
      const Block out{alpha,
                      !starts,
                      c.data + i + j * c.stride,
                      c.stride,
                      std::min(mr, a.rows - i),
                      std::min(block_cols, b.rows - j)};
      const auto run = out.rows > 2 * lanes<T> ? multiply_block<T, 3>
                       : out.rows > lanes<T>   ? multiply_block<T, 2>
                                               : multiply_block<T, 1>;
      run(left + i * a.depth + k * mr, panel + k * b.width, b.width, depth, out);
    }
  }
}

template <class T>
void multiply_as(double alpha, const Packed& a, const Packed& b, const Destination& c,
                 Index slab_bytes) {
  constexpr Index slab_depth = 512;  // fixed, since it sets the order of summation
  const Index panel_bytes = std::min(a.depth, slab_depth) * block_rows<T> * Index{sizeof(T)};
  const Index slab_rows = std::max<Index>(1, slab_bytes / panel_bytes) * block_rows<T>;
  for (Index i = 0; i < a.rows; i += slab_rows) {
    for (Index k = 0; k < a.depth; k += slab_depth) {
      multiply_slab<T>(alpha, a, b, c, {i, std::min(a.rows, i + slab_rows)}, {k, k + slab_depth});
    }
  }
}

void multiply_packed(double alpha, const Packed& a, const Packed& b, const Destination& c,
                     Index slab_bytes) {
  (a.precision == Precision::float64 ? multiply_as<double> : multiply_as<float>)(alpha, a, b, c,
                                                                                 slab_bytes);
}

}  // namespace shardgp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shardgp {

HWY_EXPORT(pack);
HWY_EXPORT(multiply_packed);

namespace {

Index second_level_cache() {
  constexpr Index least = Index{256} << 10;  // also used if the system reports no size
  return std::max<Index>(least, sysconf(_SC_LEVEL2_CACHE_SIZE));
}

void fill(Packed& out, const Operand& a, Precision precision, const double* scales, bool left) {
  out.rows = a.rows;
  out.depth = a.cols;
  out.shape = a.shape;
  out.precision = precision;
  HWY_DYNAMIC_DISPATCH(pack)(a, scales, left, out);
}

}  // namespace

void Packed::set_left(const Operand& a, Precision arithmetic, const double* scales) {
  fill(*this, a, arithmetic, scales, true);
}

void Packed::set_right(const Operand& b, Precision arithmetic) {
  fill(*this, b.transposed(), arithmetic, nullptr, false);
}

void multiply(double alpha, const Packed& a, const Packed& b, const Destination& c) {
  assert(a.depth == b.depth && a.depth > 0 && a.precision == b.precision);
  static const Index slab_bytes = second_level_cache() / 2;
  HWY_DYNAMIC_DISPATCH(multiply_packed)(alpha, a, b, c, slab_bytes);
}

}  // namespace shardgp
#endif
