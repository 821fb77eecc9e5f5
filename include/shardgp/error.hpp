#pragma once

#include <stdexcept>
#include <string>

namespace shardgp {

/// The kind of an error. The values are the exit codes of the `shardgp` program.
enum class Fault {
  options = 64,   ///< a bad option, or a combination that makes no sense
  data = 65,      ///< bad data, or a damaged model or checkpoint
  missing = 66,   ///< a file that is not there or cannot be opened
  internal = 70,  ///< anything else
  write = 74,     ///< a file that could not be written
};

/// The exception for bad input and failed I/O. `what()` gives the cause and how to fix it.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  [[nodiscard]] Fault fault() const noexcept { return fault_; }

 private:
  Fault fault_;
};

}  // namespace shardgp
