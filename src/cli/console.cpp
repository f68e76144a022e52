#include "cli/console.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"

namespace assetc::tool {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string EscapedForActions(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    const bool plain = static_cast<unsigned char>(c) >= 0x20 && special.find(c) == std::string_view::npos;
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return escaped;
}

std::string Annotation(const Diagnostic& diagnostic, const std::string& project_folder) {
  std::string properties;
  if (!diagnostic.file.empty()) {
    const std::string workspace = RealPath(std::string(Environment("GITHUB_WORKSPACE")));
    const std::string file = RelativePath(project_folder + "/" + diagnostic.file, workspace);
    properties = " file=" + EscapedForActions(CleanPath(file), "%:,");
  }
  if (!properties.empty() && diagnostic.position.line != 0) {
    properties += fmt::format(",line={},col={}", diagnostic.position.line, diagnostic.position.column);
  }
  return fmt::format("::{}{}::{}\n", SeverityName(diagnostic.severity), properties,
                     EscapedForActions(diagnostic.message, "%"));
}

}  // namespace

std::string_view SeverityName(Severity severity) {
  return severity == Severity::kError ? "error" : severity == Severity::kWarning ? "warning" : "note";
}

std::string ShownPath(const std::string& absolute) {
  std::string relative = RelativePath(absolute, RealPath("."));
  return relative.size() <= absolute.size() && !relative.starts_with("../../") ? relative : absolute;
}

std::string DiagnosticsJson(const Diagnostics& diagnostics) {
  std::string json = "[";
  for (const Diagnostic& at : diagnostics) {
    json += fmt::format(R"({}{{"severity":"{}","file":{},"line":{},"column":{},"message":{}}})",
                        json.size() > 1 ? "," : "", SeverityName(at.severity), JsonString(at.file),
                        at.position.line, at.position.column, JsonString(at.message));
  }
  return json + "]";
}

Console::Console()
    : terminal_(isatty(STDERR_FILENO) != 0 && Environment("TERM") != "dumb"),
      colour_(terminal_ && Environment("NO_COLOR").empty()),
      next_update_(Clock::now() + (terminal_ ? 150ms : 5s)) {}

void Console::Progress(std::string_view stage, size_t done, size_t total) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || total == 0 || Clock::now() < next_update_) return;
  next_update_ = Clock::now() + (terminal_ ? 50ms : 5s);
  if (!terminal_) return PrintMessage(fmt::format("assetc: {} {}/{}\n", stage, done, total));
  constexpr size_t kBarWidth = 30;
  const size_t filled = kBarWidth * std::min(done, total) / total;
  std::string line = fmt::format("{:<9}[{}{}] {}/{}", stage, std::string(filled, '='),
                                 std::string(kBarWidth - filled, ' '), done, total);
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    line = line.substr(0, size.ws_col - 1U);
  PrintMessage("\r" + line + "\x1b[K");
  bar_shown_ = true;
}

void Console::EndProgress() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(bar_shown_, false)) PrintMessage("\r\x1b[K");
  next_update_ = Clock::now() + (terminal_ ? 150ms : 5s);
}

void Console::Waiting(const std::string& folder) {
  EndProgress();
  PrintMessage(
      fmt::format("assetc: waiting for another assetc that is using '{}'\n", Printable(ShownPath(folder))));
}

void Console::Print(const Diagnostics& diagnostics, const std::string& project_folder) {
  EndProgress();
  if (diagnostics.empty()) return;
  const std::string folder = ShownPath(project_folder);
  const bool annotate = Environment("GITHUB_ACTIONS") == "true";
  std::string text;
  for (const Diagnostic& at : diagnostics) {
    std::string place =
        at.file.empty() ? "assetc" : Printable(folder == "." ? at.file : folder + "/" + at.file);
    // GitHub Actions would take such a line for a command.
    if (Trim(place).starts_with("::")) place = "./" + place;
    if (at.position.line != 0) place += fmt::format(":{}:{}", at.position.line, at.position.column);
    const int code = at.severity == Severity::kError ? 31 : at.severity == Severity::kWarning ? 35 : 36;
    text += colour_ ? fmt::format("\x1b[1m{}: \x1b[{}m{}:\x1b[0m ", place, code, SeverityName(at.severity))
                    : fmt::format("{}: {}: ", place, SeverityName(at.severity));
    // Later lines are indented, so that none can pass for a diagnostic or a command to a CI system.
    text += PrintableLines(at.message, "\n  | ") + "\n";
    if (annotate && at.severity != Severity::kNote) text += Annotation(at, project_folder);
  }
  PrintMessage(text);
}

}  // namespace assetc::tool
