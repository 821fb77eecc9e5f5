#pragma once

#include "options/option.hpp"
#include "update/update.hpp"

namespace shardgp {

/// The options of `update`, but for the model.
OptionTable update_options();

/// Adds the rows of `source` or, if that is null, of the files in the options. If those name a
/// folder, it writes the result there as a run. Collective.
UpdatedModel run_update(const LoadedModel& model, const OptionMap& given, const Context& context,
                        const Notify& warn, std::unique_ptr<Source> source = nullptr);

}  // namespace shardgp
