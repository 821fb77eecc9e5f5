#pragma once

namespace shardgp {

/// Of the arithmetic inside a product. Operands and results are always doubles.
enum class Precision { float64, float32 };

}  // namespace shardgp
