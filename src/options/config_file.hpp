#pragma once

#include "files/file.hpp"
#include "options/option.hpp"

namespace shardgp {

OptionMap read_config(const Path& path, const OptionTable& table);

/// The first words of a run's own config file.
constexpr std::string_view config_heading = "# The options of this run, as ShardGP";

/// A config file that reruns the job, with every option written out.
std::string config_text(const OptionMap& given, const OptionTable& table);

}  // namespace shardgp
