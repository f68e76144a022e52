#include "project/slips.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace assetc::tool {
namespace {

// Each suggestion takes a pass over the sources.
constexpr size_t kMostPatternSuggestions = 10;

bool IsSlipFor(std::string_view word, std::string_view meant) {
  // One letter turns a short word into another, "data" into "date", and the first is seldom mistyped.
  const bool is_short = meant.size() <= 4;
  if (!EqualFolded(word.substr(0, 1), meant.substr(0, 1))) return false;
  while (!word.empty() && !meant.empty() && FoldCase(word.front()) == FoldCase(meant.front())) {
    word.remove_prefix(1);
    meant.remove_prefix(1);
  }
  if (meant.empty() && EqualFolded(word, "es")) return true;
  while (!word.empty() && !meant.empty() && FoldCase(word.back()) == FoldCase(meant.back())) {
    word.remove_suffix(1);
    meant.remove_suffix(1);
  }
  if (word.size() != meant.size()) return word.size() + meant.size() == 1;
  if (word.size() == 2) return EqualFolded(word, std::string{meant[1], meant[0]});
  return word.empty() || (word.size() == 1 && !is_short);
}

// The first `count` parts of a path. Empty if it has fewer.
std::string_view FirstParts(std::string_view path, size_t count) {
  for (size_t end = 0;; ++end) {
    end = path.find('/', end);
    if (--count == 0) return path.substr(0, end);
    if (end == std::string_view::npos) return {};
  }
}

// The usual slips are to misspell a folder or a file, and to leave out the folders above it.
std::string SuggestPattern(const Sources& sources, std::string_view text) {
  const std::string pattern = CleanPath(text);
  const auto offer = [&](const std::string& other) {
    return sources.Matching(Glob::Loose(other)).empty() && sources.Matching(Glob::Loose(other + "/")).empty()
               ? ""
               : fmt::format("; did you mean '{}'?", other);
  };
  if (std::string anywhere = offer("**/" + pattern); !anywhere.empty()) return anywhere;
  const size_t wildcard = pattern.find_first_of("*?{");
  const size_t end = wildcard == std::string::npos ? pattern.size() : pattern.rfind('/', wildcard);
  if (end == std::string::npos) return "";
  const std::string_view fixed = std::string_view(pattern).substr(0, end);
  const auto parts = static_cast<size_t>(std::ranges::count(fixed, '/')) + 1;
  NearestWord nearest(fixed);
  for (uint32_t i = 0; i < sources.size(); ++i) nearest.Consider(FirstParts(sources[i].path, parts));
  return nearest.Best().empty() ? "" : offer(std::string(nearest.Best()) + pattern.substr(end));
}

}  // namespace

std::string_view WordMeant(std::string_view word, std::span<const std::string_view> known) {
  if (std::ranges::find(known, word) != known.end()) return {};
  const auto meant =
      std::ranges::find_if(known, [&](std::string_view other) { return IsSlipFor(Trim(word), other); });
  return meant != known.end() ? *meant : "";
}

void WarnOfIdlePatterns(const Sources& sources, Diagnostics& diagnostics) {
  const Config& config = sources.GetProject().config;
  std::vector<const Patterns*> all;
  for (const Rule& rule : config.rules) all.push_back(&rule.match);
  for (const CommandConfig& command : config.commands) {
    if (!command.match.globs.empty()) all.push_back(&command.match);
  }
  const GlobSet set = LabelledInOrder(all);
  std::vector<bool> used(all.size());
  std::vector<uint32_t> labels;
  size_t idle = all.size();
  for (uint32_t source = 0; source < sources.size() && idle > 0; ++source) {
    set.Match(sources[source].path, labels);
    for (const uint32_t label : labels) {
      if (!used[label]) --idle;
      used[label] = true;
    }
  }
  for (size_t i = 0; i < all.size(); ++i) {
    if (used[i]) continue;
    const std::vector<std::string>& texts = all[i]->texts;
    diagnostics.push_back(
        {Severity::kWarning, std::string(kConfigName), all[i]->position,
         fmt::format(
             "this {} matches no source{}", i < config.rules.size() ? "rule" : "command",
             texts.empty() || idle > kMostPatternSuggestions ? "" : SuggestPattern(sources, texts[0]))});
  }
}

}  // namespace assetc::tool
