#pragma once

#include <cstddef>
#include <cstdint>

namespace shardgp {

using Index = std::ptrdiff_t;

namespace gpu {

/// A place in a device's memory. It is not a pointer, so that host code cannot follow it.
enum class Address : std::uintptr_t { none };

/// A contiguous, column-major matrix in a device's memory. It does not own the memory.
struct DeviceView {
  Address address = Address::none;
  Index rows = 0;
  Index cols = 0;

  [[nodiscard]] Index size() const { return rows * cols; }
  [[nodiscard]] DeviceView columns(Index first, Index count = 1) const {
    const std::uintptr_t skipped = sizeof(double) * static_cast<std::uintptr_t>(first * rows);
    return {Address{static_cast<std::uintptr_t>(address) + skipped}, rows, count};
  }
};

}  // namespace gpu
}  // namespace shardgp
