#pragma once

#include "core/team.hpp"
#include "data/sampler.hpp"
#include "series/process.hpp"
#include "sound/audio.hpp"

namespace shardgp::series {

/// The file that a command's result goes to: sound, with the means, or else a table of
/// mean,variance for each channel.
class Output {
 public:
  /// Refuses what the file cannot hold. Nothing is written yet.
  Output(const Path& path, const Names& channels, const AudioFormat& format, Index length,
         const Notify& warn);

  /// Shares the samples out among the ranks, `size` at a time. Collective.
  void write(Index size, Team& team,
             const std::function<std::vector<Estimates>(RowRange)>& each_channel);

 private:
  Index length_;
  Index width_;  // columns of one channel
  std::unique_ptr<TableWriter> writer_;
};

}  // namespace shardgp::series
