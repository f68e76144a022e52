#include "build/refresh.h"

#include <algorithm>
#include <set>

#include "base/trace.h"

namespace assetc::tool {
namespace {

void AddShape(const ProductRecord& product, KeyHasher& hasher) {
  hasher.Add(product.key.View()).Add(product.type.View()).Add(product.extension.View());
  hasher.Add(uint64_t{product.declares_pack})
      .Add(product.names.size())
      .Add(product.symbols.size())
      .Add(product.references.size());
  for (const Text& name : product.names) hasher.Add(name.View());
  for (const TextPair& symbol : product.symbols) hasher.Add(symbol.name.View()).Add(symbol.value.View());
  for (const ReferenceRecord& reference : product.references) {
    hasher.Add(reference.target.View())
        .Add(reference.scope.View())
        .Add(reference.second_path.View())
        .Add(reference.flags);
    hasher.Add(static_cast<uint64_t>(reference.by))
        .Add(static_cast<uint64_t>(reference.need))
        .Add(uint64_t{reference.fallback});
  }
}

// All of a record that the link stage goes by, but for the positions that only diagnostics show.
Hash ShapeOf(const Record* record) {
  KeyHasher hasher;
  if (record == nullptr) return {};
  hasher.Add(uint64_t{record->ships})
      .Add(uint64_t{record->failed})
      .Add(record->traits)
      .Add(record->jobs.size());
  for (const JobRecord& job : record->jobs) {
    hasher.Add(job.key.View()).Add(uint64_t{job.IsHeavy()}).Add(job.products.size());
    for (const ProductRecord& product : job.products) AddShape(product, hasher);
  }
  for (const SourceDependencyRecord& dependency : record->source_dependencies) {
    hasher.Add(dependency.target.View()).Add(static_cast<uint64_t>(dependency.by));
  }
  for (const Observation& observation : record->observations) {
    if (observation.question == Question::kPlatform) hasher.Add(observation.subject.View());
  }
  return hasher.Finish();
}

}  // namespace

Refresher::Refresher(Compilation& compilation, PackStage& stage, const Diagnostics& diagnostics)
    : compilation_(compilation), stage_(stage), entangled_(compilation.plans.records.size()) {
  const Catalog& catalog = compilation.catalog;
  const Sources& sources = catalog.GetSources();
  std::set<std::string_view> reported;
  for (const Diagnostic& diagnostic : diagnostics) reported.insert(diagnostic.file);
  for (uint32_t source = 0; source < sources.size(); ++source) {
    NoteReads(source);
    if (catalog.Has(source, kHasJobDependencies | kHasMessages) ||
        (!reported.empty() && reported.contains(sources.Shown(sources[source])))) {
      entangled_[source] = true;
    }
  }
  for (const uint32_t vertex : compilation.runner.GetSourceGraph().Edges().to) {
    if (vertex < sources.size()) entangled_[vertex] = true;
  }
  for (const uint32_t job : compilation.runner.JobDependencies().to) {
    if (job < catalog.Jobs().size()) entangled_[catalog.Jobs()[job].source] = true;
  }
}

void Refresher::NoteReads(uint32_t source) {
  const Catalog& catalog = compilation_.catalog;
  const auto note = [&](const Record& record) {
    for (const Observation& observation : record.observations) {
      if (observation.question != Question::kFile) continue;
      const uint32_t read = catalog.GetSources().Find(observation.subject.View());
      if (read != kNone) readers_[read].push_back(source);
    }
  };
  note(catalog.PlanOf(source));
  for (uint32_t job = catalog.FirstJob(source); job < catalog.FirstJob(source + 1); ++job) {
    const Record* outcome = compilation_.runner.OutcomeOf(job);
    if (outcome == nullptr) continue;
    note(*outcome);
    if (!outcome->messages.empty()) entangled_[source] = true;
  }
}

bool Refresher::Apply(const std::vector<uint32_t>& edited, PlatformReport& report) {
  const TraceSpan span("refresh");
  Compilation& build = compilation_;
  std::vector<uint32_t> sources = edited;
  for (const uint32_t source : edited) {
    if (const auto found = readers_.find(source); found != readers_.end())
      sources.insert(sources.end(), found->second.begin(), found->second.end());
  }
  std::ranges::sort(sources);
  sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
  if (std::ranges::any_of(sources, [&](uint32_t source) { return entangled_[source]; })) return false;

  const auto shapes_of_plans = [&] {
    std::vector<Hash> shapes;
    shapes.reserve(sources.size());
    for (const uint32_t source : sources) shapes.push_back(ShapeOf(build.plans.records[source]));
    return shapes;
  };
  const std::vector<Hash> before = shapes_of_plans();
  PlanSources(build.world, build.calls, build.ledger, sources, build.runner.MemoryBudget(), build.plans);
  if (shapes_of_plans() != before) return false;

  std::vector<uint32_t> jobs;
  std::vector<Hash> shapes;
  for (const uint32_t source : sources) {
    build.catalog.Replan(source);
    for (uint32_t job = build.catalog.FirstJob(source); job < build.catalog.FirstJob(source + 1); ++job) {
      if (build.runner.StateOf(job) == JobRunner::State::kUnneeded) continue;
      jobs.push_back(job);
      shapes.push_back(ShapeOf(build.runner.OutcomeOf(job)));
      build.runner.Forget(job);
    }
  }
  build.runner.Run(jobs);
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (ShapeOf(build.runner.OutcomeOf(jobs[i])) != shapes[i]) return false;
    build.Tally(jobs[i], report);
  }
  for (const uint32_t source : sources) {
    NoteReads(source);
    for (uint32_t node = build.catalog.FirstNode(source); node < build.catalog.FirstNode(source + 1); ++node)
      stage_.Update(node);
  }
  return report.jobs.failed == 0;
}

}  // namespace assetc::tool
