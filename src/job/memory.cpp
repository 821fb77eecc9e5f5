#include "job/memory.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/machine.hpp"
#include "linalg/blas_threads.hpp"

namespace shardgp {
namespace {

// The memory for the program's code, its libraries and its buffers for reading.
constexpr double program_bytes = 32 << 20;
// The model may always take this much. A smaller --memory only shrinks the buffers for streaming.
constexpr double least_allowed = 64 << 20;
constexpr double least_for_rows = 1 << 20;

// The bytes that one rank needs from one node or control group.
struct Claim {
  std::uint64_t pool = 0;
  double model = 0;
  double rows = 0;
};

std::vector<Claim> all_claims(const std::vector<MemoryPool>& pools, double model, double rows,
                              Team& team) {
  std::vector<Claim> mine;
  for (const MemoryPool& pool : pools) mine.push_back({pool.identity, model, rows});
  return from_bytes<Claim>(team.concatenate(std::string(bytes_of(mine))));
}

void require_room(const MemoryPool& pool, const std::vector<Claim>& claims, const char* remedy) {
  Claim total;
  Index ranks = 0;
  for (const Claim& claim : claims) {
    if (claim.pool != pool.identity) continue;
    total.model += claim.model;
    total.rows += claim.rows;
    ++ranks;
  }
  if (total.model + total.rows <= pool.bytes) return;
  const std::string facts =
      fmt::format("{} about {} for the model and {} for the rows, and the {} has {}",
                  ranks > 1 ? fmt::format("{} ranks together need", ranks) : "the run needs",
                  size_text(total.model), size_text(total.rows),
                  pool.is_node ? "node" : "job's control group", size_text(pool.bytes));
  if (total.model <= pool.bytes)
    fail(Fault::options, "{}; stream the rows from disk with --memory, or use more nodes", facts);
  fail(Fault::options, "{}; use {}{}, or more memory", facts, remedy,
       ranks > 1 ? ", fewer ranks with more --threads" : "");
}

void require_address_space(double bytes, const char* remedy) {
  const double left = address_space_left();
  if (bytes <= left) return;
  fail(Fault::options,
       "the run needs about {} of address space on each rank, and ulimit allows {}; raise 'ulimit "
       "-v', or use {}",
       size_text(address_space_limit() - left + bytes), size_text(address_space_limit()), remedy);
}

}  // namespace

MemoryPlan plan_memory(const ResourceOptions& options, const MemoryNeed& need, Team& team,
                       Index loaded) {
  const auto held = static_cast<double>(loaded);
  const double model = program_bytes + need.model;
  MemoryPlan plan;
  double rows = need.rows;
  double allowed = INFINITY;
  if (options.memory) {
    const auto given = static_cast<double>(*options.memory);
    allowed = std::max(given, least_allowed);
    const double for_rows = std::min(given / 2, std::max(allowed - model, least_for_rows));
    plan.row_bytes = static_cast<Index>(for_rows);
    if (rows > for_rows) rows = std::max(held, std::min(for_rows, need.batches));
  }

  const std::vector<MemoryPool> pools = memory_pools();
  const std::vector<Claim> claims = all_claims(pools, model, rows, team);
  for (const Claim& claim : claims) plan.peak = std::max(plan.peak, claim.model + claim.rows);
  team.each([&] {
    if (model > allowed) {
      fail(Fault::options,
           "the model needs at least {} on a rank, and --memory allows {}; use {}, or more memory",
           size_text(model), size_text(static_cast<double>(options.memory.value_or(0))),
           need.remedy);
    }
    for (const MemoryPool& pool : pools) require_room(pool, claims, need.remedy);
    blas::reserve_address_space(options.threads);
    require_address_space(need.model + rows - held, need.remedy);
  });
  return plan;
}

}  // namespace shardgp
