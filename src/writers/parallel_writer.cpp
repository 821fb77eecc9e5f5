#include "writers/parallel_writer.hpp"

#include <algorithm>

namespace shardgp {

void write_in_rounds(Index rows, Index size, Team& team, TableWriter& writer,
                     const std::function<Matrix(RowRange)>& produce) {
  size = std::min(size, (rows + team.size() - 1) / team.size());
  team.leader([&] { writer.open(); });
  for (Index round = 0; round < rows; round += size * team.size()) {
    if (team.stopping()) throw Stopped();
    std::string encoded;
    team.each([&] {
      const Index first = round + size * team.rank();
      if (first < rows) encoded = writer.encode(produce({first, std::min(size, rows - first)}));
    });
    const auto parts = team.gather(std::move(encoded));
    team.leader([&] {
      for (const std::string& part : parts) writer.append(part);
    });
  }
  team.leader([&] { writer.commit(); });
}

}  // namespace shardgp
