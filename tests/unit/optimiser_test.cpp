#include "optim/adam.hpp"
#include "optim/lbfgs.hpp"
#include "support/numbers.hpp"
#include "trainers/batch_plan.hpp"
#include "trainers/schedule.hpp"

namespace shardgp::test {
namespace {

TEST(Adam, ItsFirstStepIsTheRateUphill) {
  Vector x{{0, 0, 0}};
  const Vector gradient{{1e3, -1e5, 0}};
  Adam().ascend(elements(x), elements(gradient), 0.1);
  EXPECT_TRUE(is_close(x, Vector{{0.1, -0.1, 0}}, 1e-6));
}

TEST(Lbfgs, ClimbsRosenbrocksRidgeAndBacksOffFromNan) {
  const auto value = [](const Vector& x) {
    return x[1] > 1.3 ? NAN : -std::pow(1 - x[0], 2) - 100 * std::pow(x[1] - x[0] * x[0], 2);
  };
  const auto gradient = [](const Vector& x) {
    const double gap = x[1] - x[0] * x[0];
    return Vector{{2 * (1 - x[0]) + 400 * x[0] * gap, -200 * gap}};
  };
  Vector x{{-1.2, 1}};
  Lbfgs memory;
  for (int step = 0; step < 60; ++step) {
    const Vector direction = memory.direction(gradient(x));
    Vector trial;
    Vector best = x;
    const auto probe = [&](double length) -> Probe {
      trial = x + length * direction;
      return {length, value(trial), direction.dot(gradient(trial))};
    };
    if (!line_search(probe(0), 1, 100, probe, [&] { best = trial; })) break;
    ASSERT_GT(value(best), value(x));
    memory.remember(best - x, gradient(x) - gradient(best));
    x = best;
  }
  EXPECT_TRUE(is_close(x, Vector::Ones(2), 1e-8));
}

TEST(Schedule, FallsOverTheSecondHalfOfASetNumberOfSteps) {
  const Schedule schedule;
  EXPECT_EQ(schedule.factor(500, 1000), 1);
  EXPECT_EQ(schedule.factor(750, 1000), 0.5);
  EXPECT_EQ(schedule.factor(750, 2000), 1);
}

TEST(Schedule, EndsSoonerWithLargerBatches) {
  const auto end_with = [](double abundance) {
    Schedule schedule;
    schedule.hasten(abundance);
    for (Index step = 0; !schedule.last_step({}); ++step) schedule.observe(step, 1);
    return schedule.last_step({});
  };
  EXPECT_EQ(end_with(1), 5 * 100 + 500);
  EXPECT_EQ(end_with(4), 5 * 50 + 500);
}

TEST(BatchPlan, OnlyAScaledBatchDependsOnTheCores) {
  const BatchNeeds needs{.rows = 1'000'000, .inducing = 256, .is_conjugate = true};
  const auto plan = [&](bool scales, Index cores) {
    OptimizerOptions options;
    options.scales_batch = scales;
    options.workers = {cores};
    return plan_batches(options, needs);
  };
  EXPECT_EQ(plan(false, 1).first, 1024);
  EXPECT_EQ(plan(false, 4096).first, 1024);
  EXPECT_TRUE(plan(true, 4).grows);
  EXPECT_EQ(plan(true, 64).first, 64 * 512);
  EXPECT_FALSE(plan(true, 64).grows || plan(true, 64).is_quasi_newton);
  EXPECT_EQ(plan(true, 1024).first, needs.rows);
  EXPECT_TRUE(plan(true, 1024).is_quasi_newton);
  OptimizerOptions all_rows;
  all_rows.batch_size = needs.rows;
  EXPECT_FALSE(plan_of_format_1(all_rows, needs).is_quasi_newton);
}

TEST(Schedule, FallsOnlyOnceTheObjectiveHasLevelledOff) {
  Schedule schedule;
  Index step = 0;
  for (; !schedule.last_step({}); ++step)
    schedule.observe(step, std::min(1.0, 1e-3 * static_cast<double>(step)));
  EXPECT_GT(step, 1000);
  EXPECT_LT(step, 2000);
  EXPECT_EQ(schedule.factor(step, {}), 1);
  EXPECT_LT(schedule.factor(schedule.last_step({}).value_or(0) - 1, {}), 0.01);
}

}  // namespace
}  // namespace shardgp::test
