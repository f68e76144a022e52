#include "build/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "base/text.h"
#include "base/trace.h"
#include "build/context.h"
#include "build/scheduler.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

using Chain = std::vector<const Registry::Entry*>;

class PlanRecorder : public RecordingContext<sdk::PlanContext> {
 public:
  using RecordingContext::RecordingContext;

  void AddJob(sdk::Job job) override { draft_.jobs.push_back(std::move(job)); }
  void AddSourceDependency(sdk::SourceDependency dependency) override {
    draft_.source_dependencies.push_back(std::move(dependency));
  }
  void Decline() override { declined_ = true; }

  const Draft& Run(const Chain& chain, const Treatment& treatment, Calls& calls, StoreBatch& batch) {
    draft_.ships = treatment.ship;
    if (chain.empty()) Error({}, world_.workspace.registry.NoSuchBuilder(treatment.builder));
    bool secret = false;
    bool own_output = false;
    Invoke([&] {
      own_output = IsOwnOutput(SourceHead());
      if (IsLfsPointer(SourceHead())) Error({}, std::string(kLfsFault));
      secret = HoldsPrivateKey(SourceHead());
    });
    if (secret) Warning({}, "left out: it holds a private key, and secrets must not ship");
    if (secret || own_output) return Finish();
    for (size_t next = 0; declined_ && next < chain.size() && !Failed(); ++next) Offer(*chain[next]);
    CheckKeys();
    Complete(treatment, calls, batch);
    return Finish();
  }

  const Draft& Fail(std::string message) {
    Error({}, std::move(message));
    draft_.transient = true;
    StandIn();
    return Finish();
  }

 private:
  void Offer(const Registry::Entry& entry) {
    draft_.builder = entry.info.name;
    declined_ = false;
    Invoke([&] { entry.builder->CreateJobs(*this); });
    if (!declined_) return;
    draft_.jobs.clear();
    draft_.source_dependencies.clear();
  }

  void CheckKeys() {
    std::set<std::string_view> jobs;
    std::set<std::string> products;
    if (draft_.jobs.size() == 1 && draft_.jobs[0].products.size() == 1 &&
        draft_.jobs[0].products[0].key.empty())
      return;
    bool sound = true;
    const auto refuse = [&](std::string_view what, std::string_view key) {
      Error({}, fmt::format("the builder '{}' gave it {} '{}'", draft_.builder, what, key));
      sound = false;
    };
    for (const sdk::Job& job : draft_.jobs) {
      if (!jobs.insert(job.key).second) refuse("two jobs with the key", job.key);
      if (job.products.empty()) refuse("no product in the job", job.key);
      for (const sdk::Product& product : job.products) {
        if (!products.insert(FoldCase(product.key)).second) refuse("two products with the key", product.key);
        // A key becomes part of a path, which must already be clean.
        if (const std::string path = "x#" + product.key; CleanPath(path) != path || !ToNfc(path)) {
          refuse("a sub-asset whose key cannot be part of a path:", product.key);
        }
      }
    }
    if (!sound) draft_.jobs.clear();
  }

  // What refers to a source that failed still finds it, so only its own error is shown.
  void StandIn() {
    for (const sdk::Job& job : draft_.jobs) {
      if (std::ranges::count(job.products, "", &sdk::Product::key) > 0) return;
    }
    if (draft_.jobs.empty()) draft_.jobs.emplace_back();
    draft_.jobs.back().products.push_back({.type = std::string(TypeByExtension(SourcePath()))});
    draft_.contents.emplace_back();
  }

  void CompleteProduct(sdk::Product& product, const Treatment& treatment) {
    if (product.key.empty() && !treatment.type.empty()) product.type = treatment.type;
    if (product.type.empty()) product.type = TypeByExtension(SourcePath());
    if (!IsAscii(product.type)) product.type = ToNfc(product.type).value_or(product.type);
    const auto check = [&](std::string_view what, std::string_view text) {
      if (text.size() > kMaxNameBytes)
        Error({}, fmt::format("its {} is longer than the limit of 4,096 bytes", what));
    };
    check("type", product.type);
    check("sub-asset key", product.key);
    if (product.extension.size() > 255 || product.extension.find_first_of("/\\") != std::string::npos) {
      Error({},
            fmt::format("the builder '{}' gave it the extension '{}'", draft_.builder, product.extension));
    }
    for (std::string& name : product.names) {
      name = CleanPath(name);
      check("name", name);
    }
    std::erase(product.names, "");
    for (sdk::Reference& reference : product.references) {
      Clean(reference);
      check("second path", reference.second_path);
    }
  }

  void Complete(const Treatment& treatment, Calls& calls, StoreBatch& batch) {
    for (sdk::SourceDependency& dependency : draft_.source_dependencies) {
      if (dependency.by != sdk::SourceDependency::By::kGuid) dependency.target = Resolve(dependency.target);
    }
    for (sdk::Job& job : draft_.jobs) {
      for (sdk::JobDependency& dependency : job.dependencies) dependency.source = Resolve(dependency.source);
      for (sdk::Product& product : job.products) {
        CompleteProduct(product, treatment);
        Content& content = draft_.contents.emplace_back();
        if (product.bytes) {
          content = calls.KeepContent(*product.bytes, batch);
        } else if (product.copy_source) {
          content = ContentOfSource();
          if (loaded_ && treatment.ship) world_.inputs.reader.Hold(source_, loaded_.Bytes());
        }
      }
    }
    if (Failed()) StandIn();
  }

  bool declined_ = true;
};

Hash RecipeOf(const Chain& chain, const Treatment& treatment) {
  KeyHasher hasher;
  for (const Registry::Entry* entry : chain) hasher.Add(entry->Id());
  if (chain.empty()) hasher.Add(treatment.builder);
  if (!treatment.type.empty()) hasher.Add(treatment.type);
  return hasher.Add(uint64_t{treatment.ship}).Finish();
}

const Record* PlanOne(const World& world, Calls& calls, Ledger& ledger, StoreBatch& batch, uint32_t source,
                      uint8_t& ran) {
  const Sources& sources = world.inputs.sources;
  thread_local Chain chain;
  const Treatment treatment = world.settings.TreatmentOf(sources[source]);
  world.workspace.registry.ChainFor(sources[source].path, treatment.builder, chain);
  Call call{sources[source].id, source};
  call.parts[Call::kBuilder] = RecipeOf(chain, treatment);
  Loaded loaded;
  Calls::Miss miss;
  try {
    call.parts[Call::kSource] = world.inputs.reader.HashOf(source, &loaded);
    if (const Record* known = calls.Find(call, ledger.Explains() ? &miss : nullptr, batch)) return known;
  } catch (const Unreadable& error) {
    return calls.Keep(call, PlanRecorder(world, source, {}).Fail(error.what()), batch);
  }
  const TraceSpan job_span("CreateJobs", sources[source].path);
  const Record* record = calls.Keep(
      call, PlanRecorder(world, source, std::move(loaded)).Run(chain, treatment, calls, batch), batch);
  ran = 1;
  ledger.Add(call.slot, std::move(miss.reason));
  return record;
}

// A builder that parses a source holds it, a parsed form and the product.
uint64_t MemoryToPlan(const World& world, uint32_t source) {
  constexpr uint64_t kTimesTheSource = 6;
  const Source& entry = world.inputs.sources[source];
  Chain chain;
  world.workspace.registry.ChainFor(entry.path, world.settings.TreatmentOf(entry).builder, chain);
  const bool only_copied = chain.size() <= 1;
  return only_copied || entry.stamp.size > sdk::kMaxTextBytes ? 0 : entry.stamp.size * kTimesTheSource;
}

}  // namespace

void PlanSources(const World& world, Calls& calls, Ledger& ledger, std::vector<uint32_t> chosen,
                 uint64_t memory_budget, Plans& plans) {
  const TraceSpan span("plan");
  const Sources& sources = world.inputs.sources;
  // Large sources go first and singly, so that none is left to run alone at the end. The rest go in runs.
  constexpr uint64_t kLargeBytes = uint64_t{1} << 20;
  const auto small = std::stable_partition(chosen.begin(), chosen.end(), [&](uint32_t source) {
    return sources[source].stamp.size > kLargeBytes;
  });
  const auto run =
      static_cast<ptrdiff_t>(std::clamp<size_t>(chosen.size() / world.workspace.pool.Size() / 64, 1, 256));
  std::vector<std::span<const uint32_t>> tasks;
  std::vector<TaskCost> costs;
  for (auto next = chosen.begin(); next != chosen.end(); next += std::ssize(tasks.back())) {
    const bool large = next < small;
    tasks.emplace_back(next, next + (large ? 1 : std::min(run, chosen.end() - next)));
    costs.push_back(large ? TaskCost{sources[*next].stamp.size, MemoryToPlan(world, *next)} : TaskCost());
  }
  Store& store = world.cache.GetStore();
  const bool all_new = store.Empty();  // And no two sources have a key in common.
  std::atomic<size_t> done = 0;
  const Adjacency independent{std::vector<uint32_t>(tasks.size() + 1), {}};
  RunTasks(costs, independent, memory_budget, world.workspace.pool, [&](uint32_t task) {
    StoreBatch batch(store, all_new);
    for (const uint32_t source : tasks[task]) {
      ThrowIfInterrupted();
      plans.ran[source] = 0;
      plans.records[source] = PlanOne(world, calls, ledger, batch, source, plans.ran[source]);
    }
    batch.Commit();
    world.workspace.listener.Progress("reading", done += tasks[task].size(), chosen.size());
  });
}

Plans PlanAllSources(const World& world, Calls& calls, Ledger& ledger, uint64_t memory_budget) {
  std::vector<uint32_t> all(world.inputs.sources.size());
  std::iota(all.begin(), all.end(), 0);
  Plans plans{std::vector<const Record*>(all.size()), std::vector<uint8_t>(all.size())};
  world.cache.GetStore().Expect(uint64_t{2} * all.size());
  PlanSources(world, calls, ledger, std::move(all), memory_budget, plans);
  return plans;
}

}  // namespace assetc::tool
