#pragma once

#include "analysis/kept_columns.hpp"
#include "data/model_table.hpp"

namespace shardgp {

/// Writes runs as a table with a column for each input. Call it on one rank.
void write_runs(const Path& path, const std::vector<Input>& inputs, const Chunk& runs,
                const Notify& warn);

/// Copies suggested rows of a table of candidates, with their cells as they were written.
class CandidateCopier {
 public:
  /// The columns are those that `kept` names, and then the model's inputs.
  CandidateCopier(ModelTable& candidates, const Names& kept, Path path);

  /// Call it on one rank.
  void write(const Chunk& runs, const Notify& warn);

 private:
  Path path_;
  std::vector<Input> inputs_;
  KeptColumns columns_;
};

}  // namespace shardgp
