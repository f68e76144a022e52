#include "build/inputs.h"

#include <algorithm>

#include "base/trace.h"
#include "project/slips.h"

namespace assetc::tool {

Inputs::Inputs(Workspace& workspace, const Listing& listing, Cache& cache)
    : memo(cache, listing.time_ns, workspace.pool),
      sources(workspace.project, listing, workspace.pool, diagnostics),
      reader(WithSidecars(workspace), memo, workspace.pool),
      outside(workspace.project, &memo) {
  WarnOfIdlePatterns(sources, diagnostics);
}

const Sources& Inputs::WithSidecars(Workspace& workspace) {
  const TraceSpan span("read sidecars");
  const Project& project = sources.GetProject();
  std::vector<std::pair<uint32_t, const Sidecar*>> found;
  for (uint32_t i = 0; i < sources.size(); ++i) {
    if (HasSidecarExtension(sources[i].path)) found.emplace_back(i, nullptr);
  }
  const std::vector<std::string_view> sections = workspace.registry.Sections();
  // Other builders make other keys a slip.
  const uint64_t builders = found.empty() ? 0 : workspace.registry.Id().low;
  std::mutex mutex;
  const auto identify = [&](const Source& source) -> const Sidecar* {
    const std::string_view owner = WithoutExtension(source.path);
    if (sources.Find(owner) == kNone && !project.config.ignored.MatchesAny(owner)) return nullptr;
    const Hash id{source.id.high, source.id.low ^ builders};
    if (const std::optional<FileMemo::Known> known = memo.Recall(id, source.stamp); known && known->current) {
      return reinterpret_cast<const Sidecar*>(known->extra.empty() ? nullptr : known->extra.data());
    }
    Diagnostics faults;
    const std::string file = project.source_roots[source.root].folder + "/" + source.disk_path;
    const std::string_view record = sidecars_.Keep(ReadSidecar(file, source.stamp.size, sections, faults));
    if (faults.empty()) memo.Remember(id, source.stamp, {}, record);
    for (Diagnostic& fault : faults) {
      fault.file = sources.Shown(source);
      const std::lock_guard lock(mutex);
      diagnostics.push_back(std::move(fault));
    }
    return reinterpret_cast<const Sidecar*>(record.data());
  };
  workspace.pool.ParallelRanges(found.size(), 64, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) found[i].second = identify(sources[found[i].first]);
  });
  std::erase_if(found, [](const auto& entry) { return entry.second == nullptr; });
  sources.AttachSidecars(found, diagnostics);
  return sources;
}

}  // namespace assetc::tool
