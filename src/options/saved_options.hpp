#pragma once

#include "options/option.hpp"

namespace shardgp {

/// `given` with its paths made absolute and all defaults filled in.
OptionMap resolve(const OptionMap& given, const OptionTable& table);

/// The files that a job with these options reads. They exclude the model of `--init-from`, which a
/// run may replace.
Names input_files(const OptionMap& given, const OptionTable& table);

/// The options that a checkpoint keeps.
StateDict save_options(const OptionMap& given, const OptionTable& table);

/// Adds a checkpoint's `saved` options to those `given`. Refuses a change to the model, with
/// `remedy` as the advice.
OptionMap resume_options(OptionMap given, const StateDict& saved, const OptionTable& table,
                         const char* remedy);

/// Sets an option to the value that `owner`, an earlier run or model, had. Refuses another value in
/// `given`.
void keep_earlier_value(OptionMap& given, const Option& option, const std::string& earlier,
                        const char* owner, const char* remedy);

}  // namespace shardgp
