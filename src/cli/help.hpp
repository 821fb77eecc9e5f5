#pragma once

#include "cli/command.hpp"

namespace shardgp {

/// What `shardgp --help` prints. Like all help, it fits into 80 columns.
std::string overview(const std::vector<Command>& commands);

/// What `shardgp COMMAND --help` prints.
std::string help_text(const Command& command);

/// An option's help, followed by its default.
std::string explanation(const Option& option);

/// A command's options, grouped by topic in the order in which the topics first appear.
std::vector<OptionTable> by_topic(const Command& command);

/// `start`, and then `text` broken into lines, each of which is indented to the column `indent`.
std::string wrapped(const std::string& start, const std::string& text, std::size_t indent);

}  // namespace shardgp
