// One try at compiling platforms from one scan. Whatever ends it, the calls that finished stay in the cache.
#pragma once

#include <deque>
#include <functional>

#include "build/compilation.h"

namespace assetc::tool {

struct CompileOptions {
  RunOptions run;
  bool dry = false;       // Cache no new result.
  bool thorough = false;  // Read every cached product before trusting it.
  bool check_references = true;
};

class Attempt {
 public:
  Attempt(Workspace& workspace, Cache& cache, const Listing& listing, CompileOptions options);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  // Plans, runs and links. The compilation lasts as long as the attempt.
  Compilation& Compile(const Platform& platform, Ledger& ledger);
  // Writes what was learned to the cache, and runs `meanwhile`, which may read products. Without this call,
  // the destructor does what it can.
  void Save(const std::function<void()>& meanwhile = [] {});
  // Marks all that this attempt used as recently used, even where the journals spared it a look at the store.
  void TouchResults();

  Inputs inputs;

 private:
  struct Target {
    Target(const World& world_to_keep, const CompileOptions& options)
        : world(world_to_keep), calls(world, options.thorough, options.dry) {}
    World world;
    Calls calls;
    std::optional<Compilation> compilation;
  };

  Workspace& workspace_;
  Cache& cache_;
  const CompileOptions options_;
  std::deque<Target> targets_;
};

// Calls `attempt` again while inputs change under it or products turn out to be lost. It is told when to be
// thorough.
void UntilSettled(const std::function<void(bool thorough)>& attempt);

}  // namespace assetc::tool
