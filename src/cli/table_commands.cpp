#include "cli/arguments.hpp"
#include "tools/convert.hpp"
#include "tools/generate.hpp"

// The commands that make tables.
namespace shardgp {
namespace {

int generate(const Invocation& call) {
  const GeneratorOptions options{
      call.given.at("problem"), call.value("rows").integer(1),
      static_cast<std::uint64_t>(call.value("seed", "0").integer(0)),
      call.value("noise", "auto").unless_auto(&OptionValue::number, 1e100, true),
      call.value("extra-features", "0").integer(0, 10'000)};
  generate_table(options, call.given.at("out"), call.team);
  say_written(call, options.rows, "rows");
  return 0;
}

int convert(const Invocation& call) {
  say_written(
      call,
      convert_table(table_files(call), call.given.at("out"), call.team, call.console.warnings()),
      "rows");
  return 0;
}

Command generate_command() {
  std::string notes = "Problems:\n";
  for (const auto& [name, about] : list_problems())
    notes += fmt::format("  {:<10} {}\n", name, about);
  return {"generate",
          "Write a synthetic table",
          "PROBLEM --rows N --out FILE [options]",
          notes + "\nExample:\n  shardgp generate borehole --rows 100000 --out train.csv",
          {{"problem", "PROBLEM", "one of those below", "", true},
           {"rows", "N", "how many", "", true},
           table_out_argument(),
           {"seed", "S", "another seed gives other rows", "0"},
           {"noise", "SD", "the noise's standard deviation", "the problem's own"},
           {"extra-features", "K", "add features that have no effect", "0"}},
          "problem",
          generate};
}

Command convert_command() {
  return {
      "convert",
      "Join tables into one chunked HDF5 file, which is read without parsing",
      "--data FILE... --out FILE.h5",
      "Example:\n  shardgp convert --data part-*.csv --out table.h5",
      with_reading({{"data", "FILE...", "CSV or HDF5 files with the same columns", "", true, true},
                    table_out_argument()}),
      "",
      convert};
}

}  // namespace

std::vector<Command> table_commands() { return {generate_command(), convert_command()}; }

}  // namespace shardgp
