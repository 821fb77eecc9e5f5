#pragma once

#include "core/json.hpp"
#include "tables/table.hpp"

namespace shardgp {

/// What a table holds and how it is read, as `inspect` shows it. Collective.
Json survey_table(const TableFiles& files, Team& team);

}  // namespace shardgp
