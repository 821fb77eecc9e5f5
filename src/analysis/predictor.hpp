#pragma once

#include "io/table_writer.hpp"
#include "metrics/scores.hpp"
#include "train/model_table.hpp"

namespace shardgp {

struct Assessment {
  Index rows = 0;
  std::vector<std::pair<std::string, Figures>> targets;
};

/// Applies a saved model to tables. They are streamed, and their rows are shared among the ranks.
/// Everything here is collective.
class Predictor {
 public:
  Predictor(const Path& model, int threads, Team& team, Notify warn);

  /// Writes one row for each row of `inputs`, in order, and returns their number.
  Index predict(const TableFiles& inputs, const Path& output);
  Assessment evaluate(const TableFiles& inputs);

 private:
  [[nodiscard]] std::vector<OutputColumn> output_columns(std::vector<Words>& labels) const;

  Path source_;
  int threads_;
  Team& team_;
  Notify warn_;
  SavedModel model_;
  std::vector<std::unique_ptr<Posterior>> posteriors_;
};

}  // namespace shardgp
