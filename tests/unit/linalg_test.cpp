#include <cmath>

#include "linalg/blas.hpp"
#include "linalg/factorisations.hpp"
#include "linalg/products.hpp"
#include "linalg/simd.hpp"
#include "support/numbers.hpp"

namespace shardgp::test {
namespace {

Matrix masked(const Matrix& a, Shape shape) {
  if (shape == Shape::lower) return a.triangularView<Eigen::Lower>();
  if (shape == Shape::upper) return a.triangularView<Eigen::Upper>();
  return a;
}

// Each of the seven bits of `variant` turns on one feature of the product.
void check_product(Index rows, Index depth, Index cols, unsigned variant) {
  const auto bit = [&](unsigned which) { return (variant >> which & 1U) != 0; };
  const auto operand = [&](const Matrix& stored, unsigned which) {
    const Operand plain = bit(which) ? lower(stored) : full(stored);
    return bit(which + 1) ? plain.transposed() : plain;
  };
  const Matrix a = normal_matrix(rows, depth, 1);
  const Matrix b = normal_matrix(depth, cols, 2);
  const Matrix stored_a = bit(1) ? a.transpose() : a;
  const Matrix stored_b = bit(3) ? b.transpose() : b;
  const Operand left = operand(stored_a, 0);
  const Operand right = operand(stored_b, 2);
  const Shape shape = bit(4) ? Shape::lower : Shape::full;
  Matrix c = normal_matrix(rows, cols, 3);
  const Matrix expected =
      (bit(5) ? 1 : 0) * c - 0.5 * times(masked(a, left.shape), masked(b, right.shape));
  product(-0.5, left, right, bit(5) ? onto(c, shape) : into(c, shape),
          bit(6) ? Precision::float32 : Precision::float64);
  EXPECT_TRUE(is_close(masked(c, shape), masked(expected, shape), bit(6) ? 1e-5 : 1e-13))
      << rows << " x " << depth << " x " << cols << ", variant " << variant;
}

TEST(Products, MatchThePlainProductInEveryShapeAndPrecision) {
  for (unsigned variant = 0; variant < 128; ++variant) {
    for (const Index n : {1, 5, 24, 53}) check_product(n, n, n, variant);
    if ((variant & 0b10101U) == 0) check_product(29, 600, 7, variant);
  }
  for (const unsigned variant : {0b0010101U, 0b0000111U, 0b1001101U})
    check_product(530, 530, 530, variant);
}

TEST(Products, WeightedGramTakesEitherSign) {
  const Matrix a = normal_matrix(37, 19, 1);
  const Vector mixed = normal_matrix(19, 1, 2);
  for (const Vector& h : {mixed, Vector(-mixed.cwiseAbs())}) {
    Triangle g = Triangle::of(Matrix::Ones(37, 37));
    add_weighted_gram(a, h, g, Precision::float64);
    const Matrix expected = 1 + times(a * h.asDiagonal(), a.transpose()).array();
    EXPECT_TRUE(is_close(unpacked(g), expected, 1e-13));
  }
}

TEST(Products, TriangularInverseIsAccurateForAnIllConditionedFactor) {
  const Matrix z = uniform_matrix(150, 1, 1);
  Matrix l = rbf_matrix(z, z, 1, Vector::Ones(1)) + 1e-11 * Matrix::Identity(150, 150);
  ASSERT_TRUE(shardgp::cholesky(l, Cores()));
  Matrix inverse = l;
  invert_lower(inverse, Cores());
  EXPECT_TRUE(is_close(times(masked(inverse, Shape::lower), l), Matrix::Identity(150, 150), 1e-8));
}

TEST(Products, SharedAmongThreadsMatchThePlainProduct) {
  const Matrix a = normal_matrix(203, 203, 1);
  Packed spare;
  Matrix c;
  for (const Operand& left : {full(a), lower(a), lower(a).transposed()}) {
    for (const Operand& right : {full(a), lower(a), lower(a).transposed()}) {
      const auto dense = [&](const Operand& x) {
        return masked(x.is_transposed ? a.transpose() : a, x.shape);
      };
      const Matrix expected = times(dense(left), dense(right));
      for (const Shape shape : {Shape::full, Shape::lower}) {
        product(left, right, c, shape, Cores(3), spare);
        EXPECT_TRUE(is_close(masked(c, shape), masked(expected, shape), 1e-13));
      }
    }
  }
}

TEST(Cholesky, AndTheInverseAreRightAtEverySizeOnAnyThreads) {
  for (const Index m : {1, 47, 48, 49, 193, 290}) {
    const Matrix z = normal_matrix(m, 3, 1);
    const Matrix a = rbf_matrix(z, z, 1, Vector::Ones(3)) + Matrix::Identity(m, m);
    for (const int threads : {1, 2, 5}) {
      Matrix l = a;
      l.triangularView<Eigen::StrictlyUpper>().setConstant(NAN);
      ASSERT_TRUE(shardgp::cholesky(l, Cores(threads)));
      EXPECT_TRUE(is_close(times(l, l.transpose()), a, 1e-13)) << m;
      Matrix inverse = l;
      invert_lower(inverse, Cores(threads));
      EXPECT_TRUE(is_close(times(inverse, l), Matrix::Identity(m, m), 1e-13)) << m;
    }
  }
}

TEST(Cholesky, RefusesIndefiniteAndNotFiniteMatrices) {
  Matrix indefinite{{1, 2}, {2, 1}};
  Matrix not_finite{{1, 0}, {NAN, 1}};
  EXPECT_FALSE(blas::cholesky(view(indefinite)));
  EXPECT_FALSE(blas::cholesky(view(not_finite)));
  for (const Index bad : {0, 100, 199}) {
    Matrix a = Matrix::Identity(200, 200);
    a(bad, bad) = -1;
    EXPECT_FALSE(shardgp::cholesky(a, Cores(2))) << bad;
  }
}

TEST(Simd, ExpIsAccurateToAFewUnitsInTheLastPlace) {
  const Vector x = 699 * uniform_matrix(20'003, 1, 1).array().cube();
  Vector out(x.size());
  simd::scaled_exp(x, -1, 1, view(out));
  for (Index i = 0; i < x.size(); ++i) ASSERT_NEAR(out[i] / std::exp(-x[i]), 1, 5e-16) << x[i];

  const Vector edges{{0, 800, 1e300, INFINITY, NAN}};
  out.resize(5);
  simd::scaled_exp(edges, -1, 3, view(out));
  EXPECT_EQ(out.head(4), (Vector{{3, 0, 0, 0}}));
  EXPECT_TRUE(std::isnan(out[4]));
}

TEST(Simd, DistancesAreExactForClosePairs) {
  Matrix z = 31.554 + normal_matrix(21, 3, 1).array();
  Matrix x = z.topRows(6).transpose();
  x(0, 5) += 1e-8;
  Matrix r2(21, 6);
  simd::squared_distances(z, x, view(r2));
  EXPECT_EQ(r2.diagonal().head(5), Vector::Zero(5));
  EXPECT_DOUBLE_EQ(r2(5, 5), std::pow(x(0, 5) - z(5, 0), 2));
  EXPECT_NEAR(r2(20, 2), (z.row(20) - z.row(2)).squaredNorm(), 1e-13);
}

}  // namespace
}  // namespace shardgp::test
