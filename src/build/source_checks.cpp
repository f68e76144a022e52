#include "build/source_checks.h"

#include <fmt/core.h>

#include "builders/data/multiverse_layout.h"
#include "project/slips.h"

namespace assetc::tool {

void WarnOfUnlistedLocations(const World& world, const Graph& graph, const Closure& closure,
                             Diagnostics& diagnostics) {
  const Sources& sources = world.inputs.sources;
  const Catalog& catalog = graph.GetCatalog();
  std::vector<bool> listed;
  for (const uint32_t source :
       sources.Matching(Glob::Anchored(fmt::format("{}*.asset", builders::kDefinitionFolder)))) {
    if (catalog.PlanOf(source).builder.View() != "definition") continue;
    listed.resize(sources.size());
    for (const Edge& edge : graph.EdgesOf(catalog.FirstNode(source))) {
      if (edge.to != kNone) listed[catalog[edge.to].source] = true;
    }
  }
  for (uint32_t source = 0; source < listed.size(); ++source) {
    const uint32_t node = catalog.FirstNode(source);
    if (listed[source] || node == catalog.FirstNode(source + 1) || !closure.Ships(node)) continue;
    std::string warning =
        builders::UnlistedLocationWarning(sources[source].path, catalog.PlanOf(source).builder.View());
    if (warning.empty() ||
        world.settings.Section(sources[source], "multiverse")["check_locations"] == Value(false))
      continue;
    diagnostics.push_back({Severity::kWarning, sources.Shown(sources[source]), {}, std::move(warning)});
  }
}

void WarnOfMisspeltTags(const World& world, uint32_t source, const Record& plan, Diagnostics& diagnostics) {
  constexpr std::string_view kAboutTag = "has ";
  const Sources& sources = world.inputs.sources;
  const std::vector<std::string_view> known = NamesAndTags(world.workspace.project.config.platforms);
  for (const Observation& observation : plan.observations) {
    if (observation.question != Question::kPlatform || !observation.subject.View().starts_with(kAboutTag))
      continue;
    const std::string_view tag = observation.subject.View().substr(kAboutTag.size());
    const std::string_view meant = WordMeant(tag, known);
    if (meant.empty() ||
        std::ranges::any_of(known, [&](std::string_view word) { return EqualFolded(word, tag); }))
      continue;
    diagnostics.push_back(
        {Severity::kWarning,
         sources.Shown(sources[source]),
         {},
         fmt::format("no platform has the name or tag '{}'; did you mean '{}'?", tag, meant)});
  }
}

}  // namespace assetc::tool
