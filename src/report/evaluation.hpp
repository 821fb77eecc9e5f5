#pragma once

#include "analysis/table_scores.hpp"
#include "options/option.hpp"
#include "shardgp/analysis.hpp"

namespace shardgp {

struct EvaluationOptions {
  TableFiles files;
  bool held_out = false;
  std::string report;  ///< The path of the HTML report, or empty for none.
};

Option report_option();
OptionTable evaluation_options();
EvaluationOptions read_evaluation_options(const OptionReader& given);

/// Scores a model on `source`, or on the options' files if `source` is null. Also writes the report
/// if the options ask for one. Collective.
Evaluation evaluate_table(const LoadedModel& model, const EvaluationOptions& options,
                          const Context& context, const Notify& warn,
                          std::unique_ptr<Source> source = nullptr);

/// Gives each target's scores their verdict, and writes the report unless `report_path` is empty.
/// `method` tells the report's reader which rows were trained on and scored. Collective.
Evaluation present_scores(const LoadedModel& model, const TableScores& scored,
                          const std::string& report_path, const std::string& method,
                          const Context& context);

}  // namespace shardgp
