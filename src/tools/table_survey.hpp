#pragma once

#include "core/json.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// Describes what a table holds and how it is read, for `inspect`. Collective.
Json survey_table(const TableFiles& files, Team& team);

}  // namespace shardgp
