#include "model/covariance.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/factorisations.hpp"

namespace shardgp {
namespace {

constexpr Index strip_width = Division::unit;

// Returns roughly the work of one column of Kmm.
double kernel_flops(const Prior& prior) {
  return static_cast<double>(prior.m * (100 + 8 * prior.d));
}

}  // namespace

// Computes some rows of Kmm, from the left edge to the diagonal.
void InducingCovariance::fill_rows(const Vector& values, RowRange rows, Workspace& work,
                                   Matrix& l) const {
  work.z.shape(rows.count, prior_.d) = prior_.z(values).middleRows(rows.first, rows.count);
  for (Index first = 0; first < rows.end(); first += strip_width) {
    const Index count = std::min(strip_width, rows.end() - first);
    prior_.kernel->cross({values, *work.z, columns(points_, first, count)},
                         work.k.shape(rows.count, count), work.kernel);
    l.block(rows.first, first, rows.count, count) = *work.k;
  }
}

bool InducingCovariance::factorise(const Vector& values, const Vector& nugget, double& jitter,
                                   Matrix& l) {
  Division division(cores_, prior_.m);
  workspaces_.resize(division.threads());
  points_ = prior_.z(values).transpose();
  Vector diagonal(prior_.m);
  prior_.kernel->diagonal({values, prior_.z(values), points_}, view(diagonal),
                          workspaces_[0].kernel);
  const double largest = diagonal.maxCoeff();
  if (nugget.size() > 0) diagonal += nugget;
  l.resize(prior_.m, prior_.m);
  while (true) {
    division.for_each_part(0, kernel_flops(prior_), [&](RowRange rows, int thread) {
      fill_rows(values, rows, workspaces_[thread], l);
    });
    l.diagonal() = diagonal.array() + jitter;
    if (cholesky(l, cores_)) return true;
    if (division.any(!std::isfinite(largest) || jitter > largest)) return false;
    jitter = next_jitter(jitter, largest);
  }
}

// `dk` holds the columns `strip` of Y, from row `top` down. Z is both arguments of the kernel.
void InducingCovariance::through_strip(const Vector& values, RowRange strip, Index top, View dk,
                                       Workspace& work) const {
  work.z.shape(dk.rows(), prior_.d) = prior_.z(values).bottomRows(dk.rows());
  const KernelInputs in{values, *work.z, columns(points_, strip.first, strip.count)};
  const KernelGradient out{work.gradient, work.dz.zeros(dk.rows(), prior_.d),
                           work.dx.zeros(prior_.d, strip.count)};
  auto on_diagonal = dk.middleRows(strip.first - top, strip.count).diagonal();
  prior_.kernel->diagonal(in, work.diagonal.shape(strip.count), work.kernel);
  *work.diagonal = on_diagonal;
  prior_.kernel->diagonal_backward(in, *work.diagonal, work.kernel, out);
  on_diagonal.setZero();
  prior_.kernel->cross(in, work.k.shape(dk.rows(), strip.count), work.kernel);
  prior_.kernel->cross_backward(in, *work.k, dk, work.kernel, out);

  View by_z = prior_.z(work.gradient);
  by_z.bottomRows(dk.rows()) += *work.dz;
  by_z.middleRows(strip.first, strip.count) += (*work.dx).transpose();
}

void InducingCovariance::backward(const Vector& values, const Weights& y, Vector& gradient) {
  const Index m = prior_.m;
  Division division(cores_, m);
  workspaces_.resize(division.threads());
  points_ = prior_.z(values).transpose();
  for (Workspace& work : workspaces_) work.gradient.setZero(gradient.size());
  const double flops = 2 * std::pow(m, 2) + kernel_flops(prior_);
  division.for_each_part(0, flops, [&](RowRange part, int thread) {
    Workspace& work = workspaces_[thread];
    y.compute(part, work.y.shape(m, part.count));
    for (Index first = part.first; first < part.end(); first += strip_width) {
      const RowRange strip{first, std::min(strip_width, part.end() - first)};
      const View whole = columns(*work.y, first - part.first, strip.count);
      if (y.is_lower) {
        work.dk.shape(m - first, strip.count) = whole.bottomRows(m - first);
        for (Index j = 1; j < strip.count; ++j) (*work.dk).col(j).head(j).setZero();
      }
      through_strip(values, strip, y.is_lower ? first : 0, y.is_lower ? *work.dk : whole, work);
    }
  });
  Vector& total = workspaces_[0].gradient;
  for (std::size_t t = 1; t < workspaces_.size(); ++t) total += workspaces_[t].gradient;
  division.sum(elements(total));
  gradient += total;
}

}  // namespace shardgp
