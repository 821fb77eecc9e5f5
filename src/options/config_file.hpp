#pragma once

#include "files/file.hpp"
#include "options/option.hpp"

namespace shardgp {

OptionMap read_config(const Path& path, const OptionTable& table);

/// The first words of a config file that a run has written.
constexpr std::string_view config_heading = "# The options of this run, as ShardGP";
/// The key with which the config file of an updated run names the earlier run.
constexpr const char* earlier_run_key = "model";

/// Returns the text of a config file that repeats the job, with every option written out.
std::string config_text(const OptionMap& given, const OptionTable& table);

}  // namespace shardgp
