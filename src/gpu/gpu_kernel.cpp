#include "gpu/gpu_kernel.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace shardgp::gpu {
namespace {

using Described = KernelDescription::Kind;
using Mode = KernelValues::Mode;

Leaf::Kind leaf_kind(Described kind) {
  static const std::map<Described, Leaf::Kind> kinds = {
      {Described::rbf, Leaf::Kind::rbf},
      {Described::matern, Leaf::Kind::matern},
      {Described::rational_quadratic, Leaf::Kind::rational_quadratic},
      {Described::periodic, Leaf::Kind::periodic},
      {Described::cosine, Leaf::Kind::cosine},
      {Described::polynomial, Leaf::Kind::polynomial},
      {Described::constant, Leaf::Kind::constant},
      {Described::white, Leaf::Kind::white}};
  return kinds.at(kind);
}

std::vector<Index> all_columns(Index d) {
  std::vector<Index> columns(d);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

// Returns into how many parts to cut a sum of t terms, so that `sums` of them fill a large GPU. It
// is the same on every device, because it sets the order of summation.
Index count_parts(Index sums, Index t) {
  return std::clamp<Index>((Index{1} << 18) / sums, 1, (t + 15) / 16);
}

}  // namespace

GpuKernel::GpuKernel(Algebra algebra, const KernelDescription& description, const Vector& values,
                     Index d)
    : algebra_(std::move(algebra)), root_(make_node(description, values, all_columns(d))) {}

GpuKernel::Node GpuKernel::make_node(const KernelDescription& description, const Vector& values,
                                     const std::vector<Index>& columns) const {
  if (description.kind == Described::on_columns) {
    std::vector<Index> chosen;
    for (const Index c : description.columns) chosen.push_back(columns[c]);
    return make_node(description.parts[0], values, chosen);
  }
  Node node{description};
  for (const KernelDescription& part : std::exchange(node.own.parts, {}))
    node.parts.push_back(make_node(part, values, columns));
  if (!node.parts.empty()) return node;

  if (description.kind != Described::constant && description.kind != Described::white)
    node.own.columns = columns;
  const auto element = [&](Slice slice, Index c) {
    return slice.size > 0 ? values[slice.offset + c % slice.size] : 1;
  };
  Matrix features(Index{Leaf::row_count}, std::ssize(node.own.columns));
  for (Index c = 0; c < features.cols(); ++c) {
    features.col(c) << static_cast<double>(columns[c]), 1 / element(description.lengthscale, c),
        element(description.frequency, c);
  }
  node.features = algebra_.upload(features);
  node.leaf = {leaf_kind(description.kind), description.order, element(description.variance, 0),
               description.shape.of(values).sum(), node.features};
  return node;
}

Index GpuKernel::spare_matrices(const KernelDescription& description) {
  Index deepest = 1;
  for (const KernelDescription& part : description.parts)
    deepest = std::max(deepest, spare_matrices(part));
  return deepest + (description.kind == Described::product ? 2 : 0);
}

DeviceMatrix GpuKernel::cross(const Points& points) const {
  DeviceMatrix k = algebra_.allocate(points.z.rows, points.x.cols);
  evaluate(root_, points, Mode::set, k);
  return k;
}

void GpuKernel::evaluate(const Node& node, const Points& points, Mode mode, DeviceView out) const {
  if (node.parts.empty()) return algebra_.run(KernelValues{node.leaf, points, mode, out}, out);
  const Mode own = node.own.kind == Described::sum ? Mode::add : Mode::multiply;
  if (mode == Mode::set || mode == own) {
    evaluate(node.parts[0], points, mode, out);
    evaluate(node.parts[1], points, own, out);
    return;
  }
  // out + a b needs a matrix for a b, and out (a + b) is out a + out b.
  const DeviceMatrix other = algebra_.combine(own == Mode::add ? 1 : 0, out);
  if (own == Mode::multiply) {
    evaluate(node, points, Mode::set, other);
  } else {
    evaluate(node.parts[0], points, mode, out);
    evaluate(node.parts[1], points, mode, other);
  }
  algebra_.run(Combine{out, 1, out, 1, other}, out);
}

void GpuKernel::backward(Node& node, const Points& points, DeviceView dk) {
  if (node.parts.empty()) return through_leaf(node, points, dk);
  for (const int p : {0, 1}) {
    if (node.own.kind == Described::sum) {
      backward(node.parts[p], points, dk);
      continue;
    }
    const DeviceMatrix share = algebra_.combine(1, dk);
    evaluate(node.parts[1 - p], points, Mode::multiply, share);
    backward(node.parts[p], points, share);
  }
}

void GpuKernel::through_leaf(Node& node, const Points& points, DeviceView dk) {
  const Index m = dk.rows;
  const auto sum = [&](DeviceMatrix& total, Index width, Index tasks, const auto& operation) {
    const DeviceMatrix parts = algebra_.allocate(m * width, count_parts(m * tasks, dk.cols));
    algebra_.backend().run(operation(parts), m, tasks * parts.cols);
    const bool adds = total.size() > 0;
    if (!adds) total = algebra_.allocate(m, width);
    algebra_.backend().run(SumParts{parts, total, adds}, total.size(), 1);
  };
  const DeviceMatrix ds = algebra_.allocate(m, dk.cols);
  sum(node.slopes, KernelSlopes::sum_count, 1, [&](DeviceView parts) {
    return KernelSlopes{node.leaf, points, dk, ds, parts};
  });
  const Index features = node.features.cols;
  if (features == 0) return;
  sum(node.moments, features * KernelMoments::sum_count, features, [&](DeviceView parts) {
    return KernelMoments{node.leaf, points, ds, parts};
  });
}

void GpuKernel::collect(Node& node, Vector& by_values, View by_z) {
  for (Node& part : node.parts) collect(part, by_values, by_z);
  if (node.slopes.size() == 0) return;
  const KernelDescription& own = node.own;
  const auto add = [&](Slice slice, Index c, const auto& terms) {
    if (slice.size > 0) by_values[slice.offset + c % slice.size] += terms.sum();
  };
  const Matrix slopes = algebra_.download(std::exchange(node.slopes, {}));
  add(own.variance, 0, slopes.col(KernelSlopes::by_variance));
  add(own.shape, 0, slopes.col(KernelSlopes::by_shape));
  const Matrix moments = algebra_.download(std::exchange(node.moments, {}));
  for (Index c = 0; c < std::ssize(own.columns); ++c) {
    const auto sums = moments.middleCols(c * KernelMoments::sum_count, KernelMoments::sum_count);
    by_z.col(own.columns[c]) += sums.col(KernelMoments::by_z);
    add(own.lengthscale, c, sums.col(KernelMoments::by_lengthscale));
    add(own.frequency, c, sums.col(KernelMoments::by_frequency));
  }
}

}  // namespace shardgp::gpu
