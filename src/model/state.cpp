#include "model/state.hpp"

#include <bit>

#include "core/bytes.hpp"

namespace shardgp {

double Whitened::divergence() const {
  const double log_determinant = 2 * factor.diagonal().array().abs().log().sum();
  const auto m = static_cast<double>(mean.size());
  return (factor.squaredNorm() + mean.squaredNorm() - m - log_determinant) / 2;
}

std::uint64_t Point::checksum() const {
  std::uint64_t hash = hash_bytes(bytes_of(theta), std::bit_cast<std::uint64_t>(jitter));
  for (const Whitened& latent : q)
    hash = hash_bytes(bytes_of(latent.factor), hash_bytes(bytes_of(latent.mean), hash));
  return hash;
}

Blocks Point::save() const {
  Blocks blocks;
  blocks.set("theta", theta);
  blocks.set("jitter", jitter);
  blocks.set("nugget", nugget);
  for (std::size_t k = 0; k < q.size(); ++k) blocks.nest(fmt::format("q/{}", k), save_fields(q[k]));
  return blocks;
}

Point Point::load(const Blocks& blocks) {
  Point point{
      blocks.get<Vector>("theta"), {}, blocks.get<double>("jitter"), blocks.get<Vector>("nugget")};
  for (const Blocks& latent : blocks.numbered("q"))
    point.q.push_back(load_fields<Whitened>(latent));
  return point;
}

}  // namespace shardgp
