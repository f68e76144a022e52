// assetc completions: prints a shell's completion script, made from the same data as --help.
#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "cli/joined.h"

namespace assetc::tool {
namespace {

// Where it offers no words, bash completes file names.
std::string BashCompletions(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + " ";
    std::string flags;
    std::string operands;
    for (const Option& option : command.options) {
      const std::string choices = ShellWord(Joined(option.choices, " "));
      if (!option.Operand().empty() && !option.choices.empty()) operands = choices;
      for (const std::string& flag : option.Flags()) {
        flags += flag + " ";
        if (option.TakesValue())
          cases += fmt::format("    '{} {} '*) words={} ;;\n", command.name, flag, choices);
      }
    }
    cases += fmt::format("    '{} '*' -'*) words='{}--help' ;;\n", command.name, flags);
    if (!operands.empty()) cases += fmt::format("    '{} '*) words={} ;;\n", command.name, operands);
  }
  return fmt::format(R"sh(_assetc() {{
  local words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else
    case "${{COMP_WORDS[1]}} $3 ${{2:0:1}}" in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}}
complete -o default -F _assetc assetc
)sh",
                     names, cases);
}

std::string ZshDescription(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("[]:\\").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string ZshCompletions(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("    {}\n", ShellWord(command.name + ":" + command.summary));
    cases += fmt::format("  {}) _arguments '--help[Show the options]'", command.name);
    const auto add = [&](const std::string& spec) { cases += " \\\n    " + ShellWord(spec); };
    for (const Option& option : command.options) {
      const std::string help = ZshDescription(option.help);
      const std::string action = option.choices.empty() ? "_files" : "(" + Joined(option.choices, " ") + ")";
      const std::string value = option.TakesValue() ? fmt::format(":{}:{}", help, action) : "";
      const char* repeats = option.Repeats() ? "*" : "";
      if (!option.Operand().empty()) add(repeats + value);
      for (const std::string& flag : option.Flags())
        add(fmt::format("{}{}[{}]{}", repeats, flag, help, value));
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef assetc
if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

std::string FishCompletions(const std::vector<Command>& commands) {
  std::string script;
  for (const Command& command : commands) {
    script += fmt::format("complete -c assetc -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          ShellWord(command.summary));
    for (const Option& option : command.options) {
      std::string spec;
      for (const std::string& flag : option.Flags()) {
        spec += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
      }
      if (!spec.empty() && option.TakesValue()) spec += " -r";
      if (!option.choices.empty()) spec += " -f -a " + ShellWord(Joined(option.choices, " "));
      if (spec.empty()) continue;
      script += fmt::format("complete -c assetc -n 'contains -- {} (commandline -opc)[2]'{} -d {}\n",
                            command.name, spec, ShellWord(option.help));
    }
  }
  return script;
}

int RunCompletions(std::string_view shell) {
  const auto write = shell == "bash" ? BashCompletions : shell == "zsh" ? ZshCompletions : FishCompletions;
  PrintResult(write(AllCommands()));
  return 0;
}

}  // namespace

Command CompletionsCommand() {
  const auto shell = std::make_shared<std::string>();
  return {"completions",
          "Print a shell's completion script",
          {"source <(assetc completions bash)"},
          {{"SHELL", shell.get(), "The shell to write for", "", true, {"bash", "zsh", "fish"}}},
          [shell] { return RunCompletions(*shell); }};
}

}  // namespace assetc::tool
