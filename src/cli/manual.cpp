// assetc manual: prints the man page, made from the same data as --help.
#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/joined.h"

namespace assetc::tool {
namespace {

constexpr std::string_view kManualStart = R"(.TH ASSETC 1 "" assetc "User Commands"
.SH NAME
assetc \- compile game sources into packs that a device loads
.SH SYNOPSIS
.B assetc
.I COMMAND
.RI [ ARGUMENT ...]
.SH DESCRIPTION
.B assetc
builds a folder of game sources into two tables and a few packs.
It does only the work that a change needs.
Results go to standard output and everything else to standard error.
.B assetc \-\-version
prints the version, and each command takes
.BR \-\-help .
.SH COMMANDS
)";

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
A fault in the assets or the output.
.TP
.B 2
A wrong call.
.TP
.B 130
An interrupt.
.SH FILES
.TP
.IB PROJECT /assetc.toml
The project's settings, which are optional.
.TP
.IB PROJECT /build
The default output.
.TP
.IB PROJECT /.assetc
The default cache.
.SH SEE ALSO
The full manual, in
.I share/doc/assetc
under the installation's prefix.
)";

// Text that roff shows as it is, wherever on a line it stands.
std::string Roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '"':
        escaped += "\\(dq";
        break;
      default:
        escaped += c == '\n' ? ' ' : c;
    }
  }
  return escaped;
}

std::string ManualSection(const Command& command) {
  std::string usage = "assetc " + command.name;
  std::string entries;
  for (const Option& option : command.options) {
    std::string term = Joined(option.Flags(), ", ", [](auto& flag) { return "\\fB" + Roff(flag) + "\\fR"; });
    std::string value = term.empty() ? option.names : option.value_name;
    if (term.empty()) usage += option.required ? " " + value : " [" + value + "]";
    if (!option.choices.empty()) value = Joined(option.choices, "|");
    if (option.TakesValue()) term += fmt::format("{}\\fI{}\\fR", term.empty() ? "" : " ", Roff(value));
    entries += fmt::format(".TP\n{}\n{}\n", term, Roff(option.help));
  }
  std::string text = fmt::format(".SS {}\n{}.\n{}", Roff(usage), Roff(command.summary), entries);
  text += ".PP\n.RS\n.nf\n";
  for (const std::string& example : command.examples) text += Roff(example) + "\n";
  return text + ".fi\n.RE\n";
}

int RunManual() {
  PrintResult(kManualStart);
  for (const Command& command : AllCommands()) PrintResult(ManualSection(command));
  PrintResult(kManualEnd);
  return 0;
}

}  // namespace

Command ManualCommand() {
  return {"manual", "Print the man page", {"assetc manual | man -l -"}, {}, RunManual};
}

}  // namespace assetc::tool
