// The builders of a run, and which of them are offered a source.
#pragma once

#include <assetc/builder.h>

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "build/plugin.h"
#include "project/project.h"

namespace assetc::tool {

class Registry {
 public:
  struct Entry {
    std::unique_ptr<sdk::Builder> builder;
    sdk::BuilderInfo info;
    Hash declared;
    const Plugin* plugin;  // Null unless it came from one.
    size_t rank;
    const CommandConfig* command = nullptr;  // Null unless it is one.

    // Changes with anything that could change its results.
    Hash Id() const {
      return plugin == nullptr ? declared : KeyHasher().Add(declared).Add(plugin->Digest()).Finish();
    }
  };

  // Commands come first, the last of them foremost, then plugins as listed, then the built-in builders.
  // Reports plugins that are refused, and rules that name a builder or a section of settings that there is
  // not.
  Registry(const Project& project, Diagnostics& diagnostics);
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  ~Registry();

  // The builders to try, in order. The last takes anything. Empty if `chosen` names none.
  void ChainFor(std::string_view path, std::string_view chosen, std::vector<const Entry*>& chain) const;
  const Entry* Named(std::string_view name) const;
  std::string NoSuchBuilder(std::string_view name) const;
  // The names of the sections of settings that the builders may read.
  std::vector<std::string_view> Sections() const;
  // Changes with any builder's Id, and reads no plugin. It holds only for this machine.
  Hash Id() const;

  // Tells each builder, the first time it is called. The destructor calls it too, and drops the warnings.
  void Shutdown(Diagnostics& diagnostics) const;

 private:
  void Add(std::unique_ptr<sdk::Builder> builder, const Plugin* plugin);
  void AddCommand(const CommandConfig& command);
  void AddPlugin(const std::string& path);
  void CheckRules(const Config& config, Diagnostics& diagnostics) const;

  std::deque<Plugin> plugins_;
  std::deque<Entry> entries_;
  std::vector<std::string> builtin_names_;  // Taken, while the others are added ahead of them.
  mutable bool shut_down_ = false;
  std::unordered_map<std::string, std::vector<const Entry*>> by_extension_;
  std::vector<std::pair<Glob, const Entry*>> by_glob_;
};

}  // namespace assetc::tool
