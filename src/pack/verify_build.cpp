#include "pack/verify_build.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory_hints.h"

namespace assetc::tool {
namespace {

// In a large table, each lookup would otherwise wait for its bucket and then for its slots.
void PrefetchLookups(std::span<const BuiltAsset> assets) {
  // A path lies just after its record, in the mapped table.
  const char* const table = assets[0].path.data() - sizeof(format::Asset) - assets[0].record;
  const format::Counts counts = reinterpret_cast<const format::Header*>(table)->counts;
  std::vector<const format::Bucket*> buckets;
  buckets.reserve(4 * assets.size());
  const auto add = [&](uint64_t key, bool is_path) {
    const auto* const first = reinterpret_cast<const format::Bucket*>(table + format::kBodyAt);
    FetchSoon(buckets.emplace_back(first + format::BucketOf(key, is_path, counts)));
  };
  for (const BuiltAsset& asset : assets) {
    add(format::GuidKey(asset.guid), false);
    add(format::PathKey(asset.path), true);
    add(format::NameKey(asset.name), false);
    for (const std::string_view name : asset.second_names) add(format::NameKey(name), false);
  }
  const auto* const slots = reinterpret_cast<const uint32_t*>(table + format::SlotsAt(counts));
  for (const format::Bucket* bucket : buckets)
    FetchSoon(slots + std::min(bucket->first_slot, counts.slots), 96);
}

void VerifyKeys(const BuildReader& build, const BuiltAsset& asset) {
  const Archive& archive = build.Runtime();
  Entry found;
  const auto expect = [&](Status status, std::string_view key) {
    if (status == Status::kAmbiguous || (status == Status::kOk && found.index == asset.index)) return;
    throw Error(fmt::format("the asset table does not lead from '{}' to '{}'", key, asset.path));
  };
  expect(archive.Find(asset.guid, &found), "its GUID");
  expect(archive.Find(asset.path, &found), asset.path);
  expect(archive.Find(asset.name, asset.type, &found), asset.name);
  for (const std::string_view path : asset.second_paths) expect(archive.Find(path, &found), path);
  for (const std::string_view name : asset.second_names) expect(archive.Find(name, asset.type, &found), name);
  build.Dependencies(asset);
}

void VerifyContent(const BuildReader& build, const BuiltAsset& asset) {
  // The runtime checks a single block against the asset's checksum, but a longer asset only block by block.
  if (asset.size <= build.Runtime().BlockSize()) return build.Stream(asset, [](std::string_view) {});
  StreamHasher hasher;
  build.Stream(asset, [&](std::string_view piece) { hasher.Update(piece); });
  if (hasher.Finish().low != asset.content) {
    throw Error(fmt::format("'{}' is corrupt: its blocks do not add up to its checksum", asset.path));
  }
}

}  // namespace

Verdict VerifyBuild(const BuildReader& build, ThreadPool& pool) {
  const Archive& archive = build.Runtime();
  Verdict verdict;
  verdict.faults.resize(archive.FileCount());
  pool.ParallelFor(archive.FileCount(), [&](size_t number) {
    FileName file;
    if (archive.VerifyFile(static_cast<uint32_t>(number), &file) == Status::kOk) return;
    verdict.faults[number] =
        fmt::format("{} in '{}' is corrupt: its checksum is wrong", file.text, build.Folder());
  });

  // Nothing can be said of the assets in a damaged table.
  if (verdict.faults[0].empty() && verdict.faults[1].empty()) {
    const std::vector<BuiltAsset> assets = build.List();
    verdict.assets = assets.size();
    for (const BuiltAsset& asset : assets) verdict.bytes += asset.size;
    verdict.faults.resize(archive.FileCount() + assets.size());
    pool.ParallelRanges(assets.size(), 32, [&](size_t begin, size_t end) {
      PrefetchLookups(std::span(assets).subspan(begin, end - begin));
      for (size_t at = begin; at < end; ++at) {
        try {
          VerifyKeys(build, assets[at]);
          VerifyContent(build, assets[at]);
        } catch (const Error& error) {
          verdict.faults[archive.FileCount() + at] = error.what();
        }
      }
    });
  }
  std::erase(verdict.faults, "");
  return verdict;
}

}  // namespace assetc::tool
