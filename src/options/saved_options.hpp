#pragma once

#include "options/option.hpp"

namespace shardgp {

/// Returns `given` with its paths made absolute and all defaults filled in.
OptionMap resolve(const OptionMap& given, const OptionTable& table);

/// Returns the files that a job with these options reads. The model of `--init-from` is left out,
/// because a run is allowed to replace it.
Names input_files(const OptionMap& given, const OptionTable& table);

/// Returns the options that a checkpoint stores, which are all but those for a single launch.
StateDict save_options(const OptionMap& given, const OptionTable& table);

/// Adds a checkpoint's `saved` options to those `given`. Refuses a change to an option that defines
/// the model, and ends that message with the advice in `remedy`.
OptionMap resume_options(OptionMap given, const StateDict& saved, const OptionTable& table,
                         const char* remedy);

/// Sets an option in `given` to its `earlier` value, and refuses a different value there. For the
/// message, `owner` names the run or model that had the earlier value.
void keep_earlier_value(OptionMap& given, const Option& option, const std::string& earlier,
                        const char* owner, const char* remedy);

}  // namespace shardgp
