#include "sweep/race.hpp"

#include <gtest/gtest.h>

namespace shardgp::test {
namespace {

// The NLPDs and the RMSE of each candidate's trials.
struct Course {
  Candidate candidate;
  std::vector<double> nlpds;
  double rmse = 1;
  double seconds = 1;
};

// Runs a race that is saved and loaded before each trial, and counts each candidate's trials.
Race run_race(const std::vector<Course>& courses, std::map<std::string, int>& counts) {
  std::vector<Candidate> candidates;
  candidates.reserve(courses.size());
  for (const Course& course : courses) candidates.push_back(course.candidate);
  Race race(candidates, 2500);
  for (; Race::Entrant* next = race.next(); race = Race::load(race.save())) {
    const Course& own = *std::ranges::find(courses, next->candidate.name,
                                           [](const Course& c) { return c.candidate.name; });
    next->trials.push_back({.steps = next->next_steps(),
                            .nlpd = own.nlpds.at(counts[own.candidate.name]++),
                            .rmse = own.rmse,
                            .seconds = own.seconds,
                            .is_final = own.candidate.first_steps == 0});
  }
  return race;
}

TEST(Races, ASlowStarterOvertakesAndTheHopelessAreDroppedEarly) {
  std::map<std::string, int> counts;
  const Race race = run_race({{{"auto", {}, 100, true}, {1.0, 0.99}},
                              {{"quick", {}, 0}, {0.0}},
                              {{"poor", {}, 100}, {0.9}},
                              {{"slow", {}, 100, true, true}, {2.0, 0.8, 0.1, -0.3, -0.5}}},
                             counts);
  EXPECT_EQ(counts,
            (std::map<std::string, int>{{"auto", 2}, {"quick", 1}, {"poor", 1}, {"slow", 5}}));
  EXPECT_EQ(race.leader().candidate.name, "slow");
  EXPECT_EQ(race.final_steps(), 3200);
  EXPECT_EQ(race.ranking()[1]["candidate"], "quick");
}

TEST(Races, AutoStaysUnlessAnotherIsClearlyBetterAndInNothingWorse) {
  std::map<std::string, int> counts;
  const Race race = run_race(
      {{{"auto", {}, 0}, {1.0}}, {{"lucky", {}, 0}, {0.985}}, {{"lopsided", {}, 0}, {0.5}, 1.1}},
      counts);
  EXPECT_EQ(race.leader().candidate.name, "auto");
  EXPECT_EQ(race.final_steps(), std::nullopt);
}

TEST(Races, AWinnerThatOverfitsKeepsItsBestSteps) {
  std::map<std::string, int> counts;
  const Race race = run_race(
      {{{"auto", {}, 0}, {1.0}}, {{"deep", {}, 100, true, true}, {0.8, 0.5, 0.6}}}, counts);
  EXPECT_EQ(race.final_steps(), 200);
}

TEST(Races, ALeaderWithoutARivalIsNotTriedFurther) {
  std::map<std::string, int> counts;
  const Race race = run_race({{{"auto", {}, 0}, {2.0}},
                              {{"log", {}, 0}, {2.1}},
                              {{"more-log", {}, 0, false, false, "log"}, {0.5}},
                              {{"deep", {}, 100, true}, {1.0, 0.5}}},
                             counts);
  EXPECT_EQ(counts, (std::map<std::string, int>{{"auto", 1}, {"log", 1}, {"deep", 1}}));
  EXPECT_EQ(race.final_steps(), std::nullopt);
}

TEST(Races, ASpikeOnOneValueDoesNotOutweighLargeErrors) {
  const TrialResult sound{.nlpd = 2.1, .rmse = 2.2};
  EXPECT_LT(sound.score(), (TrialResult{.nlpd = -1.5, .rmse = 5.2}.score()));
  EXPECT_GT(sound.score(), (TrialResult{.nlpd = -1.5, .rmse = 2.3}.score()));
}

TEST(Races, ACostlyChallengerGoesOnIfItIsAboutToLead) {
  std::map<std::string, int> counts;
  const Race race =
      run_race({{{"auto", {}, 0}, {0.0}}, {{"deep", {}, 100, true}, {3, 1, -0.5}, 1, 40}}, counts);
  EXPECT_EQ(race.leader().candidate.name, "deep");
}

TEST(Races, ACostlyChallengerStopsAtTheAllowance) {
  std::map<std::string, int> counts;
  const Race race = run_race(
      {{{"auto", {}, 0}, {0.0}}, {{"deep", {}, 100, true}, {3, 2, 1, 0.5, 0.2}, 1, 40}}, counts);
  EXPECT_EQ(counts["deep"], 2);
  EXPECT_LT(race.seconds(), 160);
}

}  // namespace
}  // namespace shardgp::test
