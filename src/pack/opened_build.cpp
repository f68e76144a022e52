#include "pack/opened_build.h"

#include <fmt/core.h>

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

OpenedBuild::OpenedBuild(const std::string& folder)
    : reader_(folder), assets_(reader_.List()), by_guid_(assets_.size()) {
  const Archive& archive = reader_.Runtime();
  if (archive.IsPatch()) throw Error(fmt::format("'{}' is a patch; give a whole build", folder));
  for (uint32_t number = 0; number < assets_.size(); ++number) {
    by_guid_.Insert(HashShort(BytesOf(assets_[number].guid)), number, [](uint32_t) { return false; });
  }

  manifest_.settings = {archive.GetCodec(), archive.BlockSize() == BlockSizeOf({.small_memory = true})};
  manifest_.platform = reader_.Platform();
  manifest_.assets.reserve(assets_.size());
  for (const BuiltAsset& asset : assets_) {
    const auto first_link = static_cast<uint32_t>(manifest_.links.size());
    for (const Dependency& link : reader_.Dependencies(asset)) {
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
  return by_guid_.Find(HashShort(BytesOf(guid)), [&](uint32_t asset) { return assets_[asset].guid == guid; });
}

}  // namespace assetc::tool
