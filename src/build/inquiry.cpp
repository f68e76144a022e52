#include "build/inquiry.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/text.h"
#include "base/trace.h"
#include "build/attempt.h"
#include "build/scheduler.h"
#include "graph/suggest.h"
#include "graph/walk.h"

namespace assetc::tool {
namespace {

// The project's cache or, where it has none that can be opened, an empty one that is removed afterwards.
class BorrowedCache {
 public:
  explicit BorrowedCache(Workspace& workspace) {
    const Project& project = workspace.project;
    const auto on_wait = [&] { workspace.listener.Waiting(project.cache); };
    try {
      if (Cache::Exists(project.cache)) cache_.emplace(project.cache, project.folder, on_wait).GetStore();
    } catch (const Error&) {
      cache_.reset();  // Such as on a read-only disk.
    }
    if (cache_) return;
    const char* temp = std::getenv("TMPDIR");
    temporary_ = std::string(temp != nullptr && *temp != '\0' ? temp : "/tmp") + "/assetc-XXXXXX";
    if (mkdtemp(temporary_.data()) == nullptr) throw SystemError("make the folder", temporary_);
    cache_.emplace(temporary_, project.folder, on_wait);
  }
  ~BorrowedCache() { GiveBack(); }

  void GiveBack() {
    cache_->Release();
    if (!temporary_.empty()) RemoveTree(std::exchange(temporary_, {}));
  }

  Cache& Get() { return *cache_; }

 private:
  std::optional<Cache> cache_;
  std::string temporary_;
};

class Inquiry {
 public:
  Inquiry(Compilation& compilation, const Query& query)
      : compilation_(compilation),
        query_(query),
        workspace_(compilation.world.workspace),
        outside_(workspace_.project, nullptr),
        broken_(FindAllBroken()),
        knowledge_{compilation.graph,
                   compilation.closure,
                   compilation.runner.GetSourceGraph(),
                   compilation.runner.JobDependencies(),
                   broken_,
                   [this](uint32_t job) { return compilation_.runner.OutcomeOf(job); },
                   [this](std::string_view path) {
                     const Outside::Fact& fact = outside_.Ask(Question::kFile, path);
                     return fact.file.empty() ? std::nullopt : std::optional(fact.stamp.size);
                   }},
        view_(knowledge_, query.form == Query::Form::kUnused ? View::Kind::kSource : query.kind),
        answer_{query, compilation.world.platform, view_} {}

  const Answer& Run() {
    if (!query_.asset.empty()) FindAsked();
    if (query_.asset.empty() || !answer_.asked.empty()) Ask();
    CollectErrors();
    for (uint32_t job = 0; job < compilation_.catalog.Jobs().size(); ++job)
      answer_.pending_jobs += compilation_.runner.StateOf(job) == JobRunner::State::kWouldRun ? 1U : 0U;
    return answer_;
  }

 private:
  // Those of assets that no root needs are only notes, since no build would report them.
  std::vector<BrokenReference> FindAllBroken() const {
    std::vector<uint32_t> nodes(compilation_.catalog.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    std::vector<BrokenReference> broken =
        FindBrokenReferences(compilation_.graph, compilation_.closure, nodes);
    for (BrokenReference& reference : broken) {
      if (query_.strict) reference.severity = Severity::kError;
      if (!compilation_.closure.Reaches(reference.from)) reference.severity = Severity::kNote;
    }
    return broken;
  }

  void FindAsked() {
    const std::string text = workspace_.project.AssetPathOf(std::string(Trim(query_.asset)), RealPath("."));
    answer_.asked = view_.Find(text);
    if (!answer_.asked.empty()) return;
    const bool project =
        StampOf(fmt::format("{}/{}", query_.asset, kConfigName)) || IsFolder(query_.asset + "/assets");
    answer_.errors.push_back({.message = fmt::format("there is no asset '{}'{}", query_.asset,
                                                     project ? "; name a project with --project"
                                                             : SuggestAsset(compilation_.catalog, text))});
  }

  void Ask() {
    using Form = Query::Form;
    switch (query_.form) {
      case Form::kOverview:
        workspace_.pool.ParallelFor(2, [&](size_t task) {
          if (task == 0) {
            answer_.overview = Survey(view_, workspace_.pool);
          } else {
            answer_.sources = &sources_.emplace(knowledge_, View::Kind::kSource);
            answer_.unused = FindUnused(*sources_);
          }
        });
        return ListGaps();
      case Form::kTree:
      case Form::kReverse:
        answer_.subgraph = Explore(view_, query_.asset.empty() ? FindEntrances(view_) : answer_.asked,
                                   query_.form == Form::kReverse, query_.depth);
        return;
      case Form::kWhy:
        answer_.subgraph = ExplainTargets(view_, answer_.asked);
        return;
      case Form::kUnused:
        answer_.sources = &view_;
        answer_.unused = FindUnused(view_);
        answer_.subgraph = Gather(view_, answer_.unused, {});
        return;
      case Form::kMissing:
        ListGaps();
        answer_.subgraph = Gather(view_, {}, answer_.gaps);
        return;
    }
  }

  void ListGaps() {
    const Forest below = WalkFrom(view_.Edges(), answer_.asked);
    std::vector<BrokenReference> listed;
    for (size_t i = 0; i < view_.Gaps().size(); ++i) {
      const View::Link& gap = view_.Gaps()[i];
      if (!query_.asset.empty() && !below.Has(gap.from)) continue;
      answer_.gaps.push_back(gap);
      if (view_.GetKind() == View::Kind::kProduct) {
        listed.push_back(broken_[i]);
        described_[i] = true;
      } else {
        answer_.missing.push_back(
            {Severity::kNote, view_.FileOf(gap.from), gap.Where(),
             fmt::format("it looks for '{}', which does not exist", view_.NameOf(gap.to))});
      }
    }
    if (!listed.empty())
      answer_.missing = DescribeBrokenReferences(compilation_.catalog, listed, workspace_.pool);
  }

  void CollectErrors() {
    // The reason why an asset in the answer shows no dependencies, even if no root needs it.
    for (const Subgraph::Member& member : answer_.subgraph.members) {
      const uint32_t source = query_.form == Query::Form::kTree ? view_.SourceOf(member.vertex) : kNone;
      if (source != kNone && compilation_.catalog.Has(source, kHasMessages) &&
          compilation_.catalog.PlanOf(source).failed)
        compilation_.AddMessages(source, compilation_.catalog.PlanOf(source));
    }
    std::vector<BrokenReference> failing;
    for (size_t i = 0; i < broken_.size(); ++i) {
      if (broken_[i].severity == Severity::kError && !described_[i]) failing.push_back(broken_[i]);
    }
    const auto add = [&](const Diagnostics& diagnostics) {
      for (const Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.severity == Severity::kError ||
            (query_.strict && diagnostic.severity == Severity::kWarning))
          answer_.errors.emplace_back(diagnostic).severity = Severity::kError;
      }
    };
    add(compilation_.diagnostics);
    add(compilation_.world.inputs.diagnostics);
    add(DescribeBrokenReferences(compilation_.catalog, failing, workspace_.pool));
    add(answer_.missing);
    SortDiagnostics(answer_.errors);
  }

  Compilation& compilation_;
  const Query& query_;
  Workspace& workspace_;
  Outside outside_;
  const std::vector<BrokenReference> broken_;
  std::vector<bool> described_ = std::vector<bool>(broken_.size());
  const Knowledge knowledge_;
  const View view_;
  std::optional<View> sources_;
  Answer answer_;
};

}  // namespace

void Inquire(Workspace& workspace, const Query& query, const std::function<void(const Answer&)>& use) {
  const Platform& platform = workspace.project.PlatformNamed(query.platform);
  BorrowedCache cache(workspace);
  UntilSettled([&](bool) {
    const Listing listing = Scan(workspace.project, workspace.pool);
    Ledger ledger(false);
    // Dry, or the next build would find this one's results and could not say what had changed.
    Attempt attempt(workspace, cache.Get(), listing,
                    {.run = {.execute = false, .memory_budget = DefaultMemoryBudget()},
                     .dry = true,
                     .check_references = false});
    Compilation& compilation = attempt.Compile(platform, ledger);
    cache.GiveBack();  // Whoever reads the answer, such as a pager, may take its time.
    const TraceSpan span("answer");
    use(Inquiry(compilation, query).Run());
  });
}

}  // namespace assetc::tool
