#pragma once

#include "core/json.hpp"
#include "methods/candidates.hpp"

namespace shardgp {

/// What a candidate had reached after some steps. The scores are on the held-out rows, and are
/// means over the targets.
struct TrialResult {
  Index steps = 0;
  double nlpd = 0;
  double rmse = NAN;  ///< a geometric mean; NaN for classes
  double coverage = NAN;
  double seconds = 0;  ///< of this trial alone, from start to end
  double bytes = 0;    ///< of the model's file
  double seconds_a_row = 0;
  bool is_final = false;  ///< whether more steps would change nothing
  std::string method = {};

  /// Returns the figure that ranks the candidates, in nats. Lower is better. An error that is 1%
  /// smaller counts as much as an NLPD that is 0.01 lower.
  [[nodiscard]] double score() const;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("steps", self.steps);
    field("nlpd", self.nlpd);
    field("rmse", self.rmse);
    field("coverage", self.coverage);
    field("seconds", self.seconds);
    field("bytes", self.bytes);
    field("seconds_a_row", self.seconds_a_row);
    field("is_final", self.is_final);
    field("method", self.method);
  }
};

/// The record of `--method best`: each candidate's trials so far. What to try next, and which
/// candidate wins, follow from this record alone, so a resumed race goes on as it would have.
class Race {
 public:
  struct Entrant {
    Candidate candidate;
    std::vector<TrialResult> trials = {};
    std::string refusal = {};  ///< why it cannot be trained on this table, if it cannot

    /// Returns the trial with the best score. There must be one.
    [[nodiscard]] const TrialResult& best() const;
    /// Returns by how much the last doubling of the steps lowered the score.
    [[nodiscard]] double gain() const;
    [[nodiscard]] double seconds() const;
    [[nodiscard]] Index next_steps() const { return candidate.first_steps << trials.size(); }
  };

  Race() = default;
  Race(const std::vector<Candidate>& candidates, Index held_out_rows);

  /// Returns the entrant that gets the next trial, or null if the race is over.
  [[nodiscard]] Entrant* next();
  /// Returns the entrant that would win if the race ended now.
  [[nodiscard]] const Entrant& leader() const;
  /// Returns the winner's steps on all rows, or nothing if it is to train until it converges.
  [[nodiscard]] std::optional<Index> final_steps() const;

  [[nodiscard]] bool has_result() const {
    return !entrants_.empty() && !entrants_[0].trials.empty();
  }
  [[nodiscard]] double seconds() const;
  [[nodiscard]] Index held_out_rows() const { return held_out_rows_; }
  /// Returns roughly the standard error of the difference between two models' scores.
  [[nodiscard]] double standard_error() const {
    return 1 / std::sqrt(static_cast<double>(held_out_rows_));
  }
  /// Lists the entrants that were trained, with the leader first and then by their scores.
  [[nodiscard]] Json ranking() const;

  [[nodiscard]] StateDict save() const;
  static Race load(const StateDict& entries);

  bool is_cut_short = false;  ///< whether `--max-time` has ended the trials

 private:
  [[nodiscard]] double handicap(const Entrant& entrant) const;
  [[nodiscard]] bool is_worth_starting(const Candidate& candidate) const;
  [[nodiscard]] double gap(const Entrant& entrant) const;
  /// Returns whether one more gain like its last would put the entrant in the lead.
  [[nodiscard]] bool is_about_to_lead(const Entrant& entrant) const;
  [[nodiscard]] bool goes_on(const Entrant& entrant) const;

  std::vector<Entrant> entrants_;
  Index held_out_rows_ = 0;
};

}  // namespace shardgp
