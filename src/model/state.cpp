#include "model/state.hpp"

#include <bit>

#include "core/bytes.hpp"

namespace shardgp {

double WhitenedGaussian::divergence() const {
  const Index m = mean.size();
  double trace = 0;
  for (Index j = 0; j < m; ++j) trace += factor->col(j).tail(m - j).squaredNorm();
  return divergence(mean, trace, factor->diagonal());
}

double WhitenedGaussian::divergence(const Vector& mu, double trace, const Vector& diagonal) {
  const double log_determinant = 2 * diagonal.array().abs().log().sum();
  return (trace + mu.squaredNorm() - static_cast<double>(mu.size()) - log_determinant) / 2;
}

std::uint64_t ModelState::checksum() const {
  std::uint64_t hash = hash_bytes(bytes_of(theta), std::bit_cast<std::uint64_t>(jitter));
  for (const WhitenedGaussian& latent : q)
    hash = hash_bytes(bytes_of(*latent.factor), hash_bytes(bytes_of(latent.mean), hash));
  return hash;
}

StateDict ModelState::save() const {
  StateDict entries;
  entries.set("theta", theta);
  entries.set("jitter", jitter);
  entries.set("nugget", nugget);
  if (neighbours > 0) entries.set("neighbours", neighbours);
  if (paths > 0) entries.set("paths", paths);
  if (local_scale.is_used()) entries.nest("local_scale", save_fields(local_scale));
  for (std::size_t k = 0; k < q.size(); ++k)
    entries.nest(fmt::format("q/{}", k), save_fields(q[k]));
  return entries;
}

ModelState ModelState::load(const StateDict& entries) {
  ModelState state{entries.get<Vector>("theta"),
                   {},
                   entries.get<double>("jitter"),
                   entries.get<Vector>("nugget")};
  if (entries.has("neighbours")) state.neighbours = entries.get<Index>("neighbours");
  if (entries.has("paths")) state.paths = entries.get<Index>("paths");
  if (entries.has("local_scale/slope"))
    state.local_scale = load_fields<LocalScale>(entries.part("local_scale"));
  for (const StateDict& latent : entries.numbered("q"))
    state.q.push_back(load_fields<WhitenedGaussian>(latent));
  return state;
}

}  // namespace shardgp
