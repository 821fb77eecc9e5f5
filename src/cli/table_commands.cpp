#include "cli/help.hpp"
#include "cli/shared_options.hpp"
#include "options/job_options.hpp"
#include "options/table_options.hpp"
#include "tools/convert.hpp"
#include "tools/generate.hpp"

// The commands that make tables.
namespace shardgp {
namespace {

int generate(const Invocation& call) {
  const GeneratorOptions options{call.given.at("problem"),
                                 call.value("rows").integer(1),
                                 read_seed(call.value),
                                 call.value("noise").number_or_auto(1e100, true),
                                 call.value("extra-features").integer(0, 10'000),
                                 call.value("points").integer_or_auto(1, 10'000)};
  generate_table(options, call.given.at("out"), call.team, call.console.warnings());
  say_written(call, options.rows, "row");
  return 0;
}

int convert(const Invocation& call) {
  say_written(call,
              convert_table(read_table_files(call.value), call.given.at("out"), call.team,
                            call.console.warnings()),
              "row");
  return 0;
}

Command generate_command() {
  using enum Option::Scope;
  using enum Option::Form;
  std::string notes = "Problems:\n";
  for (const auto& [name, about] : list_problems()) notes += wrapped("  " + name, about, 13);
  return {
      "generate",
      "Write a synthetic table",
      "PROBLEM --rows N --out FILE [options]",
      notes + "\nExample:\n  shardgp generate borehole --rows 100000 --out train.csv",
      {required({"problem", "PROBLEM", "", launch, value,
                 "One of the problems below. The word --problem may be left out."}),
       required({"rows", "N", "", launch, value, "The number of rows to write."}),
       out_option(),
       seed_option("Seed for the inputs and the noise."),
       {"noise", "SD", "auto", launch, value,
        "The standard deviation of the noise. With auto, it is the problem's own."},
       {"extra-features", "K", "0", launch, value,
        "Add this many features that have no effect on the target."},
       {"points", "P", "auto", launch, value,
        "For oscillator: the number of times, each of which is a target. With auto it is 200."}},
      "problem",
      generate};
}

Command convert_command() {
  return {"convert",
          "Join tables into one HDF5 file, which loads faster than text",
          "--data FILE... --out FILE.h5",
          "Example:\n  shardgp convert --data part-*.csv --out table.h5",
          concatenate({{required(data_option("Tables with the same columns.")), out_option()},
                       reading_options()}),
          "",
          convert};
}

}  // namespace

std::vector<Command> table_commands() { return {generate_command(), convert_command()}; }

}  // namespace shardgp
