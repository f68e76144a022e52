#include "pack/diff.h"

#include <algorithm>

#include "base/flat_index.h"

namespace assetc::tool {
namespace {

// `old_of` has the old number of each new asset.
std::vector<std::string_view> ChangedAspects(const OpenedBuild& old_build, const OpenedBuild& new_build,
                                             uint32_t new_asset, const std::vector<uint32_t>& old_of) {
  const uint32_t old_asset = old_of[new_asset];
  const Manifest& before = old_build.GetManifest();
  const Manifest& after = new_build.GetManifest();
  const Manifest::Asset& a = before.assets[old_asset];
  const Manifest::Asset& b = after.assets[new_asset];
  const auto same_link = [&](const Manifest::Link& x, const Manifest::Link& y) {
    return x.asset == old_of[y.asset] && x.flags == y.flags;
  };

  std::vector<std::string_view> aspects;
  if (a.content.low != b.content.low || a.size != b.size) aspects.emplace_back("content");
  if (a.path != b.path || a.key_size != b.key_size) aspects.emplace_back("path");
  if (a.type != b.type) aspects.emplace_back("type");
  if (a.extension != b.extension) aspects.emplace_back("file");
  if (!std::ranges::equal(before.LinksOf(a), after.LinksOf(b), same_link))
    aspects.emplace_back("dependencies");
  const BuiltAsset& was = old_build.Asset(old_asset);
  const BuiltAsset& now = new_build.Asset(new_asset);
  if (was.second_paths != now.second_paths || was.second_names != now.second_names) {
    aspects.emplace_back("aliases");
  }
  return aspects;
}

}  // namespace

BuildDiff DiffBuilds(const OpenedBuild& old_build, const OpenedBuild& new_build) {
  const std::vector<Manifest::Asset>& before = old_build.GetManifest().assets;
  const std::vector<Manifest::Asset>& after = new_build.GetManifest().assets;
  BuildDiff diff;
  std::vector<bool> survives(before.size());
  std::vector<uint32_t> old_of(after.size());
  for (uint32_t asset = 0, next = 0; asset < after.size(); ++asset) {
    // Both are sorted by path, so it is mostly the next one.
    const bool follows = next < before.size() && before[next].guid == after[asset].guid;
    old_of[asset] = follows ? next : old_build.Find(after[asset].guid);
    if (old_of[asset] != kNone) next = old_of[asset] + 1;
  }
  for (uint32_t asset = 0; asset < after.size(); ++asset) {
    const uint32_t old_asset = old_of[asset];
    if (old_asset == kNone) {
      diff.added.push_back(asset);
      continue;
    }
    survives[old_asset] = true;
    std::vector<std::string_view> aspects = ChangedAspects(old_build, new_build, asset, old_of);
    if (aspects.empty()) {
      ++diff.unchanged;
    } else {
      diff.changed.push_back({old_asset, asset, std::move(aspects)});
    }
  }
  for (uint32_t asset = 0; asset < before.size(); ++asset) {
    if (!survives[asset]) diff.removed.push_back(asset);
  }
  return diff;
}

}  // namespace assetc::tool
