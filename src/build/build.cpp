#include "build/build.h"

#include <algorithm>
#include <deque>

#include "base/trace.h"
#include "build/attempt.h"
#include "build/pack_stage.h"
#include "build/receipt.h"
#include "build/scheduler.h"

namespace assetc::tool {
namespace {

struct Goal {
  Goal(const Platform& platform_to_build, bool explain) : platform(platform_to_build), ledger(explain) {}

  const Platform& platform;
  Ledger ledger;
  // These are of the current attempt.
  std::optional<Receipt> receipt;
  Hash key;
  Compilation* compilation = nullptr;  // Null if the receipt holds.
  PlatformReport report;
};

class Driver {
 public:
  Driver(Workspace& workspace, const BuildOptions& options)
      : workspace_(workspace),
        project_(workspace.project),
        options_(options),
        goals_(GoalsOf(project_, options)),
        cache_(project_.cache, project_.folder, [&] { workspace.listener.Waiting(project_.cache); }) {}

  BuildReport Run() {
    UntilSettled([&](bool thorough) { Try(thorough); });
    BuildReport report;
    for (Goal& goal : goals_) {
      goal.report.name = goal.platform.name;
      const Diagnostics& own = goal.report.diagnostics;
      report.diagnostics.insert(report.diagnostics.end(), own.begin(), own.end());
      report.platforms.push_back(std::move(goal.report));
    }
    SortDiagnostics(report.diagnostics);
    return report;
  }

 private:
  static std::deque<Goal> GoalsOf(const Project& project, const BuildOptions& options) {
    std::deque<Goal> goals;
    for (const std::string& name :
         options.platforms.empty() ? std::vector<std::string>{"generic"} : options.platforms) {
      const Platform& platform = project.PlatformNamed(name);
      if (std::ranges::any_of(goals, [&](const Goal& goal) { return &goal.platform == &platform; })) continue;
      if (std::ranges::any_of(project.source_roots, [&](const SourceRoot& root) {
            return IsWithin(root.folder, project.output + "/" + platform.name);
          })) {
        throw UsageError("the output '" + project.output + "/" + platform.name +
                         "' holds the sources; choose another with -o");
      }
      goals.emplace_back(platform, options.explain || options.dry_run);
    }
    return goals;
  }

  std::string OutputOf(const Goal& goal) const { return project_.output + "/" + goal.platform.name; }

  Hash KeyOf(const Goal& goal, const Listing& listing) const {
    KeyHasher hasher;
    hasher.Add(workspace_.registry.Id()).Add(PackVersion()).Add(project_.config.hash).Add(goal.platform.name);
    hasher.Add(uint64_t{options_.strict}).Add(uint64_t{project_.roots.has_value()});
    for (const Placed& root : project_.roots.value_or(std::vector<Placed>()))
      hasher.Add(root.text).Add(root.position.line);
    for (size_t i = 0; i < listing.roots.size(); ++i)
      hasher.Add(project_.source_roots[i].folder).Add(listing.roots[i].digest);
    return hasher.Finish();
  }

  void Try(bool thorough) {
    const Listing listing = Scan(project_, workspace_.pool);
    Outside outside(project_, nullptr);
    std::vector<Goal*> stale;
    for (Goal& goal : goals_) {
      goal.ledger.StartOver();
      goal.key = KeyOf(goal, listing);
      std::optional<PlatformReport> report =
          goal.receipt.emplace(cache_, OutputOf(goal)).Redeem(goal.key, outside);
      if (!report) stale.push_back(&goal);
      goal.report = report.value_or(PlatformReport{goal.platform.name, OutputOf(goal)});
    }
    if (stale.empty()) return;

    const uint64_t memory = options_.memory_budget != 0 ? options_.memory_budget : DefaultMemoryBudget();
    Attempt attempt(workspace_, cache_, listing, {{!options_.dry_run, memory}, options_.dry_run, thorough});
    bool sound = true;
    for (Goal* goal : stale) {
      goal->compilation = &attempt.Compile(goal->platform, goal->ledger);
      Summarize(*goal, attempt.inputs);
      sound = sound && CountOf(goal->report.diagnostics, Severity::kError) == 0;
    }
    if (options_.dry_run) return;
    // Before publishing, so that a disk too full for the cache leaves the output as it was.
    attempt.Save();
    for (Goal* goal : stale) {
      if (sound) Publish(*goal, listing, attempt.inputs.outside);
    }
    TrimCache(attempt);
  }

  void Summarize(Goal& goal, const Inputs& inputs) const {
    Compilation& compilation = *goal.compilation;
    PlatformReport& report = goal.report;
    report.diagnostics = std::exchange(compilation.diagnostics, {});
    report.diagnostics.insert(report.diagnostics.end(), inputs.diagnostics.begin(), inputs.diagnostics.end());
    if (inputs.sources.size() == 0)
      report.diagnostics.push_back({Severity::kWarning, "", {}, "there are no sources"});
    for (Diagnostic& diagnostic : report.diagnostics) {
      if (options_.strict && diagnostic.severity == Severity::kWarning)
        diagnostic.severity = Severity::kError;
    }
    report.jobs = compilation.CountJobs();
    report.explanations = compilation.Explain();
    for (uint32_t source = 0; source < inputs.sources.size(); ++source) {
      uint64_t shipped = 0;
      const uint32_t end = compilation.catalog.FirstNode(source + 1);
      for (uint32_t node = compilation.catalog.FirstNode(source); node < end; ++node)
        shipped += compilation.closure.Ships(node) ? 1U : 0U;
      report.assets += shipped;
      if (shipped > 0 || !project_.roots || !compilation.plans.records[source]->ships) continue;
      ++report.left_out;
      report.left_out_bytes += inputs.sources[source].stamp.size;
    }
  }

  void Publish(Goal& goal, const Listing& listing, const Outside& outside) {
    PlatformReport& report = goal.report;
    const std::optional<PackSummary> packed =
        PackCompilation(*goal.compilation, report.folder, goal.receipt->Output());
    const Diagnostics& late = goal.compilation->diagnostics;
    report.diagnostics.insert(report.diagnostics.end(), late.begin(), late.end());
    if (!packed) return;
    report.published = true;
    report.bytes = packed->bytes;
    report.packs = packed->packs;
    report.packs_written = packed->packs_written;
    const bool settled = std::ranges::all_of(listing.roots, &Folder::settled) &&
                         std::ranges::all_of(outside.Asked(), [&](const auto& fact) {
                           return fact.second.stamp.SettledAt(listing.time_ns);
                         });
    Optionally([&] {
      goal.receipt->Write(settled ? std::optional(goal.key) : std::nullopt, outside, report, packed->files);
    });
  }

  void TrimCache(Attempt& attempt) {
    const TraceSpan span("trim cache");
    const uint64_t limit = project_.config.cache_size;
    const bool over = cache_.Exceeds(limit);
    if (over || cache_.GetStore().TakeTurnToTouch()) attempt.TouchResults();
    // Well under the limit, so that the next builds need not do this again.
    if (over) Optionally([&] { cache_.Shrink(limit / 5 * 4); });
  }

  // The build is published by now. A failure to note that only costs the next one time.
  static void Optionally(const std::function<void()>& step) {
    try {
      step();
    } catch (const SystemError&) {
      return;
    }
  }

  Workspace& workspace_;
  const Project& project_;
  const BuildOptions& options_;
  std::deque<Goal> goals_;
  Cache cache_;
};

}  // namespace

BuildReport Build(Workspace& workspace, const BuildOptions& options) {
  return Driver(workspace, options).Run();
}

}  // namespace assetc::tool
