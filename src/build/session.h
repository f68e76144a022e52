// Takes a workspace's platforms through the stages, and keeps what a later change can build on.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "build/attempt.h"
#include "build/build.h"
#include "build/receipt.h"
#include "build/refresh.h"
#include "project/watcher.h"

namespace assetc::tool {

class Session {
 public:
  // A `lasting` one always compiles, so that it has something to refresh.
  Session(Workspace& workspace, const BuildOptions& options, bool lasting);

  // `list` is called for each attempt, with true if an input changed under the one before.
  BuildReport Build(const std::function<const Listing&(bool again)>& list);
  // Nothing if these edits take a whole Build.
  std::optional<BuildReport> Refresh(const std::vector<Edit>& edits);
  // Between builds: frees the cache for others, and gets ready for a Refresh.
  void Rest();
  // Whether something that builders read and the scan does not see has changed since the last build.
  bool OutsideChanged() const;

 private:
  struct Goal {
    Goal(const Platform& platform_to_build, bool explain) : platform(platform_to_build), ledger(explain) {}

    const Platform& platform;
    Ledger ledger;
    // The rest is of the current attempt.
    Hash key;
    PlatformReport report;
    Compilation* compilation = nullptr;  // Null if the receipt held.
    std::optional<PackStage> stage;
    std::optional<Refresher> refresher;
  };

  static std::deque<Goal> GoalsOf(const Project& project, const BuildOptions& options);
  std::string OutputOf(const Goal& goal) const { return project_.output + "/" + goal.platform.name; }
  Hash KeyOf(const Goal& goal, const Listing& listing) const;
  void DropAttempt();
  void Try(const Listing& listing, bool thorough);
  bool TryRefresh(const std::vector<Edit>& edits);
  void Summarize(Goal& goal) const;
  void Publish(Goal& goal, bool settled);
  void TrimCache();
  BuildReport Report();

  Workspace& workspace_;
  const Project& project_;
  const BuildOptions& options_;
  const bool lasting_;
  std::deque<Goal> goals_;
  Cache cache_;
  std::optional<SharedCache> shared_;
  std::optional<Sharder> sharder_;
  std::optional<Attempt> attempt_;
};

// Runs `build` and times it. A failure of the whole build becomes a report like any other.
BuildReport Reported(const std::function<BuildReport()>& build);

}  // namespace assetc::tool
