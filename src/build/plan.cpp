#include "build/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/trace.h"
#include "build/context.h"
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

  const Draft& Run(const Chain& chain, const Treatment& treatment, Calls& calls) {
    draft_.ships = treatment.ship;
    if (chain.empty()) Error({}, world_.workspace.registry.NoSuchBuilder(treatment.builder));
    bool secret = false;
    bool own_output = false;
    Invoke([&] {
      own_output = IsOwnOutput(SourceHead());
      if (SourceSize() > kMaxStandInBytes) return;
      if (IsLfsPointer(Source())) Error({}, std::string(kLfsFault));
      secret = HoldsPrivateKey(Source());
    });
    if (secret) Warning({}, "left out: it holds a private key, and secrets must not ship");
    if (secret || own_output) return Finish();
    for (size_t next = 0; declined_ && next < chain.size() && !Failed(); ++next) Offer(*chain[next]);
    CheckKeys();
    Complete(treatment, calls);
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

  void Complete(const Treatment& treatment, Calls& calls) {
    for (sdk::SourceDependency& dependency : draft_.source_dependencies) {
      if (dependency.by != sdk::SourceDependency::By::kGuid) dependency.target = Resolve(dependency.target);
    }
    for (sdk::Job& job : draft_.jobs) {
      for (sdk::JobDependency& dependency : job.dependencies) dependency.source = Resolve(dependency.source);
      for (sdk::Product& product : job.products) {
        CompleteProduct(product, treatment);
        Content& content = draft_.contents.emplace_back();
        if (product.bytes) {
          content = calls.KeepContent(*product.bytes);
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

const Record* PlanOne(const World& world, Calls& calls, Ledger& ledger, uint32_t source, uint8_t& ran) {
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
    if (const Record* known = calls.Find(call, ledger.Explains() ? &miss : nullptr)) return known;
  } catch (const Unreadable& error) {
    return calls.Keep(call, PlanRecorder(world, source, {}).Fail(error.what()));
  }
  const TraceSpan job_span("CreateJobs", sources[source].path);
  const Record* record =
      calls.Keep(call, PlanRecorder(world, source, std::move(loaded)).Run(chain, treatment, calls));
  ran = 1;
  ledger.Add(call.slot, std::move(miss.reason));
  return record;
}

}  // namespace

void PlanSource(const World& world, Calls& calls, Ledger& ledger, uint32_t source, Plans& plans) {
  plans.ran[source] = 0;
  plans.records[source] = PlanOne(world, calls, ledger, source, plans.ran[source]);
}

Plans PlanSources(const World& world, Calls& calls, Ledger& ledger) {
  const TraceSpan span("plan");
  const Sources& sources = world.inputs.sources;
  Plans plans{std::vector<const Record*>(sources.size()), std::vector<uint8_t>(sources.size())};
  world.cache.GetStore().Expect(uint64_t{2} * sources.size());

  // Large sources go first and singly, so that none is left to run alone at the end.
  constexpr uint64_t kLargeBytes = uint64_t{1} << 20;
  std::vector<uint32_t> large;
  for (uint32_t source = 0; source < sources.size(); ++source) {
    if (sources[source].stamp.size > kLargeBytes) large.push_back(source);
  }
  std::ranges::sort(large, std::greater(), [&](uint32_t source) { return sources[source].stamp.size; });
  const size_t run = std::clamp<size_t>(sources.size() / world.workspace.pool.Size() / 64, 1, 256);
  std::atomic<size_t> done = 0;
  world.workspace.pool.ParallelFor(large.size() + (sources.size() + run - 1) / run, [&](size_t task) {
    if (task < large.size()) return PlanSource(world, calls, ledger, large[task], plans);
    const size_t begin = (task - large.size()) * run;
    const size_t end = std::min<size_t>(begin + run, sources.size());
    for (auto source = static_cast<uint32_t>(begin); source < end; ++source) {
      if (sources[source].stamp.size <= kLargeBytes) PlanSource(world, calls, ledger, source, plans);
    }
    world.workspace.listener.Progress("reading", done += end - begin, sources.size());
  });
  return plans;
}

}  // namespace assetc::tool
