// assetc extract: writes the assets of a build as loose files.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "pack/extract_build.h"
#include "project/enclosing.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

struct ExtractOptions {
  std::string build;
  ExtractRequest request;
};

// Or the next build would ship each asset a second time.
void KeepOutOfSources(ExtractRequest& request, const BuildReader& build, ThreadPool& pool) {
  const std::vector<std::string> names = ListFolder(request.folder);
  OutputMarks marks;
  for (const std::string& name : names) marks.See(name);
  if (marks.IsOutput()) return;
  // A folder that holds other files may hold sources, which the mark would hide.
  if (std::ranges::all_of(names, IsLitter)) {
    request.before_writing = [path = fmt::format("{}/{}", request.folder, kExtractionMark)] {
      WriteFileAtomically(
          path, "assetc extract made this folder. No build takes sources from it while this file is here.\n");
    };
  } else if (!request.force) {
    const std::optional<std::string> project = ProjectThatScans(request.folder, build.Folder(), pool);
    if (!project) return;
    throw Error(
        fmt::format("the project '{}' has sources in '{}', and would ship the extracted files too\n"
                    "Nothing was written. Choose a new or empty folder, or pass --force.",
                    *project, request.folder));
  }
}

int RunExtract(const ExtractOptions& options) {
  if (options.request.folder.empty()) throw UsageError("DIR is empty; name the folder to extract to");
  CatchInterrupts();
  const BuildReader build(options.build);
  ThreadPool pool;
  ExtractRequest request = options.request;
  KeepOutOfSources(request, build, pool);
  const Extraction result = ExtractBuild(build, request, pool);
  for (const std::string& fault : result.faults) PrintMessage("assetc: error: " + Printable(fault) + "\n");
  PrintMessage(fmt::format("Extracted {}, {}, to {}\n", Counted(result.assets, "asset"),
                           FormatBytes(result.bytes), Printable(options.request.folder)));
  return result.faults.empty() ? 0 : 1;
}

}  // namespace

Command ExtractCommand() {
  const auto options = std::make_shared<ExtractOptions>();
  return {"extract",
          "Write the assets of a build or patch as loose files",
          {"assetc extract build/generic loose", "assetc extract build/generic editor-cache --by-guid"},
          {{"BUILD", &options->build, "The folder that holds asset_table.bin", "", true},
           {"DIR", &options->request.folder, "The folder to write to", "", true},
           {"--by-guid", &options->request.by_guid,
            "Name the files by GUID, and add guid_table.json for an editor"},
           {"--force", &options->request.force,
            "Replace files that assetc did not write, and write among sources"}},
          [options] { return RunExtract(*options); }};
}

}  // namespace assetc::tool
