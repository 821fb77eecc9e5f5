#include <algorithm>

#include "archives/archive.hpp"
#include "cli/command.hpp"
#include "cli/help.hpp"
#include "cli/launch.hpp"
#include "core/version.hpp"
#include "linalg/blas.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/simd.hpp"
#include "mpi/world.hpp"

namespace shardgp {
namespace {

std::string version_text() {
  return fmt::format(
      "shardgp {}\nBLAS: {}\nvector target: {}\nMPI: {}\nHDF5: {}\nfile format: {}\n", version(),
      blas::description(), simd::target(), World::mpi_version(), hdf5_version(), format_version);
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

// Returns false for commands that only print a text, because one process is enough for those.
bool shares_work_among_ranks(const Names& words) {
  if (words.empty() || std::ranges::any_of(words, asks_for_help)) return false;
  if (words[0] == "inspect") return !inspects_a_model({words.begin() + 1, words.end()});
  return std::ranges::count(Names{"--version", "help", "manual", "completion"}, words[0]) == 0;
}

int dispatch(Names words, Team& team, const Console& console) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) fail(Fault::options, "no command is given\n\n{}", trim(overview(commands)));
  if (words.size() > 1 && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::string name = words.front();
  words.erase(words.begin());
  if (std::ranges::any_of(commands,
                          [&](const Command& c) { return c.name.starts_with(name + ' '); })) {
    if (words.empty())
      fail(Fault::options, "{} needs a second word\n\n{}", name, trim(overview(commands)));
    name = words.front().starts_with('-') ? words.front() : name + ' ' + words.front();
    words.erase(words.begin());
  }
  if (name == "--version" || name == "help" || asks_for_help(name)) {
    console.print(name == "--version" ? version_text() : overview(commands));
    return 0;
  }
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    Names known = {"--help", "--version"};
    for (const Command& other : commands) known.push_back(other.name);
    const bool is_of_series = std::ranges::count(known, "series " + name) > 0;
    fail(Fault::options, "unknown command {}{}; 'shardgp --help' lists them", shown(name),
         is_of_series ? fmt::format(" (did you mean 'series {}'?)", name)
                      : did_you_mean(name, known));
  }
  if (std::ranges::any_of(words, asks_for_help)) {
    console.print(help_text(*command));
    return 0;
  }
  const OptionMap given = parse_arguments(*command, words);
  return command->run({given, {command->options, given}, team, console});
}

int run_in(World& world, const Launcher& launcher, const Names& words, const Stop& stop) {
  Team team(world.reducer(), stop);
  const Console console(team.leads());
  if (world.has_mpi()) warn_of_foreign_launcher(launcher, team, console);
  try {
    team.each(simd::limit_target_from_environment);
    return dispatch(words, team, console);
  } catch (const Stopped&) {
    console.warn("stopped on request, and nothing was written");
    return exit_stopped;
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    const int code = static_cast<int>(error.fault());
    if (!world.all_have_failed()) {
      Console(true).error(fmt::format("on rank {}: {}", team.rank(), error.what()));
      World::abort(code);
    }
    console.error(error.what());
    return code;
  }
}

int run(const Names& words) try {
  const blas::OneThread one_thread;
  const Stop stop = catch_stop_signals();
  const Launcher launcher = Launcher::detect();
  const bool shares_work = shares_work_among_ranks(words);
  // Only rank 0 runs a command that just prints a text.
  if (!shares_work && launcher.wants_mpi() && launcher.rank > 0) return 0;
  World world(shares_work && launcher.wants_mpi());
  return run_in(world, launcher, words, stop);
} catch (const Error& error) {
  Console(true).error(error.what());
  return static_cast<int>(error.fault());
}

}  // namespace
}  // namespace shardgp

int main(int argc, char** argv) { return shardgp::run({argv + 1, argv + argc}); }
