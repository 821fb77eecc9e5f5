#include "spatial/regions.hpp"

#include <algorithm>
#include <array>

#include "core/threads.hpp"

namespace shardgp {
namespace {

// Divides space among the ranks, by halving it again and again.
class Borders {
 public:
  Borders(const Matrix& sample, const Vector& metric, int ranks)
      : dims_(metric.size()), cuts_(ranks) {
    divide(sample, metric, 0, ranks);
  }

  [[nodiscard]] Index rank_of(const double* row) const {
    Index first = 0;
    for (Index end = std::ssize(cuts_); end - first > 1;) {
      const Index middle = (first + end) / 2;
      (cuts_[middle].is_below(row[cuts_[middle].dim], row[dims_]) ? end : first) = middle;
    }
    return first;
  }

 private:
  void divide(const Matrix& sample, const Vector& metric, Index first, Index end) {
    if (end - first < 2) return;
    const Index middle = (first + end) / 2;
    const Cut cut = cuts_[middle] =
        Cut::through(sample, sample.cols() * (middle - first) / (end - first), metric);
    std::vector<Index> below;
    std::vector<Index> above;
    for (Index i = 0; i < sample.cols(); ++i)
      (cut.is_below(sample(cut.dim, i), sample(dims_, i)) ? below : above).push_back(i);
    divide(sample(Eigen::indexing::all, below), metric, first, middle);
    divide(sample(Eigen::indexing::all, above), metric, middle, end);
  }

  Index dims_;
  std::vector<Cut> cuts_;  // cuts_[r] separates rank r from rank r − 1
};

// Returns the rows of this rank's region, as count × width. They are counted first, so that they
// never have to be copied. Collective.
Matrix deal_out(const LargeTable& own, const Borders& borders, Team& team) {
  Vector counts = Vector::Zero(team.size());
  if (team.size() == 1) counts[0] = static_cast<double>(own.rows);
  work_in_parts({0, team.size() > 1 ? own.rows : 0}, own.piece_rows(), team, [&](RowRange part) {
    const Matrix piece = own.read(part);
    for (const auto row : piece.colwise()) counts[borders.rank_of(row.data())] += 1;
    return true;
  });
  team.sum(elements(counts));
  Matrix region;
  team.each([&] { region.resize(static_cast<Index>(counts[team.rank()]), own.width); });

  // All ranks may be sending to the same one, so each sends only its share of a piece at a time.
  const Index size = std::max<Index>(own.piece_rows() / team.size(), 64);
  Index filled = 0;
  for (Index first = 0; team.any(first < own.rows); first += size) {
    if (team.stopping()) throw Stopped();
    std::vector<std::string> parts(team.size());
    team.each([&] {
      if (first >= own.rows) return;
      const Matrix piece = own.read({first, std::min(size, own.rows - first)});
      for (const auto row : piece.colwise()) parts[borders.rank_of(row.data())] += bytes_of(row);
    });
    for (const std::string& part : team.exchange(std::move(parts))) {
      const Matrix rows = matrix_from_bytes(part, own.width);
      region.middleRows(filled, rows.cols()) = rows.transpose();
      filled += rows.cols();
    }
  }
  return region;
}

// Adds `more` neighbours to those of one query, and keeps the nearest.
void merge_into(Neighbourhoods& found, Index query, const ConstView& more,
                const NeighbourRule& rule) {
  if (more.cols() == 0) return;
  const Matrix known = found.of(query);
  const auto rank = [&](const auto& row) {
    return Neighbour{row[row.size() - 1], row[rule.metric.size()], 0};
  };
  View merged = found.set(query, std::min(rule.count, known.cols() + more.cols()));
  for (Index a = 0, b = 0; a + b < merged.cols();) {
    if (b == more.cols() || (a < known.cols() && rank(known.col(a)) < rank(more.col(b)))) {
      merged.col(a + b) = known.col(a);
      ++a;
    } else {
      merged.col(a + b) = more.col(b);
      ++b;
    }
  }
}

// Returns the squared distance beyond which no row can still be one of a query's neighbours.
double reach_of(const ConstView& known, const NeighbourRule& rule) {
  return known.cols() < rule.count ? INFINITY : known(known.rows() - 1, known.cols() - 1);
}

// Collects neighbours, each of them once. Their keys are kept sorted, because a hash set of
// millions of keys costs more than the searches that find them.
class DistinctRows {
 public:
  DistinctRows(Index dims, Index width) : dims_(dims), width_(width) {}

  void add(const Neighbourhoods& found, Index queries) {
    std::vector<std::pair<double, const double*>> offered;
    for (Index i = 0; i < queries; ++i) {
      const ConstView neighbours = found.of(i);
      for (const auto& row : neighbours.colwise()) offered.emplace_back(row[dims_], row.data());
    }
    std::ranges::sort(offered, {}, &std::pair<double, const double*>::first);
    std::vector<double> keys;
    keys.reserve(keys_.size() + offered.size());
    auto known = keys_.begin();
    for (const auto& [key, row] : offered) {
      while (known != keys_.end() && *known <= key) keys.push_back(*known++);
      if (!keys.empty() && keys.back() == key) continue;
      keys.push_back(key);
      cells_.insert(cells_.end(), row, row + width_);
    }
    keys.insert(keys.end(), known, keys_.end());
    keys_ = std::move(keys);
  }

  // Returns the rows as count × width.
  [[nodiscard]] Matrix rows() const {
    return ConstView(cells_.data(), width_, std::ssize(keys_)).transpose();
  }

 private:
  Index dims_;
  Index width_;
  std::vector<double> keys_;
  std::vector<double> cells_;
};

}  // namespace

Regions::Regions(const LargeTable& own, const Matrix& sample, Vector metric, Team& team)
    : total_rows_(team.total(own.rows)) {
  team.share(elements(metric));  // so that all ranks make the same cuts
  Matrix region = deal_out(own, Borders(sample, metric, team.size()), team);
  team.each([&] { tree_ = std::make_shared<KdTree>(std::move(region), metric); });
  boxes_ =
      matrix_from_bytes(team.concatenate(std::string(bytes_of(tree_->box()))), 2 * metric.size());
}

Index Regions::queries_at_a_time(const NeighbourRule& rule) const {
  const Index cells = std::min(rule.count, total_rows_) * (width() + 1);
  return std::clamp<Index>((Index{1} << 19) / std::max<Index>(cells, 1), 8, 2048);
}

// With `has_reach`, the last value of each query is its reach.
void Regions::search_here(const ConstView& queries, bool has_reach, const NeighbourRule& rule,
                          int threads, Neighbourhoods& found) const {
  found.reset(width(), rule.count, queries.cols());
  on_threads(threads, [&](int thread) {
    std::vector<Neighbour> nearest;
    for (Index i = thread; i < queries.cols(); i += threads) {
      tree_->nearest(queries.col(i).data(), rule, nearest,
                     has_reach ? queries(queries.rows() - 1, i) : INFINITY);
      std::sort(nearest.begin(), nearest.end());
      View rows = found.set(i, std::ssize(nearest));
      for (Index j = 0; j < rows.cols(); ++j) {
        for (Index c = 0; c < width(); ++c) rows(c, j) = tree_->rows()(nearest[j].position, c);
        rows(width(), j) = nearest[j].distance;
      }
    }
  });
}

// A question is a query's coordinates, key and reach. Its answer is a count, and that many rows.
void Regions::ask(const Routes& routes, const ConstView& queries, const NeighbourRule& rule,
                  const Context& context, Neighbourhoods& found) {
  Team& team = context.team;
  const Index head = rule.metric.size() + 1;
  std::vector<std::string> parts(routes.size());
  for (std::size_t rank = 0; rank < routes.size(); ++rank) {
    for (const Index i : routes[rank]) {
      parts[rank] += bytes_of(queries.col(i).head(head));
      parts[rank] += bytes_of(std::array{reach_of(found.of(i), rule)});
    }
  }
  parts = team.exchange(std::move(parts));
  team.each([&] {
    for (std::string& part : parts) {
      const Matrix questions = matrix_from_bytes(std::exchange(part, {}), head + 1);
      search_here(questions, true, rule, context.threads, answers_);
      for (Index i = 0; i < questions.cols(); ++i) {
        part += bytes_of(std::array{static_cast<double>(answers_.of(i).cols())});
        part += bytes_of(answers_.of(i));
      }
    }
  });
  parts = team.exchange(std::move(parts));
  for (std::size_t rank = 0; rank < routes.size(); ++rank) {
    const std::vector<double> answers = from_bytes<double>(parts[rank]);
    const double* next = answers.data();
    for (const Index i : routes[rank]) {
      const ConstView rows(next + 1, width() + 1, static_cast<Index>(*next));
      merge_into(found, i, rows, rule);
      next += 1 + rows.size();
    }
  }
}

// Each query goes first to the nearest region. The neighbours that it finds there tell which other
// regions are near enough to matter.
void Regions::find(const ConstView& queries, NeighbourRule rule, const Context& context,
                   Neighbourhoods& found) {
  rule.count = std::min(rule.count, total_rows_);
  context.team.each([&] {
    tree_->suit(rule.metric);
    found.reset(width(), rule.count, queries.cols());
    if (!is_spread()) search_here(queries, false, rule, context.threads, found);
  });
  if (!is_spread()) return;

  Matrix distances = Matrix::NullaryExpr(boxes_.cols(), queries.cols(), [&](Index rank, Index i) {
    if (std::isinf(boxes_(0, rank))) return HUGE_VAL;  // it has no rows
    return distance_to_box(boxes_.col(rank).data(), queries.col(i).data(), rule.metric);
  });
  Routes routes(boxes_.cols());
  for (Index i = 0; i < queries.cols(); ++i) {
    Index home = 0;
    distances.col(i).minCoeff(&home);
    routes[home].push_back(i);
    distances(home, i) = NAN;
  }
  ask(routes, queries, rule, context, found);
  for (Index rank = 0; rank < boxes_.cols(); ++rank) {
    routes[rank].clear();
    for (Index i = 0; i < queries.cols(); ++i) {
      if (distances(rank, i) <= reach_of(found.of(i), rule)) routes[rank].push_back(i);
    }
  }
  ask(routes, queries, rule, context, found);
}

KdTree Regions::around(const ConstView& queries, const NeighbourRule& rule,
                       const Context& context) {
  DistinctRows distinct(rule.metric.size(), width());
  Neighbourhoods found;
  Index first = 0;
  while (context.team.any(first < queries.cols())) {
    const Index count = std::min(queries_at_a_time(rule), queries.cols() - first);
    find(columns(queries, first, count), rule, context, found);
    distinct.add(found, count);
    first += count;
  }
  return {distinct.rows(), rule.metric};
}

}  // namespace shardgp
