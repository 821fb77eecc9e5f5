#include <barrier>
#include <thread>

#include "linalg/factorisations.hpp"
#include "support/numbers.hpp"

namespace shardgp::test {
namespace {

// A rank that is a thread. It has only `sum`, like a user's reducer from the first release.
class ThreadRank final : public Reducer {
 public:
  struct Shared {
    std::vector<std::span<double>> values;
    std::barrier<> barrier;
  };
  ThreadRank(Shared& shared, int rank) : shared_(shared), rank_(rank) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return static_cast<int>(shared_.values.size()); }
  void sum(std::span<double> values) override {
    shared_.values[rank_] = values;
    shared_.barrier.arrive_and_wait();
    Vector total = Vector::Zero(std::ssize(values));
    for (const auto part : shared_.values) total += Vector::Map(part.data(), std::ssize(part));
    shared_.barrier.arrive_and_wait();
    std::ranges::copy(total, values.begin());
  }

 private:
  Shared& shared_;
  int rank_;
};

TEST(Cores, AReducerThatOnlySumsCanShareAFactorisation) {
  constexpr int ranks = 3;
  const Matrix z = normal_matrix(150, 3, 1);
  const Matrix a = rbf_matrix(z, z, 1, Vector::Ones(3)) + Matrix::Identity(150, 150);
  ThreadRank::Shared shared{std::vector<std::span<double>>(ranks), std::barrier(ranks)};
  std::vector<Matrix> found(ranks, a);
  std::vector<std::thread> threads;
  for (int rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      ThreadRank reducer(shared, rank);
      Team team(reducer);
      const Cores cores(Context{.team = team, .group_size = 2});
      EXPECT_TRUE(shardgp::cholesky(found[rank], cores));
      invert_lower(found[rank], cores);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_TRUE(
      is_close(times(times(found[0], a), found[0].transpose()), Matrix::Identity(150, 150), 1e-12));
  EXPECT_EQ(found[1], found[0]);
  EXPECT_EQ(found[2], found[0]);
}

// The parts do no work here, so the largest model takes no time.
TEST(Cores, LongWorkLooksForAStopRequestAfterEveryFewParts) {
  constexpr Index m = 16'384;
  Index done = 0;
  Reducer alone;
  Team team(alone, [&] { return done >= m / 2; });
  const Cores cores(Context{team});
  Division division(cores, m);
  const auto count = [&](RowRange part, int /*thread*/) { done += part.count; };
  EXPECT_THROW(division.for_each_part(0, 2.0 * m * m, count), Stopped);
  EXPECT_LE(done, m / 2 + Division::widest_part);
}

// Its clock jumps by a second whenever it is read, so each piece of work fills a time slice.
struct CountingReducer final : Reducer {
  void sum(std::span<double> values) override { sizes.push_back(values.size()); }
  [[nodiscard]] double now() const override { return ++seconds; }

  std::vector<std::size_t> sizes;
  mutable double seconds = 0;
};

TEST(Team, AfterALongPassTheSumsAreSentOnlyOnce) {
  CountingReducer reducer;
  Team team(reducer);
  Vector buffer = Vector::Zero(100);
  const auto sizes_with = [&](int pieces) {
    reducer.sizes.clear();
    team.sum_after([&] { return --pieces > 0; }, [] {}, buffer);
    return reducer.sizes;
  };
  using Sizes = std::vector<std::size_t>;
  EXPECT_EQ(sizes_with(1), Sizes{100});
  sizes_with(3);
  EXPECT_EQ(sizes_with(3), (Sizes{4, 4, 4, 100}));
  sizes_with(1);
  EXPECT_EQ(sizes_with(1), Sizes{100});
}

}  // namespace
}  // namespace shardgp::test
