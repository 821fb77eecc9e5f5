#include "data/options.hpp"
#include "options/table_options.hpp"

namespace shardgp {

OptionTable data_options() {
  using enum Option::Scope;
  using enum Option::Form;
  const OptionTable columns = {
      {"data", "FILE...", "", kept, paths, "The training table: one or more CSV or HDF5 files."},
      {"target", "A,B", "", kept, list,
       "The columns to predict, by name or by number from 1. By default, the last column."},
      {"features", "A,B", "", kept, list,
       "The columns to predict from. By default, all other columns."},
      {"ignore", "A,B", "", kept, list, "Columns to leave out."},
      {"categorical", "A,B", "", model, list,
       "Columns to treat as categories, even if they hold numbers."},
      {"transform", "none|log", "none", model, list,
       "With log, model the logarithm of a positive target. Give one word, or one per target."},
      {"standardize", "true|false", "true", model, value,
       "Whether to centre and scale the columns internally."}};
  return concatenate({with_topic("Using the columns", columns), reading_options()});
}

Option holdout_option() {
  return {"holdout",
          "FRACTION",
          "none",
          Option::Scope::model,
          Option::Form::value,
          "Keep this share of the rows out of training, and use them for validation."};
}

DataOptions read_data_options(const OptionReader& given) {
  return {.files = read_table_files(given),
          .targets = given("target").list(),
          .features = given("features").list(),
          .ignore = given("ignore").list(),
          .categorical = given("categorical").list(),
          .transforms = given("transform").choices({"none", "log"}),
          .standardize = given("standardize").flag(),
          .holdout = given("holdout").number_or_auto(0.9)};
}

}  // namespace shardgp
