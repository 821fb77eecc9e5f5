#include "spatial/kd_tree.hpp"

#include <algorithm>
#include <array>

#include "linalg/simd.hpp"

namespace shardgp {

double distance_to_box(const double* box, const double* point, const Vector& metric) {
  const Index dims = metric.size();
  thread_local std::vector<double> nearest;
  nearest.resize(dims);
  for (Index k = 0; k < dims; ++k) nearest[k] = std::min(std::max(point[k], box[k]), box[dims + k]);
  double distance = 0;
  simd::metric_distances(nearest.data(), 1, 1, point, metric, &distance);
  return distance;
}

Cut Cut::through(const ConstView& sample, Index below, const Vector& metric) {
  if (below >= sample.cols()) return {};
  const Index dims = metric.size();
  Index widest = 0;
  double most = 0;
  for (Index k = 0; k < dims; ++k) {
    const auto values = sample.row(k).array();
    // Rounding gives equal values a little spread around their mean, but none around the first.
    const double width = metric[k] * (values - values[0] - (values - values[0]).mean()).abs().sum();
    if (width > most) std::tie(widest, most) = std::pair(k, width);
  }
  thread_local std::vector<std::pair<double, double>> order;
  order.clear();
  for (const auto& row : sample.colwise()) order.emplace_back(row[widest], row[dims]);
  std::nth_element(order.begin(), order.begin() + below, order.end());
  return {widest, order[below]};
}

// One search. It collects rows in no order, and now and then drops all but the nearest.
class KdTree::Walk {
 public:
  Walk(const KdTree& tree, const double* query, const NeighbourRule& rule,
       std::vector<Neighbour>& found, double reach)
      : tree_(tree), query_(query), rule_(rule), found_(found), limit_{reach, INFINITY, 0} {
    if (rule.candidates == Candidates::earlier) keys_below_ = query[tree.dims()];
    if (rule.candidates == Candidates::others) own_key_ = query[tree.dims()];
    if (rule.candidates == Candidates::beyond) hole_ = query[tree.dims()];
  }

  void visit(const Node& node) {
    if (node.children == 0) return scan(node.rows);
    std::array sides = {best_possible(node.children), best_possible(node.children + 1)};
    if (sides[1] < sides[0]) std::swap(sides[0], sides[1]);
    for (const Neighbour& side : sides) {
      if (side.key < keys_below_ && side < limit_) visit(tree_.nodes_[side.position]);
    }
  }

  void drop_furthest() {
    if (std::ssize(found_) < rule_.count) return;
    std::nth_element(found_.begin(), found_.begin() + rule_.count - 1, found_.end());
    found_.resize(rule_.count);
    limit_ = found_.back();
    spare_ = 1 + rule_.count / 3;
  }

 private:
  [[nodiscard]] Neighbour best_possible(Index node) const {
    return {distance_to_box(&tree_.boxes_[2 * tree_.dims() * node], query_, rule_.metric),
            tree_.nodes_[node].least_key, node};
  }

  void scan(RowRange rows) {
    const Matrix& all = tree_.rows_;
    simd::metric_distances(&all(rows.first, 0), rows.count, all.rows(), query_, rule_.metric,
                           distances_.data());
    const double* keys = &all(rows.first, tree_.dims());
    // Branches on the distances would often be mispredicted, so the rows are filtered without any.
    Index passed = 0;
    for (Index i = 0; i < rows.count; ++i) {
      passing_[passed] = i;
      passed += static_cast<Index>(distances_[i] <= limit_.distance) &
                static_cast<Index>(keys[i] < keys_below_);
    }
    for (const Index i : std::span(passing_).first(passed)) {
      const Neighbour row{distances_[i], keys[i], rows.first + i};
      if (row < limit_ && row.key != own_key_ && row.distance > hole_) found_.push_back(row);
    }
    if (std::ssize(found_) >= rule_.count + spare_) drop_furthest();
  }

  const KdTree& tree_;
  const double* query_;
  const NeighbourRule& rule_;
  std::vector<Neighbour>& found_;
  Neighbour limit_;  // only rows that are nearer than this are of interest
  Index spare_ = 0;  // how many rows too many are worth a selection
  double keys_below_ = INFINITY;
  double own_key_ = NAN;
  double hole_ = -1;
  std::array<double, most_leaf_rows> distances_;
  std::array<Index, most_leaf_rows> passing_;
};

KdTree::KdTree(Matrix rows, const Vector& metric, Index leaf_rows)
    : rows_(std::move(rows)), leaf_rows_(leaf_rows) {
  build(metric);
}

// What matters is the shape of the rows' box under the metric. Its very short sides do not.
void KdTree::suit(const Vector& metric) {
  constexpr double tolerable_distortion = 4;
  if (nodes_.size() == 1) return;
  const auto shape = [&](const Vector& scales) -> Eigen::ArrayXd {
    const Eigen::ArrayXd sides = (box().tail(dims()) - box().head(dims())).cwiseProduct(scales);
    return (sides / sides.maxCoeff()).max(1e-3);
  };
  const Eigen::ArrayXd change = shape(metric) / shape(shaped_for_);
  if (change.maxCoeff() > tolerable_distortion * change.minCoeff()) build(metric);
}

void KdTree::build(const Vector& metric) {
  shaped_for_ = metric;
  nodes_ = {{{0, rows_.rows()}}};
  boxes_.assign(2 * dims(), INFINITY);
  if (rows_.rows() > 0) grow(0);
}

void KdTree::grow(Index node) {
  const RowRange range = nodes_[node].rows;
  const auto box_of = [&](Index which) { return View(&boxes_[2 * dims() * which], dims(), 2); };
  if (range.count <= leaf_rows_) {
    const auto own = rows_.middleRows(range.first, range.count);
    box_of(node).col(0) = own.leftCols(dims()).colwise().minCoeff();
    box_of(node).col(1) = own.leftCols(dims()).colwise().maxCoeff();
    nodes_[node].least_key = own.col(dims()).minCoeff();
    return;
  }
  const Index middle = partition(range);
  const Index left = nodes_[node].children = std::ssize(nodes_);
  nodes_.push_back({{range.first, middle - range.first}});
  nodes_.push_back({{middle, range.end() - middle}});
  boxes_.resize(2 * dims() * nodes_.size());
  grow(left);
  grow(left + 1);
  box_of(node).col(0) = box_of(left).col(0).cwiseMin(box_of(left + 1).col(0));
  box_of(node).col(1) = box_of(left).col(1).cwiseMax(box_of(left + 1).col(1));
  nodes_[node].least_key = std::min(nodes_[left].least_key, nodes_[left + 1].least_key);
}

// Splits the rows near a median, and returns the first row of the upper part. The rows themselves
// are moved, which needs no memory and keeps each pass sequential.
Index KdTree::partition(RowRange range) {
  const Index count = std::min<Index>(range.count, 31);
  thread_local Buffer sample;
  sample.shape(dims() + 1, count);
  for (Index i = 0; i < count; ++i) {
    // The golden ratio spreads the sample within its strata, so that a grid's period cannot alias.
    const RowRange stratum = share_of(range.count, count, i);
    const auto within = static_cast<Index>(std::fmod(0.6180339887 * static_cast<double>(i), 1) *
                                           static_cast<double>(stratum.count));
    (*sample).col(i) = rows_.row(range.first + stratum.first + within).head(dims() + 1);
  }
  const Cut cut = Cut::through(*sample, count / 2, shaped_for_);
  const auto is_below = [&](Index i) { return cut.is_below(rows_(i, cut.dim), rows_(i, dims())); };
  Index low = range.first;
  for (Index high = range.end() - 1;; rows_.row(low).swap(rows_.row(high))) {
    while (is_below(low)) ++low;
    while (!is_below(high)) --high;
    if (low > high) return low;
  }
}

void KdTree::nearest(const double* query, const NeighbourRule& rule, std::vector<Neighbour>& found,
                     double reach) const {
  found.clear();
  if (rows_.rows() == 0 || rule.count == 0) return;
  Walk walk(*this, query, rule, found, reach);
  walk.visit(nodes_[0]);
  walk.drop_furthest();
}

}  // namespace shardgp
