#include "options/job_options.hpp"

namespace shardgp {

OptionTable job_options() {
  using enum Option::Scope;
  using enum Option::Form;
  return with_topic(
      "Running the job",
      {{"out", "DIR", "", launch, path,
        "The folder for the model, the checkpoints and the history."},
       {"resume", "", "false", launch, flag,
        "Continue the run in that folder, or start one if there is none."},
       {"overwrite", "", "false", launch, flag, "Replace the run in that folder."},
       threads_option(),
       {"group-size", "G", "auto", launch, value,
        "How many ranks share the work on m × m matrices, at the cost of more messages. With auto "
        "it is one for each 48 inducing points, up to 64. On a slow network, give the number of "
        "ranks on a node."},
       {"memory", "SIZE", "none", launch, value,
        "Memory per rank, such as 2G. A rank streams its rows from disk if they need more than "
        "half of this, or do not fit beside the model."},
       {"scratch", "DIR", "", launch, path,
        "Where streamed rows are kept. By default, in the run's folder."},
       {"checkpoint-every", "N|TIME", "1m", launch, value,
        "How often to write a checkpoint: a number of steps, such as 500, or a duration, such as "
        "30s or 10m."},
       {"max-time", "TIME", "none", launch, value,
        "Stop after this long, such as 2h, with a checkpoint and exit code 75."},
       {"profile", "", "false", launch, flag, "Report how much time each phase of a step took."}});
}

JobOptions read_job_options(const OptionReader& given) {
  JobOptions options;
  options.out = given("out").text();
  options.resume = given("resume").flag();
  options.overwrite = given("overwrite").flag();
  if (const OptionValue every = given("checkpoint-every"); parse_number(every.text())) {
    options.checkpoint_steps = every.integer(1);
  } else {
    options.checkpoint_seconds = every.seconds();
  }
  options.max_seconds = given("max-time").unless_auto(&OptionValue::seconds);
  options.profile = given.offers("profile") && given("profile").flag();
  return options;
}

ResourceOptions read_resource_options(const OptionReader& given) {
  return {read_threads(given), given("memory").unless_auto(&OptionValue::bytes),
          given("scratch").text(),
          given.offers("group-size")
              ? static_cast<int>(given("group-size").integer_or_auto(1, 1024).value_or(0))
              : 0};
}

Option threads_option() {
  return {.name = "threads", .placeholder = "T", .fallback = "1", .help = "Threads per rank."};
}

int read_threads(const OptionReader& given) {
  constexpr Index most_threads = 1024;
  return given.offers("threads") ? static_cast<int>(given("threads").integer(1, most_threads)) : 1;
}

Option seed_option(const std::string& help) {
  return {"seed", "S", "0", Option::Scope::model, Option::Form::value, help};
}

std::uint64_t read_seed(const OptionReader& given) { return given("seed").integer(0); }

}  // namespace shardgp
