#include "pack/opened_build.h"

#include <fmt/core.h>

#include <exception>

#include "base/error.h"
#include "pack/block_encoder.h"
#include "pack/tables.h"

namespace assetc::tool {
namespace {

// The table has a sub-asset's name, but not which # starts its key.
uint32_t KeySizeOf(const Description& asset) {
  for (size_t at = asset.path.find('#'); at != std::string_view::npos; at = asset.path.find('#', at + 1)) {
    const auto key_size = static_cast<uint32_t>(asset.path.size() - at - 1);
    const NameParts name = SplitName(asset.path, key_size);
    if (asset.name == std::string(name.stem).append(name.key)) return key_size;
  }
  return 0;
}

}  // namespace

OpenedBuild::OpenedBuild(const std::string& folder) : reader_(folder), assets_(reader_.List()) {
  const Archive& archive = reader_.Runtime();
  if (archive.IsPatch()) throw Error(fmt::format("'{}' is a patch; give a whole build", folder));
  ResizeLarge(guids_, assets_.size());
  by_guid_ = FlatIndex::Of(
      assets_.size(), [&](uint32_t asset) { return HashShort(BytesOf(guids_[asset] = assets_[asset].guid)); },
      [](uint32_t, uint32_t) { return false; }, [](uint32_t, uint32_t) {});

  manifest_.settings = {archive.GetCodec(), archive.BlockSize() == BlockSizeOf({.small_memory = true})};
  manifest_.platform = reader_.Platform();
  manifest_.assets.reserve(assets_.size());
  Populate(manifest_.assets.data(), assets_.size() * sizeof(Manifest::Asset));
  for (const BuiltAsset& asset : assets_) {
    const auto first_link = static_cast<uint32_t>(manifest_.links.size());
    const std::vector<Dependency> links = reader_.Dependencies(asset);
    for (const Dependency& link : links) by_guid_.Prefetch(HashShort(BytesOf(link.guid)));
    for (const Dependency& link : links) {
      const uint32_t target = Find(link.guid);
      if (target == kNone)
        throw Error(
            fmt::format("'{}' is corrupt: '{}' refers to an asset that it lacks", folder, asset.path));
      manifest_.links.push_back({target, link.flags});
    }
    manifest_.assets.push_back({.guid = asset.guid,
                                .path = asset.path,
                                .type = asset.type,
                                .extension = asset.file.substr(asset.path.size()),
                                .key_size = KeySizeOf(asset),
                                .content = {asset.content, HashShort(BytesOf(asset.offset), asset.pack)},
                                .size = asset.size,
                                .first_link = first_link,
                                .link_count = static_cast<uint32_t>(manifest_.links.size()) - first_link});
  }
}

uint32_t OpenedBuild::Find(const Guid& guid) const {
  return by_guid_.Find(HashShort(BytesOf(guid)), [&](uint32_t asset) { return guids_[asset] == guid; });
}

OpenedPair::OpenedPair(const std::string& old_folder, const std::string& new_folder, ThreadPool& pool) {
  // If both are faulty, the message is always about the first.
  std::exception_ptr fault_in_new;
  pool.ParallelFor(2, [&](size_t task) {
    if (task == 0) return void(before.emplace(old_folder));
    try {
      after.emplace(new_folder);
    } catch (...) {
      fault_in_new = std::current_exception();
    }
  });
  if (fault_in_new) std::rethrow_exception(fault_in_new);
}

}  // namespace assetc::tool
