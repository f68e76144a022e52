#include "build/registry.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "build/tool_digest.h"
#include "builders/builtin.h"

namespace assetc::tool {

Registry::Registry(const Project& project, Diagnostics& diagnostics) {
  for (std::unique_ptr<sdk::Builder>& builder : builders::MakeBuiltinBuilders()) Add(std::move(builder), {});
  CheckRules(project.config, diagnostics);
}

Registry::~Registry() {
  for (const Entry& entry : entries_) entry.builder->Shutdown();
}

void Registry::Add(std::unique_ptr<sdk::Builder> builder, const Hash& origin) {
  sdk::BuilderInfo info = builder->Info();
  const Hash id = KeyHasher().Add(ToolDigest()).Add(origin).Add(info.name).Add(info.version).Finish();
  const Entry& entry = entries_.emplace_back(Entry{std::move(builder), std::move(info), id, entries_.size()});
  for (const std::string& pattern : entry.info.patterns) {
    if (pattern.starts_with("*.") && pattern.find_first_of("*?{/\\.", 2) == std::string::npos) {
      by_extension_[FoldCase(pattern.substr(1))].push_back(&entry);
    } else if (entry.info.name != "copy") {
      by_glob_.emplace_back(Glob::Loose(pattern), &entry);
    }
  }
}

void Registry::CheckRules(const Config& config, Diagnostics& diagnostics) const {
  std::vector<std::string_view> sections;
  for (const Entry& entry : entries_) {
    sections.push_back(entry.info.name);
    sections.insert(sections.end(), entry.info.settings.begin(), entry.info.settings.end());
  }
  std::vector<std::string_view> keys = sections;
  keys.insert(keys.end(), {"match", "platforms"});
  const auto fault = [&](const Placed& at, std::string message) {
    diagnostics.push_back({Severity::kError, std::string(kConfigName), at.position, std::move(message)});
  };
  for (const Rule& rule : config.rules) {
    if (rule.builder && Named(rule.builder->text) == nullptr)
      fault(*rule.builder, NoSuchBuilder(rule.builder->text));
    for (const Rule::Section& section : rule.sections) {
      if (std::ranges::find(sections, section.name.text) != sections.end()) continue;
      fault(section.name,
            fmt::format("unknown key '{}'{}", section.name.text, DidYouMean(section.name.text, keys)));
    }
  }
}

const Registry::Entry* Registry::Named(std::string_view name) const {
  const auto found =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return EqualFolded(entry.info.name, name); });
  return found != entries_.end() ? &*found : nullptr;
}

std::string Registry::NoSuchBuilder(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Entry& entry : entries_) names.push_back(entry.info.name);
  return fmt::format("there is no builder '{}'{}", name, DidYouMean(name, names));
}

void Registry::ChainFor(std::string_view path, std::string_view chosen,
                        std::vector<const Entry*>& chain) const {
  chain.clear();
  if (!chosen.empty()) {
    const Entry* entry = Named(chosen);
    if (entry == nullptr) return;
    if (entry == &entries_.back()) return chain.push_back(entry);
    chain.push_back(entry);
  }
  // A chosen builder that declines leaves the source to those that would have had it.
  const auto first = static_cast<ptrdiff_t>(chain.size());
  const auto add = [&](const Entry* entry) {
    if (std::ranges::find(chain, entry) == chain.end()) chain.push_back(entry);
  };
  if (const auto found = by_extension_.find(FoldCase(ExtensionOf(path))); found != by_extension_.end()) {
    std::ranges::for_each(found->second, add);
  }
  for (const auto& [glob, entry] : by_glob_) {
    if (glob.Matches(path)) add(entry);
  }
  std::ranges::sort(chain.begin() + first, chain.end(), {}, &Entry::rank);
  add(&entries_.back());
}

Hash Registry::Id() const {
  KeyHasher hasher;
  for (const Entry& entry : entries_) hasher.Add(entry.id);
  return hasher.Finish();
}

}  // namespace assetc::tool
