#pragma once

#include "cli/command.hpp"

namespace shardgp {

/// The arguments that several commands have.

Argument argument_of(const Option& option);
Argument model_argument(bool required = true);
Argument json_argument();
Argument table_out_argument();

/// `--config`, and all of a table.
std::vector<Argument> job_arguments(OptionTable table);
/// What those were given as. The command line wins over the config file. Refuses a job without a
/// folder.
OptionMap job_settings(const Invocation& call, OptionTable table);

/// `own`, followed by the options that say how a table is read.
std::vector<Argument> with_reading(std::vector<Argument> own);
/// The files of `--data`, and how to read them.
TableFiles table_files(const Invocation& call);

/// Says how much was written to `--out`, unless that is the standard output itself.
void say_written(const Invocation& call, Index count, const char* what);

}  // namespace shardgp
