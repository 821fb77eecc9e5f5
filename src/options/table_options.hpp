#pragma once

#include "options/option.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// The options that say how a table is read. They go with `--data`.
OptionTable reading_options();

/// The files of `--data`, and how to read them. A command need not offer `--target-data` and
/// `--drop-missing`.
TableFiles read_table_files(const OptionReader& given);

}  // namespace shardgp
