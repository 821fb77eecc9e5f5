#include "predict/kriging.hpp"

#include <algorithm>
#include <bit>
#include <deque>

#include "core/threads.hpp"
#include "linalg/simd.hpp"

namespace shardgp {
namespace {

// A set of the queries of a group, with one bit for each.
using QuerySet = std::uint64_t;
constexpr Index most_in_group = 64;

QuerySet set_of(RowRange queries) {
  return (~QuerySet{0} >> (most_in_group - queries.count)) << queries.first;
}

// A training row that some queries of a group have as a neighbour.
struct Member {
  double key;
  Index position;  // in the tree, and later in a matrix
  QuerySet users;
};
using Members = std::vector<Member>;

// Merges two lists that are sorted by key.
void unite(const Members& a, const Members& b, Members& both) {
  both.resize(a.size() + b.size());
  std::ranges::merge(a, b, both.begin(), {}, &Member::key, &Member::key);
  auto last = both.begin();
  for (const Member& member : both) {
    if (member.key == last->key) {
      last->users |= member.users;
    } else {
      *++last = member;
    }
  }
  both.erase(both.empty() ? last : last + 1, both.end());
}

// Moves the rows that all of `queries` use to the front, and returns how many they are.
Index common_first(Members& members, RowRange queries) {
  const QuerySet all = set_of(queries);
  return std::stable_partition(members.begin(), members.end(),
                               [&](const Member& one) { return (one.users & all) == all; }) -
         members.begin();
}

// Collects consecutive queries into groups, and predicts each group when it is full.
class Grouper {
 public:
  Grouper(const KrigingModel& model, const Matrix& queries, std::vector<Kriged>& out)
      : model_(model), queries_(queries), out_(out), local_(model.local_gp()) {}

  void add(Index query) {
    model_.tree->nearest(queries_.col(query).data(), model_.rule, found_);
    out_[query].rescaling = model_.rescaling(found_, local_);
    own_.clear();
    for (const Neighbour& row : found_)
      own_.push_back({row.key, row.position, set_of({std::ssize(group_), 1})});
    std::ranges::sort(own_, {}, &Member::key);
    unite(members_, own_, united_);
    // Beyond this size, the common matrix would cost more than it saves.
    const double worthwhile = 1 + std::log2(static_cast<double>(group_.size() + 1)) / 4;
    if (static_cast<double>(united_.size()) > worthwhile * static_cast<double>(own_.size())) {
      finish();
      united_ = own_;
      for (Member& member : united_) member.users = 1;
    }
    std::swap(members_, united_);
    group_.push_back(query);
    if (std::ssize(group_) == most_in_group) finish();
  }

  void finish() {
    if (group_.empty()) return;
    const RowRange all{0, std::ssize(group_)};
    const Index common = common_first(members_, all);
    const Index count = std::ssize(members_);
    View rows = local_.rows(count + all.count);
    for (Index j = 0; j < count; ++j)
      rows.col(j) = model_.tree->rows().row(std::exchange(members_[j].position, j));
    rows.rightCols(all.count) = queries_(Eigen::indexing::all, group_);
    local_.build(count);
    for (Index q = 0; q < all.count; ++q) out_[group_[q]].mean = local_.prior_mean(count + q);
    solve(local_.matrix(), members_, common, all, 0);
    members_.clear();
    group_.clear();
  }

 private:
  // The matrix has the rows of `members`, of which all `queries` use the first `common`. The rows
  // of the queries and that of the residuals follow. After the common rows are eliminated, each
  // half of the queries goes on with the part of the matrix that it needs.
  void solve(Elimination& matrix, const Members& members, Index common, RowRange queries,
             std::size_t depth) {
    const Index count = std::ssize(members);
    matrix.eliminate(common, local_.least_variance());
    if (common == count) {
      for (Index q = 0; q < queries.count; ++q) {
        Kriged& own = out_[group_[queries.first + q]];
        own.mean -= matrix(count + queries.count, count + q);
        own.variance = std::max(matrix(count + q, count + q), local_.least_variance());
      }
      return;
    }
    if (depth == parts_.size()) parts_.emplace_back();
    for (const Index side : {0, 1}) {
      const RowRange half = share_of(queries.count, 2, side);
      const RowRange own{queries.first + half.first, half.count};
      Members needed;
      for (const Member& member : std::span(members).subspan(common)) {
        if ((member.users & set_of(own)) != 0) needed.push_back(member);
      }
      const Index shared = common_first(needed, own);
      std::vector<Index> kept;
      for (Member& member : needed)
        kept.push_back(std::exchange(member.position, std::ssize(kept)));
      for (Index q = half.first; q < half.end(); ++q) kept.push_back(count + q);
      kept.push_back(count + queries.count);
      copy_part(matrix, kept, parts_[depth]);
      solve(parts_[depth], needed, shared, own, depth + 1);
    }
  }

  static void copy_part(const Elimination& whole, const std::vector<Index>& kept,
                        Elimination& part) {
    part.resize(std::ssize(kept));
    for (Index j = 0; j < part.size(); ++j) {
      for (Index i = j; i < part.size(); ++i)
        part(i, j) = whole(std::max(kept[i], kept[j]), std::min(kept[i], kept[j]));
    }
  }

  const KrigingModel& model_;
  const Matrix& queries_;
  std::vector<Kriged>& out_;
  LocalGp local_;
  std::vector<Index> group_;
  Members members_;  // the neighbours of the group, sorted by key
  std::deque<Elimination> parts_;
  std::vector<Neighbour> found_;
  Members own_, united_;
};

// Returns the positions of the queries, in an order that puts nearby ones close together.
Vector nearby_order(const Matrix& queries, const Vector& metric) {
  const Index d = metric.size();
  Matrix points(queries.cols(), d + 1);
  points.leftCols(d) = queries.topRows(d).transpose();
  for (Index i = 0; i < points.rows(); ++i) points(i, d) = static_cast<double>(i);
  return KdTree(std::move(points), metric, 2).rows().col(d);
}

Matrix rows_of(const KdTree& tree, std::span<const Neighbour> found) {
  Matrix rows(tree.rows().cols(), std::ssize(found));
  for (Index j = 0; j < rows.cols(); ++j) rows.col(j) = tree.rows().row(found[j].position);
  return rows;
}

}  // namespace

void KrigingModel::condition(const double* query, LocalGp& local,
                             std::vector<Neighbour>& found) const {
  tree->nearest(query, rule, found);
  std::sort(found.begin(), found.end());
  local.condition(rows_of(*tree, found), query, false);
}

Rescaling KrigingModel::rescaling(std::vector<Neighbour>& found, LocalGp& local) const {
  if (!scale.is_used() || std::ssize(found) < NearbyErrors::rows) return {};
  const auto last = found.begin() + NearbyErrors::rows;
  std::partial_sort(found.begin(), last, found.end());
  const NearbyErrors errors = local.nearby_errors(rows_of(*tree, {found.begin(), last}));
  return scale.for_errors(errors.mean_square(scale.reach), errors.typical_variance);
}

double KrigingModel::stretch(std::vector<Neighbour>& found, LocalGp& local) const {
  const Index k = std::ssize(found);
  const double variance = std::max(local.matrix()(k, k), local.least_variance()) + local.noise(k);
  return std::sqrt(rescaling(found, local).ratio_at(variance));
}

std::vector<Kriged> krige(const KrigingModel& model, const Matrix& queries, int threads) {
  const Vector order = nearby_order(queries, model.rule.metric);
  std::vector<Kriged> out(queries.cols());
  // No group crosses the end of a run, so the groups do not depend on the number of threads.
  constexpr Index run = 2 * most_in_group;
  on_threads(threads, [&](int thread) {
    const simd::FlushSubnormals flush;
    Grouper grouper(model, queries, out);
    for (Index first = thread * run; first < order.size(); first += threads * run) {
      for (const double query : order.segment(first, std::min(run, order.size() - first)))
        grouper.add(static_cast<Index>(query));
      grouper.finish();
    }
  });
  return out;
}

}  // namespace shardgp
