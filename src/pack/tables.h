// Lays out asset_table.bin and pack_index.bin. Most of the table does not depend on the packs, so it is made
// while they are written.
#pragma once

#include <assetc/archive.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/thread_pool.h"
#include "pack/manifest.h"
#include "pack/plan.h"
#include "pack/store_packs.h"

namespace assetc::tool {

// An asset's name is these two parts of its path: the stem, and a sub-asset's #KEY.
struct NameParts {
  std::string_view stem;
  std::string_view key;
};
NameParts SplitName(std::string_view path, uint32_t key_size);

class Tables {
 public:
  Tables(const Manifest& manifest, const Overlay& overlay, ThreadPool& pool);

  void Finish(const PackPlan& plan, const StoredPacks& stored);

  std::string_view AssetTable() const { return table_.Bytes(); }
  std::string_view PackIndex() const { return index_.Bytes(); }

 private:
  struct Extent {
    uint32_t data = 0;
    uint16_t type = 0;
  };

  const Manifest::Asset& AssetAt(uint32_t number) const;
  uint8_t StateAt(uint32_t number) const;
  format::Asset Describe(uint32_t number) const;
  uint64_t Measure();
  void WriteAsset(uint32_t number, uint64_t* keys);
  void WriteLabels(uint64_t* keys);
  void WriteBuckets(std::span<const uint64_t> keys);
  void WriteHeaders();

  const Manifest& manifest_;
  const Overlay& overlay_;
  ThreadPool& pool_;
  format::Header header_;
  std::vector<std::string_view> types_;
  std::vector<Extent> extents_;  // For each asset, and then where the labels' texts start.
  Mapping table_;
  Mapping index_;
  std::span<format::Asset> assets_;  // These five are the parts of `table_`.
  std::span<format::Label> labels_;
  std::span<format::Bucket> buckets_;
  std::span<uint32_t> slots_;
  char* data_ = nullptr;
};

}  // namespace assetc::tool
