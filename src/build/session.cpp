#include "build/session.h"

#include <algorithm>
#include <chrono>

#include "base/trace.h"
#include "build/job_context.h"
#include "build/scheduler.h"
#include "pack/seal.h"

namespace assetc::tool {

Session::Session(Workspace& workspace, const BuildOptions& options, bool lasting)
    : workspace_(workspace),
      project_(workspace.project),
      options_(options),
      lasting_(lasting),
      goals_(GoalsOf(project_, options)),
      cache_(project_.cache, project_.folder, [this] { workspace_.listener.Waiting(project_.cache); }) {
  if (options.remote && !options.dry_run)
    shared_.emplace(*options.remote, options.remote_write, workspace.pool.Size());
}

std::deque<Session::Goal> Session::GoalsOf(const Project& project, const BuildOptions& options) {
  std::deque<Goal> goals;
  for (const std::string& name :
       options.platforms.empty() ? std::vector<std::string>{"generic"} : options.platforms) {
    const Platform& platform = project.PlatformNamed(name);
    const std::string output = project.output + "/" + platform.name;
    if (std::ranges::any_of(project.source_roots,
                            [&](const SourceRoot& root) { return IsWithin(root.folder, output); })) {
      throw UsageError("the output '" + output + "' holds the sources; choose another with -o");
    }
    if (IsWithin(project.cache, output) || IsWithin(project.trace, output)) {
      throw UsageError("'" + output +
                       "' is replaced by each build, so it cannot hold the cache or the trace");
    }
    if (std::ranges::none_of(goals, [&](const Goal& goal) { return &goal.platform == &platform; })) {
      goals.emplace_back(platform, options.explain || options.dry_run);
    }
  }
  return goals;
}

Hash Session::KeyOf(const Goal& goal, const Listing& listing) const {
  KeyHasher hasher;
  hasher.Add(workspace_.registry.Id()).Add(PackVersion()).Add(project_.config.hash).Add(goal.platform.name);
  hasher.Add(uint64_t{options_.strict}).Add(uint64_t{project_.roots.has_value()});
  for (const Placed& root : project_.roots.value_or(std::vector<Placed>()))
    hasher.Add(root.text).Add(root.position.line);
  for (size_t i = 0; i < listing.roots.size(); ++i)
    hasher.Add(project_.source_roots[i].folder).Add(listing.roots[i].digest);
  return hasher.Finish();
}

BuildReport Session::Build(const std::function<const Listing&(bool)>& list) {
  // First, so that no Refresh builds on the old attempt if this fails.
  DropAttempt();
  cache_.Acquire();
  bool again = false;
  UntilSettled([&](bool thorough) { Try(list(std::exchange(again, true)), thorough); });
  return Report();
}

void Session::DropAttempt() {
  for (Goal& goal : goals_) {
    goal.refresher.reset();
    goal.stage.reset();
    goal.compilation = nullptr;
  }
  attempt_.reset();
}

void Session::Try(const Listing& listing, bool thorough) {
  DropAttempt();
  Outside outside(project_, nullptr);
  std::vector<Goal*> stale;
  for (Goal& goal : goals_) {
    goal.ledger.StartOver();
    goal.key = KeyOf(goal, listing);
    const std::optional<PlatformReport> report =
        lasting_ || options_.remote_write ? std::nullopt
                                          : Receipt(cache_, OutputOf(goal)).Redeem(goal.key, outside);
    if (!report) stale.push_back(&goal);
    goal.report = report.value_or(PlatformReport{"", OutputOf(goal)});
    goal.report.name = goal.platform.name;
  }
  if (stale.empty()) return;

  const uint64_t memory = options_.memory_budget != 0 ? options_.memory_budget : DefaultMemoryBudget();
  if (options_.shard) sharder_.emplace(*options_.shard);
  const RunOptions run{!options_.dry_run, memory, shared_ ? &*shared_ : nullptr,
                       sharder_ ? &*sharder_ : nullptr};
  attempt_.emplace(workspace_, cache_, listing, CompileOptions{run, options_.dry_run, thorough});
  bool sound = true;
  for (Goal* goal : stale) {
    goal->compilation = &attempt_->Compile(goal->platform, goal->ledger);
    Summarize(*goal);
    sound = sound && CountOf(goal->report.diagnostics, Severity::kError) == 0;
  }
  if (options_.dry_run) return;
  const bool settled = std::ranges::all_of(listing.roots, &Folder::settled) &&
                       std::ranges::all_of(attempt_->inputs.outside.Asked(), [&](const auto& fact) {
                         return fact.second.stamp.SettledAt(listing.time_ns);
                       });
  attempt_->Save([&] {
    for (Goal* goal : stale) {
      if (sound && !options_.shard) Publish(*goal, settled);
    }
  });
  TrimCache();
}

void Session::Summarize(Goal& goal) const {
  const Inputs& inputs = attempt_->inputs;
  Compilation& compilation = *goal.compilation;
  PlatformReport& report = goal.report;
  report.diagnostics = std::exchange(compilation.diagnostics, {});
  report.diagnostics.insert(report.diagnostics.end(), inputs.diagnostics.begin(), inputs.diagnostics.end());
  if (inputs.sources.size() == 0)
    report.diagnostics.push_back({Severity::kWarning, "", {}, "there are no sources"});
  for (Diagnostic& diagnostic : report.diagnostics) {
    if (options_.strict && diagnostic.severity == Severity::kWarning) diagnostic.severity = Severity::kError;
  }
  for (uint32_t job = 0; job < compilation.catalog.Jobs().size(); ++job) compilation.Tally(job, report);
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

void Session::Publish(Goal& goal, bool settled) {
  PlatformReport& report = goal.report;
  const Receipt receipt(cache_, report.folder);
  if (!goal.stage) goal.stage.emplace(*goal.compilation);
  report.published = false;
  const std::optional<PackSummary> packed = goal.stage->Write(report.folder, receipt.Output());
  const Diagnostics& late = goal.compilation->diagnostics;
  report.diagnostics.insert(report.diagnostics.end(), late.begin(), late.end());
  if (!packed) return;
  report.published = true;
  report.bytes = packed->bytes;
  report.packs = packed->packs;
  report.packs_written = packed->packs_written;
  Optionally([&] {
    receipt.Write(settled ? std::optional(goal.key) : std::nullopt, attempt_->inputs.outside, report,
                  packed->files);
  });
}

void Session::TrimCache() {
  const TraceSpan span("trim cache");
  const uint64_t limit = project_.config.cache_size;
  const bool over = cache_.Exceeds(limit);
  if (over || cache_.GetStore().TakeTurnToTouch()) attempt_->TouchResults();
  // Well under the limit, so that the next builds need not do this again.
  if (over) Optionally([&] { cache_.Shrink(limit / 5 * 4); });
}

BuildReport Session::Report() {
  BuildReport report;
  for (Goal& goal : goals_) {
    goal.ledger.Clear();
    report.platforms.push_back(goal.report);
    report.diagnostics.insert(report.diagnostics.end(), goal.report.diagnostics.begin(),
                              goal.report.diagnostics.end());
  }
  // It says nothing of the assets, so it is past the reach of --strict and of the receipt.
  if (shared_) report.shared = shared_->EndBuild(report.diagnostics);
  SortDiagnostics(report.diagnostics);
  return report;
}

void Session::Rest() {
  if (attempt_) Optionally([&] { attempt_->Save(); });
  cache_.Release();
  for (Goal& goal : goals_) {
    const bool published = goal.stage && goal.report.published;
    if (!published) goal.refresher.reset();
    if (published && !goal.refresher)
      goal.refresher.emplace(*goal.compilation, *goal.stage, goal.report.diagnostics);
  }
}

bool Session::OutsideChanged() const { return attempt_ && attempt_->inputs.outside.AnyChanged(); }

bool Session::TryRefresh(const std::vector<Edit>& edits) {
  Inputs& inputs = attempt_->inputs;
  if (inputs.outside.AnyUnseen()) return false;
  std::vector<uint32_t> edited;
  for (const Edit& edit : edits) {
    const uint32_t source = inputs.sources.Find(CleanPath(edit.path));
    if (source == kNone || HasSidecarExtension(edit.path) || inputs.sources[source].root != edit.root)
      return false;
    inputs.sources.Restamp(source, edit.stamp);
    inputs.reader.Forget(source);
    edited.push_back(source);
  }
  for (Goal& goal : goals_) {
    const uint64_t jobs = goal.report.jobs.run + goal.report.jobs.cached;
    goal.report.jobs = {};
    goal.report.explanations.clear();
    if (!goal.refresher->Apply(edited, goal.report)) return false;
    goal.report.jobs.cached = jobs - goal.report.jobs.run;
  }
  for (Goal& goal : goals_) Publish(goal, false);
  TrimCache();
  return true;
}

std::optional<BuildReport> Session::Refresh(const std::vector<Edit>& edits) {
  if (!std::ranges::all_of(goals_, [](const Goal& goal) { return goal.refresher.has_value(); }))
    return std::nullopt;
  try {
    cache_.Acquire();
    if (TryRefresh(edits)) return Report();
  } catch (const InputChanged&) {
    // A whole build knows how to start over, and reports any error that stays.
  } catch (const ProductLost&) {
  } catch (const Error&) {
  }
  return std::nullopt;
}

BuildReport Reported(const std::function<BuildReport()>& build) {
  const auto start = std::chrono::steady_clock::now();
  BuildReport report;
  try {
    report = build();
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    report.diagnostics.push_back({.message = error.what()});
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace assetc::tool
