// What the pack stage is given: the assets that ship, and a way to get their bytes.
#pragma once

#include <assetc/archive.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/hash.h"

namespace assetc::tool {

struct PackSettings {
  Codec codec = Codec::kZstd;
  bool small_memory = false;  // The mcu preset: blocks that fit a small RAM.
};

// The views point into memory that outlives the pack stage. Paths are NFC, with forward slashes.
struct Manifest {
  struct Asset {
    Guid guid;
    std::string_view path;
    std::string_view type;
    std::string_view extension;  // The asset's file is its path plus this.
    uint32_t key_size = 0;       // A sub-asset's path ends in # and a key of this many bytes.
    uint32_t group = 0;          // Into `groups`.
    Hash content;                // HashBytes of the product.
    uint64_t size = 0;
    uint32_t first_link = 0;  // Into `links`.
    uint32_t link_count = 0;
  };
  struct Link {
    uint32_t asset = 0;
    uint64_t flags = 0;
  };
  // A second path or second name. No second path is also another asset's path or second path.
  struct Alias {
    uint32_t asset = 0;
    bool is_path = false;
    std::string_view text;
  };

  std::vector<Asset> assets;  // In an order that depends only on the sources. GUIDs and paths are unique.
  std::vector<Link> links;
  std::vector<Alias> aliases;
  std::vector<std::string> groups{""};  // Users' names for packs. The first is for all other assets.
  PackSettings settings;
  std::string platform{};

  std::span<const Link> LinksOf(const Asset& asset) const {
    return std::span(links).subspan(asset.first_link, asset.link_count);
  }
};

// What makes a manifest a patch.
struct Overlay {
  Guid base_id;
  Guid build_id;  // Of the build that the patch leads to.
  // Assets without bytes, numbered on from the manifest's: first the removed ones, then those in the base
  // that links lead to.
  std::vector<Manifest::Asset> absent;
  uint32_t removed = 0;
};

class ContentSource {
 public:
  virtual ~ContentSource() = default;
  // Streams the bytes of Manifest::assets[asset]; content of up to 256 KiB comes in one piece. It throws, at
  // the latest after the last piece, unless they are the bytes that `content` names. Many threads call it at
  // once.
  virtual void Read(uint32_t asset, const ByteSink& sink) = 0;
  // A hint that these are about to be read. A pack's members lie apart, so each would wait for memory.
  virtual void Prefetch(std::span<const uint32_t> /*assets*/) {}
};

}  // namespace assetc::tool
