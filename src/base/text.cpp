#include "base/text.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <utility>

namespace assetc::tool {
namespace {

// Calls visit(code point, its bytes) for each character, with -1 for a byte that is not UTF-8.
template <typename Visit>
void ForEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = static_cast<unsigned char>(text[0]);
    utf8proc_ssize_t length = 1;
    if (code >= 0x80) {
      length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                static_cast<utf8proc_ssize_t>(text.size()), &code);
    }
    const size_t size = length > 0 ? static_cast<size_t>(length) : 1;
    visit(length > 0 ? code : -1, text.substr(0, size));
    text.remove_prefix(size);
  }
}

bool IsControl(int32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

// Whether any byte is special(byte). Runs of a fixed length, with no early exit, become vector code.
template <typename Special>
bool HasByte(std::string_view text, Special special) {
  constexpr size_t kRun = 16;
  uint8_t found = 0;
  if (text.size() < kRun) {
    for (const char c : text) found |= static_cast<uint8_t>(special(static_cast<uint8_t>(c)));
    return found != 0;
  }
  for (size_t start = 0; start < text.size(); start += kRun) {
    const char* const run = &text[std::min(start, text.size() - kRun)];
    for (size_t i = 0; i < kRun; ++i) found |= static_cast<uint8_t>(special(static_cast<uint8_t>(run[i])));
  }
  return found != 0;
}

// True of nearly every path.
bool NeedsNoEscapes(std::string_view text) {
  return !HasByte(
      text, [](uint8_t c) { return (static_cast<uint8_t>(c - 0x20) >= 0x5f) | (c == '"') | (c == '\\'); });
}

}  // namespace

bool IsAscii(std::string_view text) {
  return !HasByte(text, [](uint8_t c) { return c >= 0x80; });
}

std::optional<std::string> ToNfc(std::string_view text) {
  if (IsAscii(text)) return std::string(text);
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
      &mapped, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(mapped), static_cast<size_t>(size));
}

std::string Printable(std::string_view text) {
  std::string out;
  AppendPrintable(out, text);
  return out;
}

void AppendPrintable(std::string& out, std::string_view text) {
  if (NeedsNoEscapes(text)) out += std::exchange(text, {});
  ForEachCharacter(text, [&](int32_t code, std::string_view bytes) {
    if (!IsControl(code)) {
      out += bytes;
      return;
    }
    for (const char c : bytes) out += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  });
}

std::string JsonString(std::string_view text) {
  std::string out;
  AppendJsonString(out, text);
  return out;
}

void AppendJsonString(std::string& out, std::string_view text) {
  out += '"';
  if (NeedsNoEscapes(text)) out += std::exchange(text, {});
  ForEachCharacter(text, [&](int32_t code, std::string_view bytes) {
    if (code == '\n') {
      out += "\\n";
    } else if (IsControl(code)) {
      out += fmt::format("\\u{:04x}", code < 0 ? 0xfffd : code);
    } else {
      if (code == '"' || code == '\\') out += '\\';
      out += bytes;
    }
  });
  out += '"';
}

std::string GuidText(const Guid& guid) {
  char text[37];
  FormatGuid(guid, text);
  return text;
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  constexpr std::string_view kPrefixes = "KMGTPE";
  size_t prefix = 0;
  double amount = static_cast<double>(bytes) / 1024;
  for (; amount >= 1024; ++prefix) amount /= 1024;
  char digits[8];
  std::string text(digits, std::to_chars(digits, std::end(digits), amount, std::chars_format::fixed, 1).ptr);
  return text.append({' ', kPrefixes[prefix], 'i', 'B'});
}

std::optional<uint64_t> ParseBytes(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"", 1},      {"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},
      {"tb", 1e12}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  const size_t start = std::min(text.find_first_not_of(' '), text.size());
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data() + start, text.data() + text.size(), amount);
  if (error != std::errc()) return std::nullopt;
  std::string unit = FoldCase(text.substr(static_cast<size_t>(end - text.data())));
  std::erase(unit, ' ');
  for (const auto& [name, scale] : kUnits) {
    if (unit == name && amount >= 0 && amount * scale < 0x1p63) return static_cast<uint64_t>(amount * scale);
  }
  return std::nullopt;
}

void AppendNumber(std::string& out, uint64_t number) {
  char digits[20];
  out.append(digits, static_cast<size_t>(std::to_chars(digits, std::end(digits), number).ptr - digits));
}

std::string FormatCount(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

}  // namespace assetc::tool
