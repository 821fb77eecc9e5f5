#include <algorithm>

#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "core/version.hpp"
#include "io/archive.hpp"
#include "linalg/blas.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/simd.hpp"
#include "mpi/world.hpp"

namespace shardgp {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "Usage: shardgp COMMAND [options]\n\n"
      "Sparse Gaussian processes on large tables, alone or under mpirun or srun.\n\nCommands:\n";
  for (const Command& command : commands)
    text += fmt::format("  {:<18} {}\n", command.name, command.summary);
  return text +
         "\n'shardgp COMMAND --help' shows its options, and 'shardgp --version' the build.\n";
}

std::string version_text() {
  return fmt::format(
      "shardgp {}\nBLAS: {}\nvector target: {}\nMPI: {}\nHDF5: {}\nfile format: {}\n", version(),
      blas::description(), simd::target(), World::mpi_version(), hdf5_version(), format_version);
}

int dispatch(Names words, Team& team, const Console& console) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) fail(Fault::options, "no command is given\n\n{}", trim(overview(commands)));
  std::string name = words.front();
  words.erase(words.begin());
  if (std::ranges::any_of(commands,
                          [&](const Command& c) { return c.name.starts_with(name + ' '); })) {
    if (words.empty())
      fail(Fault::options, "{} needs a second word\n\n{}", name, trim(overview(commands)));
    name = words.front().starts_with('-') ? words.front() : name + ' ' + words.front();
    words.erase(words.begin());
  }
  const auto asks_for_help = [](const std::string& word) {
    return word == "--help" || word == "-h";
  };
  if (name == "--version" || name == "help" || asks_for_help(name)) {
    console.print(name == "--version" ? version_text() : overview(commands));
    return 0;
  }
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    fail(Fault::options, "unknown command {}; 'shardgp --help' lists them", shown(name));
  }
  if (std::ranges::any_of(words, asks_for_help)) {
    console.print(help_text(*command));
    return 0;
  }
  return command->run({parse_arguments(*command, words), team, console});
}

int run(const Names& words) {
  const blas::OneThread one_thread;
  const Stop stop = catch_stop_signals();
  World world;
  Team team(world.reducer(), stop);
  const Console console(team.leads());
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

}  // namespace
}  // namespace shardgp

int main(int argc, char** argv) { return shardgp::run({argv + 1, argv + argc}); }
