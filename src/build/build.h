// The stages in order: scan, plan, run, link, pack.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "build/report.h"
#include "build/shard.h"
#include "build/workspace.h"
#include "cache/remote.h"

namespace assetc::tool {

struct BuildOptions {
  std::vector<std::string> platforms;  // None: generic.
  bool strict = false;
  bool explain = false;
  bool dry_run = false;
  uint64_t memory_budget = 0;  // 0: half of what the machine has.
  std::optional<RemoteAddress> remote;
  bool remote_write = false;
  std::optional<Shard> shard;  // It then runs only its share of the jobs, and publishes nothing.
};

using ReportSink = std::function<void(const BuildReport&, const Project&)>;

struct BuildRequest {
  const ProjectOptions& project;
  unsigned threads;  // 0: one per core.
  const BuildOptions& options;
  Listener& listener;
  const ReportSink& on_report;
};

// Publishes only if no platform has an error. Any failure but a UsageError or an interrupt ends in a report.
void Build(const BuildRequest& request);
// Builds, then builds again after each change, until an interrupt.
void Watch(const BuildRequest& request);

}  // namespace assetc::tool
