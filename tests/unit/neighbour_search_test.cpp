#include <set>

#include "core/exact_sums.hpp"
#include "linalg/elimination.hpp"
#include "spatial/kd_tree.hpp"
#include "spatial/regions.hpp"
#include "support/toy.hpp"

namespace shardgp::test {
namespace {

// Adds a shuffled key to each point.
Matrix with_keys(const Matrix& points) {
  Matrix rows(points.rows(), points.cols() + 1);
  rows << points, Vector::NullaryExpr(points.rows(), [&](Index i) {
    return static_cast<double>(i * 7919 % points.rows());
  });
  return rows;
}

std::vector<double> keys_by_brute_force(const Matrix& rows, const Vector& query,
                                        const NeighbourRule& rule) {
  const Index d = rule.metric.size();
  std::vector<std::pair<double, double>> all;
  for (const auto row : rows.rowwise()) {
    const double distance =
        (row.head(d).transpose() - query.head(d)).cwiseProduct(rule.metric).squaredNorm();
    if ((rule.candidates == Candidates::earlier && row[d] >= query[d]) ||
        (rule.candidates == Candidates::others && row[d] == query[d]) ||
        (rule.candidates == Candidates::beyond && distance <= query[d]))
      continue;
    all.emplace_back(distance, row[d]);
  }
  std::ranges::sort(all);
  std::vector<double> keys;
  for (Index k = 0; k < std::min(rule.count, std::ssize(all)); ++k) keys.push_back(all[k].second);
  return keys;
}

// The metrics are powers of 2, so on grids all distances are exact, and the ties are true ones.
TEST(NeighbourSearch, EqualsBruteForceWithDuplicatesAndOnGrids) {
  constexpr Index n = 1200;
  const Matrix grid = Matrix::NullaryExpr(
      n, 2, [](Index i, Index c) { return static_cast<double>(c == 0 ? i % 40 : i / 40); });
  const Matrix few_places = (3 * uniform_matrix(n, 2, 1)).array().floor();
  for (const Matrix& points : {normal_matrix(n, 1, 1), normal_matrix(n, 9, 2), grid, few_places,
                               Matrix::Ones(n, 3).eval()}) {
    const Index d = points.cols();
    const Matrix rows = with_keys(points);
    KdTree tree(rows, Vector::Ones(d), 8);
    for (const double stretch : {1.0, 16.0, 0.0}) {
      NeighbourRule rule{0, {}, Vector::Ones(d)};
      rule.metric[0] = stretch;
      if (stretch > 0) tree.suit(rule.metric);
      std::vector<Neighbour> found;
      for (Index i = 0; i < 60; ++i) {
        rule.count = std::array<Index, 3>{1, 30, 2000}[i % 3];
        rule.candidates = static_cast<Candidates>(i % 4);
        Vector query = rows.row(i * 19);
        if (i % 5 == 0) query.head(d).array() += 0.5;
        if (rule.candidates == Candidates::beyond) query[d] = 1;
        tree.nearest(query.data(), rule, found);
        std::sort(found.begin(), found.end());
        std::vector<double> keys;
        for (const Neighbour& row : found) keys.push_back(tree.rows()(row.position, d));
        ASSERT_EQ(keys, keys_by_brute_force(rows, query, rule)) << d << ' ' << stretch << ' ' << i;
      }
    }
  }
}

// The queries take several rounds, and later rounds find both new rows and known ones.
TEST(NeighbourSearch, FetchesEachNeighbourOfManyQueriesOnce) {
  const Matrix rows = with_keys(uniform_matrix(1200, 2, 1));
  const Matrix table = rows.transpose();
  const NeighbourRule rule{2, {}, Vector::Ones(2)};
  Reducer alone;
  Team team(alone);
  const auto read = [&](RowRange part) -> Matrix {
    return table.middleCols(part.first, part.count);
  };
  Regions regions({table.cols(), table.rows(), read}, table, rule.metric, team);
  const Matrix queries = uniform_matrix(3, 2 * regions.queries_at_a_time(rule) + 1, 2) * 0.9;

  std::set<double> wanted;
  for (const auto query : queries.colwise()) {
    const std::vector<double> keys = keys_by_brute_force(rows, query, rule);
    wanted.insert(keys.begin(), keys.end());
  }
  const Vector fetched = regions.around(queries, rule, {team}).rows().col(2);
  EXPECT_EQ(fetched.size(), std::ssize(wanted));
  EXPECT_EQ(std::set(fetched.begin(), fetched.end()), wanted);
}

TEST(Elimination, LeavesTheSchurComplementAtEverySize) {
  Elimination matrix;
  for (const Index size : {70, 2, 3, 8, 9, 24, 33}) {
    const Matrix root = normal_matrix(size, 2 * size, size);
    const Matrix a = times(root, root.transpose());
    for (const Index count : {Index{1}, size / 2, size - 1}) {
      const Index rest = size - count;
      matrix.resize(size);
      matrix.with_padding().setConstant(NAN);
      matrix.with_padding().topLeftCorner(size, size).triangularView<Eigen::Lower>() = a;
      matrix.eliminate(count, 0);
      const Matrix solved = solve(a.topLeftCorner(count, count), a.topRightCorner(count, rest));
      const Matrix found =
          matrix.with_padding().block(count, count, rest, rest).selfadjointView<Eigen::Lower>();
      EXPECT_TRUE(is_close(
          found, a.bottomRightCorner(rest, rest) - times(a.bottomLeftCorner(rest, count), solved),
          1e-11));
      Vector last;
      matrix.solve_for_row(size - 1, count, last);
      EXPECT_TRUE(is_close(last, solved.rightCols(1), 1e-11));
    }
  }
}

TEST(Elimination, PassesOverAVariableThatRepeatsAnother) {
  Elimination matrix;
  matrix.resize(3);
  matrix.with_padding().topLeftCorner(3, 3) = Matrix{{4, 4, 2}, {4, 4, 2}, {2, 2, 3}};
  matrix.eliminate(2, 1e-15);
  EXPECT_EQ(matrix(2, 2), 2);
}

TEST(ExactSums, DoNotDependOnTheOrderOfTheirTerms) {
  const Vector terms = 1000 * normal_matrix(5000, 1, 1);
  ExactSums forward(1);
  ExactSums backward(1);
  for (const double term : terms) forward.add(0, term);
  for (const double term : terms.reverse().eval()) backward.add(0, term);
  EXPECT_EQ(forward.totals(), backward.totals());
  EXPECT_NEAR(forward.totals()[0], terms.sum(), 1e-8);
}

}  // namespace
}  // namespace shardgp::test
