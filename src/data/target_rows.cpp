#include "data/target_rows.hpp"

#include <numeric>

namespace shardgp {
namespace {

// Returns the columns of one target's own table, and changes `columns` to their positions in it.
std::vector<Index> own_columns(Index features, TargetColumns& columns) {
  std::vector<Index> kept(features);
  std::iota(kept.begin(), kept.end(), 0);
  for (Index* place : {&columns.target, &columns.noise, &columns.offset, &columns.weight}) {
    if (*place != TargetColumns::absent) kept.push_back(std::exchange(*place, std::ssize(kept)));
  }
  return kept;
}

Chunk with_value(const Chunk& rows, const std::vector<Index>& kept, Index target) {
  Chunk own{{}, rows.weight, rows.number};
  own.cells.shape(std::ssize(kept), rows.count()) = (*rows.cells)(kept, Eigen::indexing::all);
  own.keep([&](Index i) { return !std::isnan(own.cells(target, i)); });
  return own;
}

}  // namespace

void with_values(const Chunk& rows, Index features, TargetColumns columns,
                 const std::function<void(const Chunk&, TargetColumns)>& visit) {
  if (rows.count() == 0) return;
  if (!(*rows.cells).row(columns.target).hasNaN()) return visit(rows, columns);
  const Chunk own = rows_with_value(rows, features, columns);
  if (own.count() > 0) visit(own, columns);
}

Chunk rows_with_value(const Chunk& rows, Index features, TargetColumns& columns) {
  return with_value(rows, own_columns(features, columns), features);
}

std::shared_ptr<Shard> rows_with_value(const Shard& shard, Index features, TargetColumns& columns,
                                       const Storage& storage, Team& team) {
  const std::vector<Index> kept = own_columns(features, columns);
  auto own = std::make_shared<Shard>(std::ssize(kept), shard.range().count, storage, team);
  for_each_chunk(shard, team,
                 [&](const Chunk& rows) { own->add(*with_value(rows, kept, features).cells); });
  own->seal(team);
  return own;
}

}  // namespace shardgp
