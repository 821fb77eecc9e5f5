#include "data/stored_rows.hpp"

#include <array>

#include "data/selection.hpp"

namespace shardgp {
namespace {

ColumnSelection stored_selection(const SavedModel& model) {
  const Target& target = model.spec().target;
  return {.fields = {},
          .inputs = model.inputs,
          .targets = model.target_names(),
          .has_noise = !target.noise_column.empty(),
          .has_offset = !target.offset_column.empty(),
          .has_weights = !model.usage.weight_column.empty()};
}

[[noreturn]] void refuse_stored_rows() {
  fail(Fault::data,
       "the model is damaged: the training rows that it holds have changed; restore a "
       "copy, or train it again");
}

}  // namespace

std::shared_ptr<const LargeTable> table_of(const Shard& shard, const Team::Errand& ask) {
  const auto read = [&shard, ask](RowRange rows) {
    return matrix_from_bytes(ask(std::string(bytes_of(std::array{rows}))), shard.width());
  };
  return std::make_shared<const LargeTable>(LargeTable{shard.table_rows(), shard.width(), read});
}

std::string piece_of(const Shard& shard, const std::string& request, Team& team) {
  const RowRange wanted = from_bytes<RowRange>(request)[0];
  const Index first = std::max(wanted.first, shard.range().first);
  Matrix mine(shard.width(),
              std::max<Index>(0, std::min(wanted.end(), shard.range().end()) - first));
  team.each([&] {
    if (mine.cols() > 0) shard.read(first, view(mine));
  });
  return join(team.gather(std::string(bytes_of(mine))), "");
}

std::shared_ptr<const LargeTable> copy_of(const Shard& shard, Team& team) {
  const auto all = std::make_shared<Matrix>();
  team.each([&] { all->resize(shard.width(), shard.table_rows()); });
  const auto table = std::make_shared<const LargeTable>(LargeTable{
      all->cols(), all->rows(),
      [all](RowRange rows) -> Matrix { return all->middleCols(rows.first, rows.count); }});
  for (Index first = 0; first < table->rows; first += table->piece_rows()) {
    const RowRange rows{first, std::min(table->piece_rows(), table->rows - first)};
    std::string piece = piece_of(shard, std::string(bytes_of(std::array{rows})), team);
    team.reducer().broadcast(piece, 0);
    all->middleCols(first, rows.count) = matrix_from_bytes(piece, table->width);
  }
  return table;
}

TargetColumns stored_columns(const SavedModel& model, std::size_t target) {
  return stored_selection(model).placement(target);
}

std::unique_ptr<Shard> shard_of(const SavedModel& model, Team& team) {
  const TargetColumns last = stored_columns(model, model.targets.size() - 1);
  const Index width = 1 + std::max({last.target, last.noise, last.offset, last.weight});
  const LargeTable* table = model.training_rows.get();
  team.leader([&] {
    if (table == nullptr || table->rows != model.rows || table->width != width)
      refuse_stored_rows();
  });
  const auto share = [&](int rank) { return share_of(model.rows, team.size(), rank); };
  auto shard = std::make_unique<Shard>(width, share(team.rank()).count, Storage{}, team);
  const Index size = std::max<Index>(LargeTable{0, width, {}}.piece_rows() / team.size(), 64);
  for (Index done = 0; done * team.size() < model.rows; done += size) {
    if (team.stopping()) throw Stopped();
    std::vector<std::string> parts(team.size());
    team.leader([&] {
      for (int rank = 0; rank < team.size(); ++rank) {
        const RowRange piece{share(rank).first + done, std::min(size, share(rank).count - done)};
        if (piece.count > 0) parts[rank] = bytes_of(table->read(piece));
      }
    });
    shard->add(matrix_from_bytes(team.exchange(std::move(parts))[0], width));
  }
  shard->seal(team);
  if (shard->fingerprint() != model.fingerprint) refuse_stored_rows();
  return shard;
}

}  // namespace shardgp
