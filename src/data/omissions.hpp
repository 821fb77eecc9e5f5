#pragma once

#include "data/options.hpp"

/// Telling the user about the parts of a file that are not read.
namespace shardgp {

/// Throws with the cause, if `name` is a column that cannot be read. `user` is what asks for it.
void refuse_if_unreadable(const Table& table, const std::string& name, const char* user);

/// Returns the `items` of a list of columns, without those that name only unreadable columns.
Names readable_items(const Table& table, Names items);

/// Throws if no target is named, and the last column might be one that cannot be read.
void refuse_unreadable_default_target(const Table& table, const DataOptions& options);

/// Returns a sentence for each skipped part of the table's files, unreadable columns included.
Names left_out(const Table& table);

/// Gives the first few `warnings`, and says how many more there are.
void warn_of_some(const Names& warnings, const Notify& warn);

/// Reports what training leaves out without having been told to. Call it once the rows are counted.
void announce_omissions(const Table& table, const DataOptions& options, const Notify& notice,
                        const Notify& warn);

}  // namespace shardgp
