#include "linalg/elimination.hpp"

#include <algorithm>
#include <cmath>

// Highway compiles the first half of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/elimination.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/highway.h>

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array is compiled for the baseline instruction set
HWY_BEFORE_NAMESPACE();
namespace shardgp::elimination::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, Elimination::padding>;

// The columns are treated in panels of this many. Whole vectors are computed, so the elements above
// the diagonal and in the padding receive values too. Those never reach any other element.
constexpr Index panel = 4;

// Subtracts what the first `depth` columns of L contribute to V vectors of rows of a panel.
template <Index V>
HWY_INLINE void update_tile(double* a, Index stride, Index row, Index col, Index depth) {
  const Tag d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  double* const tile = a + col * stride + row;
  hn::Vec<Tag> sums[panel][V];
  for (Index c = 0; c < panel; ++c)
    for (Index v = 0; v < V; ++v) sums[c][v] = hn::Load(d, tile + c * stride + v * lanes);
  for (const double* l = a; l != a + depth * stride; l += stride) {
    hn::Vec<Tag> left[V];
    for (Index v = 0; v < V; ++v) left[v] = hn::Load(d, l + row + v * lanes);
    for (Index c = 0; c < panel; ++c) {
      const auto right = hn::Set(d, l[col + c]);
      for (Index v = 0; v < V; ++v) sums[c][v] = hn::NegMulAdd(left[v], right, sums[c][v]);
    }
  }
  for (Index c = 0; c < panel; ++c)
    for (Index v = 0; v < V; ++v) hn::Store(sums[c][v], d, tile + c * stride + v * lanes);
}

// Finishes column `col` of L, and subtracts it from the `later` columns that follow in its panel.
HWY_INLINE void finish_column(double* a, Index stride, Index top, Index col, Index later,
                              double least) {
  const Tag d;
  double* const own = a + col * stride;
  const double inverse = own[col] > least ? 1 / std::sqrt(own[col]) : 0;
  double factors[panel] = {};
  for (Index c = 1; c <= later; ++c) factors[c] = own[col + c] * inverse;
  for (Index row = top; row < stride; row += static_cast<Index>(hn::Lanes(d))) {
    const auto l = hn::Mul(hn::Load(d, own + row), hn::Set(d, inverse));
    hn::Store(l, d, own + row);
    for (Index c = 1; c <= later; ++c) {
      double* const other = own + c * stride + row;
      hn::Store(hn::NegMulAdd(l, hn::Set(d, factors[c]), hn::Load(d, other)), d, other);
    }
  }
  own[col] = inverse;
}

void eliminate(double* a, Index stride, Index size, Index count, double least) {
  const auto lanes = static_cast<Index>(hn::Lanes(Tag()));
  for (Index col = 0; col < size; col += panel) {
    const Index depth = std::min(col, count);
    const Index top = col / lanes * lanes;
    Index row = top;
    for (; row + 3 * lanes <= stride; row += 3 * lanes) update_tile<3>(a, stride, row, col, depth);
    if (row + 2 * lanes == stride) update_tile<2>(a, stride, row, col, depth);
    if (row + lanes == stride) update_tile<1>(a, stride, row, col, depth);
    for (Index c = 0; c < std::min(panel, count - col); ++c)
      finish_column(a, stride, top, col + c, panel - 1 - c, least);
  }
}

}  // namespace shardgp::elimination::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace shardgp {
namespace elimination {

HWY_EXPORT(eliminate);

static auto best_version() { return &HWY_DYNAMIC_DISPATCH(eliminate); }

}  // namespace elimination

void Elimination::eliminate(Index count, double least) {
  if (count > 0) elimination::best_version()((*matrix_).data(), padded(size_), size_, count, least);
}

// The row holds L⁻¹a, so it remains to solve with Lᵀ.
void Elimination::solve_for_row(Index row, Index count, Vector& out) const {
  const ConstView l = *matrix_;
  out.resize(count);
  for (Index j = count - 1; j >= 0; --j) {
    const Index below = count - 1 - j;
    out[j] = (l(row, j) - l.col(j).segment(j + 1, below).dot(out.tail(below))) * l(j, j);
  }
}

}  // namespace shardgp
#endif
