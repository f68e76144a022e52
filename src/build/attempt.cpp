#include "build/attempt.h"

#include <chrono>
#include <thread>

#include "build/job_context.h"

namespace assetc::tool {

Attempt::Attempt(Workspace& workspace, Cache& cache, const Listing& listing, CompileOptions options)
    : inputs(workspace, listing, cache), workspace_(workspace), cache_(cache), options_(options) {}

Attempt::~Attempt() {
  if (options_.dry || !cache_.Held()) return;
  Optionally([&] {
    for (Target& target : targets_) target.calls.Save(false);
    inputs.memo.Save(false);
  });
}

Compilation& Attempt::Compile(const Platform& platform, Ledger& ledger) {
  Target& target = targets_.emplace_back(World{workspace_, inputs, cache_, platform}, options_);
  Compilation& compilation = target.compilation.emplace(target.world, target.calls, ledger, options_.run);
  compilation.Run();
  compilation.Link();
  if (options_.check_references) compilation.CheckReferences();
  return compilation;
}

void Attempt::Save(const std::function<void()>& meanwhile) {
  cache_.GetStore().PrepareToRead();
  if (!options_.dry) inputs.memo.Save(true);
  workspace_.pool.ParallelFor(2, [&](size_t task) {
    if (task == 0) return meanwhile();
    for (Target& target : targets_) Optionally([&] { target.calls.Save(options_.run.execute); });
  });
}

void Attempt::TouchResults() {
  for (Target& target : targets_) target.calls.TouchAll();
}

void UntilSettled(const std::function<void(bool)>& attempt) {
  constexpr int kMaxAttempts = 6;
  bool thorough = false;
  for (int count = 1;; ++count) {
    try {
      return attempt(thorough);
    } catch (const InputChanged& change) {
      if (count == kMaxAttempts) throw Error("'" + change.file + "' keeps changing while it is being built");
      // Whatever is writing it gets time to finish.
      std::this_thread::sleep_for(std::chrono::milliseconds(10 << count));
    } catch (const ProductLost&) {
      if (count == kMaxAttempts) throw Error("the cache keeps losing what is written to it");
      thorough = true;
    }
  }
}

}  // namespace assetc::tool
