#include "cli/command.hpp"

// The commands for long time series.
namespace shardgp {

std::vector<Command> series_commands() { return {}; }

}  // namespace shardgp
