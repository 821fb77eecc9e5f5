#pragma once

#include "core/team.hpp"
#include "sources/source.hpp"

namespace shardgp {

/// Decides what a column of text in memory holds, from this rank's distinct `texts` and its number
/// of `values`. Collective.
///
/// The rules are those for a file, with one difference. The caller chose to hold the column as
/// text, so a few distinct texts, or codes of digits that repeat, are a category even if they look
/// like numbers.
Content content_of_text(const Names& texts, Index values, const ReadOptions& reading, Team& team);

}  // namespace shardgp
