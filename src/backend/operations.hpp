#pragma once

#include <variant>

#include "backend/device_view.hpp"

/// The elementwise work of the GPU engine, as plain data. A backend runs an operation once for each
/// pair (i, j) in a given range, in any order. No two pairs write to the same place, so results do
/// not depend on that order. elementwise.hpp has the code.
namespace shardgp::gpu {

/// out = a x + b y + diagonal · I. A matrix whose coefficient is 0 is not read.
struct Combine {
  DeviceView out;
  double a = 0;
  DeviceView x = {};
  double b = 0;
  DeviceView y = {};
  double diagonal = 0;
};

/// out = α in diag(weights) + β out. If β is 0, `out` is not read.
struct ScaleColumns {
  double alpha;
  DeviceView in, weights;
  double beta;
  DeviceView out;
};

/// Sets the upper triangle of `a` to 0, or to the mirror image of the lower.
struct CompleteLower {
  DeviceView a;
  bool is_symmetric;
};

/// Copies between a symmetric matrix and its lower triangle in packed storage.
struct Repack {
  DeviceView whole, packed;
  bool packs;
};

/// out(i) = a(i, i)
struct TakeDiagonal {
  DeviceView a, out;
};

/// parts(j, i) is the sum of a(r, j) b(r, j) over the rows r = i, i + n, i + 2n and so on, where n
/// is the number of columns of `parts`.
struct PartialDots {
  DeviceView a, b, parts;
};

/// Element i of `out` gets the sum of row i of `parts`, which is added to it if `adds` is set.
struct SumParts {
  DeviceView parts, out;
  bool adds;
};

/// A kernel that is not a sum or a product. It is variance · φ(s), where s has one term for each of
/// the kernel's features. `KernelDescription` has the formulas.
struct Leaf {
  enum class Kind {
    rbf,
    matern,
    rational_quadratic,
    periodic,
    cosine,
    polynomial,
    constant,
    white
  };
  enum Row { column, inverse_lengthscale, frequency, row_count };

  Kind kind = Kind::constant;
  int order = 0;
  double variance = 1;
  double shape = 0;
  DeviceView features = {};  ///< `Row` × the kernel's features
};

/// The two sets of points that a kernel is evaluated on.
struct Points {
  DeviceView z;          ///< m × d
  DeviceView x;          ///< d × t
  bool is_same = false;  ///< whether zᵢ and xᵢ are the same observation, as in Kmm
};

/// Writes k(zᵢ, xⱼ) to out(i, j), adds it, or multiplies by it.
struct KernelValues {
  enum class Mode { set, add, multiply };

  Leaf leaf;
  Points points;
  Mode mode;
  DeviceView out;
};

/// The first half of a leaf's gradient, given `dk`, the gradient with respect to its values. It
/// sets `ds` to the gradient with respect to s. Pair (i, j) takes zᵢ with every nth x from xⱼ on,
/// where n is the number of columns of `parts`. Column j of `parts` is an m × `Sum` matrix.
struct KernelSlopes {
  enum Sum { by_variance, by_shape, sum_count };

  Leaf leaf;
  Points points;
  DeviceView dk, ds, parts;
};

/// The second half. Pair (i, j) takes feature j mod f, for f features, and column ⌊j / f⌋ of
/// `parts`, which is an m × `Sum` matrix for each feature.
struct KernelMoments {
  enum Sum { by_z, by_lengthscale, by_frequency, sum_count };

  Leaf leaf;
  Points points;
  DeviceView ds, parts;
};

/// The numbers that one step of Adam needs, besides the gradient and the moments.
struct AdamStep {
  double first_decay, second_decay;
  double first_weight, second_weight;  ///< the sums of the weights in the two moving averages
  double negligible, rate;
};

/// One step of Adam on q, as in `ascend_by_adam`. The moments are m × (m + 1): T and then μ.
struct AscendByAdam {
  AdamStep step;
  DeviceView factor, factor_times_gram, by_mean, first, second;
  DeviceView new_factor, mean_move, new_first, new_second;
};

using Operation =
    std::variant<Combine, ScaleColumns, CompleteLower, Repack, TakeDiagonal, PartialDots, SumParts,
                 KernelValues, KernelSlopes, KernelMoments, AscendByAdam>;

}  // namespace shardgp::gpu
