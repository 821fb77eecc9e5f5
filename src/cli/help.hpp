#pragma once

#include "cli/command.hpp"

namespace shardgp {

/// Returns the text of `shardgp --help`. Like all help, it fits into 80 columns.
std::string overview(const std::vector<Command>& commands);

/// Returns the text of `shardgp COMMAND --help`.
std::string help_text(const Command& command);

/// An option's help, followed by its default.
std::string explanation(const Option& option);

/// A command's options, grouped by topic in the order in which the topics first appear.
std::vector<OptionTable> by_topic(const Command& command);

/// Returns `start` followed by `text`, which is wrapped into lines that begin at column `indent`.
std::string wrapped(const std::string& start, const std::string& text, std::size_t indent);

}  // namespace shardgp
