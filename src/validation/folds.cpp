#include "validation/folds.hpp"

#include <bit>

#include "core/random.hpp"

namespace shardgp {
namespace {

struct Group {
  double code;
  Index rows;
};

// Returns the code of the group of each of this rank's rows. Collective.
std::vector<double> read_groups(Table& table, std::size_t column, Team& team) {
  const bool holds_dates = table.content(column) == Content::times;
  const Field field{.column = column, .label = !holds_dates, .gaps = true, .time = holds_dates};
  std::vector<double> codes;
  scan_share(table, {&field, 1}, team, [&](Chunk& rows, const LabelCodes& /*words*/) {
    for (Index i = 0; i < rows.count(); ++i) {
      if (std::isnan(rows.cells(0, i))) {
        fail(Fault::data, "{}: the group in {} is missing; give every row one",
             table.locate(rows.number[i], column), shown(table.names()[column]));
      }
      codes.push_back(rows.cells(0, i) + 0.0);  // adding 0 makes −0 the same as 0
    }
    return true;
  });
  return codes;
}

// Returns the groups of all ranks: the largest first, and otherwise in random order. Collective.
std::vector<Group> all_groups(const std::vector<double>& codes, const Context& context) {
  std::map<double, Index> sizes;
  const auto listed = [&] {
    std::vector<Group> groups;
    for (const auto& [code, rows] : std::exchange(sizes, {})) groups.push_back({code, rows});
    return groups;
  };
  for (const double code : codes) ++sizes[code];
  const std::string everyone = context.team.concatenate(std::string(bytes_of(listed())));
  for (const Group& group : from_bytes<Group>(everyone)) sizes[group.code] += group.rows;

  std::vector<Group> groups = listed();
  const KeyedRandom random(context.seed, Stream::folds);
  std::ranges::stable_sort(groups, {}, [&](const Group& group) {
    return std::pair(-group.rows, random.bits(std::bit_cast<Index>(group.code), 0)[0]);
  });
  return groups;
}

}  // namespace

// Each run of `count` rows gives one row to each fold, starting with a fold chosen at random.
Folds Folds::of_rows(const Table& table, Index count, const Context& context) {
  if (count > table.rows()) {
    fail(Fault::options, "--folds is {}, but {} has only {}", count, table.title(),
         count_of(table.rows(), "row"));
  }
  const RowRange share = table.share(context.team);
  const KeyedRandom random(context.seed, Stream::folds);
  Folds folds(count, share.first);
  for (Index row = share.first; row < share.end(); ++row)
    folds.folds_.push_back((row + random.bits(row / count, 0)[0] % count) % count);
  return folds;
}

Folds Folds::of_groups(Table& table, std::size_t column, std::optional<Index> count,
                       const Context& context) {
  const std::vector<double> codes = read_groups(table, column, context.team);
  const std::vector<Group> groups = all_groups(codes, context);
  const std::string name = shown(table.names()[column]);
  if (groups.size() < 2) fail(Fault::data, "--groups needs two groups, and {} has only one", name);
  Folds folds(std::min(count.value_or(std::ssize(groups)), std::ssize(groups)),
              table.share(context.team).first);
  if (folds.count() > most) {
    fail(Fault::options,
         "{} has {} groups, and leaving out each would take more than {} fits; give --folds a "
         "number",
         name, groups.size(), most);
  }
  std::vector<Index> sizes(folds.count());
  std::map<double, Index> fold_of_group;
  for (const Group& group : groups) {
    const auto smallest = std::ranges::min_element(sizes);
    *smallest += group.rows;
    fold_of_group[group.code] = smallest - sizes.begin();
  }
  for (const double code : codes) folds.folds_.push_back(fold_of_group.at(code));
  return folds;
}

}  // namespace shardgp
