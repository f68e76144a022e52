// assetc report: writes a page that shows where a build's bytes went.
#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/generated_file.h"
#include "project/not_sources.h"
#include "project/path.h"
#include "report/html_report.h"

namespace assetc::tool {
namespace {

struct ReportArguments {
  std::string build;
  std::string output;
  std::string title;
};

int RunReport(const ReportArguments& arguments) {
  const OpenedBuild build(arguments.build);
  if (arguments.output.empty() && isatty(STDOUT_FILENO) != 0)
    throw UsageError("name the page with -o, as in: -o report.html");
  const std::string folder = RealPath(arguments.build);
  const std::string html = HtmlReport(build, arguments.title.empty() ? FileNameOf(folder) : arguments.title);
  if (arguments.output.empty()) {
    PrintResult(html);
    return 0;
  }
  WriteGeneratedFile(arguments.output, "report", kReportMark, [&](const ByteSink& sink) { sink(html); });
  PrintMessage(fmt::format("wrote {}: {}\n", Printable(arguments.output),
                           Counted(build.GetManifest().assets.size(), "asset")));
  return 0;
}

}  // namespace

Command ReportCommand() {
  const auto arguments = std::make_shared<ReportArguments>();
  return {"report",
          "Write one HTML page with a build's sizes, dependencies and duplicates",
          {"assetc report build/generic -o report.html"},
          {{"BUILD", &arguments->build, "The folder that holds asset_table.bin", "", true},
           {"-o,--output", &arguments->output, "Write this file (default: print)", "FILE"},
           {"--title", &arguments->title, "The page's heading (default: the folder's name)", "TEXT"}},
          [arguments] { return RunReport(*arguments); }};
}

}  // namespace assetc::tool
