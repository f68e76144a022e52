// assetc.toml as plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/json.h"
#include "project/glob_set.h"
#include "project/path.h"

namespace assetc::tool {

inline constexpr std::string_view kConfigName = "assetc.toml";

// A string and its place in the config. Line 0 means the command line.
struct Placed {
  std::string text;
  Position position{};
};

// The value of a `match` or of `ignore`.
struct Patterns {
  std::vector<std::string> texts;  // As Glob::Loose takes them. What may name a folder is here twice.
  std::vector<Glob> globs;         // The same, compiled.
  Position position;
};

// Labels each glob with the place of its list.
GlobSet LabelledInOrder(const std::vector<const Patterns*>& lists);

struct Platform {
  std::string name;
  std::string preset;
  std::vector<std::string> tags{};  // The preset is one of them.
  Codec codec = Codec::kZstd;
  std::optional<uint64_t> budget{};
  Position budget_position{};

  bool HasTag(std::string_view tag) const;
};

std::vector<std::string_view> NamesAndTags(const std::vector<Platform>& platforms);

struct Rule {
  struct Section {
    Placed name;
    Value value;
    Hash hash;
  };

  Patterns match;
  std::vector<Placed> platforms;
  std::optional<Placed> builder;
  std::optional<std::string> type;
  std::optional<bool> ship;
  std::vector<Section> sections;
};

struct PackConfig {
  std::string name;
  std::vector<Placed> roots;
};

struct CommandConfig {
  Position position;
  Hash hash;  // Of all that shapes a product.
  std::optional<Placed> name;
  Patterns match;
  sdk::Program program;
  std::vector<std::string> inputs;
  std::string type;
  std::string extension;
  uint64_t memory_bytes = 0;
};

struct Config {
  Hash hash;  // Of the text.
  std::vector<Placed> sources;
  Patterns ignore;
  GlobSet ignored;  // The same, for matching.
  std::optional<std::vector<Placed>> roots;
  std::vector<Placed> plugins;
  std::vector<Platform> platforms;  // The presets, then those of the config.
  std::vector<Rule> rules;
  GlobSet ruled;  // Their patterns, labelled with their places.
  std::vector<PackConfig> packs;
  std::vector<CommandConfig> commands;
  uint64_t cache_size = uint64_t{10} << 30;
};

std::vector<std::string_view> PresetNames();

// Reports every fault. Empty text gives the defaults.
Config ParseConfig(std::string_view text, Diagnostics& diagnostics);

}  // namespace assetc::tool
