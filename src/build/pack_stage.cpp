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

PackStage::PackStage(Compilation& compilation)
    : compilation_(compilation), asset_of_(compilation.catalog.size(), kNone) {
  const TraceSpan span("manifest");
  for (uint32_t node = 0; node < asset_of_.size(); ++node) {
    if (!compilation.closure.Ships(node)) continue;
    asset_of_[node] = static_cast<uint32_t>(nodes_.size());
    nodes_.push_back(node);
  }
  ResizeLarge(manifest_.assets, nodes_.size(), compilation.world.workspace.pool);
  copied_from_.resize(nodes_.size());
  constexpr size_t kRun = 4096;
  std::vector<std::vector<Manifest::Alias>> names(nodes_.size() / kRun + 1);
  compilation.world.workspace.pool.ParallelFor(names.size() + 1, [&](size_t task) {
    if (task-- == 0) return AddLinks();
    for (auto asset = static_cast<uint32_t>(task * kRun); asset < std::min(nodes_.size(), (task + 1) * kRun);
         ++asset) {
      compilation.catalog.ReadAhead(compilation.catalog[nodes_[asset]].source, 256);
      Describe(asset);
      for (const Text& name : compilation.catalog[nodes_[asset]].declared->names)
        names[task].push_back({asset, false, name.View()});
    }
  });
  for (const std::vector<Manifest::Alias>& run : names)
    manifest_.aliases.insert(manifest_.aliases.end(), run.begin(), run.end());
  for (const SecondPath& second : compilation.second_paths)
    manifest_.aliases.push_back({asset_of_[second.node], true, second.path});
  manifest_.groups = compilation.groups.names;
  manifest_.platform = compilation.world.platform.name;
  manifest_.settings = {compilation.world.platform.codec, compilation.world.platform.preset == "mcu"};
}

void PackStage::Describe(uint32_t asset) {
  const Node& node = compilation_.catalog[nodes_[asset]];
  Manifest::Asset& out = manifest_.assets[asset];
  out.guid = node.guid;
  out.path = node.path;
  out.type = node.declared->type.View();
  out.extension = node.Latest().extension.View();
  out.key_size = node.declared->key.size();
  out.group = compilation_.groups.of[nodes_[asset]];
  out.content = node.Latest().content.hash;
  out.size = node.Latest().content.size;
  copied_from_[asset] = node.Latest().content.place == Content::Place::kSource ? node.source : kNone;
}

// One link for each target, in the order first named, with the flags of all that name it.
void PackStage::AddLinks() {
  std::vector<uint32_t> link_to(nodes_.size(), kNone);
  std::vector<Manifest::Link>& links = manifest_.links;
  for (uint32_t asset = 0; asset < nodes_.size(); ++asset) {
    const auto first = static_cast<uint32_t>(links.size());
    compilation_.catalog.ReadAhead(compilation_.catalog[nodes_[asset]].source, 512);
    for (const Edge& edge : compilation_.graph.EdgesOf(nodes_[asset])) {
      const uint32_t target = edge.to != kNone ? asset_of_[edge.to] : kNone;
      if (target == kNone || target == asset) continue;
      if (link_to[target] == kNone || link_to[target] < first) {
        link_to[target] = static_cast<uint32_t>(links.size());
        links.push_back({target, 0});
      }
      links[link_to[target]].flags |= edge.reference->flags;
    }
    manifest_.assets[asset].first_link = first;
    manifest_.assets[asset].link_count = static_cast<uint32_t>(links.size()) - first;
  }
}

void PackStage::Update(uint32_t node) {
  if (asset_of_[node] != kNone) Describe(asset_of_[node]);
}

Content PackStage::ContentOf(uint32_t asset) const {
  return {manifest_.assets[asset].content, manifest_.assets[asset].size,
          copied_from_[asset] != kNone ? Content::Place::kSource : Content::Place::kStore};
}

void PackStage::Read(uint32_t asset, const ByteSink& sink) {
  ReadProduct(compilation_.world, ContentOf(asset), copied_from_[asset], sink);
}

void PackStage::Prefetch(std::span<const uint32_t> assets) {
  for (const uint32_t asset : assets) {
    FetchSoon(&manifest_.assets[asset].content);
    FetchSoon(&copied_from_[asset]);
  }
  thread_local std::vector<uint32_t> copied;
  thread_local std::vector<Content> stored;
  copied.clear();
  stored.clear();
  for (const uint32_t asset : assets) {
    if (copied_from_[asset] != kNone) {
      copied.push_back(copied_from_[asset]);
    } else {
      stored.push_back(ContentOf(asset));
    }
  }
  compilation_.world.inputs.reader.Prefetch(copied);
  compilation_.world.cache.GetStore().Prefetch(stored);
}

std::optional<PackSummary> PackStage::Write(const std::string& folder, std::vector<OutputFile> trusted) {
  const TraceSpan span("pack");
  const Platform& platform = compilation_.world.platform;
  Workspace& workspace = compilation_.world.workspace;
  PackRequest request;
  request.folder = folder;
  request.trusted = std::move(trusted);
  request.seal_file = compilation_.world.cache.StatePath("seal-" + HashBytes(folder).Hex().substr(0, 16));
  request.on_progress = [&](size_t done, size_t total) {
    workspace.listener.Progress("packing", done, total);
  };
  request.on_wait = [&] { workspace.listener.Waiting(folder); };
  if (platform.budget) {
    request.approve = [&](uint64_t total, const std::vector<uint64_t>& stored) {
      if (total <= *platform.budget) return;
      ReportOverBudget(platform, manifest_, total, stored, compilation_.diagnostics);
      throw OverBudget{};
    };
  }
  try {
    return WriteBuild(manifest_, *this, request, workspace.pool);
  } catch (const OverBudget&) {
    return std::nullopt;
  }
}

}  // namespace assetc::tool
