#pragma once

#include <string>
#include <string_view>

/// Charts as SVG, and pages of them as HTML that needs no script and no network.
/// Every string that these classes take is plain text, and is escaped.
namespace shardgp::plot {

/// Escapes text for use between tags or inside a quoted attribute. Control characters become
/// spaces.
std::string escaped(std::string_view text);

/// Returns the number of characters in UTF-8 text.
int characters(std::string_view text);

/// Cuts `text` to at most `most` characters. If any are removed, the result ends in an ellipsis.
std::string shortened(std::string_view text, int most);

}  // namespace shardgp::plot
