// assetc patch: writes the overlay that turns one build into another.
#include "pack/patch.h"

#include <fmt/core.h>

#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"

namespace assetc::tool {
namespace {

struct PatchOptions {
  std::string old_folder;
  std::string new_folder;
  std::string output;
  bool across_platforms = false;
};

int RunPatch(const PatchOptions& options) {
  CatchInterrupts();
  ThreadPool pool;
  OpenedPair builds(options.old_folder, options.new_folder, pool);
  const OpenedBuild& before = *builds.before;
  OpenedBuild& after = *builds.after;
  const std::string& was = before.GetManifest().platform;
  const std::string& now = after.GetManifest().platform;
  if (!EqualFolded(was, now) && !options.across_platforms) {
    throw UsageError(fmt::format(
        "'{}' was built for the platform '{}' and '{}' for '{}'; give two builds of one platform, "
        "or pass --across-platforms if it was renamed",
        options.old_folder, was, options.new_folder, now));
  }
  for (const std::string& build : {options.old_folder, options.new_folder}) {
    if (RealPath(options.output).starts_with(RealPath(build) + "/")) {
      throw UsageError(fmt::format("'{}' is inside the build '{}'; give the patch a folder of its own",
                                   options.output, build));
    }
  }
  Archive existing;
  if (existing.Open(options.output.c_str()) == Status::kOk && !existing.IsPatch()) {
    throw UsageError(
        fmt::format("'{}' holds a whole build; give the patch a folder of its own", options.output));
  }
  const BuildDiff diff = DiffBuilds(before, after);
  const auto on_wait = [&] {
    PrintMessage(
        fmt::format("waiting for another assetc that is writing beside {}\n", Printable(options.output)));
  };
  const PackSummary summary = WritePatch(before, after, diff, options.output, on_wait, pool);
  PrintMessage(fmt::format("{} added, {} removed, {} changed: wrote {} to {}\n", diff.added.size(),
                           diff.removed.size(), diff.changed.size(), FormatBytes(summary.bytes),
                           Printable(options.output)));
  return 0;
}

}  // namespace

Command PatchCommand() {
  const auto options = std::make_shared<PatchOptions>();
  return {"patch",
          "Write an overlay that makes the old build read as the new one",
          {"assetc patch releases/1.0/generic build/generic -o patches/1.1"},
          {{.names = "OLD",
            .target = &options->old_folder,
            .help = "The build that players have",
            .required = true},
           {.names = "NEW",
            .target = &options->new_folder,
            .help = "The build that they should get",
            .required = true},
           {"-o,--output", &options->output, "The folder to write the patch to", "DIR", true},
           {"--across-platforms", &options->across_platforms,
            "Accept builds whose platforms have different names"}},
          [options] { return RunPatch(*options); }};
}

}  // namespace assetc::tool
