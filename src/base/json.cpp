#include "base/json.h"

#include <assetc/json.h>
#include <assetc/text.h>
#include <fmt/core.h>
#include <simdjson.h>

#include <unordered_map>

#include "base/json_faults.h"
#include "base/text.h"

namespace assetc::tool {
namespace {

constexpr size_t kLargestForKeptParser = size_t{64} << 10;
constexpr size_t kLargestParsedUnchecked = size_t{64} << 20;

// Copies simdjson's tree, and notes the two things that simdjson accepts and we do not pass in silence.
struct JsonTreeReader {
  bool duplicate_keys = false;
  bool too_deep = false;

  Value Read(simdjson::dom::element element, unsigned depth) {
    using Type = simdjson::dom::element_type;
    const Type type = element.type();
    too_deep |= depth == sdk::kMaxNesting && (type == Type::ARRAY || type == Type::OBJECT);
    switch (type) {
      case Type::ARRAY:
        return ReadArray(element.get_array().value_unsafe(), depth);
      case Type::OBJECT:
        return ReadObject(element.get_object().value_unsafe(), depth);
      case Type::STRING:
        return Value(std::string(element.get_string().value_unsafe()));
      case Type::INT64:
        return Value(element.get_int64().value_unsafe());
      case Type::UINT64:
        return Value(element.get_uint64().value_unsafe());
      case Type::DOUBLE:
        return Value(element.get_double().value_unsafe());
      case Type::BOOL:
        return Value(element.get_bool().value_unsafe());
      default:
        return {};
    }
  }

  Value ReadArray(simdjson::dom::array array, unsigned depth) {
    Value::Array items;
    items.reserve(array.size());
    for (const simdjson::dom::element item : array) items.push_back(Read(item, depth + 1));
    return Value(std::move(items));
  }

  Value ReadObject(simdjson::dom::object object, unsigned depth) {
    Value::Object members;
    members.reserve(object.size());
    std::unordered_map<std::string_view, size_t> places;
    // Most objects are so small that a search beats a table.
    const auto place_of = [&, small = object.size() <= 16](std::string_view key) {
      if (!small) return places.try_emplace(key, members.size()).first->second;
      const auto found = std::ranges::find(members, key, &Value::Object::value_type::first);
      return static_cast<size_t>(found - members.begin());
    };
    for (const simdjson::dom::key_value_pair member : object) {
      const size_t place = place_of(member.key);
      duplicate_keys |= place < members.size();
      if (place == members.size()) members.emplace_back(member.key, Value());
      members[place].second = Read(member.value, depth + 1);
    }
    return Value(std::move(members));
  }
};

}  // namespace

std::optional<Value> ParseJson(std::string_view text, Diagnostics& diagnostics) {
  if (text.size() > sdk::kMaxTextBytes) {
    diagnostics.push_back({.message = "the file is larger than the limit of 1 GiB for a text asset"});
    return std::nullopt;
  }
  text = sdk::WithoutBom(text);
  std::optional<Diagnostics> faults;
  const auto report = [&] { diagnostics.insert(diagnostics.end(), faults->begin(), faults->end()); };
  // The parser would take five times the text's size before it met a fault near the end.
  if (text.size() > kLargestParsedUnchecked) faults = FindJsonFaults(text);
  if (faults && CountOf(*faults, Severity::kError) > 0) {
    report();
    return std::nullopt;
  }

  JsonTreeReader reader;
  std::optional<Value> value;
  simdjson::error_code error = simdjson::EMPTY;
  // Newer releases of simdjson would skip a second byte order mark.
  if (!text.empty() && sdk::WithoutBom(text).size() == text.size()) {
    // Setting up a parser takes longer than a small text does.
    thread_local simdjson::dom::parser kept;
    simdjson::dom::parser own;
    simdjson::dom::element root;
    error = (text.size() <= kLargestForKeptParser ? kept : own).parse(text.data(), text.size()).get(root);
    if (error == simdjson::SUCCESS) value = reader.Read(root, 0);
  }
  if (reader.too_deep) value.reset();
  if (value && !reader.duplicate_keys) return value;

  if (!faults) faults = FindJsonFaults(text);
  if (!value && CountOf(*faults, Severity::kError) == 0) {
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    faults->push_back({.message = fmt::format("invalid JSON: {}", simdjson::error_message(error))});
  }
  report();
  return value;
}

std::string ToJson(const Value& value) {
  std::string out;
  sdk::AppendJson(out, value, JsonString);
  return out;
}

}  // namespace assetc::tool
