// The builders of a run, and which of them are offered a source.
#pragma once

#include <assetc/builder.h>

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "project/project.h"

namespace assetc::tool {

class Registry {
 public:
  struct Entry {
    std::unique_ptr<sdk::Builder> builder;
    sdk::BuilderInfo info;
    Hash id;  // Changes with anything that could change its results.
    size_t rank;
  };

  // Reports rules that name a builder or a section of settings that there is not.
  Registry(const Project& project, Diagnostics& diagnostics);
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  ~Registry();

  // The builders to try, in order. The last takes anything. Empty if `chosen` names none.
  void ChainFor(std::string_view path, std::string_view chosen, std::vector<const Entry*>& chain) const;
  const Entry* Named(std::string_view name) const;
  std::string NoSuchBuilder(std::string_view name) const;
  Hash Id() const;

 private:
  void Add(std::unique_ptr<sdk::Builder> builder, const Hash& origin);
  void CheckRules(const Config& config, Diagnostics& diagnostics) const;

  std::deque<Entry> entries_;
  std::unordered_map<std::string, std::vector<const Entry*>> by_extension_;
  std::vector<std::pair<Glob, const Entry*>> by_glob_;
};

}  // namespace assetc::tool
