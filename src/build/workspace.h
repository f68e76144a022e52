// What lasts from one build to the next within a process.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/thread_pool.h"
#include "build/registry.h"

namespace assetc::tool {

// Told what a build is doing, from any thread.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void Progress(std::string_view /*stage*/, size_t /*done*/, size_t /*total*/) {}
  // Another assetc holds this folder.
  virtual void Waiting(const std::string& /*folder*/) {}
};

class Workspace {
 public:
  // It is fit to build only if this adds no error. 0 threads means one per core.
  Workspace(const ProjectOptions& options, unsigned threads, Listener& listener_to_tell,
            Diagnostics& diagnostics)
      : project(OpenProject(options, diagnostics)),
        registry(project, diagnostics),
        pool(threads),
        listener(listener_to_tell) {}

  const Project project;
  const Registry registry;
  ThreadPool pool;
  Listener& listener;
};

}  // namespace assetc::tool
