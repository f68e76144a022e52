#include "pack/old_build.h"

#include <algorithm>
#include <cstring>

#include "base/hash.h"
#include "base/trace.h"

namespace assetc::tool {
namespace {

template <typename Record>
std::span<const Record> TakeRecords(std::string_view& bytes, size_t count) {
  const std::span records(reinterpret_cast<const Record*>(bytes.data()),
                          std::min(count, bytes.size() / sizeof(Record)));
  bytes.remove_prefix(records.size_bytes());
  return records;
}

std::string_view NameOf(const PackInfo& pack) {
  return {pack.name.text, strnlen(pack.name.text, sizeof pack.name.text)};
}

}  // namespace

OldBuild::OldBuild(const OutputFolder& folder) : folder_(folder) {
  if (!folder.Holds(format::kIndexFile)) return;
  const TraceSpan span("read old index");
  index_ = Mapping(File::OpenToRead(folder.PathOf(format::kIndexFile)), Mapping::Access::kReadAllOfIt);
  std::string_view rest = index_.Bytes();
  if (rest.size() < sizeof(format::Header)) return;
  const format::Header& header = TakeRecords<format::Header>(rest, 1)[0];
  if (header.magic != format::kIndexMagic || header.version != format::kVersion ||
      header.check != format::HeaderCheck(header) || header.body_checksum != HashBytes(rest).low) {
    return;
  }
  packs_ = TakeRecords<PackInfo>(rest, header.pack_count);
  locations_ = TakeRecords<format::Location>(rest, header.asset_count);
  wide_ = TakeRecords<Place>(rest, SIZE_MAX);
  by_content_ = FlatIndex(locations_.size());
  for (uint32_t i = 0; i < locations_.size(); ++i) {
    by_content_.Insert(locations_[i].content, i, [&](uint32_t other) {
      return locations_[other].pack == locations_[i].pack &&
             locations_[other].offset == locations_[i].offset && locations_[other].size == locations_[i].size;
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
  const uint32_t found = by_content_.Find(asset.content.low, [&](uint32_t row) {
    const format::Location& location = locations_[row];
    if (location.content != asset.content.low || location.pack != &pack - packs_.data()) return false;
    place = {location.offset, location.size, location.stored};
    if (location.size == format::Location::kWide && location.offset < wide_.size())
      place = wide_[location.offset];
    return place.size == asset.size;
  });
  return found != kNone ? std::optional(place) : std::nullopt;
}

}  // namespace assetc::tool
