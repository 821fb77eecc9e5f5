#pragma once

#include "analysis/loaded_model.hpp"
#include "core/context.hpp"
#include "data/model_table.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {

/// The file to write, and the columns of the input that are copied into it before the results.
struct OutputFile {
  Path path;
  Names kept = {};
  /// If there is a grid, its points take the place of the input's rows.
  std::vector<GridAxis> grid = {};
};

/// Both functions below write one row for each row of `files`, in order, and return the number of
/// rows. The results of an empty row, or of one that is dropped for a missing value, are NaN. The
/// table is streamed, and shared among the ranks.

/// Writes the predictions. With `gradient`, it also writes the derivatives of the mean and the
/// variance with respect to each input that is not a category.
Index write_predictions(const LoadedModel& model, const TableFiles& files, const OutputFile& output,
                        bool gradient, const Context& context, const Notify& warn);

struct Sampling {
  static constexpr Index most_draws = 10'000;

  Index draws = 1;
  bool latent = false;  ///< Write the latent function instead of the expected observation.
};

/// Writes one column for each function sampled from the posterior (for a classifier, one per
/// class).
Index write_draws(const LoadedModel& model, const TableFiles& files, const OutputFile& output,
                  const Sampling& sampling, const Context& context, const Notify& warn);

}  // namespace shardgp
