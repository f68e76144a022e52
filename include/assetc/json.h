// Writes a Value as JSON. A context's ParseJson is the other direction.
#pragma once

#include <assetc/value.h>

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

namespace assetc::sdk {

// The text must be UTF-8.
inline std::string QuoteJson(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      out.append("\\u00").append(1, c < 16 ? '0' : '1').append(1, "0123456789abcdef"[c % 16]);
      continue;
    }
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out += '"';
}

// Compact. A float stays a float, and one that is not finite becomes null.
inline void AppendJson(std::string& out, const Value& value,
                       std::string (*quote)(std::string_view) = QuoteJson) {
  if (const auto* text = value.As<std::string>()) {
    out += quote(*text);
  } else if (const auto* flag = value.As<bool>()) {
    out += *flag ? "true" : "false";
  } else if (const auto* whole = value.As<int64_t>()) {
    out += std::to_string(*whole);
  } else if (const auto* large = value.As<uint64_t>()) {
    out += std::to_string(*large);
  } else if (const auto* real = value.As<double>(); real != nullptr && std::isfinite(*real)) {
    char buffer[32];
    const std::string_view digits(buffer, std::to_chars(buffer, std::end(buffer), *real).ptr);
    out.append(digits).append(digits.find_first_of(".e") == std::string_view::npos ? ".0" : "");
  } else if (const auto* items = value.As<Value::Array>()) {
    out += '[';
    for (const Value& item : *items) {
      if (&item != items->data()) out += ',';
      AppendJson(out, item, quote);
    }
    out += ']';
  } else if (const auto* members = value.As<Value::Object>()) {
    out += '{';
    for (const auto& member : *members) {
      if (&member != members->data()) out += ',';
      out.append(quote(member.first)) += ':';
      AppendJson(out, member.second, quote);
    }
    out += '}';
  } else {
    out += "null";
  }
}

}  // namespace assetc::sdk
