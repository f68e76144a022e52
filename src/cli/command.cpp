#include "cli/command.h"

#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "cli/joined.h"

namespace assetc::tool {

std::vector<std::string> Option::Flags() const {
  std::vector<std::string> flags;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = names.find(',', start);
    if (names[start] == '-') flags.push_back(names.substr(start, end - start));
  }
  return flags;
}

std::string Option::Operand() const { return names.starts_with('-') ? "" : names.substr(0, names.find(',')); }

std::string Option::Value() const {
  if (!choices.empty()) return Joined(choices, "|");
  return value_name.empty() ? Operand() : value_name;
}

std::string Command::Synopsis() const {
  std::string text = "assetc " + name;
  for (const Option& option : options) {
    const std::string operand = option.Operand();
    if (option.required) {
      text += (operand.empty() ? " " + option.Flags().front() + " " : " ") + option.Value();
    } else if (!operand.empty()) {
      text += " [" + operand + "]";
    }
  }
  return text;
}

uint64_t SizeArgument(std::string_view option, std::string_view text) {
  if (const std::optional<uint64_t> bytes = ParseBytes(text)) return *bytes;
  throw UsageError(std::string(option) + " needs a size such as 512MiB, not '" + std::string(text) + "'");
}

void PrintResult(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    throw SystemError("write", "stdout");
  }
}

void FlushResults() {
  if (std::fflush(stdout) != 0) throw SystemError("write", "stdout");
}

void PrintMessage(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

std::string PrintableLines(std::string_view text, std::string_view line_break) {
  std::string lines;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    lines.append(Printable(text.substr(0, end))).append(line_break);
  }
  return lines + Printable(text);
}

std::string ShellWord(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char c : text)
    word += c == '\'' || c == '\\' ? std::string{'\'', '\\', c, '\''} : std::string{c};
  return word + "'";
}

}  // namespace assetc::tool
