#include "builders/command/tool_output.h"

#include <assetc/suggest.h>
#include <assetc/text.h>
#include <fmt/core.h>

#include <charconv>

namespace assetc::builders {
namespace {

using sdk::Severity;

struct ToolMessage {
  std::string_view file;
  sdk::Position position;
  std::optional<Severity> severity;
  std::string text;
};

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (sdk::FoldCase(text.substr(0, prefix.size())) != prefix) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes `mark` and the number after it.
bool TakeNumber(std::string_view& text, char mark, uint32_t& number) {
  if (!text.starts_with(mark)) return false;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
  if (error == std::errc()) text.remove_prefix(static_cast<size_t>(end - text.data()));
  return error == std::errc();
}

std::optional<Severity> TakeSeverity(std::string_view& text) {
  constexpr std::pair<std::string_view, Severity> kWords[] = {{"error", Severity::kError},
                                                              {"fatal error", Severity::kError},
                                                              {"warning", Severity::kWarning},
                                                              {"note", Severity::kNote}};
  for (const auto& [word, severity] : kWords) {
    std::string_view rest = text;
    if (!TakePrefix(rest, word) || !(TakePrefix(rest, ":") || TakePrefix(rest, " "))) continue;
    text = sdk::Trim(rest);
    return severity;
  }
  return std::nullopt;
}

// FILE:LINE:, FILE:LINE:COLUMN:, FILE(LINE): or FILE(LINE,COLUMN):, perhaps after "tool: " or "ERROR: ".
std::optional<ToolMessage> ParseLocated(std::string_view line, std::string_view input) {
  for (size_t at = 0; (at = line.find_first_of(":(", at + 1)) != std::string_view::npos;) {
    ToolMessage message{line.substr(0, at), {0, 1}, {}, {}};
    std::string_view rest = line.substr(at);
    const bool brackets = line[at] == '(';
    if (!TakeNumber(rest, line[at], message.position.line)) continue;
    TakeNumber(rest, brackets ? ',' : ':', message.position.column);
    if (!TakePrefix(rest, brackets ? "):" : ":")) continue;
    if (const size_t lead = message.file.rfind(": ");
        lead != std::string_view::npos && message.file != input) {
      message.file.remove_prefix(lead + 2);
      message.severity = TakeSeverity(line);
    }
    TakePrefix(message.file, "./");
    // Otherwise a time of day, or "In file included from x.h", would pass for a file.
    const bool plain = message.file.find('.') != std::string_view::npos && !message.file.starts_with('/') &&
                       message.file.find_first_of(" \t:") == std::string_view::npos;
    if (message.file != input && !plain) return std::nullopt;
    rest = sdk::Trim(rest);
    if (const std::optional<Severity> severity = TakeSeverity(rest)) message.severity = severity;
    message.text = rest;
    return message;
  }
  return std::nullopt;
}

}  // namespace

std::optional<MakeRules> ParseDepfile(std::string_view text) {
  MakeRules rules;
  std::string word;
  bool in_targets = true;
  bool has_target = false;
  const auto end_word = [&] {
    if (word.empty()) return;
    has_target = true;
    if (in_targets) {
      rules.targets.insert(word);
    } else {
      rules.prerequisites.push_back(word);
    }
    word.clear();
  };
  const std::string ended = std::string(sdk::WithoutBom(text)) + "\n\n";
  for (std::string_view rest = ended; !rest.empty();) {
    if (TakePrefix(rest, "\\\n") || TakePrefix(rest, "\\\r\n")) {
      end_word();
    } else if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("\\:") ||
               rest.starts_with("$$")) {
      word += rest[1];
      rest.remove_prefix(2);
    } else if (rest[0] == '#' && word.empty()) {
      rest.remove_prefix(rest.find('\n'));
    } else if (TakePrefix(rest, "\n")) {
      end_word();
      if (in_targets && has_target) return std::nullopt;
      in_targets = true;
      has_target = false;
    } else {
      const bool separates = in_targets && rest[0] == ':';
      if (separates || sdk::IsBlank(rest[0])) {
        end_word();
      } else {
        word += rest[0];
      }
      in_targets = in_targets && !separates;
      rest.remove_prefix(1);
    }
  }
  return rules;
}

void ReportToolOutput(const sdk::ProgramResult& result, std::string_view tool, std::string_view input,
                      sdk::Context& context) {
  const bool failed = !result.failure.empty();
  std::vector<ToolMessage> located;
  std::string others;
  bool continues = false;
  for (std::string_view rest = result.errors; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    while (!line.empty() && sdk::IsBlank(line.back())) line.remove_suffix(1);
    if (line.empty()) continue;
    if (std::optional<ToolMessage> message = ParseLocated(line, input)) {
      located.push_back(std::move(*message));
      continues = true;
    } else {
      // Compilers indent the source line that they quote.
      continues = continues && sdk::IsBlank(line[0]);
      (continues ? located.back().text : others).append("\n").append(line);
    }
  }
  // The exit code decides whether the job failed, whatever the tool calls its messages.
  const Severity worst = failed ? Severity::kError : Severity::kWarning;
  for (ToolMessage& message : located) {
    context.Report(std::min(message.severity.value_or(worst), worst), message.position,
                   std::move(message.text), message.file == input ? "" : "/" + std::string(message.file));
  }
  if (failed) {
    context.Error({}, fmt::format("'{}' {}{}", tool, result.failure, others));
  } else if (!others.empty()) {
    const bool warns = sdk::FoldCase(others).find("warning") != std::string::npos;
    context.Report(warns ? Severity::kWarning : Severity::kNote, {},
                   fmt::format("'{}' said:{}", tool, others), "");
  }
}

}  // namespace assetc::builders
