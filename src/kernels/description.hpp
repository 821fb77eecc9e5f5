#pragma once

#include <vector>
#include "core/parameters.hpp"

namespace shardgp {

/// A kernel as plain data, from which an engine can evaluate it without calling the `Kernel`
/// classes. The slices index the vector of all parameter values. Below, r² = Σₖ (zₖ − xₖ)² /
/// lengthscaleₖ².
struct KernelDescription {
  enum class Kind {
    sum,                 ///< the sum of the `parts`
    product,             ///< the product of the `parts`
    on_columns,          ///< the one part, applied to the features in `columns`
    rbf,                 ///< variance · exp(−r²/2)
    matern,              ///< with ν = `order`/2
    rational_quadratic,  ///< variance · (1 + r²/2α)^−α, with α in `shape`
    periodic,  ///< variance · exp(−2 Σₖ sin²(π frequencyₖ (zₖ − xₖ)) / lengthscaleₖ²)
    cosine,      ///< variance · cos(2π frequencyᵀ(z − x))
    polynomial,  ///< variance · (zᵀx + offset)^`order`, with any offset in `shape`
    constant,    ///< variance
    white        ///< variance on the diagonal, and otherwise 0
  };

  Kind kind = Kind::constant;
  Slice variance = {};     ///< An empty slice means a variance of 1.
  Slice lengthscale = {};  ///< There is one for each feature, or one shared by all.
  Slice frequency = {};
  Slice shape = {};
  int order = 0;
  std::vector<Index> columns = {};
  std::vector<KernelDescription> parts = {};
};

}  // namespace shardgp
