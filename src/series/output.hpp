#pragma once

#include "core/team.hpp"
#include "series/operations.hpp"
#include "sound/audio.hpp"

namespace shardgp::series {

/// A command's output file. A sound file holds the means, and a table holds the columns
/// mean,variance for each channel.
class Output {
 public:
  /// Refuses what the file cannot hold. Nothing is written yet.
  Output(const Path& path, const Names& channels, const AudioFormat& format, Index length,
         const Notify& warn);

  /// The ranks share the work, and rank 0 writes. Collective.
  void write(const Signal& signal, Team& team);

 private:
  Index width_;  // columns per channel
  std::unique_ptr<TableWriter> writer_;
};

}  // namespace shardgp::series
