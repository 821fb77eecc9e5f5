#pragma once

namespace shardgp {

/// The precision of the arithmetic inside a matrix product. Operands and results are always
/// doubles.
enum class Precision { float64, float32 };

}  // namespace shardgp
