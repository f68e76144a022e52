#include "base/json_faults.h"

#include <assetc/text.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <unordered_map>

#include "base/text.h"

namespace assetc::tool {
namespace {

class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view members) {
    for (const char c : members) holds_[static_cast<unsigned char>(c)] = true;
  }
  constexpr bool Holds(char c) const { return holds_[static_cast<unsigned char>(c)]; }

 private:
  std::array<bool, 256> holds_{};
};

constexpr ByteSet kJsonBlanks(" \t\r\n");
constexpr ByteSet kJsonDigits("0123456789");
constexpr ByteSet kJsonWordCharacters("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-");

// Empty if the text may be UTF-8. JSON begins with an ASCII character, whose zero bytes give the others away.
std::string_view WideEncodingOf(std::string_view text) {
  using std::string_view_literals::operator""sv;
  if (text.starts_with("\xff\xfe\0\0"sv) || text.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return "UTF-16";
  const auto zeros = std::ranges::count(text.substr(0, 4), '\0');
  if (zeros == 3) return "UTF-32";
  return zeros == 2 && (text[0] == 0) != (text[1] == 0) ? "UTF-16" : "";
}

std::string Excerpt(std::string_view word) {
  return word.size() > 40 ? std::string(word.substr(0, 40)) + "..." : std::string(word);
}

// Each Check function consumes one piece of the grammar, or reports a fault and returns false.
class JsonChecker {
 public:
  JsonChecker(std::string_view text, Diagnostics& out) : text_(text), positions_(text), out_(out) {}

  bool CheckDocument() {
    if (const auto encoding = WideEncodingOf(text_); !encoding.empty()) {
      return Fail(0, fmt::format("the file is {}, and JSON must be UTF-8; save it as UTF-8", encoding));
    }
    Skip(kJsonBlanks);
    if (Rest().empty()) return Fail(0, "the file is empty; expected a JSON value");
    if (!CheckValue(0)) return false;
    Skip(kJsonBlanks);
    return Rest().empty() || Unexpected("the end of the file");
  }

 private:
  std::string_view Rest() const { return text_.substr(at_); }
  std::string_view RunOf(const ByteSet& set) const {
    size_t end = at_;
    while (end < text_.size() && set.Holds(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }
  size_t Skip(const ByteSet& set) {
    const size_t count = RunOf(set).size();
    at_ += count;
    return count;
  }
  bool Take(std::string_view expected) {
    if (!Rest().starts_with(expected)) return false;
    at_ += expected.size();
    return true;
  }
  // The next character's size in bytes, or 0 if it is not UTF-8.
  size_t Decode(int32_t& code) const {
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(Rest().data()),
                                       static_cast<utf8proc_ssize_t>(Rest().size()), &code);
    return size > 0 ? static_cast<size_t>(size) : 0;
  }

  bool Fail(size_t offset, std::string message) {
    out_.push_back({Severity::kError, {}, positions_.At(offset), std::move(message)});
    return false;
  }

  bool NotUtf8() {
    return Fail(at_, fmt::format("byte 0x{:02X} is not UTF-8; the file has another encoding, such as "
                                 "Windows-1252, so save it as UTF-8",
                                 static_cast<unsigned char>(text_[at_])));
  }

  bool Unexpected(std::string_view expected) {
    const std::string_view rest = Rest();
    if (rest.empty()) return Fail(at_, fmt::format("the file ends early; expected {}", expected));
    if (sdk::StartsWithMergeMarker(rest)) return Fail(at_, "merge marker; resolve the conflict");
    if (rest.starts_with("//") || rest.starts_with("/*") || rest[0] == '#') {
      return Fail(at_, "JSON does not allow a comment; remove it");
    }
    if (rest[0] == '\'') return Fail(at_, "single quote; JSON strings are in double quotes");
    int32_t code = 0;
    if (Decode(code) == 0) return NotUtf8();
    if (code >= 0x2018 && code <= 0x201f)
      return Fail(at_, "curly quote; JSON strings are in plain \" quotes");
    if (code < 0x20 || code >= 0x7f) {
      const std::string_view name = code == 0xa0     ? " (a no-break space)"
                                    : code == 0xfeff ? " (a byte order mark)"
                                                     : "";
      return Fail(at_, fmt::format("expected {}, found the character U+{:04X}{}", expected, code, name));
    }
    const std::string_view word = rest.substr(0, std::max<size_t>(RunOf(kJsonWordCharacters).size(), 1));
    return Fail(at_, fmt::format("expected {}, found '{}'", expected, Excerpt(word)));
  }

  bool CheckValue(unsigned depth) {
    if (Rest().starts_with('{') || Rest().starts_with('[')) return CheckContainer(depth);
    if (std::string ignored; Rest().starts_with('"')) return CheckString(ignored);
    const std::string_view word = RunOf(kJsonWordCharacters);
    if (word == "true" || word == "false" || word == "null") return Take(word);
    if (word == "NaN" || word == "Infinity" || word == "-Infinity") {
      return Fail(at_, fmt::format("JSON has no {}", word));
    }
    return word.find_first_of("0123456789+-.") == 0 ? CheckNumber(word) : Unexpected("a value");
  }

  bool CheckContainer(unsigned depth) {
    if (depth == sdk::kMaxNesting) {
      return Fail(at_, fmt::format("nesting is deeper than the limit of {} levels", sdk::kMaxNesting));
    }
    const bool object = text_[at_++] == '{';
    const std::string_view close = object ? "}" : "]";
    std::unordered_map<std::string, uint32_t> key_lines;
    Skip(kJsonBlanks);
    if (Take(close)) return true;
    while (true) {
      if ((object && !CheckKey(key_lines)) || !CheckValue(depth + 1)) return false;
      Skip(kJsonBlanks);
      if (Take(close)) return true;
      const size_t comma = at_;
      if (!Take(",")) return Unexpected(fmt::format("a comma or '{}'", close));
      Skip(kJsonBlanks);
      if (Take(close)) return Fail(comma, "JSON does not allow a trailing comma; remove it");
    }
  }

  bool CheckKey(std::unordered_map<std::string, uint32_t>& key_lines) {
    if (!Rest().starts_with('"')) return Unexpected("a key in double quotes");
    const Position position = positions_.At(at_);
    std::string key;
    if (!CheckString(key)) return false;
    if (const auto [first, added] = key_lines.try_emplace(key, position.line); !added) {
      out_.push_back({Severity::kWarning,
                      {},
                      position,
                      fmt::format("duplicate key {}, first on line {}; the last value wins", JsonString(key),
                                  first->second)});
    }
    Skip(kJsonBlanks);
    if (!Take(":")) return Unexpected("a colon after the key");
    Skip(kJsonBlanks);
    return true;
  }

  bool CheckString(std::string& content) {
    const size_t start = at_++;
    while (!Take("\"")) {
      if (const std::string_view word = RunOf(kJsonWordCharacters); !word.empty()) {
        content += word;
        at_ += word.size();
        continue;
      }
      if (Rest().empty()) return Fail(start, "the file ends inside this string");
      int32_t code = 0;
      const size_t size = Decode(code);
      if (size == 0) return NotUtf8();
      if (code == '\n' || code == '\r') {
        return Fail(start, "this string has no closing quote on its line; write a line break as \\n");
      }
      if (code < 0x20) {
        return Fail(at_, fmt::format("a control character in a string must be written \\u{:04x}", code));
      }
      if (code != '\\') {
        content += Rest().substr(0, size);
        at_ += size;
      } else if (!CheckEscape(content)) {
        return false;
      }
    }
    return true;
  }

  bool TakeCodeUnit(uint16_t& unit) {
    const std::string_view escape = Rest().substr(0, 6);
    const char* end = escape.data() + escape.size();
    return escape.size() == 6 && escape.starts_with("\\u") &&
           std::from_chars(escape.data() + 2, end, unit, 16).ptr == end && Take(escape);
  }

  bool CheckEscape(std::string& content) {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    const size_t start = at_;
    if (const size_t index = Rest().size() > 1 ? kLetters.find(Rest()[1]) : kLetters.size();
        index < kLetters.size()) {
      content += kMeanings[index];
      at_ += 2;
      return true;
    }
    uint16_t unit = 0;
    if (!TakeCodeUnit(unit)) return Fail(start, "invalid escape; write a backslash as \\\\");
    int32_t code = unit;
    if (code >= 0xd800 && code < 0xe000) {
      if (code >= 0xdc00 || !TakeCodeUnit(unit) || unit < 0xdc00 || unit >= 0xe000) {
        return Fail(start, "this escape is half of a surrogate pair, and the other half is missing");
      }
      code = 0x10000 + ((code - 0xd800) << 10) + (unit - 0xdc00);
    }
    std::array<utf8proc_uint8_t, 4> bytes{};
    content.append(bytes.data(), bytes.data() + utf8proc_encode_char(code, bytes.data()));
    return true;
  }

  bool CheckNumber(std::string_view word) {
    const size_t start = at_;
    const auto fail = [&](std::string_view cause) {
      return Fail(start, fmt::format("'{}' {}", Excerpt(word), cause));
    };
    const bool negative = Take("-");
    if (Rest().starts_with('0') && RunOf(kJsonDigits).size() > 1) {
      return fail("has a leading zero, which JSON does not allow");
    }
    bool valid = Skip(kJsonDigits) > 0;
    const bool integer = at_ == start + word.size();
    if (Take(".")) valid = valid && Skip(kJsonDigits) > 0;
    if (Take("e") || Take("E")) {
      if (!Take("+")) Take("-");
      valid = valid && Skip(kJsonDigits) > 0;
    }
    if (!valid || at_ != start + word.size()) return fail("is not a JSON number");
    if (!integer) {
      const bool plainly_fits = word.size() < 300 && word.find_first_of("eE") == std::string_view::npos;
      return plainly_fits || !std::isinf(std::strtod(std::string(word).c_str(), nullptr)) ||
             fail("is too large for a 64-bit float");
    }
    const auto fits = [&](auto number) {
      return std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc();
    };
    return (negative ? fits(int64_t{}) : fits(uint64_t{})) ||
           fail("is an integer beyond 64 bits; write it as a string or a float");
  }

  std::string_view text_;
  size_t at_ = 0;
  sdk::PositionFinder positions_;
  Diagnostics& out_;
};

}  // namespace

Diagnostics FindJsonFaults(std::string_view text) {
  Diagnostics faults;
  JsonChecker(text, faults).CheckDocument();
  return faults;
}

}  // namespace assetc::tool
