#include "model/basis.hpp"

#include "linalg/blas.hpp"

namespace shardgp {
namespace {

using blas::Op;

// A row's empty cells may raise the variance of the estimate of a score by at most this factor.
constexpr double most_inflation = 10;

// Calls `visit` with the name of each field of a `Target`, and with a function that finds that
// field in any target.
void for_each_target_field(const auto& visit) {
  const Target example;
  Target::fields(example, [&]<class T>(const char* name, const T& member) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      visit(std::string("targets/") + name, member, [name](auto& target, const auto& use) {
        Target::fields(target, [&](std::string_view other, auto& own) {
          if constexpr (std::is_same_v<std::remove_cvref_t<decltype(own)>, T>) {
            if (other == name) use(own);
          }
        });
      });
    }
  });
}

}  // namespace

Vector Basis::spread() const {
  return Vector::NullaryExpr(origin.size(),
                             [&](Index p) { return std::sqrt(targets[p].variance); });
}

Matrix Basis::deviations(const ConstView& cells, TargetColumns columns) const {
  Matrix result(origin.size(), cells.cols());
  for (Index i = 0; i < cells.cols(); ++i) {
    const double offset = columns.offset == TargetColumns::absent ? 0 : cells(columns.offset, i);
    for (Index p = 0; p < origin.size(); ++p) {
      const Target& target = targets[p];
      result(p, i) =
          target.encode(cells(columns.target + p, i)) - offset / target.scale - origin[p];
    }
  }
  return result;
}

// In units of each target's standard deviation the components are orthogonal, so a complete row is
// simply projected. Any other gets the posterior of probabilistic PCA (Tipping and Bishop 1999).
Matrix Basis::scores(const Matrix& deviations, bool guesses) const {
  const Vector spread = this->spread();
  const Matrix w = spread.cwiseInverse().asDiagonal() * weights;
  const Vector sizes = w.colwise().squaredNorm();
  const double noise = std::max(left_out_share(), 1e-12);
  Matrix result(size(), deviations.cols());
  for (Index i = 0; i < result.cols(); ++i) {
    const Vector y = deviations.col(i).cwiseQuotient(spread);
    const auto is_empty = y.array().isNaN();
    View out = columns(view(result), i, 1);
    blas::gemm(1, w, Op::transposed, Vector(is_empty.select(0, y)), Op::plain, 0, out);
    if (!is_empty.any()) {
      out.array() /= sizes.array();
      continue;
    }
    const Matrix seen = (!is_empty).cast<double>().matrix().asDiagonal() * w;
    Matrix l = noise * Matrix::Identity(size(), size());
    blas::gemm(1, seen, Op::transposed, seen, Op::plain, 1, view(l));
    if (!blas::cholesky(view(l))) fail(Fault::data, "the basis of the targets is not finite");
    blas::trsm(blas::Side::left, l, Op::plain, out);
    blas::trsm(blas::Side::left, l, Op::transposed, out);
    blas::invert_triangle(view(l));
    const Vector inflation = l.colwise().squaredNorm().transpose().cwiseProduct(sizes);
    if (!guesses && inflation.maxCoeff() > most_inflation) out.setConstant(NAN);
  }
  return result;
}

// There may be thousands of targets, so each of their fields is one entry for all of them.
StateDict Basis::save() const {
  StateDict entries;
  entries.set("origin", origin);
  entries.set("weights", weights);
  entries.set("left_out", left_out);
  for_each_target_field([&]<class T>(const std::string& name, const T&, const auto& with_field) {
    std::conditional_t<std::is_arithmetic_v<T>, Vector, Names> all(targets.size());
    for (std::size_t p = 0; p < targets.size(); ++p)
      with_field(targets[p], [&](const T& value) { all[p] = value; });
    entries.set(name, std::move(all));
  });
  return entries;
}

Basis Basis::load(const StateDict& entries) {
  Basis basis{{},
              entries.get<Vector>("origin"),
              entries.get<Matrix>("weights"),
              entries.get<Vector>("left_out")};
  const auto require_all = [&](Index count) {
    if (count != basis.origin.size()) fail(Fault::data, "the saved basis has the wrong size");
  };
  require_all(basis.weights.rows());
  require_all(basis.left_out.size());
  basis.targets.resize(basis.origin.size());
  for_each_target_field([&]<class T>(const std::string& name, const T&, const auto& with_field) {
    const auto& all = entries.get<std::conditional_t<std::is_arithmetic_v<T>, Vector, Names>>(name);
    require_all(std::ssize(all));
    for (std::size_t p = 0; p < basis.targets.size(); ++p)
      with_field(basis.targets[p], [&](T& value) { value = static_cast<T>(all[p]); });
  });
  return basis;
}

}  // namespace shardgp
