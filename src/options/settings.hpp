#pragma once

#include "model/saved_model.hpp"
#include "options/options.hpp"

/// Where settings come from, and how those of several origins are joined.
namespace shardgp {

OptionMap read_config(const Path& path, OptionTable table = train_options());
/// How the config file of a run starts.
constexpr std::string_view config_heading = "# The options of this run, as ShardGP";
/// A config file that reruns the job.
std::string config_text(const OptionMap& resolved, OptionTable table = train_options());

/// `given` with its paths made absolute and all defaults filled in.
OptionMap resolve(const OptionMap& given, OptionTable table = train_options());

/// The tables and other files that a job with these settings reads, except the model of
/// `--init-from`, which a run may replace.
Names input_files(const OptionMap& settings, OptionTable table = train_options());

StateDict save_settings(const OptionMap& resolved, OptionTable table = train_options());
/// Adds what a checkpoint's `saved` settings say to those `given`. Refuses a change to the model.
OptionMap continue_settings(OptionMap given, const StateDict& saved,
                            OptionTable table = train_options());

/// Adds what the model of `--init-from` settles. Refuses another kernel, likelihood or mean.
OptionMap inherit_settings(OptionMap given, const SavedModel& source);

/// Refuses options that make no sense together.
void check_combination(const TrainOptions& options);

}  // namespace shardgp
