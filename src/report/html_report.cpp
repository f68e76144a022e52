#include "report/html_report.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "graph/walk.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

constexpr std::string_view kReportPage =
#include "report_page.inc"
    ;

// One array for each property is a third of the size of one object for each asset, and parses faster.
template <typename Format>
std::string ReportColumn(std::string_view key, size_t count, Format format) {
  std::string json = fmt::format(",\n\"{}\":[", key);
  for (uint32_t i = 0; i < count; ++i) json.append(i == 0 ? "" : ",").append(format(i));
  return json + "]";
}

// A build does not record its roots, so each chain starts where nothing else leads.
std::string ReportLinks(const Manifest& manifest) {
  Adjacency graph;
  for (const Manifest::Asset& asset : manifest.assets) {
    for (const Manifest::Link& link : manifest.LinksOf(asset)) graph.to.push_back(link.asset);
    graph.EndVertex();
  }
  const Forest why = WalkFrom(graph, FindTops(graph, FindComponents(graph)));
  const auto numbers = [](std::string_view key, const std::vector<uint32_t>& list) {
    return ReportColumn(key, list.size(), [&](uint32_t i) { return std::to_string(list[i]); });
  };
  return numbers("firstLink", graph.first) + numbers("links", graph.to) + numbers("parent", why.parent);
}

std::string ReportData(const OpenedBuild& build, std::string_view title) {
  const Manifest& manifest = build.GetManifest();
  const size_t count = manifest.assets.size();
  const auto number = [&](std::string_view key, auto Entry::*field) {
    return ReportColumn(key, count, [&](uint32_t i) { return std::to_string(build.Asset(i).*field); });
  };
  std::string json = fmt::format(R"({{"title":{},"id":"{}")", JsonString(title), GuidText(build.Id()));
  json += ReportColumn("path", count, [&](uint32_t i) { return JsonString(build.Asset(i).path); });
  json += ReportColumn("guid", count, [&](uint32_t i) { return '"' + GuidText(build.Asset(i).guid) + '"'; });
  json += number("size", &Entry::size) + number("stored", &Entry::stored) + number("pack", &Entry::pack);

  std::map<std::string_view, size_t> type_numbers;
  std::vector<std::string_view> types;
  json += ReportColumn("type", count, [&](uint32_t i) {
    const auto [at, added] = type_numbers.emplace(build.Asset(i).type, types.size());
    if (added) types.push_back(at->first);
    return std::to_string(at->second);
  });
  json += ReportColumn("typeNames", types.size(), [&](uint32_t i) { return JsonString(types[i]); });
  const std::vector<std::string> packs = build.PackNames();
  json += ReportColumn("packNames", packs.size(), [&](uint32_t i) { return JsonString(packs[i]); });

  // The first asset that has the same place in a pack.
  FlatIndex copies(count);
  json += ReportColumn("original", count, [&](uint32_t i) {
    const Hash& content = manifest.assets[i].content;
    const auto same = [&](uint32_t other) { return manifest.assets[other].content == content; };
    return std::to_string(manifest.assets[i].size == 0 ? i : copies.Insert(content.low, i, same));
  });

  std::vector<std::string> aliases;
  for (uint32_t i = 0; i < count; ++i) {
    for (const auto* texts : {&build.Asset(i).second_paths, &build.Asset(i).second_names}) {
      for (const std::string_view text : *texts)
        aliases.push_back(fmt::format("[{},{}]", i, JsonString(text)));
    }
  }
  json += ReportColumn("aliases", aliases.size(), [&](uint32_t i) { return aliases[i]; });
  return json + ReportLinks(manifest) + "}";
}

}  // namespace

std::string HtmlReport(const OpenedBuild& build, std::string_view title) {
  constexpr std::string_view kSlot = R"({"slot":"for the build"})";
  const size_t slot = kReportPage.find(kSlot);
  const std::string data = ReportData(build, title);
  std::string html = std::string(kReportMark).append(kReportPage.substr(0, slot));
  html.reserve(kReportPage.size() + data.size() + kReportMark.size());
  // Only "<" can end a script element or start a comment in it.
  std::string_view rest = data;
  for (size_t at = 0; (at = rest.find('<')) != std::string_view::npos; rest.remove_prefix(at + 1))
    html.append(rest.substr(0, at)).append("\\u003c");
  return html.append(rest).append(kReportPage.substr(slot + kSlot.size()));
}

}  // namespace assetc::tool
