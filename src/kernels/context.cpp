#include "kernels/context.hpp"

#include <fmt/format.h>

#include "linalg/simd.hpp"

namespace shardgp {

Slice KernelContext::add_variance(const Expression& call, double share) const {
  const auto given = call.positive("variance");
  return parameters->add_positive(prefix + ".variance",
                                  given ? *given / variance_unit : share * variance, variance_unit);
}

Vector KernelContext::per_feature(const Expression& call, const std::string& key,
                                  const Vector& units) {
  const std::vector<double> given = call.positives(key);
  if (given.size() == 1) return given[0] / units.array();
  if (std::ssize(given) != units.size()) {
    call.refuse(fmt::format("{} has {} values; give one, or one for each of its {} columns", key,
                            given.size(), units.size()),
                key);
  }
  return Vector::Map(given.data(), units.size()).cwiseQuotient(units);
}

void ConstantDiagonal::variance_backward(const KernelInputs& in, const ConstView& k,
                                         const ConstView& dk, KernelGradient& out) const {
  variance_.of(out.values).array() += simd::dot(k, dk) / variance(in.values);
}

}  // namespace shardgp
