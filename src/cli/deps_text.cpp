// The answers of `assetc deps` for a person.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/console.h"
#include "cli/deps_output.h"

namespace assetc::tool {
namespace {

std::string TallyText(const Tally& tally, std::string_view noun) {
  return Counted(tally.count, noun) + ", " + FormatBytes(tally.bytes);
}

void AppendSizedLine(std::string& text, uint64_t bytes, std::string_view name, std::string_view after = "") {
  const std::string size = FormatBytes(bytes);
  AppendPrintable(text.append(10 - std::min<size_t>(size.size(), 10), ' ').append(size).append("  "), name);
  text.append(after) += '\n';
}

std::string SizedLine(uint64_t bytes, std::string_view name, std::string_view after = "") {
  std::string text;
  AppendSizedLine(text, bytes, name, after);
  return text;
}

std::string MissingLine(const Diagnostic& at, const std::string& prefix) {
  const std::string place =
      at.position.line != 0 ? fmt::format(":{}:{}", at.position.line, at.position.column) : "";
  return Printable(
             fmt::format("{}{}{}: {}: {}", prefix, at.file, place, SeverityName(at.severity), at.message)) +
         "\n";
}

bool HasRoots(const Answer& answer) {
  return answer.view.GetCatalog().GetSources().GetProject().roots.has_value();
}

// A heading and the first few of its lines.
std::string Section(std::string_view heading, size_t count, std::string_view hint,
                    const std::function<std::string(size_t)>& line) {
  constexpr size_t kListed = 10;
  std::string text = fmt::format("\n{}\n", heading);
  for (size_t i = 0; i < std::min(count, kListed); ++i) text += "  " + line(i);
  if (count > kListed) text += fmt::format("  and {} more; see {}\n", FormatCount(count - kListed), hint);
  return text;
}

std::string UnusedSection(const Answer& answer) {
  const Sources& sources = answer.view.GetCatalog().GetSources();
  Tally total;
  for (const uint32_t source : answer.unused) total.Add({1, sources[source].stamp.size});
  std::vector<uint32_t> largest(std::min<size_t>(answer.unused.size(), 10));
  const auto rank = [&](uint32_t source) { return std::pair(~sources[source].stamp.size, source); };
  std::ranges::partial_sort_copy(answer.unused, largest, {}, rank, rank);
  return Section(
      "unused: " + (total.count == 0 ? "none" : TallyText(total, "source")), total.count, "--unused",
      [&](size_t i) { return SizedLine(sources[largest[i]].stamp.size, sources[largest[i]].path); });
}

std::string OverviewText(const Answer& answer) {
  const Overview& overview = answer.overview;
  const auto name = [&](uint32_t vertex) { return Printable(answer.view.NameOf(vertex)); };
  const auto count_or_none = [](size_t count) { return count == 0 ? "none" : FormatCount(count); };
  const auto assets = [](const Tally& tally) { return " (" + Counted(tally.count, "asset") + ")"; };
  std::string text =
      fmt::format("{}: {}; {}\nships: {}\n", answer.platform.name, TallyText(overview.all, "asset"),
                  Counted(overview.references, "reference"), TallyText(overview.shipped, "asset"));
  const std::string origins = FormatCount(overview.origins.size());
  text += Section(HasRoots(answer) ? "roots: " + origins
                                   : "roots: none, so everything ships; starting points: " + origins,
                  overview.origins.size(), "--depth 0",
                  [&](size_t i) { return name(overview.origins[i]) + "\n"; });
  text += Section("types:", overview.types.size(), "--json", [&](size_t i) {
    const auto& [type, tally] = overview.types[i];
    return SizedLine(tally.bytes, type, assets(tally));
  });
  text += Section("heaviest subtrees, each with what ships only through it:", overview.heaviest.size(), "",
                  [&](size_t i) {
                    const auto& [vertex, tally] = overview.heaviest[i];
                    return SizedLine(tally.bytes, answer.view.NameOf(vertex), assets(tally));
                  });
  text += Section("cycles: " + count_or_none(overview.cycles.size()), overview.cycles.size(), "--json",
                  [&](size_t i) {
                    const auto& [size, loop] = overview.cycles[i];
                    return DescribeLoop(loop, name) +
                           (size >= loop.size() ? " (among " + Counted(size, "asset") + ")\n" : "\n");
                  });
  text += Section("missing: " + count_or_none(answer.missing.size()), answer.missing.size(), "--missing",
                  [&](size_t i) { return MissingLine(answer.missing[i], ProjectPrefix(answer)); });
  return text + UnusedSection(answer);
}

std::string TreeTotal(const Answer& answer) {
  constexpr std::string_view kNouns[] = {"asset", "file", "job"};
  Tally total;
  uint64_t missing = 0;
  bool estimated = false;
  // In the view's order, which is that of memory.
  std::vector<bool> shown(answer.view.Edges().size());
  for (const Subgraph::Member& member : answer.subgraph.members) shown[member.vertex] = true;
  for (uint32_t number = 0; number < shown.size(); ++number) {
    if (!shown[number]) continue;
    answer.view.GetCatalog().ReadAhead(answer.view.SourceOf(number), 192);
    const View::Vertex vertex = answer.view[number];
    missing += vertex.state == View::State::kMissing ? 1 : 0;
    if (vertex.state != View::State::kMissing && vertex.state != View::State::kPattern)
      total.Add({1, vertex.size});
    estimated = estimated || vertex.estimated;
  }
  return fmt::format("{}, {}{}{}\n", Counted(total.count, kNouns[static_cast<size_t>(answer.view.GetKind())]),
                     estimated ? "~" : "", FormatBytes(total.bytes),
                     missing > 0 ? ", " + FormatCount(missing) + " missing" : "");
}

// For each asset that was asked about and has no chain.
std::string WhyNoChain(const Answer& answer) {
  std::vector<const Subgraph::Member*> member_of(answer.view.Edges().size());
  for (const Subgraph::Member& member : answer.subgraph.members) member_of[member.vertex] = &member;
  const bool from_roots = HasRoots(answer) && answer.view.GetKind() == View::Kind::kProduct;
  std::string text;
  for (const uint32_t asked : answer.asked) {
    const View::Vertex vertex = answer.view[asked];
    if (const Subgraph::Member* member = member_of[asked]) {
      if (from_roots && member->depth == 0) text += Printable(vertex.name) + " is a root\n";
      continue;
    }
    text += Printable(vertex.name);
    text += answer.view.GetKind() != View::Kind::kProduct ? ": nothing else that ships depends on it\n"
            : vertex.state == View::State::kMissing ? " does not exist; --reverse shows what refers to it\n"
            : vertex.state == View::State::kInput   ? " does not ship: it has ship = false\n"
                                                    : " does not ship: no root leads to it\n";
  }
  return text;
}

}  // namespace

void AppendCaption(std::string& text, const View::Vertex& vertex) {
  if (vertex.state == View::State::kMissing || vertex.state == View::State::kPattern) {
    text += vertex.state == View::State::kMissing ? "missing" : "pattern";
    return;
  }
  AppendPrintable(text, vertex.type);
  if (!vertex.type.empty()) text += ", ";
  if (vertex.failed || (vertex.estimated && vertex.size == 0)) {
    text += vertex.failed ? "has errors" : "not built yet";
  } else {
    text.append(vertex.estimated ? 1 : 0, '~').append(FormatBytes(vertex.size));
  }
  if (vertex.state != View::State::kShips)
    text += vertex.state == View::State::kInput ? ", input only" : ", left out";
}

std::string ProjectPrefix(const Answer& answer) {
  const std::string folder = ShownPath(answer.view.GetCatalog().GetSources().GetProject().folder);
  return folder == "." ? "" : folder + "/";
}

void WriteDepsText(const Answer& answer, Printout& out) {
  if (!answer.query.asset.empty() && answer.asked.empty()) return;
  switch (answer.query.form) {
    case Query::Form::kOverview:
      return out.Add(OverviewText(answer));
    case Query::Form::kTree:
    case Query::Form::kReverse:
      WriteDepsTree(answer, out);
      return out.Add(TreeTotal(answer));
    case Query::Form::kWhy:
      WriteDepsTree(answer, out);
      return out.Add(WhyNoChain(answer));
    case Query::Form::kUnused:
      return out.AddEach(answer.unused.size(), [&](size_t i, std::string& text) {
        const Source& source = answer.view.GetCatalog().GetSources()[answer.unused[i]];
        AppendSizedLine(text, source.stamp.size, source.path);
      });
    case Query::Form::kMissing:
      return out.AddEach(answer.missing.size(),
                         [&, prefix = ProjectPrefix(answer)](size_t i, std::string& text) {
                           text += MissingLine(answer.missing[i], prefix);
                         });
  }
}

}  // namespace assetc::tool
