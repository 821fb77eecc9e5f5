#pragma once

#include <array>
#include <utility>

#include "shardgp/reducer.hpp"

namespace shardgp {

enum class Phase { other, read, kernel, row_pass, allreduce, update, checkpoint };

constexpr std::array phase_names = {"other",     "read",   "kernel",    "row_pass",
                                    "allreduce", "update", "checkpoint"};

/// The seconds that one rank has spent in each phase. Each moment is counted once, towards the
/// phase of the innermost open `Scope`.
class Profile {
 public:
  explicit Profile(const Reducer& clock) : clock_(clock) {}

  class Scope {
   public:
    Scope(Profile& profile, Phase phase) : profile_(profile), outer_(profile.enter(phase)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { profile_.enter(outer_); }

   private:
    Profile& profile_;
    Phase outer_;
  };

  /// Moves time that was measured inside a thread from one phase to another.
  void reassign(double seconds, Phase from, Phase to) {
    of(from) -= seconds;
    of(to) += seconds;
  }
  void count_flops(double flops) { flops_ += flops; }
  void reset() {
    enter(current_);
    seconds_ = {};
    flops_ = 0;
  }

  [[nodiscard]] const auto& seconds() const { return seconds_; }
  /// Returns the floating-point operations counted so far in the row pass. Only the matrix products
  /// that cost O(m²) per row are counted.
  [[nodiscard]] double flops() const { return flops_; }

 private:
  double& of(Phase phase) { return seconds_[static_cast<std::size_t>(phase)]; }
  Phase enter(Phase phase) {
    const double now = clock_.now();
    of(current_) += now - std::exchange(since_, now);
    return std::exchange(current_, phase);
  }

  const Reducer& clock_;
  std::array<double, phase_names.size()> seconds_{};
  Phase current_ = Phase::other;
  double since_ = clock_.now();
  double flops_ = 0;
};

}  // namespace shardgp
