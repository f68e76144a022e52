// assetc build
#include "build/build.h"

#include <chrono>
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
  std::string trace;
  bool json = false;
};

// A failure of the whole build is reported like any other, so that --json always prints its object.
BuildReport TryBuild(Workspace& workspace, const BuildOptions& options) {
  try {
    return Build(workspace, options);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    return {{}, {{.message = error.what()}}};
  }
}

int RunBuild(BuildArguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  if (!arguments.memory.empty()) arguments.build.memory_budget = SizeArgument("--memory", arguments.memory);
  if (arguments.threads > 1024) throw UsageError("-j is limited to 1,024");
  if (!arguments.trace.empty()) StartTrace();
  CatchInterrupts();

  Console console;
  BuildReport report;
  Workspace workspace(arguments.project, arguments.threads, console, report.diagnostics);
  SortDiagnostics(report.diagnostics);
  if (report.Ok()) report = TryBuild(workspace, arguments.build);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  console.Print(report.diagnostics, workspace.project.folder);
  const BuildOptions& options = arguments.build;
  PrintResult(arguments.json ? BuildJson(report, workspace.project, options.explain || options.dry_run)
                             : BuildSummary(report, workspace.project, options.dry_run, seconds.count()));
  if (!arguments.trace.empty()) WriteTrace(arguments.trace);
  return report.Ok() ? 0 : 1;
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
           {"--trace", &arguments->trace, "Write a timeline that Perfetto opens", "FILE"},
           {"--json", &arguments->json, "Print the result as one JSON object"}},
          [arguments] { return RunBuild(*arguments); }};
}

}  // namespace assetc::tool
