#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/matrix.hpp"

namespace shardgp {

/// Views an array of plain values as bytes, for a hash or a message between ranks.
template <class Array>
std::string_view bytes_of(const Array& array) {
  using Value = std::remove_cvref_t<decltype(*array.data())>;
  static_assert(std::is_trivially_copyable_v<Value>);
  return {reinterpret_cast<const char*>(array.data()),
          static_cast<std::size_t>(array.size()) * sizeof(Value)};
}

template <class Value>
std::vector<Value> from_bytes(std::string_view bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Value));
  return values;
}

/// Returns the matrix of `height` rows that has these bytes.
inline Matrix matrix_from_bytes(std::string_view bytes, Index height) {
  Matrix result(height, std::ssize(bytes) / Index{sizeof(double)} / height);
  if (result.size() > 0) std::memcpy(result.data(), bytes.data(), bytes.size());
  return result;
}

/// Returns the XXH64 hash of `bytes`.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);
/// Returns the XXH64 hash (seed 0) of all the pieces that `produce` passes to its callback, in
/// order, without joining them in memory.
std::uint64_t hash_pieces(
    const std::function<void(const std::function<void(std::string_view)>&)>& produce);

}  // namespace shardgp
