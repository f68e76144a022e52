// Answers a question about dependencies. It calls only CreateJobs, and reads what builds left in the cache.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "build/workspace.h"
#include "graph/overview.h"
#include "graph/queries.h"

namespace assetc::tool {

struct Query {
  enum class Form : uint8_t { kOverview, kTree, kReverse, kWhy, kUnused, kMissing };

  Form form = Form::kOverview;
  View::Kind kind = View::Kind::kProduct;
  std::string platform = "generic";
  std::string asset{};  // Empty: the whole project.
  uint32_t depth = kNone;
  bool strict = false;
};

struct Answer {
  const Query& query;
  const Platform& platform;
  const View& view;
  const View* sources = nullptr;  // What `unused` refers to.

  std::vector<uint32_t> asked{};  // The vertices that Query::asset names.
  Subgraph subgraph{};
  Overview overview{};
  std::vector<uint32_t> unused{};
  std::vector<View::Link> gaps{};
  Diagnostics missing{};  // One for each gap.

  Diagnostics errors{};       // All that would fail a build, as far as that is known without running one.
  uint64_t pending_jobs = 0;  // Those that are needed and have not run. They may add dependencies.
};

// The answer lasts only during the call of `use`, by when the cache is unlocked.
void Inquire(Workspace& workspace, const Query& query, const std::function<void(const Answer&)>& use);

}  // namespace assetc::tool
