#include "cli/msgpack_json.h"

#include <fmt/core.h>

#include <cmath>
#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>

#include "base/json.h"
#include "base/text.h"

namespace assetc::tool {
namespace {

// Returning false stops the parser.
struct JsonPrinter : msgpack::null_visitor {
  bool visit_nil() { return Put("null"); }
  bool visit_boolean(bool value) { return Put(value ? "true" : "false"); }
  bool visit_positive_integer(uint64_t value) { return Put(std::to_string(value)); }
  bool visit_negative_integer(int64_t value) { return Put(std::to_string(value)); }
  bool visit_float32(float value) { return visit_float64(value); }
  bool visit_float64(double value) { return std::isfinite(value) && Put(ToJson(Value(value))); }
  bool visit_str(const char* text, uint32_t size) {
    in_key = false;
    return Put(JsonString({text, size}));
  }
  bool visit_bin(const char* bytes, uint32_t size) {
    std::string hex;
    for (const char byte : std::string_view(bytes, size))
      hex += fmt::format("{:02x}", static_cast<uint8_t>(byte));
    return Put(JsonString(hex));
  }
  bool visit_ext(const char*, uint32_t) { return false; }

  bool start_array(uint32_t) { return Put("["); }
  bool end_array_item() { return Put(","); }
  bool end_array() { return Close(']'); }
  bool start_map(uint32_t) { return Put("{"); }
  bool start_map_key() { return in_key = true; }
  bool end_map_key() { return Put(":"); }
  bool end_map_value() { return Put(","); }
  bool end_map() { return Close('}'); }

  bool Put(std::string_view text) {
    json += text;
    return !in_key;
  }

  bool Close(char bracket) {
    if (json.back() == ',') json.pop_back();
    json += bracket;
    return true;
  }

  std::string json;
  bool in_key = false;  // Only a string may come next.
};

}  // namespace

std::optional<std::string> MessagePackToJson(std::string_view bytes) {
  JsonPrinter printer;
  size_t end = 0;
  if (!msgpack::parse(bytes.data(), bytes.size(), end, printer) || end != bytes.size()) return std::nullopt;
  return std::move(printer.json);
}

}  // namespace assetc::tool
