#include "builders/scan/findings.h"

namespace assetc::builders {
namespace {

std::string FindingKey(std::string_view scope, std::string_view name) {
  return sdk::FoldCase(name).append(1, '\0').append(scope);
}

}  // namespace

bool Findings::Add(By by, std::string_view target, sdk::Position position, Need need,
                   std::string_view scope) {
  if (target.empty()) return false;
  std::string key = FindingKey(scope, target);
  key += static_cast<char>(by);
  key += static_cast<char>(need);
  if (!added_.insert(std::move(key)).second) return false;
  scan_.references.push_back({.by = by,
                              .target = std::string(target),
                              .need = need,
                              .position = position,
                              .scope = std::string(scope)});
  return true;
}

void Findings::OrElse(By by, std::string_view target, std::string_view scope) {
  if (target.empty()) return;
  const sdk::Reference& last = scan_.references.back();
  scan_.references.push_back({.by = by,
                              .target = std::string(target),
                              .need = last.need,
                              .position = last.position,
                              .scope = std::string(scope),
                              .fallback = true});
}

bool Findings::AddResource(std::string_view name, sdk::Position position, Need need) {
  if (FolderOf(name).empty()) return Add(By::kFileName, name, position, need);
  // The folder may start at any of the engine's resource locations, which only the game's code knows.
  if (!Add(By::kPath, name, position, need)) return false;
  OrElse(By::kPath, std::string("./").append(name));
  OrElse(By::kFileName, FileNameOf(name));
  return true;
}

void Findings::AddOgreName(std::string_view scope, std::string_view name, sdk::Position position) {
  const bool built_in = name == "BaseWhite" || name == "BaseWhiteNoLighting" || name == "DefaultSettings" ||
                        name.starts_with("Ogre/");
  Add(By::kSymbol, name, position, built_in ? Need::kOptional : Need::kDiscovered, scope);
}

void Findings::Declare(std::string_view scope, std::string_view name) {
  if (name.empty() || !declared_.insert(FindingKey(scope, name)).second) return;
  scan_.symbols.push_back({std::string(scope), std::string(name)});
}

void Findings::Warn(sdk::Position position, std::string message) {
  scan_.faults.push_back({position, std::move(message)});
}

Scan Findings::Finish() {
  std::erase_if(scan_.references, [&](const sdk::Reference& reference) {
    return reference.by == By::kSymbol && !reference.fallback &&
           declared_.contains(FindingKey(reference.scope, reference.target));
  });
  return std::move(scan_);
}

}  // namespace assetc::builders
