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
// A lookup by path looks at eight slots at once, which should be nearly all of its bucket.
constexpr size_t kPathsPerBucket = 4;
constexpr size_t kOtherKeysPerBucket = 8;
constexpr size_t kAssetsPerRun = 4096;
constexpr uint32_t kPrefetchAhead = 16;  // For data that lies scattered in memory.

[[noreturn]] void RefuseOverLimit(uint64_t value, uint64_t limit, std::string_view what,
                                  std::string_view where) {
  throw Error(fmt::format("{}{}{} is {}, and the limit is {}", where.substr(0, 200),
                          where.empty() ? "" : ": ", what, value, limit));
}

void CheckLimit(uint64_t value, uint64_t limit, std::string_view what, std::string_view where = {}) {
  if (value > limit) RefuseOverLimit(value, limit, what, where);
}

template <typename Record>
Record* RecordsIn(const Mapping& file, size_t at) {
  return reinterpret_cast<Record*>(file.Data() + at);
}

char* Put(char* out, std::string_view bytes) { return out + bytes.copy(out, bytes.size()); }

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
  Measure();
  table_ = Mapping::Zeros(header_.tables[0].size);
  std::ranges::copy(records_, RecordsIn<uint32_t>(table_, format::RecordsAt(header_.counts)));

  // In order: three keys for each present asset, one for each removal, one for each alias.
  const Mapping memory = Mapping::Zeros(header_.counts.slots * sizeof(uint64_t));
  auto* const keys = RecordsIn<uint64_t>(memory, 0);
  pool.ParallelRanges(header_.counts.assets, kAssetsPerRun, [&](size_t begin, size_t end) {
    for (size_t number = begin; number < end; ++number) WriteAsset(static_cast<uint32_t>(number), keys);
  });
  WriteLabels(keys + (header_.counts.slots - manifest.aliases.size()));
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

// All but the type, the check and where its bytes are.
format::Asset Tables::Describe(uint32_t number) const {
  const Manifest::Asset& asset = AssetAt(number);
  const NameParts name = SplitName(asset.path, asset.key_size);
  const size_t name_cut = asset.path.size() - name.stem.size() - name.key.size();
  CheckLimit(asset.path.size(), UINT16_MAX, "the length of the path", asset.path);
  CheckLimit(std::max(name_cut, asset.extension.size()), UINT8_MAX, "the length of the extension",
             asset.path);
  uint32_t flags = StateAt(number);
  if (flags == 0 && asset.size > UINT16_MAX) flags |= format::Asset::kWide;
  if (!name.key.empty()) flags |= format::Asset::kOwnName;
  if (asset.link_count > 0) flags |= format::Asset::kLinks;
  for (const Manifest::Link& link : manifest_.LinksOf(asset)) {
    if (link.flags != 0) flags |= format::Asset::kLinkFlags;
  }
  return {.number_and_flags = number << 8 | flags,
          .guid = asset.guid,
          .path_size = static_cast<uint16_t>(asset.path.size()),
          .name_cut = static_cast<uint8_t>(name_cut),
          .extension_size = static_cast<uint8_t>(asset.extension.size())};
}

// Numbers the types, places each asset's record, and fills in the header's counts and the table's size.
void Tables::Measure() {
  const size_t count = manifest_.assets.size() + overlay_.absent.size();
  FlatIndex type_numbers(std::min<size_t>(count, format::kMaxTypes + 1));
  uint64_t size = 0;
  type_of_.reserve(count);
  records_.reserve(count + 1);
  for (uint32_t number = 0; number < count; ++number) {
    const Manifest::Asset& asset = AssetAt(number);
    if (number + kPrefetchAhead < count) __builtin_prefetch(AssetAt(number + kPrefetchAhead).type.data());
    const auto next_type = static_cast<uint32_t>(types_.size());
    const uint32_t type = type_numbers.Insert(HashShort(asset.type), next_type,
                                              [&](uint32_t other) { return types_[other] == asset.type; });
    if (type == next_type) {
      types_.push_back(asset.type);
      CheckLimit(asset.type.size(), UINT16_MAX, "the length of the type", asset.path);
      CheckLimit(types_.size(), format::kMaxTypes, "the number of types", asset.path);
    }
    type_of_.push_back(static_cast<uint16_t>(type));
    records_.push_back(static_cast<uint32_t>(size));
    const format::Asset record = Describe(number);
    size += record.LinksAt();
    if (asset.link_count > 0) size += sizeof record.check + uint64_t{asset.link_count} * record.LinkSize();
  }
  records_.push_back(static_cast<uint32_t>(size));
  for (const std::string_view type : types_) size += type.size();
  size_t paths = manifest_.assets.size();
  for (const Manifest::Alias& alias : manifest_.aliases) {
    CheckLimit(alias.text.size(), UINT16_MAX, "the length of a second name", AssetAt(alias.asset).path);
    if (AssetAt(alias.asset).path.rfind(alias.text) == std::string_view::npos) size += alias.text.size();
    paths += alias.is_path ? 1 : 0;
  }
  const size_t labels = types_.size() + manifest_.aliases.size();
  CheckLimit(count + labels, format::kMaxTargets, "the number of assets, types and second names");

  const size_t slots = manifest_.assets.size() * kKeysPerAsset + overlay_.removed + manifest_.aliases.size();
  format::Counts& counts = header_.counts;
  counts.assets = static_cast<uint32_t>(count);
  counts.types = static_cast<uint32_t>(types_.size());
  counts.labels = static_cast<uint32_t>(labels);
  counts.path_buckets = static_cast<uint32_t>(paths / kPathsPerBucket + 1);
  counts.buckets = counts.path_buckets + static_cast<uint32_t>((slots - paths) / kOtherKeysPerBucket + 1);
  counts.slots = static_cast<uint32_t>(slots);
  for (uint32_t& at : records_) at += format::AssetsAt(counts);
  header_.tables[0].size = format::AssetsAt(counts) + size;
  CheckLimit(header_.tables[0].size, UINT32_MAX, "the size of the asset table");
}

void Tables::WriteAsset(uint32_t number, uint64_t* keys) {
  const Manifest::Asset& asset = AssetAt(number);
  format::Asset record = Describe(number);
  record.type = type_of_[number];
  char* const start = table_.Data() + records_[number];
  char* const texts_end = Put(Put(Put(start, BytesOf(record)), asset.path), asset.extension);
  if (record.Has(format::Asset::kOwnName)) {
    const NameParts parts = SplitName(asset.path, asset.key_size);
    Put(Put(texts_end, parts.stem), parts.key);
  }
  if (asset.link_count > 0) {
    char* const links = start + record.LinksAt() + sizeof record.check;
    char* end = links;
    for (const Manifest::Link& link : manifest_.LinksOf(asset)) {
      end = Put(end, BytesOf(records_[link.asset]));
      if (record.Has(format::Asset::kLinkFlags)) end = Put(end, BytesOf(link.flags));
    }
    Put(start + record.LinksAt(), BytesOf(format::LinksCheck(records_[number], {links, end})));
  }

  if (StateAt(number) == 0) {
    keys[number * kKeysPerAsset] = format::GuidKey(asset.guid);
    keys[number * kKeysPerAsset + 1] = format::PathKey(asset.path);
    keys[number * kKeysPerAsset + 2] = format::NameKey({start + record.NameAt(), record.NameSize()});
  } else if (StateAt(number) == format::Asset::kRemoved) {
    keys[manifest_.assets.size() * (kKeysPerAsset - 1) + number] = format::GuidKey(asset.guid);
  }
}

void Tables::WriteLabels(uint64_t* keys) {
  uint32_t at = format::LabelsAt(header_.counts);
  uint32_t next_text = records_.back();
  const auto add = [&](std::string_view text, uint32_t asset, format::Label::Role role) {
    format::Label label{next_text, asset, static_cast<uint16_t>(text.size()), role};
    // A second name is often part of the asset's path, and then takes no room of its own.
    const size_t in_path =
        role == format::Label::kType ? std::string_view::npos : AssetAt(asset).path.rfind(text);
    if (in_path != std::string_view::npos) {
      label.text = records_[asset] + static_cast<uint32_t>(sizeof(format::Asset) + in_path);
    } else {
      Put(table_.Data() + next_text, text);
      next_text += label.size;
    }
    label.check = format::LabelCheck(at, label, text);
    Put(table_.Data() + at, BytesOf(label));
    at += uint32_t{sizeof label};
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
void Tables::WriteBuckets(const uint64_t* keys) {
  const format::Counts counts = header_.counts;
  // Calls visit(bucket, key, the offset of its target).
  const auto for_each_key = [&](auto visit) {
    const uint64_t* key = keys;
    const auto next = [&](bool is_path, uint32_t at) {
      visit(format::BucketOf(*key, is_path, counts), *key, at);
      ++key;
    };
    for (size_t number = 0; number < manifest_.assets.size(); ++number) {
      for (size_t kind = 0; kind < kKeysPerAsset; ++kind) next(kind == 1, records_[number]);
    }
    for (size_t i = 0; i < overlay_.removed; ++i) next(false, records_[manifest_.assets.size() + i]);
    for (uint32_t label = counts.types; label < counts.labels; ++label) {
      next(manifest_.aliases[label - counts.types].is_path,
           format::LabelsAt(counts) + label * uint32_t{sizeof(format::Label)});
    }
  };

  auto* const buckets = RecordsIn<format::Bucket>(table_, format::kBodyAt);
  auto* const slots = RecordsIn<uint32_t>(table_, format::SlotsAt(counts));
  std::vector<uint32_t> next(counts.buckets + 1);
  for_each_key([&](uint32_t bucket, uint64_t, uint32_t) { ++next[bucket]; });
  for (uint32_t number = 0, first = 0; number <= counts.buckets; ++number) {
    buckets[number].first_slot = first;
    first += std::exchange(next[number], first);
  }
  const uint32_t mask = format::TargetMask(static_cast<uint32_t>(header_.tables[0].size));
  for_each_key([&](uint32_t bucket, uint64_t key, uint32_t at) {
    slots[next[bucket]++] = format::MakeSlot(key, at, mask);
  });
  for (uint32_t number = 0; number < counts.buckets; ++number) {
    buckets[number].check =
        format::BucketCheck(number, {reinterpret_cast<const char*>(slots + buckets[number].first_slot),
                                     reinterpret_cast<const char*>(slots + next[number])});
  }
}

void Tables::Finish(const PackPlan& plan, const StoredPacks& stored) {
  const TraceSpan span("finish tables");
  CheckLimit(stored.packs.size(), format::kMaxPacks, "the number of packs");
  header_.counts.packs = static_cast<uint32_t>(stored.packs.size());
  index_ = Mapping::Zeros(format::kBodyAt + std::span(stored.packs).size_bytes());
  auto* const packs = RecordsIn<PackInfo>(index_, format::kBodyAt);
  for (uint32_t number = 0; number < header_.counts.packs; ++number) {
    packs[number] = stored.packs[number];
    packs[number].check = format::PackCheck(number, packs[number]);
  }

  pool_.ParallelRanges(header_.counts.assets, kAssetsPerRun, [&](size_t begin, size_t end) {
    for (auto number = static_cast<uint32_t>(begin); number < end; ++number) {
      if (number + kPrefetchAhead < plan.member_of.size()) {
        __builtin_prefetch(&stored.members[plan.member_of[number + kPrefetchAhead]]);
      }
      FinishAsset(number, StateAt(number) == 0 ? &stored.members[plan.member_of[number]] : nullptr);
    }
  });
  WriteHeaders();
}

// `member` is null for an asset that has no bytes.
void Tables::FinishAsset(uint32_t number, const StoredMember* member) {
  char* const start = table_.Data() + records_[number];
  format::Asset record;
  std::memcpy(static_cast<void*>(&record), start, sizeof record);
  if (member != nullptr) {
    record.content = manifest_.assets[number].content.low;
    record.pack = static_cast<uint16_t>(member->pack);
    if (record.Has(format::Asset::kWide)) {
      Put(start + record.PlaceAt(), BytesOf(member->place));
    } else {
      CheckLimit(member->place.offset, UINT32_MAX, "its offset in its pack", manifest_.assets[number].path);
      record.offset = static_cast<uint32_t>(member->place.offset);
      record.size = static_cast<uint16_t>(member->place.size);
      record.stored = static_cast<uint16_t>(member->place.stored);
    }
  }
  record.check =
      format::AssetCheck(records_[number], record, {start + sizeof record, start + record.CheckedSize()});
  Put(start, BytesOf(record));
}

void Tables::WriteHeaders() {
  header_.codec = static_cast<uint32_t>(manifest_.settings.codec);
  header_.block_size = BlockSizeOf(manifest_.settings);
  CheckLimit(manifest_.platform.size(), sizeof header_.platform, "the length of the platform's name");
  Put(header_.platform, manifest_.platform);
  const Hash table_body = HashBytes(table_.Bytes().substr(format::kBodyAt));
  const Hash index_body = HashBytes(index_.Bytes().substr(format::kBodyAt));
  header_.tables[0].checksum = table_body.low;
  header_.tables[1] = {index_.Bytes().size(), index_body.low};
  Hash id = KeyHasher().Add(BytesOf(header_)).Add(table_body).Add(index_body).Finish();
  id.low |= 1;  // Zero means "no build".
  std::memcpy(header_.build_id.bytes, &id, sizeof id);
  if (overlay_.base_id != Guid{}) {
    header_.base_id = overlay_.base_id;
    header_.build_id = overlay_.build_id;
  }
  const auto write = [&](const Mapping& file, uint64_t magic) {
    header_.magic = magic;
    header_.check = format::HeaderCheck(header_);
    Put(file.Data(), BytesOf(header_));
  };
  write(table_, format::kTableMagic);
  write(index_, format::kIndexMagic);
}

}  // namespace assetc::tool
