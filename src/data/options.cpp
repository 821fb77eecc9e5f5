#include "data/options.hpp"
#include "options/table_options.hpp"

namespace shardgp {

OptionTable data_options() {
  using enum Option::Scope;
  using enum Option::Form;
  const OptionTable columns = {
      {"data", "FILE...", "", kept, paths,
       "The training table: one or more CSV, HDF5, NetCDF or .npy files."},
      {"target", "A,B", "", kept, list,
       "The columns to predict, by name or by number from 1. By default, the last column. Every "
       "list of columns may have ranges, such as y1:y9, and patterns, such as 'y*'."},
      {"features", "A,B", "", kept, list,
       "The columns to predict from. By default, all other columns."},
      {"ignore", "A,B", "", kept, list, "Columns to leave out."},
      {"categorical", "A,B", "", model, list,
       "Columns to treat as categories, even if they hold numbers."},
      {"sphere", "LON,LAT", "", model, list,
       "These two inputs are a longitude and a latitude in degrees. Distances are then those on a "
       "globe, with no seam at the date line."},
      {"weights", "COLUMN", "", model, value,
       "How much each row counts in training. A weight of 3 is the same as three copies of the "
       "row."},
      {"offset", "COLUMN", "", model, value,
       "A known term that is added to the latent function, such as the log exposure of a count."},
      {"impute", "", "false", model, flag,
       "Keep rows with missing inputs. A missing category becomes a level. A missing number "
       "becomes its column's mean, and an extra feature marks it."},
      {"transform", "none|log", "none", model, list,
       "With log, model the logarithm of a positive target. Give one word, or one per target."},
      {"standardize", "true|false", "true", model, value,
       "Whether to centre and scale the columns internally."}};
  return concatenate(
      {with_topic("Using the columns", columns), reading_options(), {allow_unseen_option()}});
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
          .holdout = given("holdout").number_or_auto(0.9),
          .weights = given("weights").text(),
          .offset = given("offset").text(),
          .imputes = given("impute").flag(),
          .sphere = given("sphere").list()};
}

}  // namespace shardgp
