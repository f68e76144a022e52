// assetc extract: writes the assets of a build as loose files.
#include <fmt/core.h>

#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "pack/extract_build.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

struct ExtractOptions {
  std::string build;
  ExtractRequest request;
};

int RunExtract(const ExtractOptions& options) {
  if (options.request.folder.empty()) throw UsageError("DIR is empty; name the folder to extract to");
  CatchInterrupts();
  const BuildReader build(options.build);
  ThreadPool pool;
  // A folder that holds other files may hold sources, which the mark would hide.
  const bool is_own = ListFolder(options.request.folder).empty();
  const Extraction result = ExtractBuild(build, options.request, pool);
  if (is_own) {
    WriteFileAtomically(
        fmt::format("{}/{}", options.request.folder, kExtractionMark),
        "assetc extract made this folder. No build takes sources from it while this file is here.\n");
  }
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
           {"--force", &options->request.force, "Replace files that assetc did not write"}},
          [options] { return RunExtract(*options); }};
}

}  // namespace assetc::tool
