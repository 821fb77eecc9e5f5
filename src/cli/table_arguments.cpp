#include "cli/table_arguments.hpp"

namespace shardgp {

std::vector<Argument> table_arguments(std::vector<Argument> own) { return own; }

TableFiles table_files(const Invocation& call, const std::string& name) {
  return {call.value(name).list()};
}

}  // namespace shardgp
