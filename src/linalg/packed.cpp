#include "linalg/packed.hpp"

#include <unistd.h>

#include <algorithm>
#include <cassert>

#include "core/threads.hpp"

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

constexpr Index line_bytes = 64;

struct Span {
  Index begin;
  Index end;
};

// Returns the range of the inner (summed) dimension outside which the `count` rows that start at
// `first` are all 0.
HWY_INLINE Span reach(const Packed& p, Index first, Index count) {
  const Index edge = first + p.diagonal;
  return {p.shape == Shape::upper ? edge : 0,
          p.shape == Shape::lower ? std::min(p.depth, edge + count) : p.depth};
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
    const Index top = a.shape == Shape::lower ? k - a.diagonal : 0;
    const Index bottom = a.shape == Shape::upper ? std::min(a.rows, k - a.diagonal + 1) : a.rows;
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
  const Index edge = first + a.diagonal;
  if (a.shape == Shape::lower) inside.end = std::clamp(edge, ks.begin, ks.end);
  if (a.shape == Shape::upper) inside.begin = std::clamp(edge + Width, ks.begin, ks.end);
  if (first + Width > a.rows) inside = {ks.end, ks.end};
  pack_edge<T, Width>(a, scales, first, {ks.begin, inside.begin}, panel);
  pack_inside<T, Width>(a, scales, first, inside, panel);
  pack_edge<T, Width>(a, scales, first, {inside.end, ks.end}, panel);
}

// Packs one thread's share of the operand.
template <class T, Index Width>
void pack_as(const Operand& a, const double* scales, int thread, int threads, Packed& out) {
  T* panels = reinterpret_cast<T*>(out.memory.data());
  const auto pack_run = [&](Index first, Span run) HWY_ATTR {
    const Span needed = reach(out, first, Width);
    const Span ks{std::max(run.begin, needed.begin), std::min(run.end, needed.end)};
    if (ks.begin < ks.end)
      pack_panel<T, Width>(a, scales, first, ks, panels + out.origins[first / Width]);
  };
  if (a.is_transposed) {
    for (Index first = thread * Width; first < a.rows; first += threads * Width)
      pack_run(first, {0, a.cols});
    return;
  }
  constexpr Index run = 8;  // keeps the reads running down a few columns of memory
  for (Index k = thread * run; k < a.cols; k += threads * run) {
    for (Index first = 0; first < a.rows; first += Width) pack_run(first, {k, k + run});
  }
}

void pack(const Operand& a, const double* scales, int thread, int threads, Packed& out) {
  const bool left = out.width != block_cols;
  if (out.precision == Precision::float64) {
    (left ? pack_as<double, block_rows<double>> : pack_as<double, block_cols>)(a, scales, thread,
                                                                               threads, out);
  } else {
    (left ? pack_as<float, block_rows<float>> : pack_as<float, block_cols>)(a, scales, thread,
                                                                            threads, out);
  }
}

// Sets the width of the panels, and makes room for them.
void lay_out(bool left, Packed& out) {
  const bool is_double = out.precision == Precision::float64;
  out.width = !left ? block_cols : is_double ? block_rows<double> : block_rows<float>;
  out.origins.clear();
  Index size = 0;
  for (Index first = 0; first < out.rows; first += out.width) {
    const Span needed = reach(out, first, out.width);
    out.origins.push_back(size - needed.begin * out.width);
    size += (needed.end - needed.begin) * out.width;
  }
  const auto bytes = size * (is_double ? sizeof(double) : sizeof(float));
  if (out.memory.size() >= bytes) return;
  out.memory = Aligned<std::byte>();  // Free first, so that both blocks are never held at once.
  out.memory.resize(bytes);
}

struct Block {
  double alpha;
  bool add;
  double* c;
  Index stride;
  Index rows;
  Index cols;
  Index shrink;  // 1 in a `Triangle`, whose every column is shorter than the one before
  Index above;   // in a `Triangle`, the rows of the first column that lie above the diagonal

  [[nodiscard]] double* column(Index j) const { return c + j * stride - shrink * j * (j + 1) / 2; }
};

template <class T, Index Vectors>
HWY_INLINE void store(const T* HWY_RESTRICT sums, const Block& out) {
  constexpr Index height = Vectors * lanes<T>;
  const hn::ScalableTag<double> d;
  const auto alpha = hn::Set(d, out.alpha);
  for (Index j = 0; j < out.cols; ++j) {
    double* HWY_RESTRICT c = out.column(j);
    const T* sum = sums + j * height;
    const Index top = out.shrink * std::max<Index>(0, out.above + j);
    if (out.rows < height || top > 0) {
      for (Index i = top; i < out.rows; ++i) c[i] = (out.add ? c[i] : 0) + out.alpha * sum[i];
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

// While it multiplies, it fetches the block of C, and `depth` cache lines from `ahead` on. They are
// fetched a few at a time, since a burst of misses would stall the arithmetic.
template <class T, Index Vectors>
HWY_NOINLINE void multiply_block(const T* HWY_RESTRICT a, const T* HWY_RESTRICT b, Index b_step,
                                 Index depth, const Block& out, const std::byte* ahead) {
  const hn::ScalableTag<T> d;
  constexpr Index count = block_cols * Vectors;
  hn::Vec<decltype(d)> sums[count];
#pragma GCC unroll 24
  for (Index s = 0; s < count; ++s) sums[s] = hn::Zero(d);
  constexpr Index run = 8;
  for (Index k = 0, j = 0; k < depth; ++j) {
    if (j < out.cols) {
      for (Index i = 0; i < Vectors * lanes<T> + 7; i += 8)
        __builtin_prefetch(out.column(j) + i, 1);
    }
    const Index end = j < out.cols ? std::min(depth, k + run) : depth;
#pragma GCC unroll 4
    for (; k < end; ++k, a += block_rows<T>, b += b_step) {
      __builtin_prefetch(ahead + k * line_bytes, 0, 2);
#pragma GCC unroll 24
      for (Index s = 0; s < count; ++s) {
        sums[s] = hn::MulAdd(hn::Load(d, a + s % Vectors * lanes<T>), hn::Set(d, b[s / Vectors]),
                             sums[s]);
      }
    }
  }
  HWY_ALIGN T spilled[count * lanes<T>];
#pragma GCC unroll 24
  for (Index s = 0; s < count; ++s) hn::Store(sums[s], d, spilled + s * lanes<T>);
  store<T, Vectors>(spilled, out);
}

// Multiplies the block `rows` × `ks` of A by B. That block stays in the L2 cache while the loop
// runs over the panels of B, and the block below it is fetched meanwhile.
template <class T>
void multiply_slab(double alpha, const Packed& a, const Packed& b, const Destination& c, Span rows,
                   Span ks) {
  constexpr Index mr = block_rows<T>;
  const T* left = reinterpret_cast<const T*>(a.memory.data());
  const T* right = reinterpret_cast<const T*>(b.memory.data());
  const bool lower = c.shape == Shape::lower;
  const Index shrink = c.is_packed ? 1 : 0;
  for (Index j = 0; j < (lower ? std::min(b.rows, rows.end - c.first) : b.rows); j += block_cols) {
    const Span in_b = reach(b, j, block_cols);
    const Index panel = b.origins[j / b.width] + j % b.width;
    const Index top = lower ? (j + c.first) / mr * mr : 0;
    for (Index i = std::max(rows.begin, top); i < rows.end; i += mr) {
      const Span in_a = reach(a, i, mr);
      const Index first = std::max(in_a.begin, in_b.begin);
      const Index k = std::max(first, ks.begin);
      const Index depth = std::max<Index>(0, std::min({in_a.end, in_b.end, ks.end}) - k);
      const bool starts = !c.add && first >= ks.begin && first < ks.end;
      if (depth == 0 && !starts) continue;
      const Block out{alpha,
                      !starts,
                      c.data + (i + j * c.stride - shrink * j * (j + 1) / 2),
                      c.stride - shrink * j,
                      std::min(mr, rows.end - i),
                      std::min(block_cols, b.rows - j),
                      shrink,
                      j - i};
      const auto run = out.rows > 2 * lanes<T> ? multiply_block<T, 3>
                       : out.rows > lanes<T>   ? multiply_block<T, 2>
                                               : multiply_block<T, 1>;
      const T* own = left + (a.origins[i / mr] + k * mr);
      const Index next = i + rows.end - rows.begin;
      const Index skipped = j / block_cols * depth * line_bytes;
      const bool fetches = next < a.rows && skipped < depth * mr * Index{sizeof(T)};
      const T* ahead = fetches ? left + (a.origins[next / mr] + k * mr) : own;
      run(own, right + (panel + k * b.width), b.width, depth, out,
          reinterpret_cast<const std::byte*>(ahead) + (fetches ? skipped : 0));
    }
  }
}

template <class T>
void multiply_as(double alpha, const Packed& a, const Packed& b, const Destination& c,
                 RowRange rows, Index cache_bytes) {
  constexpr Index slab_depth = 256;  // fixed, since it sets the order of summation
  // A deep A comes from main memory, so the cache must hold the next slab too, and a part of B.
  const Index slab_bytes = cache_bytes / (a.depth > slab_depth ? 6 : 2);
  const Index panel_bytes = std::min(a.depth, slab_depth) * block_rows<T> * Index{sizeof(T)};
  const Index slab_rows = std::max<Index>(1, slab_bytes / panel_bytes) * block_rows<T>;
  for (Index k = 0; k < a.depth; k += slab_depth) {
    for (Index i = rows.first; i < rows.end(); i += slab_rows) {
      multiply_slab<T>(alpha, a, b, c, {i, std::min(rows.end(), i + slab_rows)},
                       {k, k + slab_depth});
    }
  }
}

void multiply_packed(double alpha, const Packed& a, const Packed& b, const Destination& c,
                     RowRange rows, Index cache_bytes) {
  (a.precision == Precision::float64 ? multiply_as<double> : multiply_as<float>)(alpha, a, b, c,
                                                                                 rows, cache_bytes);
}

}  // namespace shardgp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shardgp {

HWY_EXPORT(lay_out);
HWY_EXPORT(pack);
HWY_EXPORT(multiply_packed);

namespace {

Index second_level_cache() {
  constexpr Index least = Index{256} << 10;  // also used if the system reports no size
  return std::max<Index>(least, sysconf(_SC_LEVEL2_CACHE_SIZE));
}

void fill(Packed& out, const Operand& a, Precision precision, const double* scales, bool left,
          int threads) {
  out.rows = a.rows;
  out.depth = a.cols;
  out.shape = a.shape;
  out.diagonal = a.diagonal;
  out.precision = precision;
  HWY_DYNAMIC_DISPATCH(lay_out)(left, out);
  on_threads(threads, [&](int thread) {
    HWY_DYNAMIC_DISPATCH(pack)(a, scales, thread, threads, out);
  });
}

}  // namespace

void Packed::set_left(const Operand& a, Precision arithmetic, int threads) {
  fill(*this, a, arithmetic, nullptr, true, threads);
}

void Packed::set_right(const Operand& b, Precision arithmetic, int threads) {
  fill(*this, b.transposed(), arithmetic, nullptr, false, threads);
}

void Packed::set_scaled_left(const Operand& a, const double* scales, Precision arithmetic) {
  fill(*this, a, arithmetic, scales, true, 1);
}

void multiply(double alpha, const Packed& a, const Packed& b, const Destination& c, RowRange rows) {
  assert(a.depth == b.depth && a.depth > 0 && a.precision == b.precision);
  assert(rows.first % a.width == 0 && rows.end() <= a.rows);
  static const Index cache_bytes = second_level_cache();
  HWY_DYNAMIC_DISPATCH(multiply_packed)(alpha, a, b, c, rows, cache_bytes);
}

void multiply(double alpha, const Packed& a, const Packed& b, const Destination& c) {
  multiply(alpha, a, b, c, {0, a.rows});
}

}  // namespace shardgp
#endif
