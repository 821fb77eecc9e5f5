#pragma once

#include "core/errors.hpp"
#include "job/step_status.hpp"

namespace shardgp {

/// The callbacks through which training reports to the user. They are called on every rank.
struct Observer {
  Notify notice = [](const std::string&) {};
  Notify warn = [](const std::string&) {};
  std::function<void(const StepRecord&)> progress = [](const StepRecord&) {};
};

}  // namespace shardgp
