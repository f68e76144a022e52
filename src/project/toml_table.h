// Typed reading of one TOML table, with each fault reported at its place.
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/config.h"

namespace assetc::tool {

class TomlTable {
 public:
  TomlTable(const toml::table& table, Diagnostics& diagnostics) : table_(table), diagnostics_(diagnostics) {}

  // Each gives nothing if the key is absent or its value is of the wrong kind.
  std::optional<Placed> String(std::string_view key);
  std::optional<Placed> Choice(std::string_view key, const std::vector<std::string_view>& choices);
  std::optional<bool> Bool(std::string_view key);
  std::optional<uint32_t> Seconds(std::string_view key);
  std::optional<uint64_t> Bytes(std::string_view key);
  // A lone string counts as a list of one.
  std::optional<std::vector<Placed>> Strings(std::string_view key);
  // The same for names and paths, which lose the blanks around them.
  std::vector<Placed> Names(std::string_view key);
  Patterns Globs(std::string_view key);
  std::vector<TomlTable> ArrayOfTables(std::string_view key);
  std::vector<std::pair<Placed, TomlTable>> NamedTables(std::string_view key);

  // Takes each key not yet asked for whose value is a table or an array.
  std::vector<Rule::Section> OtherSections();
  // Reports each key that nothing asked for.
  void RejectOtherKeys();
  void Require(std::string_view key);
  Position PositionOf(std::string_view key) const;
  void Fault(Position position, std::string message);

 private:
  const toml::node* Ask(std::string_view key);
  bool Asked(std::string_view key) const;
  void WrongKind(std::string_view key, const toml::node& node, std::string_view wanted);

  const toml::table& table_;
  Diagnostics& diagnostics_;
  std::vector<std::string_view> asked_;
};

}  // namespace assetc::tool
