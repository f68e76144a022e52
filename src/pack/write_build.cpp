#include "pack/write_build.h"

#include <optional>

#include "base/trace.h"
#include "pack/old_build.h"
#include "pack/plan.h"
#include "pack/seal.h"
#include "pack/store_packs.h"
#include "pack/tables.h"

namespace assetc::tool {
namespace {

constexpr size_t kWriteSize = 256 << 10;

void Concurrently(ThreadPool& pool, const std::function<void()>& first, const std::function<void()>& second) {
  pool.ParallelFor(2, [&](size_t i) { (i == 0 ? first : second)(); });
}

bool HoldsAlready(const OutputFolder& folder, const std::string& name, std::string_view bytes) {
  return folder.Holds(name) &&
         Mapping(File::OpenToRead(folder.PathOf(name)), Mapping::Access::kRead).Bytes() == bytes;
}

void StageTable(const OutputFolder& folder, std::string_view name, std::string_view bytes) {
  const TraceSpan span("write table", name);
  File file = folder.Create(name);
  // One huge write would make the kernel look for huge pages, which can take ten times as long.
  for (size_t at = 0; at < bytes.size(); at += kWriteSize) file.Write(bytes.substr(at, kWriteSize));
  file.Close();
}

std::vector<uint64_t> StoredSizes(const PackPlan& plan, const StoredPacks& stored) {
  std::vector<uint64_t> sizes;
  sizes.reserve(plan.member_of.size());
  for (const uint32_t member : plan.member_of) sizes.push_back(stored.members[member].place.stored);
  return sizes;
}

}  // namespace

PackSummary WriteBuild(const Manifest& manifest, ContentSource& content, const PackRequest& request,
                       ThreadPool& pool) {
  OutputFolder folder(request.folder, request.trusted, request.on_wait);

  PackPlan plan;
  StoredPacks stored;
  std::optional<Tables> tables;
  const auto store_packs = [&] {
    plan = PlanPacks(manifest, pool);
    const OldBuild old(folder, request.seal_file);
    stored = StorePacks(manifest, plan, old, content, folder, request.on_progress, pool);
  };
  // The table first: idle threads prefer to help with the packs, and would leave it to run alone at the end.
  Concurrently(
      pool, [&] { tables.emplace(manifest, request.overlay, pool); }, store_packs);
  tables->Finish(plan, stored);

  PackSummary summary;
  summary.bytes = tables->AssetTable().size() + tables->PackIndex().size();
  for (const PackInfo& pack : stored.packs) summary.bytes += pack.size;
  summary.packs = static_cast<uint32_t>(stored.packs.size());
  summary.packs_written = summary.packs - static_cast<uint32_t>(stored.kept.size());
  if (request.approve) request.approve(summary.bytes, StoredSizes(plan, stored));

  if (summary.packs_written == 0 && folder.FileCount() == summary.packs + 2 &&
      HoldsAlready(folder, format::kIndexFile, tables->PackIndex()) &&
      HoldsAlready(folder, format::kTableFile, tables->AssetTable())) {
    summary.files = folder.Files();
  } else {
    folder.BeginStaging();
    Concurrently(
        pool, [&] { StageTable(folder, format::kTableFile, tables->AssetTable()); },
        [&] {
          StageTable(folder, format::kIndexFile, tables->PackIndex());
          for (const std::string& name : stored.kept) folder.Keep(name);
        });
    summary.files = folder.Publish();
  }
  WriteSeal(request.seal_file, tables->PackIndex());
  return summary;
}

}  // namespace assetc::tool
