#pragma once

#include "options/option.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// The options that say how a table is read. They go with `--data`.
OptionTable reading_options();
Option allow_unseen_option();

/// Returns the files of the option `name`, and how to read them. A command may leave
/// `--target-data` and `--drop-missing` out of its table.
TableFiles read_table_files(const OptionReader& given, const std::string& name = "data");

}  // namespace shardgp
