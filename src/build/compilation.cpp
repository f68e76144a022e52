#include "build/compilation.h"

#include <utility>

#include "base/trace.h"
#include "build/source_checks.h"

namespace assetc::tool {

using JobState = JobRunner::State;

Compilation::Compilation(const World& world_to_build, Calls& calls_to_use, Ledger& ledger_to_keep,
                         RunOptions options)
    : world(world_to_build),
      calls(calls_to_use),
      ledger(ledger_to_keep),
      plans(PlanAllSources(world, calls, ledger, options.memory_budget)),
      catalog(world.inputs.sources, plans.records, world.workspace.pool, diagnostics),
      graph(catalog, world.workspace.pool),
      closure(graph, diagnostics),
      runner(world, calls, plans, catalog, ledger, options) {}

void Compilation::Run() {
  std::vector<uint32_t> jobs;
  for (size_t next = 0; next < closure.Reached().size();) {
    jobs.clear();
    for (; next < closure.Reached().size(); ++next) jobs.push_back(catalog[closure.Reached()[next]].job);
    for (const uint32_t job : runner.Run(jobs)) {
      const Catalog::JobEntry& entry = catalog.Jobs()[job];
      for (uint32_t node = entry.first_node; node < entry.first_node + entry.record->products.size();
           ++node) {
        if (graph.Update(node)) closure.Revisit(node);
      }
    }
  }
}

void Compilation::AddMessages(uint32_t source, const Record& record) {
  const Sources& sources = world.inputs.sources;
  for (const MessageRecord& message : record.messages) {
    const uint32_t at = message.path.empty() ? source : sources.Find(message.path.View());
    std::string file = at != kNone ? sources.Shown(sources[at]) : std::string(message.path.View());
    if (at == kNone) {
      const Outside::Fact& fact = world.inputs.outside.Ask(Question::kFile, file);
      if (!fact.file.empty()) file = RelativePath(fact.file, world.workspace.project.folder);
    }
    diagnostics.push_back(
        {message.severity, std::move(file), message.position, std::string(message.text.View())});
  }
}

void Compilation::Link() {
  const TraceSpan span("link");
  std::vector<uint32_t> with_source_dependencies;
  for (uint32_t source = 0; source < plans.records.size(); ++source) {
    const Record& plan = *plans.records[source];
    // A source with no job has no closure to be in, and may have been left out for a reason worth telling.
    bool needed = catalog.FirstJob(source) == catalog.FirstJob(source + 1) && !world.workspace.project.roots;
    for (uint32_t job = catalog.FirstJob(source); job < catalog.FirstJob(source + 1); ++job) {
      needed = needed || runner.StateOf(job) != JobState::kUnneeded;
      if (const Record* outcome = runner.OutcomeOf(job)) AddMessages(source, *outcome);
    }
    if (!needed) continue;
    if (catalog.Has(source, kHasMessages)) AddMessages(source, plan);
    if (catalog.Has(source, kAsksForTags)) WarnOfMisspeltTags(world, source, plan, diagnostics);
    if (catalog.Has(source, kHasSourceDependencies)) with_source_dependencies.push_back(source);
  }
  if (!with_source_dependencies.empty())
    runner.GetSourceGraph().ReportLoops(with_source_dependencies, diagnostics);
  diagnostics.insert(diagnostics.end(), runner.Faults().begin(), runner.Faults().end());
  second_paths = CollectSecondPaths(graph, closure, diagnostics);
  groups = AssignPackGroups(graph, closure, diagnostics);
  for (const uint32_t list : groups.lists)
    AddMessages(catalog[list].source, catalog.PlanOf(catalog[list].source));
}

void Compilation::CheckReferences() {
  const TraceSpan span("check references");
  WarnOfUnlistedLocations(world, graph, closure, diagnostics);
  for (const std::vector<uint32_t>* nodes : {&closure.Reached(), &std::as_const(groups.lists)}) {
    const Diagnostics broken =
        DescribeBrokenReferences(catalog, FindBrokenReferences(graph, closure, *nodes), world.workspace.pool);
    diagnostics.insert(diagnostics.end(), broken.begin(), broken.end());
  }
}

void Compilation::Tally(uint32_t job, PlatformReport& report) const {
  const JobState state = runner.StateOf(job);
  if (state == JobState::kUnneeded) return;
  const std::string* reason = ledger.Empty() ? nullptr : ledger.Find(runner.SlotOf(job));
  const bool cached = state == JobState::kCached && reason == nullptr;
  ++(state == JobState::kFailed ? report.jobs.failed : cached ? report.jobs.cached : report.jobs.run);
  if (reason == nullptr || !ledger.Explains()) return;
  if (reason->empty()) reason = ledger.Find(world.inputs.sources[catalog.Jobs()[job].source].id);
  report.explanations.push_back(
      {JobName(catalog, job), reason != nullptr ? *reason : "its parameters changed"});
}

}  // namespace assetc::tool
