#include <numbers>

#include "series/chain.hpp"
#include "series/gaps.hpp"
#include "series/process.hpp"
#include "series/synthesize.hpp"
#include "sound/audio.hpp"
#include "support/folder.hpp"
#include "support/numbers.hpp"
#include "support/series.hpp"

namespace shardgp::test {
namespace {

using namespace series;

// The pairs of a series, as the rows that a chain reads.
class Pairs final : public Rows {
 public:
  Pairs(const Vector& y, const Layout& layout) {
    const Index count = layout.pairs_in(y.size());
    Vector padded = Vector::Constant((count + 1) * layout.block, NAN);
    padded.head(y.size()) = y;
    chunk_.shape(layout.pair(), count);
    for (Index k = 0; k < count; ++k) {
      (*chunk_.cells).col(k) = padded.segment(k * layout.block, layout.pair());
      chunk_.weight(k) = 1;
      chunk_.number[k] = k;
    }
  }
  void rewind() override { done_ = false; }
  const Chunk* next() override { return std::exchange(done_, true) ? nullptr : &chunk_; }

 private:
  Chunk chunk_;
  bool done_ = false;
};

ObjectiveValue chain(const Vector& y, const Layout& layout, const Vector& theta,
                     Derivatives derivatives) {
  Reducer alone;
  Team team(alone);
  Pairs pairs(y, layout);
  ModelState point{theta, {}, 0, {}};
  ObjectiveValue found;
  make_chain(layout, 0, {}, team)->evaluate(point, pairs, {0, derivatives}, found);
  return found;
}

double chain_value(const Vector& y, Index block) {
  const SavedSeries model = Tones().model(block);
  return chain(y, model.layout, model.channels[0].theta, Derivatives::none).value;
}

double exact_value(const Vector& y) {
  const std::vector<Index> there = present_in(y);
  return log_normal_density(y(there), Tones().matrix(y.size())(there, there));
}

Vector with_holes(Vector y, const std::vector<RowRange>& holes) {
  for (const RowRange& hole : holes) y.segment(hole.first, hole.count).setConstant(NAN);
  return y;
}

TEST(Toeplitz, AgreesWithTheDenseInverse) {
  for (const Index n : {1, 2, 5, 64, 77}) {
    const Matrix t = Tones().matrix(n);
    const Matrix p = solve(t, Matrix::Identity(n, n));
    const Vector y = normal_matrix(n, 1, n);
    const Toeplitz inverse(t.col(0));
    EXPECT_NEAR(inverse.log_determinant(), 2 * cholesky(t).diagonal().array().log().sum(), 1e-10);
    EXPECT_TRUE(is_close(inverse.solve(y), times(p, y), 1e-11));
    EXPECT_NEAR(inverse.quadratic(y) / y.dot(times(p, y).col(0)), 1, 1e-11);
    EXPECT_TRUE(is_close(inverse.inverse_diagonal(), p.diagonal(), 1e-11));
    EXPECT_TRUE(is_close(inverse.inverse_columns({n / 2}), p.col(n / 2), 1e-11));
    Vector sums(n);
    for (Index k = 0; k < n; ++k) sums[k] = p.diagonal(k).sum();
    EXPECT_TRUE(is_close(inverse.inverse_diagonal_sums(), sums, 1e-11));
  }
}

TEST(Toeplitz, SaysWhenAMatrixIsIndefinite) {
  EXPECT_TRUE(std::isnan(Toeplitz(Eigen::Vector3d(1, 0.9, -0.9)).log_determinant()));
}

TEST(SeriesChain, EqualsTheExactGpWhenTwoBlocksCoverTheSeries) {
  for (const Index n : {1, 20, 33, 64}) {
    const Vector y = Tones().draw(n, 1);
    EXPECT_NEAR(chain_value(y, 32), exact_value(y), 1e-9) << n;
  }
  const Vector holed = with_holes(Tones().draw(64, 2), {{0, 3}, {10, 1}, {28, 9}, {62, 2}});
  EXPECT_NEAR(chain_value(holed, 32), exact_value(holed), 1e-9);
}

TEST(SeriesChain, ApproachesTheExactGpAsBlocksGrow) {
  std::vector<Vector> draws;
  std::vector<double> exact;
  for (int seed = 0; seed < 4; ++seed)
    exact.push_back(exact_value(draws.emplace_back(Tones().draw(300, seed))));
  double before = INFINITY;
  for (const Index block : {2, 8, 32, 128}) {
    double error = 0;
    for (int i = 0; i < 4; ++i) error += std::abs(chain_value(draws[i], block) - exact[i]) / 4;
    EXPECT_LT(error, before / 2) << block;
    before = error;
  }
  EXPECT_LT(before, 1e-3);
}

TEST(SeriesChain, HasTheGradientOfItsValue) {
  const SavedSeries model = Tones().model(16);
  const Vector theta = model.channels[0].theta + 0.2 * normal_matrix(7, 1, 3);
  const Vector whole = Tones().draw(107, 4);
  for (const Vector& y : {whole, with_holes(whole, {{0, 2}, {7, 1}, {14, 5}, {40, 37}, {90, 1}})}) {
    const auto value = [&](const Vector& at) {
      return chain(y, model.layout, at, Derivatives::none).value;
    };
    const ObjectiveValue found = chain(y, model.layout, theta, Derivatives::all);
    EXPECT_NEAR(found.value, value(theta), 1e-9);
    EXPECT_TRUE(is_gradient_of(found.gradient, value, theta));
  }
}

TEST(SeriesProcess, GivesTheExactPosteriorOfTheSignal) {
  const Vector whole = Tones().draw(50, 5);
  for (const Vector& y : {whole, with_holes(whole, {{0, 4}, {20, 11}, {35, 1}, {49, 1}})}) {
    const series::Estimates found = Process(Tones().matrix(50).col(0)).posterior(y, Tones().noise);
    const series::Estimates exact = Tones().signal(y);
    EXPECT_TRUE(is_close(found.mean, exact.mean, 1e-10));
    EXPECT_TRUE(is_close(found.variance, exact.variance, 1e-10));
  }
}

TEST(SeriesSynthesis, HasTheModelsCovarianceAndNoJoins) {
  Synthesizer source(Tones().model(32), 0, 7);
  const Index segment = source.segment_length();
  const Index n = 40 * segment;
  const Vector y = source.draw({0, n});
  const Vector covariance = Tones().matrix(40).col(0);
  for (Index lag = 0; lag < 40; ++lag)
    EXPECT_NEAR(y.head(n - lag).dot(y.tail(n - lag)) / n, covariance[lag], 0.04) << lag;

  // A click would be a sample that those before it fail to predict.
  const Matrix factor = cholesky(Tones().matrix(64));
  double squares = 0;
  for (Index join = segment; join < n; join += segment) {
    const Vector innovations =
        factor.triangularView<Eigen::Lower>().solve(y.segment(join - 60, 64));
    squares += innovations.tail(4).squaredNorm() / (4 * 39);
  }
  EXPECT_NEAR(squares, 1, 0.35);
  EXPECT_EQ(source.draw({segment - 5, 11}), y.segment(segment - 5, 11));
}

TEST(SeriesGaps, AreJoinedAndFound) {
  const Gaps gaps({{30, 5}, {10, 10}, {12, 2}, {20, 3}, {25, 0}, {33, 7}});
  const auto text = [](const auto& runs) {
    std::string all;
    for (const RowRange& run : runs) all += fmt::format("[{},{})", run.first, run.end());
    return all;
  };
  EXPECT_EQ(text(gaps.runs()), "[10,23)[30,40)");
  EXPECT_EQ(text(gaps.within({23, 7})), "");
  EXPECT_EQ(text(gaps.within({22, 9})), "[10,23)[30,40)");
  EXPECT_EQ(text(gaps.around({5, 30})), "[5,10)[23,30)");
  EXPECT_EQ(text(gaps.around({11, 31})), "[23,30)[40,42)");
}

class Audio : public InFolder {};

TEST_F(Audio, KeepsEverySampleAtEachDepth) {
  for (const char* path : {"a.wav", "a.FLAC", "a.aiff"}) {
    for (const int depth : {8, 16, 24}) {
      const double full = std::ldexp(1.0, depth - 1);
      Matrix samples = (full * (2 * uniform_matrix(300, 2, depth).array() - 1)).floor() / full;
      samples.row(0) << -1, 1 - 1 / full;
      write_sound(path, samples, 44'100, depth);
      EXPECT_EQ(read_sound(path), samples) << path << depth;
      EXPECT_EQ(AudioReader(path, {}).format().depth, depth);
    }
  }
  const Matrix loud = 3 * normal_matrix(300, 1, 0);
  write_sound("a.wav", loud, 8000, AudioFormat::float64);
  EXPECT_EQ(read_sound("a.wav"), loud);
}

TEST_F(Audio, ClipsWhatIntegersCannotHoldAndSaysSo) {
  EXPECT_TRUE(mentions(write_sound("a.wav", Eigen::Vector3d(2, 0.5, -7), 8000, 16), {"2 samples"}));
  EXPECT_EQ(read_sound("a.wav"), Matrix(Eigen::Vector3d(32767.0 / 32768, 0.5, -1)));
}

}  // namespace
}  // namespace shardgp::test
