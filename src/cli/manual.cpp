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
A fault in the assets, the config or the output.
.TP
.B 2
A wrong call.
.TP
.B 130
An interrupt.
.SH ENVIRONMENT
.TP
.B ASSETC_REMOTE
The default for
.BR \-\-remote .
.TP
.B ASSETC_REMOTE_TOKEN
The bearer token for that cache.
.TP
.B SSL_CERT_FILE
The certificate authorities to trust for it, in place of the system's.
.TP
.B NO_COLOR
Turns colour off, unless it is empty.
.TP
.B GITHUB_ACTIONS
When it is
.BR true ,
errors and warnings are also printed as annotations.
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
  std::string text = fmt::format(".SS {}\n{}.\n", Roff(command.Synopsis()), Roff(command.summary));
  for (const Option& option : command.options) {
    std::string term = Joined(option.Flags(), ", ", [](auto& flag) { return "\\fB" + Roff(flag) + "\\fR"; });
    if (option.TakesValue()) term += (term.empty() ? "\\fI" : " \\fI") + Roff(option.Value()) + "\\fR";
    if (!option.Flags().empty() && !option.Operand().empty())
      term = "\\fI" + Roff(option.Operand()) + "\\fR, " + term;
    text += fmt::format(".TP\n{}\n{}\n", term, Roff(option.help));
  }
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
