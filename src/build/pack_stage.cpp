#include "build/pack_stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "base/trace.h"
#include "build/job_context.h"

namespace assetc::tool {
namespace {

struct OverBudget {};

class ShippedAssets : public ContentSource {
 public:
  explicit ShippedAssets(const Compilation& compilation)
      : compilation_(compilation), asset_of_(compilation.catalog.size(), kNone) {
    const TraceSpan span("manifest");
    for (uint32_t node = 0; node < asset_of_.size(); ++node) {
      if (!compilation.closure.Ships(node)) continue;
      asset_of_[node] = static_cast<uint32_t>(nodes_.size());
      nodes_.push_back(node);
    }
    manifest_.assets.reserve(nodes_.size());
    link_to_.assign(nodes_.size(), kNone);
    for (const uint32_t node : nodes_) Add(node);
    for (const SecondPath& second : compilation.second_paths)
      manifest_.aliases.push_back({asset_of_[second.node], true, second.path});
    manifest_.groups = compilation.groups.names;
    manifest_.settings = {compilation.world.platform.codec, compilation.world.platform.preset == "mcu"};
  }

  const Manifest& GetManifest() const { return manifest_; }

  void Read(uint32_t asset, const ByteSink& sink) override {
    ReadProduct(compilation_.world, compilation_.catalog[nodes_[asset]], sink);
  }

 private:
  void Add(uint32_t number) {
    const Node& node = compilation_.catalog[number];
    const auto first_link = static_cast<uint32_t>(manifest_.links.size());
    // One link for each target, in the order first named, with the flags of all that name it.
    for (const Edge& edge : compilation_.graph.EdgesOf(number)) {
      if (edge.to == kNone || edge.to == number || asset_of_[edge.to] == kNone) continue;
      uint32_t& link = link_to_[asset_of_[edge.to]];
      if (link == kNone || link < first_link) {
        link = static_cast<uint32_t>(manifest_.links.size());
        manifest_.links.push_back({asset_of_[edge.to], 0});
      }
      manifest_.links[link].flags |= edge.reference->flags;
    }
    for (const Text& name : node.declared->names)
      manifest_.aliases.push_back({asset_of_[number], false, name.View()});
    const ProductRecord& product = node.Latest();
    manifest_.assets.push_back({node.guid, node.path, node.declared->type.View(), product.extension.View(),
                                node.declared->key.size(), compilation_.groups.of[number],
                                product.content.hash, product.content.size, first_link,
                                static_cast<uint32_t>(manifest_.links.size()) - first_link});
  }

  const Compilation& compilation_;
  std::vector<uint32_t> asset_of_;
  std::vector<uint32_t> nodes_;
  std::vector<uint32_t> link_to_;
  Manifest manifest_;
};

void ReportOverBudget(const Platform& platform, const Manifest& manifest, uint64_t total,
                      const std::vector<uint64_t>& stored, Diagnostics& diagnostics) {
  constexpr size_t kListed = 10;
  std::vector<uint32_t> largest(stored.size());
  std::iota(largest.begin(), largest.end(), 0);
  std::ranges::stable_sort(largest, std::greater(), [&](uint32_t asset) { return stored[asset]; });
  largest.resize(std::min(kListed, largest.size()));
  std::string message = fmt::format(
      "the build for '{}' is {}, which is {} over its budget of {}; the largest assets are:", platform.name,
      FormatBytes(total), FormatBytes(total - *platform.budget), FormatBytes(*platform.budget));
  for (const uint32_t asset : largest) {
    message +=
        fmt::format("\n{:>10}  {}", FormatBytes(stored[asset]), Printable(manifest.assets[asset].path));
  }
  diagnostics.push_back(
      {Severity::kError, std::string(kConfigName), platform.budget_position, std::move(message)});
}

}  // namespace

std::optional<PackSummary> PackCompilation(Compilation& compilation, const std::string& folder,
                                           std::vector<OutputFile> trusted) {
  const TraceSpan span("pack");
  const Platform& platform = compilation.world.platform;
  Workspace& workspace = compilation.world.workspace;
  ShippedAssets assets(compilation);
  PackRequest request;
  request.folder = folder;
  request.trusted = std::move(trusted);
  request.on_progress = [&](size_t done, size_t total) {
    workspace.listener.Progress("packing", done, total);
  };
  request.on_wait = [&] { workspace.listener.Waiting(folder); };
  if (platform.budget) {
    request.approve = [&](uint64_t total, const std::vector<uint64_t>& stored) {
      if (total <= *platform.budget) return;
      ReportOverBudget(platform, assets.GetManifest(), total, stored, compilation.diagnostics);
      throw OverBudget{};
    };
  }
  try {
    return WriteBuild(assets.GetManifest(), assets, request, workspace.pool);
  } catch (const OverBudget&) {
    return std::nullopt;
  }
}

}  // namespace assetc::tool
