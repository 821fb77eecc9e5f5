#pragma once

#include "options/option.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// Which table a model is trained on, and how its columns are used.
struct DataOptions {
  TableFiles files;
  Names targets;
  Names features;
  Names ignore;
  Names categorical;
  Names transforms;
  bool standardize = true;
  std::optional<double> holdout;  ///< The share of the rows that is kept out of training.
  std::string weights = {};
  std::string offset = {};
  bool imputes = false;
  Names sphere = {};  ///< The longitude and the latitude, or nothing.
  /// If it is set, it takes the place of `holdout`, and says which of this rank's rows, by their
  /// numbers in the table, are kept out of training. They are not used for early stopping.
  std::function<bool(Index)> sets_aside = {};
};

/// Returns the options for `DataOptions`, except `--holdout`.
OptionTable data_options();
Option holdout_option();
DataOptions read_data_options(const OptionReader& given);

}  // namespace shardgp
