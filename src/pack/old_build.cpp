#include "pack/old_build.h"

#include <algorithm>
#include <cstring>

#include "base/hash.h"
#include "base/trace.h"
#include "pack/seal.h"

namespace assetc::tool {
namespace {

// Zeros if the file ends too soon.
template <typename Record>
Record OldRecord(const Mapping& file, uint64_t at) {
  Record record{};
  if (at + sizeof record <= file.Bytes().size())
    std::memcpy(static_cast<void*>(&record), file.Data() + at, sizeof record);
  return record;
}

bool IsTableOf(const format::Header::Table& table, const Mapping& file) {
  return file.Bytes().size() == table.size && table.size >= format::kBodyAt &&
         HashBytes(file.Bytes().substr(format::kBodyAt)).low == table.checksum;
}

std::string_view NameOf(const PackInfo& pack) {
  return {pack.name.text, strnlen(pack.name.text, sizeof pack.name.text)};
}

}  // namespace

OldBuild::OldBuild(const OutputFolder& folder, const std::string& seal_file) : folder_(folder) {
  if (!folder.Holds(format::kTableFile) || !folder.Holds(format::kIndexFile)) return;
  const TraceSpan span("read old tables");
  table_ = Mapping(File::OpenToRead(folder.PathOf(format::kTableFile)), Mapping::Access::kReadAllOfIt);
  index_ = Mapping(File::OpenToRead(folder.PathOf(format::kIndexFile)), Mapping::Access::kReadAllOfIt);
  const auto header = OldRecord<format::Header>(index_, 0);
  if (header.magic != format::kIndexMagic || header.version != format::kVersion ||
      header.check != format::HeaderCheck(header) || !IsTableOf(header.tables[0], table_) ||
      !IsTableOf(header.tables[1], index_) || header.counts.assets > format::kMaxTargets ||
      header.counts.packs > (header.tables[1].size - format::kBodyAt) / sizeof(PackInfo)) {
    return;
  }
  packs_ = {reinterpret_cast<const PackInfo*>(index_.Data() + format::kBodyAt), header.counts.packs};
  sealed_ = HasSeal(seal_file, index_.Bytes());
  if (!sealed_) return;
  by_content_ = FlatIndex(header.counts.assets);
  for (uint32_t number = 0; number < header.counts.assets; ++number) {
    const auto at = OldRecord<uint32_t>(table_, format::RecordsAt(header.counts) + number * sizeof number);
    const auto asset = OldRecord<format::Asset>(table_, at);
    by_content_.Insert(asset.content, at, [&](uint32_t other_at) {
      const auto other = OldRecord<format::Asset>(table_, other_at);
      return other.content == asset.content && other.pack == asset.pack;
    });
  }
}

const PackInfo* OldBuild::IntactPack(const std::string& name) const {
  const auto pack = std::ranges::lower_bound(packs_, std::string_view(name), {}, NameOf);
  if (pack == packs_.end() || NameOf(*pack) != name || !folder_.Holds(name)) return nullptr;
  // A stamp says that the pack is unchanged, but only the index that was published with it says what it
  // holds.
  if (folder_.Trusts(name) && folder_.Trusts(format::kIndexFile)) return &*pack;

  const TraceSpan span("check pack", name);
  const File file = File::OpenToRead(folder_.PathOf(name));
  if (file.GetStamp().size != pack->size) return nullptr;
  StreamHasher hasher;
  file.ReadInto([&](std::string_view piece) { hasher.Update(piece); });
  return hasher.Finish().low == pack->checksum ? &*pack : nullptr;
}

std::optional<Place> OldBuild::Find(const PackInfo& pack, const Manifest::Asset& asset) const {
  Place place;
  const uint32_t found = by_content_.Find(asset.content.low, [&](uint32_t at) {
    const auto old = OldRecord<format::Asset>(table_, at);
    if (old.content != asset.content.low || old.pack != &pack - packs_.data()) return false;
    place = old.Has(format::Asset::kWide) ? OldRecord<Place>(table_, at + old.PlaceAt())
                                          : Place{old.offset, old.size, old.stored};
    return place.size == asset.size;
  });
  return found != kNone ? std::optional(place) : std::nullopt;
}

}  // namespace assetc::tool
