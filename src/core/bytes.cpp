#include "core/bytes.hpp"

#include <xxhash.h>

#include <memory>

namespace shardgp {

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH64(bytes.data(), bytes.size(), seed);
}

std::uint64_t hash_pieces(
    const std::function<void(const std::function<void(std::string_view)>&)>& produce) {
  const std::unique_ptr<XXH64_state_t, decltype(&XXH64_freeState)> state(XXH64_createState(),
                                                                         XXH64_freeState);
  if (!state) throw std::bad_alloc();
  XXH64_reset(state.get(), 0);
  produce([&](std::string_view piece) { XXH64_update(state.get(), piece.data(), piece.size()); });
  return XXH64_digest(state.get());
}

}  // namespace shardgp
