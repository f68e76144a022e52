#include "build/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "build/tool_digest.h"
#include "builders/builtin.h"
#include "builders/command/command_builder.h"

namespace assetc::tool {
namespace {

// What the code threw, if anything.
std::optional<std::string> FaultOf(const std::function<void()>& code) {
  try {
    code();
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "it threw something that is no std::exception";
  }
  return std::nullopt;
}

}  // namespace

Registry::Registry(const Project& project, Diagnostics& diagnostics) {
  const Config& config = project.config;
  bool complete = CountOf(diagnostics, Severity::kError) == 0;
  const auto refuse = [&](Position position, std::string message) {
    diagnostics.push_back({Severity::kError, std::string(kConfigName), position, std::move(message)});
    complete = false;
  };
  sdk::Builders builtin = builders::MakeBuiltinBuilders();
  for (const std::unique_ptr<sdk::Builder>& builder : builtin) builtin_names_.push_back(builder->Info().name);
  for (size_t i = complete ? config.commands.size() : 0; i-- > 0;) {
    if (const auto fault = FaultOf([&] { AddCommand(config.commands[i]); }))
      refuse(config.commands[i].position, *fault);
  }
  for (size_t i = 0; i < project.plugin_files.size(); ++i) {
    if (const auto fault = FaultOf([&] { AddPlugin(project.plugin_files[i]); })) {
      refuse(config.plugins[i].position,
             fmt::format("cannot use the plugin '{}': {}", config.plugins[i].text, *fault));
    }
  }
  builtin_names_.clear();
  for (std::unique_ptr<sdk::Builder>& builder : builtin) Add(std::move(builder), nullptr);
  // Otherwise a rule may well name what failed to load.
  if (complete || (config.plugins.empty() && config.commands.empty())) CheckRules(config, diagnostics);
}

Registry::~Registry() {
  Diagnostics dropped;
  Shutdown(dropped);
  for (Entry& entry : entries_) {
    if (entry.plugin != nullptr && entry.plugin->Overwritten()) (void)entry.builder.release();
  }
}

void Registry::Shutdown(Diagnostics& diagnostics) const {
  if (std::exchange(shut_down_, true)) return;
  for (const Entry& entry : entries_) {
    if (entry.plugin != nullptr && entry.plugin->Overwritten()) continue;
    if (const auto fault = FaultOf([&] { entry.builder->Shutdown(); })) {
      diagnostics.push_back(
          {Severity::kWarning,
           "",
           {},
           fmt::format("the builder '{}' failed to shut down: {}", entry.info.name, *fault)});
    }
  }
}

void Registry::AddCommand(const CommandConfig& command) {
  // Not its number, so that adding a command leaves the others' results valid.
  std::string name = command.name ? command.name->text : "command " + command.hash.Hex().substr(0, 8);
  while (!command.name && Named(name) != nullptr) name += '+';
  Add(builders::MakeCommandBuilder({{name, command.hash.Hex(), command.match.texts},
                                    command.program,
                                    command.inputs,
                                    command.type,
                                    command.extension,
                                    command.memory_bytes,
                                    "/" + std::string(kConfigName),
                                    command.position}),
      nullptr);
  entries_.back().command = &command;
}

void Registry::AddPlugin(const std::string& path) {
  const Plugin& plugin = plugins_.emplace_back(path);
  sdk::Builders builders;
  plugin.AddBuilders(builders);
  std::erase(builders, nullptr);
  if (builders.empty()) throw Error("it adds no builder");
  for (std::unique_ptr<sdk::Builder>& builder : builders) Add(std::move(builder), &plugin);
}

void Registry::Add(std::unique_ptr<sdk::Builder> builder, const Plugin* plugin) {
  sdk::BuilderInfo info = builder->Info();
  if (info.name.empty()) throw Error("it has a builder with no name");
  const auto same = [&](const std::string& name) { return EqualFolded(name, info.name); };
  if (std::ranges::any_of(builtin_names_, same)) {
    throw Error(fmt::format("'{}' is the name of a built-in builder; choose another", info.name));
  }
  if (Named(info.name) != nullptr)
    throw Error(fmt::format("another builder is named '{}' already", info.name));
  const Hash declared = KeyHasher().Add(ToolDigest()).Add(info.name).Add(info.version).Finish();
  const Entry& entry =
      entries_.emplace_back(Entry{std::move(builder), std::move(info), declared, plugin, entries_.size()});
  for (const std::string& pattern : entry.info.patterns) {
    if (pattern.starts_with("*.") && pattern.find_first_of("*?{/\\.", 2) == std::string::npos) {
      by_extension_[FoldCase(pattern.substr(1))].push_back(&entry);
    } else if (entry.info.name != "copy") {
      by_glob_.emplace_back(Glob::Loose(pattern), &entry);
    }
  }
}

std::vector<std::string_view> Registry::Sections() const {
  std::vector<std::string_view> sections;
  for (const Entry& entry : entries_) {
    sections.push_back(entry.info.name);
    sections.insert(sections.end(), entry.info.settings.begin(), entry.info.settings.end());
  }
  return sections;
}

void Registry::CheckRules(const Config& config, Diagnostics& diagnostics) const {
  const std::vector<std::string_view> sections = Sections();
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
  for (const Entry& entry : entries_) hasher.Add(entry.declared);
  for (const Plugin& plugin : plugins_) hasher.Add(plugin.Token());
  return hasher.Finish();
}

}  // namespace assetc::tool
