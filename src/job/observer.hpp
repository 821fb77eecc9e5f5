#pragma once

#include "core/errors.hpp"
#include "job/step_status.hpp"

namespace shardgp {

/// How training talks to its user. These are called on every rank.
struct Observer {
  Notify notice = [](const std::string&) {};
  Notify warn = [](const std::string&) {};
  std::function<void(const StepRecord&)> progress = [](const StepRecord&) {};
};

}  // namespace shardgp
