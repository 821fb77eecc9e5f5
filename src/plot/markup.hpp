#pragma once

#include <string>
#include <string_view>

/// Charts as SVG, and pages of them as HTML that needs no script and no network.
/// Every string that these classes take is plain text, and is escaped.
namespace shardgp::plot {

/// Safe between tags and inside a quoted attribute. Control characters become spaces.
std::string escaped(std::string_view text);

/// The number of characters in UTF-8 text.
int characters(std::string_view text);

/// At most `most` characters, the last of which is an ellipsis if any are cut.
std::string shortened(std::string_view text, int most);

}  // namespace shardgp::plot
