#include "cli/build_summary.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/joined.h"

namespace assetc::tool {
namespace {

std::vector<std::string> SourceFolders(const Project& project) {
  std::vector<std::string> folders;
  for (const SourceRoot& root : project.source_roots) {
    if (root.only_file.empty()) folders.push_back(ShownPath(root.folder));
  }
  return folders;
}

std::string JobsJson(const JobCounts& jobs) {
  return fmt::format(R"({{"run":{},"cached":{},"failed":{}}})", jobs.run, jobs.cached, jobs.failed);
}

std::string PlatformSummary(const PlatformReport& platform, bool dry_run, bool failed) {
  std::string text;
  for (const Explanation& line : platform.explanations) {
    text += Printable(fmt::format("{} {}: {}", dry_run ? "would run" : "ran", line.job, line.reason)) + "\n";
  }
  const JobCounts& jobs = platform.jobs;
  text += fmt::format("{}: {}; {} {}, {} cached", platform.name, Counted(platform.assets, "asset"),
                      Counted(jobs.run, "job"), dry_run ? "would run" : "run", FormatCount(jobs.cached));
  if (jobs.failed > 0) text += fmt::format(", {} failed", FormatCount(jobs.failed));
  if (platform.left_out > 0) {
    text += fmt::format("; {} of {} left out", Counted(platform.left_out, "unused source"),
                        FormatBytes(platform.left_out_bytes));
  }
  if (platform.published) {
    text += fmt::format("\n  {}: {} in {}, {} written", Printable(ShownPath(platform.folder)),
                        FormatBytes(platform.bytes), Counted(platform.packs, "pack"), platform.packs_written);
  } else if (failed && !dry_run) {
    text += fmt::format("\n  {}: not updated", Printable(ShownPath(platform.folder)));
  }
  return text + "\n";
}

}  // namespace

std::string BuildSummary(const BuildReport& report, const Project& project, bool dry_run) {
  const bool ok = report.Ok();
  std::string text;
  if (!report.platforms.empty()) text = "sources: " + Joined(SourceFolders(project), ", ", Printable) + "\n";
  for (const PlatformReport& platform : report.platforms) text += PlatformSummary(platform, dry_run, !ok);
  if (report.shared) {
    text += fmt::format("shared cache: {} fetched, {} sent\n", Counted(report.shared->fetched, "job"),
                        FormatCount(report.shared->sent));
  }
  text += fmt::format("{} in {:.2f} s", ok ? "done" : "failed", report.seconds);
  const size_t errors = CountOf(report.diagnostics, Severity::kError);
  const size_t warnings = CountOf(report.diagnostics, Severity::kWarning);
  if (errors > 0) text += ", " + Counted(errors, "error");
  if (warnings > 0) text += ", " + Counted(warnings, "warning");
  return text + "\n";
}

std::string BuildJson(const BuildReport& report, const Project& project, bool explained) {
  uint64_t assets = 0;
  JobCounts jobs;
  const std::string platforms = Joined(report.platforms, ",", [&](const PlatformReport& platform) {
    assets += platform.assets;
    jobs = {jobs.run + platform.jobs.run, jobs.cached + platform.jobs.cached,
            jobs.failed + platform.jobs.failed};
    const std::string reasons = Joined(platform.explanations, ",", [](const Explanation& line) {
      return fmt::format(R"({{"job":{},"reason":{}}})", JsonString(line.job), JsonString(line.reason));
    });
    return fmt::format(
        R"({{"name":{},"output":{},"published":{},"assets":{},"left_out":{},"left_out_bytes":{},"bytes":{},"packs":{},"packs_written":{},"jobs":{}{}}})",
        JsonString(platform.name), JsonString(platform.folder), platform.published, platform.assets,
        platform.left_out, platform.left_out_bytes, platform.bytes, platform.packs, platform.packs_written,
        JobsJson(platform.jobs), explained ? ",\"explain\":[" + reasons + "]" : "");
  });
  const std::string remote = report.shared ? fmt::format(R"(,"remote":{{"fetched":{},"sent":{}}})",
                                                         report.shared->fetched, report.shared->sent)
                                           : "";
  return fmt::format(
             R"({{"ok":{},"assets":{},"jobs":{}{},"sources":[{}],"platforms":[{}],"diagnostics":{}}})",
             report.Ok(), assets, JobsJson(jobs), remote, Joined(SourceFolders(project), ",", JsonString),
             platforms, DiagnosticsJson(report.diagnostics)) +
         "\n";
}

}  // namespace assetc::tool
