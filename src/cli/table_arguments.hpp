#pragma once

#include "cli/command.hpp"
#include "io/table.hpp"

namespace shardgp {

/// `own`, followed by the options that say how a table is read.
std::vector<Argument> table_arguments(std::vector<Argument> own);

/// The files of the argument `name`, and how to read them.
TableFiles table_files(const Invocation& call, const std::string& name = "data");

}  // namespace shardgp
