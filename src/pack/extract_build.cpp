#include "pack/extract_build.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "pack/confined_folder.h"

namespace assetc::tool {
namespace {

constexpr size_t kExtractGrain = 64;

struct LooseFile {
  std::string path;
  const BuiltAsset* asset = nullptr;  // Null for the GUID table.
  uint64_t checksum = 0;
  ConfinedFolder::Occupant occupant{};

  bool Absent() const { return occupant.kind == ConfinedFolder::Occupant::Kind::kNothing; }
  bool UpToDate() const { return !Absent() && occupant.checksum == checksum; }
};

std::string GuidTableText(const std::vector<BuiltAsset>& assets) {
  std::string text = "{";
  for (const BuiltAsset& asset : assets) {
    std::string names = JsonString(asset.name);
    for (const std::string_view name : asset.second_names) names += ", " + JsonString(name);
    for (const std::string_view path : asset.second_paths) names += ", " + JsonString(path);
    text += fmt::format(R"({0}  "{1}": {{"file": "{1}", "path": {2}, "type": {3}, "names": [{4}]}})",
                        text.size() == 1 ? "\n" : ",\n", GuidText(asset.guid), JsonString(asset.path),
                        JsonString(asset.type), names);
  }
  return text + "\n}\n";
}

std::vector<LooseFile> PlanLooseFiles(const std::vector<BuiltAsset>& assets, bool by_guid) {
  std::vector<LooseFile> files;
  files.reserve(assets.size() + 1);
  for (const BuiltAsset& asset : assets) {
    files.push_back({by_guid ? GuidText(asset.guid) : std::string(asset.file), &asset, asset.content});
    if (!ConfinedFolder::StaysInside(files.back().path)) {
      throw Error(fmt::format("the file '{}' would not stay inside the folder; extract with --by-guid",
                              Printable(asset.file)));
    }
  }
  std::ranges::sort(files, {}, &LooseFile::path);
  const auto twin = std::ranges::adjacent_find(files, {}, &LooseFile::path);
  if (twin != files.end()) {
    throw Error(fmt::format("'{}' and '{}' would both be written to '{}'; extract with --by-guid",
                            twin[0].asset->path, twin[1].asset->path, twin->path));
  }
  return files;
}

void RefuseToReplaceForeign(const std::vector<LooseFile>& files, const std::string& folder) {
  constexpr size_t kMostShown = 10;
  size_t count = 0;
  std::string list;
  for (const LooseFile& file : files) {
    if (file.occupant.kind != ConfinedFolder::Occupant::Kind::kForeign || file.UpToDate()) continue;
    if (++count <= kMostShown) list += "\n  " + Printable(file.path);
  }
  if (count == 0) return;
  throw Error(
      fmt::format("this would replace {} in '{}' that assetc did not write, or that changed since:{}{}\n"
                  "Nothing was written. Choose another folder, or pass --force.",
                  Counted(count, "file"), folder, list, count > kMostShown ? "\n  ..." : ""));
}

}  // namespace

Extraction ExtractBuild(const BuildReader& build, const ExtractRequest& request, ThreadPool& pool) {
  const std::vector<BuiltAsset> assets = build.List();
  std::vector<LooseFile> files = PlanLooseFiles(assets, request.by_guid);
  const std::string table = request.by_guid ? GuidTableText(assets) : "";
  if (request.by_guid) files.push_back({kGuidTableFile, nullptr, HashBytes(table).low});

  if ((RealPath(request.folder) + "/").starts_with(RealPath(build.Folder()) + "/")) {
    throw UsageError(fmt::format("'{}' is inside the build; extract to another folder", request.folder));
  }
  const bool existed = IsFolder(request.folder);
  MakeFolders(request.folder);
  const File root = File::OpenToRead(request.folder);
  if (existed) {
    pool.ParallelRanges(files.size(), kExtractGrain, [&](size_t begin, size_t end) {
      ConfinedFolder folder(root);
      for (size_t at = begin; at < end; ++at) files[at].occupant = folder.Inspect(files[at].path);
    });
    if (!request.force) RefuseToReplaceForeign(files, request.folder);
  }
  if (request.before_writing) request.before_writing();

  Extraction result;
  result.faults.resize(files.size());
  pool.ParallelRanges(files.size(), kExtractGrain, [&](size_t begin, size_t end) {
    ConfinedFolder folder(root);
    for (size_t at = begin; at < end; ++at) {
      const LooseFile& file = files[at];
      if (file.UpToDate()) continue;
      try {
        folder.Write(file.path, !file.Absent(), file.checksum, [&](const ByteSink& sink) {
          file.asset != nullptr ? build.Stream(*file.asset, sink) : sink(table);
        });
      } catch (const SystemError&) {
        throw;
      } catch (const Error& error) {
        result.faults[at] = error.what();
      }
    }
  });
  for (size_t at = 0; at < assets.size(); ++at) {
    if (!result.faults[at].empty()) continue;
    ++result.assets;
    result.bytes += files[at].asset->size;
  }
  std::erase(result.faults, "");
  return result;
}

}  // namespace assetc::tool
