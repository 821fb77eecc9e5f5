#pragma once

#include <fmt/format.h>

#include <exception>
#include <functional>
#include <string>
#include <utility>

#include "shardgp/error.hpp"

namespace shardgp {

template <class... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fault, fmt::format(format, std::forward<Args>(args)...));
}

/// Converts any exception to an `Error`.
inline Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return {Fault::internal, "out of memory; use --memory, more nodes or fewer inducing points"};
  }
  return {Fault::internal, exception.what()};
}

/// A callback that receives a message for the user. The library itself never prints.
using Notify = std::function<void(const std::string&)>;

}  // namespace shardgp
