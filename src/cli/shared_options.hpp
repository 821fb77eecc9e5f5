#pragma once

#include "analysis/loaded_model.hpp"
#include "cli/command.hpp"
#include "core/context.hpp"

namespace shardgp {

// The options that several commands have.

Option model_option();
Option json_option();
Option flag_option(const std::string& name, const std::string& help);
Option data_option(const std::string& help);
Option out_option(
    const std::string& help = "The table to write: .csv, .csv.gz, .h5 or .nc, as its name says.");

/// Adds `--config` to a job's options, under the same heading as the first option.
OptionTable with_config(OptionTable table);

/// Merges the options from the command line with those of any config file. The command line wins,
/// but the file's values must still pass `check`. Collective.
OptionMap values_with_config(const Invocation& call, const OptionTable& table,
                             const std::function<void(const OptionMap&)>& check);
/// Does the same for a job, and refuses one without `--out`.
OptionMap job_option_values(const Invocation& call, const OptionTable& table,
                            const std::function<void(const OptionMap&)>& check);

/// Reads `--threads` and any `--seed`, and checks the launch against them. Collective.
Context context_of(const Invocation& call);
/// Opens the model that `--model` names. Collective.
LoadedModel open_model(const Invocation& call);

/// Prints how much was written to `--out`, unless that is the standard output itself.
void say_written(const Invocation& call, Index count, const char* noun, const char* of_what = "");

}  // namespace shardgp
