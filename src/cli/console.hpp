#pragma once

#include <cstdio>
#include <string>

#include "core/errors.hpp"

namespace shardgp {

/// Writes to standard output and standard error. Only one rank's console prints anything.
class Console {
 public:
  explicit Console(bool prints) : prints_(prints) {}

  void print(const std::string& text) const { write(stdout, text); }
  void say(const std::string& line) const { write(stdout, line + '\n'); }
  void warn(const std::string& line) const { write(stderr, "shardgp: warning: " + line + '\n'); }
  void error(const std::string& line) const { write(stderr, "shardgp: error: " + line + '\n'); }

  [[nodiscard]] Notify notices() const {
    return [this](const std::string& line) { say(line); };
  }
  [[nodiscard]] Notify warnings() const {
    return [this](const std::string& line) { warn(line); };
  }

  /// These lines go to standard error, so that they never mix with a result.
  [[nodiscard]] Notify progress() const {
    return [this](const std::string& line) { write(stderr, line + '\n'); };
  }

 private:
  // Write errors are ignored, so that a log that cannot be written does not end the job.
  void write(std::FILE* stream, const std::string& text) const {
    if (!prints_) return;
    std::ignore = std::fputs(text.c_str(), stream);
    std::ignore = std::fflush(stream);
  }

  bool prints_;
};

}  // namespace shardgp
