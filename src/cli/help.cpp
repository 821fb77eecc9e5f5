#include "cli/help.hpp"
#include <algorithm>
#include <sstream>

namespace shardgp {
namespace {

constexpr std::size_t line_width = 80;

std::size_t characters_in(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

std::string wrapped(const std::string& start, const std::string& text, std::size_t indent) {
  std::string lines;
  std::string line = start;
  const auto end_line = [&] { lines += std::exchange(line, {}) + '\n'; };
  if (!line.empty() && line.size() >= indent) end_line();
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() > indent && characters_in(line) + 1 + characters_in(word) > line_width)
      end_line();
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
    line += word;
  }
  end_line();
  return lines;
}

std::string explanation(const Option& option) {
  const bool has_default = !option.fallback.empty() && option.form != Option::Form::flag;
  return has_default ? fmt::format("{} Default: {}.", option.help, option.fallback) : option.help;
}

std::vector<OptionTable> by_topic(const Command& command) {
  OptionTable options = command.options;
  options.push_back({.name = "help",
                     .placeholder = "",
                     .fallback = "",
                     .help = "Show this text. -h does the same.",
                     .topic = options.empty() ? "Options" : options.front().topic});
  std::vector<OptionTable> groups;
  for (const Option& option : options) {
    const auto group = std::ranges::find(
        groups, option.topic, [](const OptionTable& table) { return table.front().topic; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(option);
  }
  return groups;
}

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "Usage: shardgp COMMAND [options]\n\n"
      "Gaussian processes for large tables, on one machine or under mpirun or srun.\n\nCommands:\n";
  for (const Command& command : commands)
    text += wrapped("  " + command.name, command.summary + '.', 21);
  return text +
         "\n'shardgp COMMAND --help' shows a command's options.\n'shardgp --version' shows the "
         "version and the libraries in use.\n";
}

std::string help_text(const Command& command) {
  constexpr std::size_t help_column = 26;
  const std::string usage = "Usage: shardgp " + command.name;
  std::string text = wrapped(usage, command.usage, usage.size() + 1) + '\n' +
                     wrapped("", command.summary + '.', 0);
  for (const OptionTable& group : by_topic(command)) {
    text += fmt::format("\n{}:\n", group.front().topic);
    for (const Option& option : group) {
      const std::string name = fmt::format(
          "  --{}{}{}", option.name, option.placeholder.empty() ? "" : " ", option.placeholder);
      text += wrapped(name, explanation(option), help_column);
    }
  }
  return fmt::format("{}\n{}\n", text, command.notes);
}

}  // namespace shardgp
