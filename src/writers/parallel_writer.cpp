#include "writers/parallel_writer.hpp"

#include <algorithm>

namespace shardgp {

void write_in_rounds(Index rows, Index size, Team& team, TableWriter& writer,
                     const std::function<Matrix(RowRange)>& produce,
                     const std::function<void(RowRange)>& prepare) {
  size = std::min(size, (rows + team.size() - 1) / team.size());
  team.leader([&] { writer.open(); });
  for (Index round = 0; round < rows; round += size * team.size()) {
    if (team.stopping()) throw Stopped();
    const Index first = std::min(rows, round + size * team.rank());
    const RowRange mine{first, std::min(size, rows - first)};
    if (prepare) prepare(mine);
    std::string encoded;
    team.each([&] {
      if (mine.count > 0) encoded = writer.encode(produce(mine));
    });
    const auto parts = team.gather(std::move(encoded));
    team.leader([&] {
      for (const std::string& part : parts) writer.append(part);
    });
  }
  team.leader([&] { writer.commit(); });
}

}  // namespace shardgp
