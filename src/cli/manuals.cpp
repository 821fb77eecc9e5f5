#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "cli/command.hpp"
#include "cli/help.hpp"
#include "core/version.hpp"

// The man page and the shell completion scripts, generated from the same tables as `--help`.

namespace shardgp {
namespace {

using boost::algorithm::replace_all_copy;

// Escapes `text` so that roff prints it unchanged: nothing is read as an escape or a request, and
// dashes can be copied into a shell.
std::string roff(std::string text) {
  text = replace_all_copy(text, "\\", "\\e");
  text = replace_all_copy(text, "-", "\\-");
  text = replace_all_copy(text, "'", "\\(aq");
  return "\\&" + replace_all_copy(text, "\n", "\n\\&");
}

std::string man_section(const Command& command) {
  std::string text = fmt::format(".SS shardgp {}\n{}.\n.PP\n\\fBshardgp {}\\fR {}\n", command.name,
                                 roff(command.summary), command.name, roff(command.usage));
  for (const OptionTable& group : by_topic(command)) {
    text += fmt::format(".PP\n{}:\n", roff(group.front().topic));
    for (const Option& option : group) {
      text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff("--" + option.name),
                          roff(option.placeholder), roff(explanation(option)));
    }
  }
  return text + fmt::format(".PP\n.nf\n{}\n.fi\n", roff(command.notes));
}

// Returns the values that an option accepts, if it has a fixed list of them.
Names choices_of(const Option& option) {
  if (!option.choices.empty()) return option.choices;
  if (option.placeholder.find('|') == std::string::npos) return {};
  return split_list(replace_all_copy(option.placeholder, "|", ","));
}

bool takes_path(const Option& option) {
  return std::ranges::any_of(Names{"FILE", "DIR", "MODEL"}, [&](const std::string& word) {
    return option.placeholder.find(word) != std::string::npos;
  });
}

// Maps each prefix of a command's name, such as "" or "series ", to the words that can follow it.
std::map<std::string, Names> next_words(const std::vector<Command>& commands) {
  std::map<std::string, Names> next;
  for (const Command& command : commands) {
    std::string start;
    for (const std::string& word : command.words()) {
      if (std::ranges::count(next[start], word) == 0) next[start].push_back(word);
      start += word + ' ';
    }
  }
  return next;
}

std::string bash_case(const Command& command) {
  Names options = {"--help"};
  std::string values;
  for (const Option& option : command.options) {
    options.push_back("--" + option.name);
    if (option.placeholder.empty()) continue;
    const std::string offer =
        takes_path(option) ? "paths=1" : "words=" + shell_word(join(choices_of(option), " "));
    values += fmt::format("        --{}) {} ;;\n", option.name, offer);
  }
  return fmt::format(
      "    '{} '*)\n      case $previous in\n{}"
      "        *) if [[ $current == -* ]]; then words='{}'; else paths=1; fi ;;\n      esac ;;\n",
      command.name, values, join(options, " "));
}

std::string zsh_case(const Command& command) {
  std::string text = fmt::format("  '{} '*)\n    shift {} words; ((CURRENT -= {}))\n", command.name,
                                 command.words().size(), command.words().size());
  text += "    _arguments '--help[show the options]'";
  for (const Option& option : command.options) {
    std::string spec =
        fmt::format("--{}[{}]", option.name, replace_all_copy(option.help, "]", "\\]"));
    if (!option.placeholder.empty()) {
      const Names choices = choices_of(option);
      spec += fmt::format(":{}:", replace_all_copy(option.placeholder, ":", "\\:"));
      if (takes_path(option)) {
        spec += "_files";
      } else {
        spec += choices.empty() ? " " : '(' + join(choices, " ") + ')';
      }
    }
    text += " \\\n      " + shell_word(spec);
  }
  return text + " '*:file:_files' ;;\n";
}

std::string man_page(const std::vector<Command>& commands) {
  std::string text = fmt::format(R"(.\" -*- coding: utf-8 -*-
.TH SHARDGP 1 "" "ShardGP {}"
.SH NAME
shardgp \- sparse Gaussian processes on large tables
.SH SYNOPSIS
\fBshardgp\fR \fICOMMAND\fR [\fIoptions\fR]
.br
\fBshardgp \-\-version\fR
.SH DESCRIPTION
ShardGP trains Gaussian processes, and predicts with error bars.
Every command runs alone or under
.BR mpirun (1)
or
.BR srun (1).
SIGUSR1, SIGTERM and SIGINT stop training with a checkpoint.
.SH COMMANDS
)",
                                 version());
  for (const Command& command : commands) text += man_section(command);
  text += ".SH EXIT STATUS\n";
  const std::map<int, const char*> codes = {
      {0, "Finished."},
      {static_cast<int>(Fault::options), "Bad options."},
      {static_cast<int>(Fault::data), "Bad data, or a damaged model or checkpoint."},
      {static_cast<int>(Fault::missing), "A file is missing."},
      {static_cast<int>(Fault::internal), "Any other failure."},
      {static_cast<int>(Fault::write), "A file could not be written."},
      {exit_stopped, "Stopped early with a checkpoint; resume it."}};
  for (const auto& [code, meaning] : codes) text += fmt::format(".TP\n{}\n{}\n", code, meaning);
  return text +
         ".SH FILES\nUnder the installation's prefix, \\fIshare/shardgp\\fR holds SLURM job "
         "scripts and config files.\n";
}

std::string bash_completion(const std::vector<Command>& commands) {
  std::string cases;
  for (const auto& [start, words] : next_words(commands))
    cases += fmt::format("    '{}') words='{}' ;;\n", start, join(words, " "));
  for (const Command& command : commands) cases += bash_case(command);
  return fmt::format(R"sh(# shellcheck shell=bash
_shardgp() {{
  local current=$2 previous=$3 typed='' words='' paths='' i
  for ((i = 1; i < COMP_CWORD; i++)); do typed+="${{COMP_WORDS[i]}} "; done
  case $typed in
{}  esac
  if [[ $paths ]]; then
    compopt -o default 2>/dev/null
    COMPREPLY=()
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  fi
}}
complete -F _shardgp shardgp
)sh",
                     cases);
}

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string cases;
  for (const auto& [start, words] : next_words(commands))
    cases += fmt::format("  '{}') compadd {} ;;\n", start, join(words, " "));
  for (const Command& command : commands) cases += zsh_case(command);
  return fmt::format(R"sh(#compdef shardgp
local typed='' i
for ((i = 2; i < CURRENT; i++)); do typed+="$words[i] "; done
case $typed in
{}esac
)sh",
                     cases);
}

int manual(const Invocation& call) {
  call.console.print(man_page(all_commands()));
  return 0;
}

int completion(const Invocation& call) {
  const bool bash = call.value("shell").choice({"bash", "zsh"}) == "bash";
  call.console.print((bash ? bash_completion : zsh_completion)(all_commands()));
  return 0;
}

}  // namespace

std::vector<Command> manual_commands() {
  return {
      {"manual", "Print the man page", "", "Example:\n  shardgp manual | man -l -", {}, "", manual},
      {"completion",
       "Print the completion script for a shell",
       "bash|zsh",
       "Example:\n  source <(shardgp completion bash)",
       {required({.name = "shell",
                  .placeholder = "bash|zsh",
                  .fallback = "",
                  .help = "The shell to write the script for."})},
       "shell",
       completion}};
}

}  // namespace shardgp
