#include "project/toml_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "project/toml_text.h"

namespace assetc::tool {
namespace {

Position Start(const toml::source_region& region) { return {region.begin.line, region.begin.column}; }

// Typed at the end of the file, such a key lands in whichever table is the last.
bool IsTopLevelKey(std::string_view key) {
  return key == "sources" || key == "ignore" || key == "roots" || key == "plugins" || key == "cache_size";
}

Value ValueOfToml(const toml::node& node, unsigned depth = 0) {
  if (depth > kMaxTomlNesting) throw Error(kTomlTooDeep);
  if (const toml::table* table = node.as_table()) {
    Value::Object members;
    for (const auto& [key, value] : *table) members.emplace_back(key.str(), ValueOfToml(value, depth + 1));
    return Value(std::move(members));
  }
  if (const toml::array* array = node.as_array()) {
    Value::Array items;
    for (const toml::node& item : *array) items.push_back(ValueOfToml(item, depth + 1));
    return Value(std::move(items));
  }
  if (const auto* text = node.as_string()) return Value(text->get());
  if (const auto* integer = node.as_integer()) return Value(integer->get());
  if (const auto* flag = node.as_boolean()) return Value(flag->get());
  const auto* real = node.as_floating_point();
  if (real == nullptr || !std::isfinite(real->get()))
    throw Error("a setting cannot be a date, a time, inf or nan");
  return Value(real->get());
}

}  // namespace

const toml::node* TomlTable::Ask(std::string_view key) {
  asked_.push_back(key);
  return table_.get(key);
}

bool TomlTable::Asked(std::string_view key) const { return std::ranges::find(asked_, key) != asked_.end(); }

void TomlTable::Fault(Position position, std::string message) {
  diagnostics_.push_back({Severity::kError, std::string(kConfigName), position, std::move(message)});
}

void TomlTable::WrongKind(std::string_view key, const toml::node& node, std::string_view wanted) {
  Fault(Start(node.source()), fmt::format("'{}' must be {}", key, wanted));
}

Position TomlTable::PositionOf(std::string_view key) const {
  const toml::node* node = table_.get(key);
  return Start(node != nullptr ? node->source() : table_.source());
}

void TomlTable::Require(std::string_view key) {
  if (!table_.contains(key)) Fault(PositionOf(key), fmt::format("this table needs the key '{}'", key));
}

std::optional<Placed> TomlTable::String(std::string_view key) {
  const toml::node* node = Ask(key);
  if (node == nullptr) return std::nullopt;
  if (const std::string_view text = Trim(node->value_or(std::string_view())); !text.empty())
    return Placed{std::string(text), Start(node->source())};
  WrongKind(key, *node, "a string that is not empty");
  return std::nullopt;
}

std::optional<Placed> TomlTable::Choice(std::string_view key, const std::vector<std::string_view>& choices) {
  std::optional<Placed> value = String(key);
  if (!value) return value;
  std::string listed;
  for (const std::string_view choice : choices) {
    if (EqualFolded(choice, value->text)) return Placed{std::string(choice), value->position};
    listed.append(listed.empty() ? "" : ", ").append(choice);
  }
  Fault(value->position, fmt::format("'{}' is '{}', but must be one of {}{}", key, value->text, listed,
                                     DidYouMean(value->text, choices)));
  return std::nullopt;
}

std::optional<bool> TomlTable::Bool(std::string_view key) {
  const toml::node* node = Ask(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) WrongKind(key, *node, "true or false, without quotes");
  return node->value_exact<bool>();
}

std::optional<uint32_t> TomlTable::Seconds(std::string_view key) {
  const toml::node* node = Ask(key);
  if (node == nullptr) return std::nullopt;
  const uint32_t seconds = node->is_number() ? node->value_or(uint32_t{0}) : 0;
  if (seconds > 0) return seconds;
  WrongKind(key, *node, "a whole number of seconds, 1 or more");
  return std::nullopt;
}

std::optional<uint64_t> TomlTable::Bytes(std::string_view key) {
  const toml::node* node = Ask(key);
  if (node == nullptr) return std::nullopt;
  const std::optional<uint64_t> bytes =
      node->is_string() ? ParseBytes(node->as_string()->get()) : node->value<uint64_t>();
  if (!bytes) WrongKind(key, *node, "a size such as \"8 MiB\"");
  return bytes;
}

std::optional<std::vector<Placed>> TomlTable::Strings(std::string_view key) {
  const toml::node* node = Ask(key);
  if (node == nullptr) return std::nullopt;
  std::vector<Placed> strings;
  const auto add = [&](const toml::node& item) {
    if (const auto* text = item.as_string()) {
      strings.push_back({text->get(), Start(item.source())});
    } else {
      WrongKind(key, item, "a list of strings");
    }
  };
  if (const toml::array* array = node->as_array()) {
    std::ranges::for_each(*array, add);
  } else {
    add(*node);
  }
  return strings;
}

std::vector<Placed> TomlTable::Names(std::string_view key) {
  std::vector<Placed> names = Strings(key).value_or(std::vector<Placed>());
  for (Placed& name : names) {
    name.text = std::string(Trim(name.text));
    // "art\raw" is valid TOML, and what it was meant to keep out would ship.
    if (std::ranges::any_of(name.text, [](unsigned char c) { return c < ' '; })) {
      Fault(name.position,
            "this holds a control character, since a backslash in double quotes starts an escape; in a path, "
            "write / or put it in single quotes");
    }
  }
  return names;
}

Patterns TomlTable::Globs(std::string_view key) {
  Patterns patterns{{}, {}, PositionOf(key)};
  const auto add = [&](const std::string& text) {
    patterns.globs.push_back(Glob::Loose(text));
    patterns.texts.push_back(text);
  };
  for (const auto& [text, position] : Names(key)) {
    try {
      if (text.empty()) throw Error("a pattern cannot be empty");
      if (text.starts_with('!')) {
        throw Error("a pattern cannot be negated; for a name that starts with '!', write '**/" + text + "'");
      }
      add(text);
      // A last part with no wildcard may be the name of a folder.
      const std::string_view last = std::string_view(text).substr(text.find_last_of("/\\") + 1);
      if (!last.empty() && last.find_first_of("*?") == std::string_view::npos) add(text + "/");
    } catch (const Error& error) {
      Fault(position, error.what());
    }
  }
  return patterns;
}

std::vector<TomlTable> TomlTable::ArrayOfTables(std::string_view key) {
  std::vector<TomlTable> tables;
  const toml::node* node = Ask(key);
  if (node == nullptr || (node->is_array() && node->as_array()->empty())) return tables;
  if (!node->is_array_of_tables()) {
    WrongKind(key, *node, fmt::format("written as [[{}]], with double brackets", key));
    return tables;
  }
  for (const toml::node& item : *node->as_array()) tables.emplace_back(*item.as_table(), diagnostics_);
  return tables;
}

std::vector<std::pair<Placed, TomlTable>> TomlTable::NamedTables(std::string_view key) {
  std::vector<std::pair<Placed, TomlTable>> tables;
  const toml::node* node = Ask(key);
  if (node == nullptr) return tables;
  const auto wrong = [&](const toml::node& at) {
    WrongKind(key, at, fmt::format("written as [{}.NAME]", key));
  };
  if (!node->is_table()) {
    wrong(*node);
    return tables;
  }
  for (const auto& [name, value] : *node->as_table()) {
    if (const toml::table* table = value.as_table()) {
      tables.emplace_back(Placed{std::string(name.str()), Start(name.source())},
                          TomlTable(*table, diagnostics_));
    } else {
      wrong(value);
    }
  }
  return tables;
}

std::vector<Rule::Section> TomlTable::OtherSections() {
  std::vector<Rule::Section> sections;
  for (const auto& [key, node] : table_) {
    if (Asked(key.str()) || node.is_value() || IsTopLevelKey(key.str())) continue;
    Ask(key.str());
    try {
      Value value = ValueOfToml(node);
      const Hash hash = HashBytes(ToJson(value));
      sections.push_back({{std::string(key.str()), Start(key.source())}, std::move(value), hash});
    } catch (const Error& error) {
      Fault(Start(node.source()), error.what());
    }
  }
  return sections;
}

void TomlTable::RejectOtherKeys() {
  for (const auto& [key, node] : table_) {
    if (Asked(key.str())) continue;
    Fault(Start(key.source()),
          IsTopLevelKey(key.str())
              ? fmt::format("'{}' is inside a table here; move it above the file's first [table] line",
                            key.str())
              : fmt::format("unknown key '{}'{}", key.str(), DidYouMean(key.str(), asked_)));
  }
}

}  // namespace assetc::tool
