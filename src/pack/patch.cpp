#include "pack/patch.h"

#include "base/flat_index.h"

namespace assetc::tool {
namespace {

// Some of a build's assets, numbered anew.
class SelectedContent : public ContentSource {
 public:
  SelectedContent(ContentSource& all, std::span<const uint32_t> selected) : all_(all), selected_(selected) {}
  void Read(uint32_t asset, const ByteSink& sink) override { all_.Read(selected_[asset], sink); }

 private:
  ContentSource& all_;
  std::span<const uint32_t> selected_;
};

}  // namespace

PackSummary WritePatch(const OpenedBuild& old_build, OpenedBuild& new_build, const BuildDiff& diff,
                       const std::string& folder, const std::function<void()>& on_wait, ThreadPool& pool) {
  const Manifest& whole = new_build.GetManifest();
  std::vector<uint32_t> shipped = diff.added;
  for (const ChangedAsset& change : diff.changed) shipped.push_back(change.new_asset);
  std::vector<uint32_t> number_in_patch(whole.assets.size(), kNone);
  for (uint32_t number = 0; number < shipped.size(); ++number) number_in_patch[shipped[number]] = number;

  PackRequest request;
  request.folder = folder;
  request.on_wait = on_wait;
  Overlay& overlay = request.overlay;
  overlay = {old_build.Id(), new_build.Id(), {}, static_cast<uint32_t>(diff.removed.size())};
  for (const uint32_t asset : diff.removed) {
    overlay.absent.push_back(old_build.GetManifest().assets[asset]);
    overlay.absent.back().first_link = overlay.absent.back().link_count = 0;
  }

  Manifest patch;
  patch.settings = whole.settings;
  patch.platform = whole.platform;
  for (const uint32_t asset : shipped) {
    patch.assets.push_back(whole.assets[asset]);
    patch.assets.back().first_link = static_cast<uint32_t>(patch.links.size());
    for (const Manifest::Link& link : whole.LinksOf(whole.assets[asset])) {
      uint32_t& target = number_in_patch[link.asset];
      if (target == kNone) {
        target = static_cast<uint32_t>(shipped.size() + overlay.absent.size());
        overlay.absent.emplace_back().guid = whole.assets[link.asset].guid;
      }
      patch.links.push_back({target, link.flags});
    }
    for (const std::string_view path : new_build.Asset(asset).second_paths) {
      patch.aliases.push_back({number_in_patch[asset], true, path});
    }
    for (const std::string_view name : new_build.Asset(asset).second_names) {
      patch.aliases.push_back({number_in_patch[asset], false, name});
    }
  }
  SelectedContent content(new_build, shipped);
  return WriteBuild(patch, content, request, pool);
}

}  // namespace assetc::tool
