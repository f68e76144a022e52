#include "pack/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/flat_index.h"
#include "base/trace.h"
#include "pack/block_encoder.h"

namespace assetc::tool {
namespace {

constexpr size_t kKeysPerAsset = 3;  // Its GUID, path and name.
constexpr size_t kAssetsPerRun = 4096;
constexpr uint32_t kPrefetchAhead = 16;  // For data that lies scattered in memory.

void CheckLimit(uint64_t value, uint64_t limit, std::string_view what, std::string_view where = {}) {
  if (value <= limit) return;
  throw Error(fmt::format("{}{}{} is {}, and the limit is {}", where.substr(0, 200),
                          where.empty() ? "" : ": ", what, value, limit));
}

template <typename Record>
std::span<Record> CarveRecords(char*& next, size_t count) {
  return {reinterpret_cast<Record*>(std::exchange(next, next + count * sizeof(Record))), count};
}

char* Put(char* out, std::string_view bytes) { return out + bytes.copy(out, bytes.size()); }

size_t TextsSize(const format::Asset& asset) {
  return size_t{asset.path_size} + asset.extension_size +
         ((asset.flags & format::Asset::kOwnName) != 0 ? asset.name_size : 0U);
}

bool IsWide(const Place& place) { return std::max(place.offset, place.size) >= format::Location::kWide; }

}  // namespace

NameParts SplitName(std::string_view path, uint32_t key_size) {
  const std::string_view parent = path.substr(0, key_size == 0 ? path.size() : path.size() - key_size - 1);
  size_t dot = parent.size();
  while (dot > 0 && parent[dot - 1] != '.' && parent[dot - 1] != '/') --dot;
  const bool has_extension = dot > 1 && parent[dot - 1] == '.' && parent[dot - 2] != '/';
  return {has_extension ? parent.substr(0, dot - 1) : parent, path.substr(parent.size())};
}

Tables::Tables(const Manifest& manifest, const Overlay& overlay, ThreadPool& pool)
    : manifest_(manifest), overlay_(overlay), pool_(pool) {
  const TraceSpan span("lay out table");
  const uint64_t data_size = Measure();
  table_ = Mapping::Zeros(sizeof header_ + header_.asset_count * sizeof(format::Asset) +
                          header_.label_count * sizeof(format::Label) +
                          (header_.bucket_count + size_t{1}) * sizeof(format::Bucket) +
                          header_.slot_count * sizeof(uint32_t) + data_size);
  data_ = table_.Data() + sizeof header_;
  assets_ = CarveRecords<format::Asset>(data_, header_.asset_count);
  labels_ = CarveRecords<format::Label>(data_, header_.label_count);
  buckets_ = CarveRecords<format::Bucket>(data_, header_.bucket_count + 1);
  slots_ = CarveRecords<uint32_t>(data_, header_.slot_count);

  // In order: three keys for each present asset, one for each removal, one for each alias.
  const Mapping memory = Mapping::Zeros(slots_.size() * sizeof(uint64_t));
  const std::span keys(reinterpret_cast<uint64_t*>(memory.Data()), slots_.size());
  pool.ParallelRanges(assets_.size(), kAssetsPerRun, [&](size_t begin, size_t end) {
    for (size_t number = begin; number < end; ++number)
      WriteAsset(static_cast<uint32_t>(number), keys.data());
  });
  WriteLabels(keys.last(manifest.aliases.size()).data());
  WriteBuckets(keys);
}

const Manifest::Asset& Tables::AssetAt(uint32_t number) const {
  const size_t present = manifest_.assets.size();
  return number < present ? manifest_.assets[number] : overlay_.absent[number - present];
}

uint8_t Tables::StateAt(uint32_t number) const {
  if (number < manifest_.assets.size()) return 0;
  return number - manifest_.assets.size() < overlay_.removed ? format::Asset::kRemoved
                                                             : format::Asset::kInBase;
}

// All of the record but `data`, `type` and `check`.
format::Asset Tables::Describe(uint32_t number) const {
  const Manifest::Asset& asset = AssetAt(number);
  const NameParts name = SplitName(asset.path, asset.key_size);
  format::Asset record{.guid = asset.guid,
                       .path_size = static_cast<uint16_t>(asset.path.size()),
                       .name_size = static_cast<uint16_t>(name.stem.size() + name.key.size()),
                       .extension_size = static_cast<uint8_t>(asset.extension.size()),
                       .flags = StateAt(number)};
  if (!name.key.empty()) record.flags |= format::Asset::kOwnName;
  if (asset.link_count > 0) record.flags |= format::Asset::kLinks;
  for (const Manifest::Link& link : manifest_.LinksOf(asset)) {
    if (link.flags != 0) record.flags |= format::Asset::kLinkFlags;
  }
  return record;
}

// Numbers the types, places each asset in the data area, and returns the size of that.
uint64_t Tables::Measure() {
  const size_t count = manifest_.assets.size() + overlay_.absent.size();
  FlatIndex type_numbers(std::min<size_t>(count, format::kMaxTypes + 1));
  uint64_t size = 0;
  extents_.reserve(count + 1);
  for (uint32_t number = 0; number < count; ++number) {
    const Manifest::Asset& asset = AssetAt(number);
    if (number + kPrefetchAhead < count) __builtin_prefetch(AssetAt(number + kPrefetchAhead).type.data());
    CheckLimit(asset.path.size(), UINT16_MAX, "the length of the path", asset.path);
    CheckLimit(asset.extension.size(), UINT8_MAX, "the length of the extension", asset.path);
    const auto next_type = static_cast<uint32_t>(types_.size());
    const uint32_t type = type_numbers.Insert(HashShort(asset.type), next_type,
                                              [&](uint32_t other) { return types_[other] == asset.type; });
    if (type == next_type) {
      types_.push_back(asset.type);
      CheckLimit(asset.type.size(), UINT16_MAX, "the length of the type", asset.path);
      CheckLimit(types_.size(), format::kMaxTypes, "the number of types", asset.path);
    }
    extents_.push_back({static_cast<uint32_t>(size), static_cast<uint16_t>(type)});
    const format::Asset record = Describe(number);
    const size_t link_size = (record.flags & format::Asset::kLinkFlags) != 0 ? 12 : 4;
    size += TextsSize(record) +
            (asset.link_count > 0 ? sizeof(format::LinkHeader) + asset.link_count * link_size : 0);
  }
  extents_.push_back({static_cast<uint32_t>(size)});
  for (const std::string_view type : types_) size += type.size();
  for (const Manifest::Alias& alias : manifest_.aliases) {
    CheckLimit(alias.text.size(), UINT16_MAX, "the length of a second name", AssetAt(alias.asset).path);
    if (AssetAt(alias.asset).path.rfind(alias.text) == std::string_view::npos) size += alias.text.size();
  }
  const size_t label_count = types_.size() + manifest_.aliases.size();
  CheckLimit(count + label_count, format::kMaxTargets, "the number of assets, types and second names");
  CheckLimit(size, UINT32_MAX, "the size of all paths and dependencies");

  header_.codec = static_cast<uint32_t>(manifest_.settings.codec);
  header_.block_size = BlockSizeOf(manifest_.settings);
  header_.asset_count = static_cast<uint32_t>(count);
  header_.type_count = static_cast<uint32_t>(types_.size());
  header_.label_count = static_cast<uint32_t>(label_count);
  header_.slot_count = static_cast<uint32_t>(manifest_.assets.size() * kKeysPerAsset + overlay_.removed +
                                             manifest_.aliases.size());
  header_.bucket_count = format::BucketCount(header_.slot_count);
  return size;
}

void Tables::WriteAsset(uint32_t number, uint64_t* keys) {
  const Manifest::Asset& asset = AssetAt(number);
  format::Asset& record = assets_[number] = Describe(number);
  record.data = extents_[number].data;
  record.type = extents_[number].type;

  const char* name = data_ + record.data;
  char* out = Put(Put(data_ + record.data, asset.path), asset.extension);
  if ((record.flags & format::Asset::kOwnName) != 0) {
    const NameParts parts = SplitName(asset.path, asset.key_size);
    name = out;
    out = Put(Put(out, parts.stem), parts.key);
  }
  if (asset.link_count > 0) {
    char* const links = out + sizeof(format::LinkHeader);
    char* end = links;
    for (const Manifest::Link& link : manifest_.LinksOf(asset)) {
      end = Put(end, BytesOf(link.asset));
      if ((record.flags & format::Asset::kLinkFlags) != 0) end = Put(end, BytesOf(link.flags));
    }
    Put(out, BytesOf(format::LinkHeader{asset.link_count,
                                        format::LinksCheck(number, asset.link_count, {links, end})}));
  }

  if (StateAt(number) == 0) {
    keys[number * kKeysPerAsset] = format::GuidKey(asset.guid);
    keys[number * kKeysPerAsset + 1] = format::PathKey(asset.path);
    keys[number * kKeysPerAsset + 2] = format::NameKey({name, record.name_size});
  } else if (StateAt(number) == format::Asset::kRemoved) {
    keys[manifest_.assets.size() * (kKeysPerAsset - 1) + number] = format::GuidKey(asset.guid);
  }
}

void Tables::WriteLabels(uint64_t* keys) {
  uint32_t number = 0;
  uint32_t data = extents_.back().data;
  const auto add = [&](std::string_view text, uint32_t asset, format::Label::Role role) {
    format::Label& label = labels_[number] = {data, asset, static_cast<uint16_t>(text.size()), role};
    // A second name is often part of the asset's path, and then takes no room of its own.
    const size_t in_path =
        role == format::Label::kType ? std::string_view::npos : AssetAt(asset).path.rfind(text);
    if (in_path != std::string_view::npos) {
      label.data = extents_[asset].data + static_cast<uint32_t>(in_path);
    } else {
      Put(data_ + data, text);
      data += label.size;
    }
    label.check = format::LabelCheck(number++, label, text);
  };
  for (const std::string_view type : types_) add(type, 0, format::Label::kType);
  const std::vector<Manifest::Alias>& aliases = manifest_.aliases;
  for (size_t i = 0; i < aliases.size(); ++i) {
    if (i + kPrefetchAhead < aliases.size()) __builtin_prefetch(aliases[i + kPrefetchAhead].text.data());
    const Manifest::Alias& alias = aliases[i];
    add(alias.text, alias.asset, alias.is_path ? format::Label::kPath : format::Label::kName);
    *keys++ = alias.is_path ? format::PathKey(alias.text) : format::NameKey(alias.text);
  }
}

// A counting sort of the keys by bucket.
void Tables::WriteBuckets(std::span<const uint64_t> keys) {
  std::vector<uint32_t> next(buckets_.size());
  for (const uint64_t key : keys) ++next[format::BucketOf(key, header_.bucket_count)];
  for (uint32_t number = 0, first = 0; number < buckets_.size(); ++number) {
    buckets_[number].first_slot = first;
    first += std::exchange(next[number], first);
  }
  const uint64_t* key = keys.data();
  const auto add = [&](size_t first_target, size_t targets, size_t keys_each) {
    for (size_t target = first_target; target < first_target + targets; ++target) {
      for (const uint64_t* const end = key + keys_each; key < end; ++key) {
        slots_[next[format::BucketOf(*key, header_.bucket_count)]++] =
            format::MakeSlot(*key, static_cast<uint32_t>(target));
      }
    }
  };
  add(0, manifest_.assets.size(), kKeysPerAsset);
  add(manifest_.assets.size(), overlay_.removed, 1);
  add(assets_.size() + types_.size(), manifest_.aliases.size(), 1);
  for (uint32_t number = 0; number < header_.bucket_count; ++number) {
    const uint32_t first = buckets_[number].first_slot;
    buckets_[number].check = format::BucketCheck(number, slots_.data() + first, next[number] - first);
  }
}

void Tables::Finish(const PackPlan& plan, const StoredPacks& stored) {
  const TraceSpan span("finish tables");
  std::vector<uint32_t> wide_members;
  for (uint32_t member = 0; member < stored.members.size(); ++member) {
    if (IsWide(stored.members[member].place)) wide_members.push_back(member);
  }
  header_.pack_count = static_cast<uint32_t>(stored.packs.size());
  index_ = Mapping::Zeros(sizeof header_ + stored.packs.size() * sizeof(PackInfo) +
                          assets_.size() * sizeof(format::Location) + wide_members.size() * sizeof(Place));
  char* next = index_.Data() + sizeof header_;
  const std::span packs = CarveRecords<PackInfo>(next, stored.packs.size());
  const std::span locations = CarveRecords<format::Location>(next, assets_.size());
  for (const uint32_t member : wide_members) next = Put(next, BytesOf(stored.members[member].place));
  for (uint32_t number = 0; number < packs.size(); ++number) {
    packs[number] = stored.packs[number];
    packs[number].check = format::PackCheck(number, packs[number]);
  }

  pool_.ParallelRanges(assets_.size(), kAssetsPerRun, [&](size_t begin, size_t end) {
    for (auto number = static_cast<uint32_t>(begin); number < end; ++number) {
      if (number + kPrefetchAhead < plan.member_of.size()) {
        __builtin_prefetch(&stored.members[plan.member_of[number + kPrefetchAhead]]);
      }
      format::Location& location = locations[number];
      Place place;
      if (StateAt(number) == 0) {
        const uint32_t member = plan.member_of[number];
        place = stored.members[member].place;
        location = {manifest_.assets[number].content.low, stored.members[member].pack,
                    static_cast<uint32_t>(place.offset), static_cast<uint32_t>(place.size),
                    static_cast<uint32_t>(place.stored)};
        if (IsWide(place)) {
          const auto wide = std::ranges::lower_bound(wide_members, member) - wide_members.begin();
          location = {location.content, location.pack, static_cast<uint32_t>(wide), format::Location::kWide};
        }
      }
      format::Asset& record = assets_[number];
      record.check =
          format::AssetCheck(number, record, location, place, {data_ + record.data, TextsSize(record)});
    }
  });
  WriteHeaders();
}

void Tables::WriteHeaders() {
  const Hash table_body = HashBytes(table_.Bytes().substr(sizeof header_));
  const Hash index_body = HashBytes(index_.Bytes().substr(sizeof header_));
  Hash id = KeyHasher().Add(BytesOf(header_)).Add(table_body).Add(index_body).Finish();
  id.low |= 1;  // Zero means "no build".
  std::memcpy(header_.build_id.bytes, &id, sizeof id);
  if (overlay_.base_id != Guid{}) {
    header_.base_id = overlay_.base_id;
    header_.build_id = overlay_.build_id;
  }
  const auto write = [&](const Mapping& file, uint64_t magic, const Hash& body) {
    format::Header header = header_;
    header.magic = magic;
    header.file_size = file.Bytes().size();
    header.body_checksum = body.low;
    header.check = format::HeaderCheck(header);
    Put(file.Data(), BytesOf(header));
  };
  write(table_, format::kTableMagic, table_body);
  write(index_, format::kIndexMagic, index_body);
}

}  // namespace assetc::tool
