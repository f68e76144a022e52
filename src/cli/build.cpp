// assetc build
#include "build/build.h"

#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "base/trace.h"
#include "cli/build_summary.h"
#include "cli/commands.h"
#include "cli/console.h"

namespace assetc::tool {
namespace {

struct BuildArguments {
  ProjectOptions project;
  BuildOptions build;
  unsigned threads = 0;
  std::string memory;
  std::string remote;
  std::string shard;
  bool watch = false;
  bool json = false;
};

void ReadSharing(BuildArguments& arguments) {
  const auto variable = [](const char* name) {
    return std::getenv(name) != nullptr ? std::getenv(name) : "";
  };
  BuildOptions& options = arguments.build;
  const std::string url = arguments.remote.empty() ? variable("ASSETC_REMOTE") : arguments.remote;
  if (!url.empty()) options.remote = RemoteAddress::Parse(url, variable("ASSETC_REMOTE_TOKEN"));
  if (!arguments.shard.empty()) {
    if (arguments.watch) throw UsageError("--watch and --shard do not go together");
    options.shard = Shard::Parse(arguments.shard);
    options.remote_write = true;
    // Shards often share a checkout, and would take turns at one cache's lock.
    ProjectOptions& project = arguments.project;
    if (project.cache.empty())
      project.cache = project.folder + "/.assetc/shard-" + std::to_string(options.shard->index);
  }
  if (options.remote_write && !options.remote && !options.dry_run) {
    throw UsageError(std::string(options.shard ? "--shard" : "--remote-write") +
                     " needs a shared cache: give --remote URL, or set ASSETC_REMOTE");
  }
}

int RunBuild(BuildArguments& arguments) {
  BuildOptions& options = arguments.build;
  if (!arguments.memory.empty()) options.memory_budget = SizeArgument("--memory", arguments.memory);
  if (arguments.threads > 1024) throw UsageError("-j is limited to 1,024");
  if (arguments.watch && options.dry_run) throw UsageError("--watch and --dry-run do not go together");
  ReadSharing(arguments);
  if (!arguments.project.trace.empty()) StartTrace(arguments.project.trace);
  CatchInterrupts();

  Console console;
  bool ok = false;
  const ReportSink print = [&](const BuildReport& report, const Project& project) {
    console.Print(report.diagnostics, project.folder);
    PrintResult(arguments.json ? BuildJson(report, project, options.explain || options.dry_run)
                               : BuildSummary(report, project, options.dry_run));
    FlushResults();
    if (arguments.watch) PrintMessage("assetc: watching for changes; Ctrl-C stops\n");
    WriteTrace();
    ok = report.Ok();
  };
  (arguments.watch ? Watch : Build)({arguments.project, arguments.threads, options, console, print});
  return ok ? 0 : 1;
}

}  // namespace

Command BuildCommand() {
  const auto arguments = std::make_shared<BuildArguments>();
  ProjectOptions& project = arguments->project;
  BuildOptions& build = arguments->build;
  return {"build",
          "Compile a project's sources into packs",
          {"assetc build", "assetc build my-game -p desktop -p mobile --strict",
           "assetc build --root Scenes/forest.scene --explain"},
          {{"PROJECT", &project.folder, "The project folder (default: the current one)"},
           {"-p,--platform", &build.platforms,
            "generic (default), desktop, mobile, mcu, or one of assetc.toml; repeatable", "PLATFORM"},
           {"-o,--output", &project.output, "Where each platform gets its folder (default: PROJECT/build)",
            "OUT"},
           {"--cache", &project.cache, "The cache folder (default: PROJECT/.assetc)", "DIR"},
           {"-j,--jobs", &arguments->threads, "Threads (default: one per core)", "N"},
           {"--memory", &arguments->memory,
            "Memory that running jobs may take (default: half of the machine's)", "SIZE"},
           {"--root", &project.roots, "Ship only this asset, glob or list, and what it needs; repeatable",
            "ASSET"},
           {"--strict", &build.strict, "Make warnings errors"},
           {"--explain", &build.explain, "Say why each job ran"},
           {"--dry-run", &build.dry_run, "List the jobs that would run, and build nothing"},
           {"--watch", &arguments->watch, "Build again whenever a source changes, until Ctrl-C"},
           {"--remote", &arguments->remote,
            "A shared cache: https://, http:// or file:// (default: $ASSETC_REMOTE)", "URL"},
           {"--remote-write", &build.remote_write, "Also send results to the shared cache"},
           {"--shard", &arguments->shard,
            "Run one share of the jobs into the shared cache, and publish nothing", "I/N|auto"},
           {"--trace", &project.trace, "Write a timeline that Perfetto opens", "FILE"},
           {"--json", &arguments->json, "Print the result as one JSON object"}},
          [arguments] { return RunBuild(*arguments); }};
}

}  // namespace assetc::tool
