// A shared module of builders. Once loaded it stays for the life of the process.
#pragma once

#include <assetc/plugin.h>

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/hash.h"

namespace assetc::tool {

class Plugin {
 public:
  // Throws an Error that says why it is refused.
  explicit Plugin(const std::string& path);

  // Runs the module's code, which may throw anything.
  void AddBuilders(sdk::Builders& builders) const { entry_->add_builders(builders); }

  // Of the bytes that were loaded: the module, and the libraries that it needs beyond those of C and C++.
  // They are read on the first call. Any thread may call it.
  const Hash& Digest() const;
  // Changes whenever Digest does, and as a rule reads nothing.
  Hash Token() const;
  // Whether its file was written in place, as by cp. That destroys the loaded code, so none of it may run.
  bool Overwritten() const;
  // Whether any module's files are no longer those that were loaded. Only a new process can load the new
  // ones.
  static bool AnyReplaced();

 private:
  struct Part {
    std::string path;
    Stamp stamp;
  };
  struct Module {
    void* handle = nullptr;
    int64_t loaded_ns = 0;
    std::vector<Part> parts;
    File file;

    bool Replaced() const;
  };

  // The loader answers a second request for a path with the first module, whatever the file holds by then.
  static std::map<std::string, Module> modules_;

  static const Module& Load(const std::string& path);

  const Module& module_;
  const sdk::PluginEntry* entry_ = nullptr;
  mutable std::mutex mutex_;
  mutable Hash digest_;
};

}  // namespace assetc::tool
