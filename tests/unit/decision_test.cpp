#include <gtest/gtest.h>

#include <numbers>

#include "decisions/acquisitions.hpp"
#include "decisions/multistart.hpp"
#include "support/numbers.hpp"

namespace shardgp::test {
namespace {

// With t = z + ε, the expectation is φ(z) ∫ t exp(zt − t²/2) dt over t > 0.
TEST(Improvement, ItsLogarithmIsThatOfTheIntegralFarIntoTheTail) {
  for (const double z : {3.0, 0.0, -5.0, -29.9, -30.1, -1e4}) {
    const double step = 1e-4 / std::max(1.0, -z / 4);
    const Eigen::ArrayXd t = step * Eigen::ArrayXd::LinSpaced(150'000, 0.5, 149'999.5);
    const double integral = step * (t * (z * t - t * t / 2).exp()).sum();
    EXPECT_NEAR(log_improvement(z),
                std::log(integral / std::sqrt(2 * std::numbers::pi)) - z * z / 2, 1e-7)
        << z;
  }
}

TEST(AllowedRanges, TheirProbabilityIsAccurateInBothTails) {
  const LatentMarginals at(Vector{{0.0, -19.0, 21.0, 101.0}}, Vector::Ones(4));
  const Vector found = AllowedRange{0, -1, 3}.log_probability(at);
  EXPECT_NEAR(std::exp(found[0]), (std::erf(3 / std::sqrt(2)) + std::erf(1 / std::sqrt(2))) / 2,
              1e-14);
  EXPECT_NEAR(found[1], std::log(std::erfc(18 / std::sqrt(2)) / 2), 1e-10);
  EXPECT_DOUBLE_EQ(found[1], found[2]);
  EXPECT_NEAR(found[3], -98 * 98 / 2.0 - std::log(98 * std::sqrt(2 * std::numbers::pi)), 1e-3);
}

TEST(SobolPoints, APartOfASequenceIsThatOfTheWhole) {
  const KeyedRandom random(1, Stream::decisions);
  const Matrix whole = sobol_points(3, {0, 64}, random, 2);
  EXPECT_EQ(sobol_points(3, {1, 5}, random, 2), whole.middleCols(1, 5));
  EXPECT_EQ(sobol_points(3, {37, 27}, random, 2), whole.rightCols(27));
  EXPECT_EQ((whole.array() < 0.25).count(), 3 * 16);
}

// The minimum of this function of many valleys is at 0, and that within the constraint on its edge.
TEST(Multistart, FindsTheLowestValleyWithinAConstraint) {
  InputSpace space;
  for (const char* name : {"a", "b"}) {
    space.add("", {name, Input::Kind::number, {}});
    space.set("", space.size() - 1, "uniform", -2.2, 3, {});
  }
  const auto evaluate = [](const Chunk& rows) {
    const Eigen::ArrayXXd x = *rows.cells;
    Matrix criteria(rows.count(), 2);
    criteria.col(0) = (x.square() - 3 * (2 * std::numbers::pi * x).cos()).colwise().sum();
    criteria.col(1) = 0.1 - x.row(0);
    return criteria;
  };
  Reducer alone;
  Team team(alone);
  const LocalOptimum best =
      search_from_many_starts({space, evaluate, 1}, {}, {team}, [](const std::string&) {}).front();
  EXPECT_EQ(best.violation, 0);
  EXPECT_TRUE(is_close(*space.rows_at(best.point).cells, Vector{{0.1, 0.0}}, 1e-4));
}

}  // namespace
}  // namespace shardgp::test
