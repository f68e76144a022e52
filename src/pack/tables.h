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
  const Manifest::Asset& AssetAt(uint32_t number) const;
  uint8_t StateAt(uint32_t number) const;
  format::Asset Describe(uint32_t number) const;
  void Measure();
  void WriteAsset(uint32_t number, uint64_t* keys);
  void WriteLabels(uint64_t* keys);
  void WriteBuckets(const uint64_t* keys);
  void FinishAsset(uint32_t number, const StoredMember* member);
  void WriteHeaders();

  const Manifest& manifest_;
  const Overlay& overlay_;
  ThreadPool& pool_;
  format::Header header_;
  std::vector<std::string_view> types_;
  std::vector<uint16_t> type_of_;  // For each asset.
  std::vector<uint32_t> records_;  // Where each asset's record starts, and then the labels' texts.
  Mapping table_;
  Mapping index_;
};

}  // namespace assetc::tool
