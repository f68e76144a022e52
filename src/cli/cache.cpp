// assetc cache
#include "cache/cache.h"

#include <fmt/core.h>

#include <memory>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"

namespace assetc::tool {
namespace {

struct CacheArguments {
  std::string action;
  ProjectOptions project;
  std::string max_size;
  bool json = false;
};

int RunCache(const CacheArguments& arguments) {
  CatchInterrupts();
  Console console;
  Diagnostics diagnostics;
  const Project project = OpenProject(arguments.project, diagnostics);
  // Only the config's size limit matters here, and a broken config leaves that unknown.
  std::erase_if(diagnostics, [](const Diagnostic& diagnostic) { return diagnostic.file.empty(); });
  console.Print(diagnostics, project.folder);
  if (CountOf(diagnostics, Severity::kError) > 0) return 1;
  const uint64_t limit =
      arguments.max_size.empty() ? project.config.cache_size : SizeArgument("--max-size", arguments.max_size);

  Cache::Usage before;
  Cache::Usage usage;
  if (Cache::Exists(project.cache)) {
    Cache cache(project.cache, project.folder, [&] { console.Waiting(project.cache); });
    before = cache.Measure();
    if (arguments.action == "gc") cache.Shrink(limit);
    usage = cache.Measure();
  }
  const uint64_t freed = before.bytes - std::min(before.bytes, usage.bytes);
  if (arguments.json) {
    PrintResult(fmt::format("{{\"folder\":{},\"entries\":{},\"bytes\":{},\"limit\":{},\"freed\":{}}}\n",
                            JsonString(project.cache), usage.entries, usage.bytes, limit, freed));
    return 0;
  }
  if (arguments.action == "gc") PrintResult(fmt::format("freed:   {}\n", FormatBytes(freed)));
  PrintResult(fmt::format("folder:  {}\nentries: {}\nsize:    {} of {}\n",
                          Printable(ShownPath(project.cache)), FormatCount(usage.entries),
                          FormatBytes(usage.bytes), FormatBytes(limit)));
  return 0;
}

}  // namespace

Command CacheCommand() {
  const auto arguments = std::make_shared<CacheArguments>();
  return {"cache",
          "Show the cache's size, or shrink it",
          {"assetc cache stats", "assetc cache gc --max-size 2GiB"},
          {{"ACTION",
            &arguments->action,
            "stats, or gc to drop what was used least recently",
            "",
            true,
            {"stats", "gc"}},
           {"PROJECT,--project", &arguments->project.folder, "The project folder (default: the current one)",
            "DIR"},
           {"--cache", &arguments->project.cache, "The cache folder (default: PROJECT/.assetc)", "DIR"},
           {"--max-size", &arguments->max_size,
            "The size to shrink to (default: cache_size of assetc.toml, else 10 GiB)", "SIZE"},
           {"--json", &arguments->json, "Print the result as one JSON object"}},
          [arguments] { return RunCache(*arguments); }};
}

}  // namespace assetc::tool
