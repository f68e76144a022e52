#include "build/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "base/text.h"
#include "base/trace.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

// The bytes of a Sidecar, or none if the file is an ordinary one.
std::string_view ReadSidecar(const Project& project, const Source& source, Diagnostics& diagnostics) {
  const File file = File::OpenToRead(project.source_roots[source.root].folder + "/" + source.disk_path);
  std::string text(std::min<uint64_t>(source.stamp.size, kHeadBytes), '\0');
  text.resize(file.ReadAt(0, text.data(), text.size()));
  const bool named_as_one = !EqualFolded(ExtensionOf(source.path), ".data");
  const char opening = sdk::OpeningCharacter(text);
  if (named_as_one && IsLfsPointer(text)) {
    diagnostics.push_back({.message = std::string(kLfsFault)});
  } else if (named_as_one && opening != '{' && opening != '<') {  // Lumberyard's are XML.
    diagnostics.push_back({Severity::kWarning,
                           "",
                           {},
                           "it opens no JSON object, so it is no sidecar and gives no GUID or settings"});
  }
  if (opening != '{') return {};
  if (source.stamp.size > text.size()) {
    // One binary file in 256 starts with a brace.
    if (!named_as_one && !sdk::HasUtf16Bom(text) && text.find('\0') != std::string::npos) return {};
    if (source.stamp.size > sdk::kMaxTextBytes) throw Error("a sidecar is limited to 1 GiB");
    text = file.ReadAll();
  }
  return ParseSidecar(text, diagnostics);
}

}  // namespace

Inputs::Inputs(Workspace& workspace, const Listing& listing, Cache& cache)
    : memo(cache, listing.time_ns, workspace.pool),
      sources(workspace.project, listing, workspace.pool, diagnostics),
      reader(WithSidecars(workspace.pool), memo, workspace.pool),
      outside(workspace.project, &memo) {}

const Sources& Inputs::WithSidecars(ThreadPool& pool) {
  const TraceSpan span("read sidecars");
  const Project& project = sources.GetProject();
  std::vector<std::pair<uint32_t, const Sidecar*>> found;
  for (uint32_t i = 0; i < sources.size(); ++i) {
    if (HasSidecarExtension(sources[i].path)) found.emplace_back(i, nullptr);
  }
  std::mutex mutex;
  const auto identify = [&](const Source& source) -> const Sidecar* {
    const std::string_view owner = WithoutExtension(source.path);
    if (sources.Find(owner) == kNone && !IsIgnored(project.config, owner)) return nullptr;
    const Hash id{source.id.high, source.id.low};
    if (const std::optional<FileMemo::Known> known = memo.Recall(id, source.stamp); known && known->current) {
      return reinterpret_cast<const Sidecar*>(known->extra.empty() ? nullptr : known->extra.data());
    }
    Diagnostics faults;
    std::string_view record;
    try {
      record = sidecars_.Keep(ReadSidecar(project, source, faults));
    } catch (const Error& error) {
      faults.push_back({.message = error.what()});
    }
    if (faults.empty()) memo.Remember(id, source.stamp, {}, record);
    for (Diagnostic& fault : faults) {
      fault.file = sources.Shown(source);
      const std::lock_guard lock(mutex);
      diagnostics.push_back(std::move(fault));
    }
    return reinterpret_cast<const Sidecar*>(record.data());
  };
  pool.ParallelRanges(found.size(), 64, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) found[i].second = identify(sources[found[i].first]);
  });
  std::erase_if(found, [](const auto& entry) { return entry.second == nullptr; });
  sources.AttachSidecars(found, diagnostics);
  return sources;
}

}  // namespace assetc::tool
