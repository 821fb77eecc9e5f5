#include "tools/convert.hpp"

#include <set>

#include "job/run_files.hpp"
#include "writers/table_writer.hpp"

namespace shardgp {
namespace {

void report_left_out(const Omissions& omissions, const Notify& notice) {
  for (const std::string& line : omissions.notices) notice(line);
  for (const std::string& line : omissions.warnings) notice(line);
  for (const UnreadableColumn& column : omissions.unreadable) {
    notice(fmt::format("Column {} is left out. It cannot be read, because {}.", shown(column.name),
                       column.cause));
  }
}

}  // namespace

Index convert_table(const TableFiles& inputs, const Path& output, Team& team,
                    const Notify& notice) {
  team.leader([&] { check_output(output, inputs.all()); });
  Table table(inputs, team);
  table.count_rows(team);
  report_left_out(table.omissions(), notice);

  LabelCodes words;
  std::vector<Field> fields;
  std::vector<OutputColumn> columns;
  for (std::size_t c = 0; c < table.names().size(); ++c) {
    const std::string& name = table.names()[c];
    if (name.empty()) {
      notice(fmt::format("Column {} has no name, and is left out.", c + 1));
      continue;
    }
    table.require_unique(c);
    const bool text = table.content(c) != Content::numbers;
    if (text) notice(fmt::format("Column {} is stored as text.", shown(name)));
    fields.push_back({.column = c, .label = text, .gaps = true});
    columns.push_back({name, text ? &words : nullptr});
  }

  const auto writer = TableWriter::to(output, columns, notice);
  team.leader([&] { writer->open(); });
  Chunk chunk;
  Index done = 0;
  Index incomplete = 0;
  std::set<std::string> rounded;
  const bool drops = inputs.reading.drops_missing;
  team.work_through([&] {
    if (!team.leads()) return false;  // only the rank that read a word knows what its code means
    words = {};
    table.read(done, std::min(rows_per_chunk(std::ssize(fields)), table.rows() - done), fields,
               chunk, words);
    done += chunk.count();
    for (Index f = 0; f < std::ssize(fields); ++f) {
      const auto size = (*chunk.cells).row(f).array().abs();
      if (!fields[f].label && (size >= 0x1p53 && size <= 0x1p64).any())
        rounded.insert(columns[f].name);
    }
    chunk.keep([&](Index i) {
      const bool whole = !(*chunk.cells).col(i).hasNaN();
      incomplete += whole ? 0 : 1;
      return whole || !drops;
    });
    writer->append(writer->encode(*chunk.cells));
    return done < table.rows();
  });
  team.leader([&] { writer->commit(); });
  for (const std::string& name : rounded) {
    notice(
        fmt::format("Column {} has numbers beyond 2^53, which are rounded. If they are IDs, read "
                    "the original file instead.",
                    shown(name)));
  }
  if (incomplete > 0) {
    notice(fmt::format("{} rows have missing values, and are {}.", incomplete,
                       drops ? "dropped" : "kept as they are"));
  }
  return table.rows() - (drops ? incomplete : 0);
}

}  // namespace shardgp
