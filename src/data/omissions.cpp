#include "data/omissions.hpp"

#include "core/name_patterns.hpp"

namespace shardgp {
namespace {

bool names_column(const std::string& item, const UnreadableColumn& column) {
  return find_name({column.name}, item, false) || !match_names({column.name}, item).empty();
}

bool is_ignored(const UnreadableColumn& column, const DataOptions& options) {
  return std::ranges::any_of(options.ignore,
                             [&](const std::string& item) { return names_column(item, column); });
}

// A table of many files would otherwise say much the same about each.
Names first_few(Names lines, const char* rest) {
  constexpr std::size_t most = 20;
  if (lines.size() <= most) return lines;
  const std::size_t more = lines.size() - most;
  lines.resize(most);
  lines.push_back(fmt::format(fmt::runtime(rest), more));
  return lines;
}

}  // namespace

void refuse_if_unreadable(const Table& table, const std::string& name, const char* user) {
  for (const UnreadableColumn& column : table.omissions().unreadable) {
    if (!names_column(name, column)) continue;
    fail(Fault::data, "{} needs the column {} of {}, which cannot be read, because {}", user,
         shown(column.name), table.title(), column.cause);
  }
}

Names readable_items(const Table& table, Names items) {
  const std::vector<UnreadableColumn> unreadable = table.omissions().unreadable;
  std::erase_if(items, [&](const std::string& item) {
    return std::ranges::any_of(unreadable, [&](const auto& c) { return names_column(item, c); }) &&
           table.find_all(item).empty();
  });
  return items;
}

void refuse_unreadable_default_target(const Table& table, const DataOptions& options) {
  if (!options.targets.empty()) return;
  for (const UnreadableColumn& column : table.omissions().unreadable) {
    if (!column.is_last || is_ignored(column, options)) continue;
    fail(Fault::data,
         "{}: the column {} would be the target, but it cannot be read, because {}; to predict "
         "another column, name it with --target",
         table.title(), shown(column.name), column.cause);
  }
}

Names left_out(const Table& table) {
  Omissions omissions = table.omissions();
  for (const UnreadableColumn& column : omissions.unreadable) {
    omissions.notices.push_back(
        fmt::format("The column {} cannot be read, because {}.", shown(column.name), column.cause));
  }
  return omissions.notices;
}

void warn_of_some(const Names& warnings, const Notify& warn) {
  for (const std::string& line :
       first_few(warnings, "'shardgp inspect' gives {} more such warnings"))
    warn(line);
}

void announce_omissions(const Table& table, const DataOptions& options, const Notify& notice,
                        const Notify& warn) {
  Omissions omissions = table.omissions();
  for (const UnreadableColumn& column : omissions.unreadable) {
    if (!options.features.empty() || is_ignored(column, options)) continue;
    omissions.warnings.push_back(
        fmt::format("the column {} of {} is left out; it cannot be read, because {}",
                    shown(column.name), table.title(), column.cause));
  }
  for (const std::string& line :
       first_few(omissions.notices, "'shardgp inspect' lists {} more parts that are skipped."))
    notice(line);
  warn_of_some(omissions.warnings, warn);
}

}  // namespace shardgp
