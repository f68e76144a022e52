#include "project/config.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "project/command_config.h"
#include "project/toml_table.h"
#include "project/toml_text.h"

namespace assetc::tool {
namespace {

Platform PlatformOfPreset(std::string_view name, std::string_view preset) {
  return {std::string(name),
          std::string(preset),
          {std::string(preset)},
          preset == "mcu" ? Codec::kLz4 : Codec::kZstd};
}

// It becomes a folder's name.
bool IsPlatformName(std::string_view name) {
  return !name.empty() && name.size() <= 64 && name[0] != '.' && name[0] != '-' &&
         FoldCase(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string::npos;
}

void ReadPlatform(const Placed& name, TomlTable& table, std::vector<Platform>& platforms) {
  if (!IsPlatformName(name.text)) {
    table.Fault(name.position, "a platform's name is up to 64 ASCII letters, digits, '_', '-' and '.'");
  }
  const auto known = std::ranges::find_if(
      platforms, [&](const Platform& other) { return EqualFolded(other.name, name.text); });
  const std::optional<Placed> preset = table.Choice("preset", PresetNames());
  Platform platform = PlatformOfPreset(name.text, known != platforms.end() ? known->preset : "generic");
  if (preset) platform = PlatformOfPreset(name.text, preset->text);
  for (Placed& tag : table.Names("tags")) platform.tags.push_back(std::move(tag.text));
  if (const std::optional<Placed> codec = table.Choice("compression", {"zstd", "lz4", "none"})) {
    platform.codec = codec->text == "zstd" ? Codec::kZstd : codec->text == "lz4" ? Codec::kLz4 : Codec::kNone;
  }
  platform.budget = table.Bytes("budget");
  platform.budget_position = table.PositionOf("budget");
  table.RejectOtherKeys();
  (known != platforms.end() ? *known : platforms.emplace_back()) = std::move(platform);
}

Rule ReadRule(TomlTable& table, const std::vector<Platform>& platforms) {
  Rule rule;
  table.Require("match");
  rule.match = table.Globs("match");
  rule.platforms = table.Names("platforms");
  rule.builder = table.String("builder");
  if (const std::optional<Placed> type = table.String("type")) rule.type = type->text;
  rule.ship = table.Bool("ship");
  rule.sections = table.OtherSections();
  table.RejectOtherKeys();

  const std::vector<std::string_view> known = NamesAndTags(platforms);
  for (const Placed& name : rule.platforms) {
    if (std::ranges::any_of(known, [&](std::string_view other) { return EqualFolded(other, name.text); }))
      continue;
    table.Fault(name.position, fmt::format("no platform has the name or tag '{}'{}", name.text,
                                           DidYouMean(name.text, known)));
  }
  return rule;
}

PackConfig ReadPack(TomlTable& table) {
  table.Require("name");
  table.Require("roots");
  PackConfig pack{table.String("name").value_or(Placed()).text, table.Names("roots")};
  table.RejectOtherKeys();
  return pack;
}

}  // namespace

std::vector<std::string_view> PresetNames() { return {"generic", "desktop", "mobile", "mcu"}; }

bool Platform::HasTag(std::string_view tag) const {
  return std::ranges::any_of(tags, [&](const std::string& own) { return EqualFolded(own, tag); });
}

std::vector<std::string_view> NamesAndTags(const std::vector<Platform>& platforms) {
  std::vector<std::string_view> words;
  for (const Platform& platform : platforms) {
    words.push_back(platform.name);
    words.insert(words.end(), platform.tags.begin(), platform.tags.end());
  }
  return words;
}

GlobSet LabelledInOrder(const std::vector<const Patterns*>& lists) {
  std::vector<GlobSet::Member> members;
  for (uint32_t label = 0; label < lists.size(); ++label) {
    for (const Glob& glob : lists[label]->globs) members.push_back({glob, label});
  }
  return GlobSet(std::move(members));
}

Config ParseConfig(std::string_view text, Diagnostics& diagnostics) {
  Config config;
  config.hash = HashBytes(text);
  for (const std::string_view preset : PresetNames())
    config.platforms.push_back(PlatformOfPreset(preset, preset));

  const toml::table parsed = ParseToml(text, diagnostics);
  TomlTable top(parsed, diagnostics);
  config.sources = top.Names("sources");
  config.ignore = top.Globs("ignore");
  config.ignored = LabelledInOrder({&config.ignore});
  config.roots = top.Names("roots");
  if (!parsed.contains("roots")) config.roots.reset();
  for (const std::string_view key : {"sources", "roots"}) {
    const toml::array* list = parsed[key].as_array();
    if (list != nullptr && list->empty()) {
      top.Fault(top.PositionOf(key),
                fmt::format("'{}' is empty, so nothing would ship; fill or remove it", key));
    }
  }
  config.plugins = top.Names("plugins");
  config.cache_size = top.Bytes("cache_size").value_or(config.cache_size);
  for (auto& [name, table] : top.NamedTables("platforms")) ReadPlatform(name, table, config.platforms);
  for (TomlTable& table : top.ArrayOfTables("rules"))
    config.rules.push_back(ReadRule(table, config.platforms));
  std::vector<const Patterns*> matches;
  for (const Rule& rule : config.rules) matches.push_back(&rule.match);
  config.ruled = LabelledInOrder(matches);
  for (TomlTable& table : top.ArrayOfTables("packs")) config.packs.push_back(ReadPack(table));
  for (TomlTable& table : top.ArrayOfTables("commands")) config.commands.push_back(ReadCommand(table));
  top.RejectOtherKeys();
  return config;
}

}  // namespace assetc::tool
