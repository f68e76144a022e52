// The answers of `assetc deps` as JSON. Graphs are flat lists, since no parser takes a long chain as nesting.
#include <fmt/core.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/deps_output.h"

namespace assetc::tool {
namespace {

// A further member of the outer object, with one element on each line.
void AddJsonList(Printout& out, std::string_view key, size_t count, const Printout::Append& append,
                 const Printout::Prepare& prepare = {}) {
  out.Add(fmt::format(",\n\"{}\":[", key));
  out.AddEach(
      count, [&](size_t i, std::string& text) { append(i, text += i == 0 ? "\n" : ",\n"); }, prepare);
  out.Add("]");
}

// Leaves the object open.
void AppendVertex(const View::Vertex& vertex, std::string& text) {
  constexpr std::string_view kStates[] = {"ships", "left_out", "input", "missing", "pattern"};
  AppendJsonString(text += R"({"path":)", vertex.name);
  if (vertex.guid != nullptr) {
    char guid[37];
    FormatGuid(*vertex.guid, guid);
    text.append(R"(,"guid":")").append(guid, sizeof guid - 1);
    AppendJsonString(text += R"(","type":)", vertex.type);
  }
  AppendNumber(text += R"(,"size":)", vertex.size);
  text.append(R"(,"state":")").append(kStates[static_cast<size_t>(vertex.state)]) += '"';
  if (vertex.estimated) text += R"(,"estimated":true)";
  if (vertex.failed) text += R"(,"failed":true)";
}

// Leaves the object open.
void AppendLink(std::string_view from, std::string_view to, Position position, std::string& text) {
  AppendJsonString(text += R"({"from":)", from);
  AppendJsonString(text += R"(,"to":)", to);
  AppendNumber(text += R"(,"line":)", position.line);
  AppendNumber(text += R"(,"column":)", position.column);
}

void AddSubgraphJson(const Answer& answer, Printout& out) {
  const std::vector<Subgraph::Member>& members = answer.subgraph.members;
  const std::vector<View::Link>& links = answer.subgraph.links;
  AddJsonList(out, "asked", answer.asked.size(), [&](size_t i, std::string& text) {
    AppendJsonString(text, answer.view.NameOf(answer.asked[i]));
  });
  const auto append_member = [&](size_t i, std::string& text) {
    AppendVertex(answer.view[members[i].vertex], text);
    AppendNumber(text += R"(,"depth":)", members[i].depth);
    text += members[i].cut ? R"(,"cut":true})" : "}";
  };
  AddJsonList(out, "assets", members.size(), append_member, Printout::PrefetchingMembers(answer));
  const auto append_link = [&](size_t i, std::string& text) {
    AppendLink(answer.view.NameOf(members[links[i].from].vertex),
               answer.view.NameOf(members[links[i].to].vertex), links[i].Where(), text);
    text += '}';
  };
  AddJsonList(out, "edges", links.size(), append_link, [&](size_t begin, size_t end) {
    std::vector<uint32_t> ends;
    ends.reserve(2 * (end - begin));
    for (size_t i = begin; i < end; ++i) {
      if (links[i].position != nullptr) FetchSoon(links[i].position);
      ends.insert(ends.end(), {members[links[i].from].vertex, members[links[i].to].vertex});
    }
    answer.view.Prefetch(ends, true);
  });
}

void AddUnusedJson(const Answer& answer, Printout& out) {
  AddJsonList(out, "unused", answer.unused.size(), [&](size_t i, std::string& text) {
    AppendVertex((*answer.sources)[answer.unused[i]], text);
    AppendJsonString(text += R"(,"file":)", answer.sources->FileOf(answer.unused[i]));
    text += '}';
  });
}

void AddMissingJson(const Answer& answer, Printout& out) {
  AddJsonList(out, "missing", answer.gaps.size(), [&](size_t i, std::string& text) {
    const Diagnostic& at = answer.missing[i];
    AppendLink(answer.view.NameOf(answer.gaps[i].from), answer.view.NameOf(answer.gaps[i].to), at.position,
               text);
    text += fmt::format(R"(,"file":{},"severity":"{}","message":{}}})", JsonString(at.file),
                        SeverityName(at.severity), JsonString(at.message));
  });
}

void AddOverviewJson(const Answer& answer, Printout& out) {
  const Overview& overview = answer.overview;
  const auto name = [&](uint32_t vertex) { return JsonString(answer.view.NameOf(vertex)); };
  const auto tallied = [](std::string_view key, const std::string& value, const Tally& tally) {
    return fmt::format(R"({{"{}":{},"assets":{},"size":{}}})", key, value, tally.count, tally.bytes);
  };
  out.Add(fmt::format(R"(,"counts":{{"assets":{},"size":{},"references":{},"shipped":{},"shipped_size":{}}})",
                      overview.all.count, overview.all.bytes, overview.references, overview.shipped.count,
                      overview.shipped.bytes));
  const std::vector<uint32_t>& roots = answer.view.GetKnowledge().closure.NamedRoots();
  AddJsonList(out, "roots", roots.size(), [&](size_t i, std::string& text) { text += name(roots[i]); });
  AddJsonList(out, "types", overview.types.size(), [&](size_t i, std::string& text) {
    text += tallied("type", JsonString(overview.types[i].first), overview.types[i].second);
  });
  AddJsonList(out, "heaviest", overview.heaviest.size(), [&](size_t i, std::string& text) {
    text += tallied("path", name(overview.heaviest[i].first), overview.heaviest[i].second);
  });
  AddJsonList(out, "cycles", overview.cycles.size(), [&](size_t i, std::string& text) {
    text += fmt::format(R"({{"assets":{},"loop":[)", overview.cycles[i].size);
    for (const uint32_t vertex : overview.cycles[i].loop) text += name(vertex) + ",";
    text.back() = ']';
    text += '}';
  });
  AddMissingJson(answer, out);
  AddUnusedJson(answer, out);
}

}  // namespace

void WriteDepsJson(const Answer& answer, Printout& out) {
  constexpr std::string_view kKinds[] = {"product", "source", "job"};
  out.Add(fmt::format(R"({{"ok":{},"platform":{},"kind":"{}","pending_jobs":{})", answer.errors.empty(),
                      JsonString(answer.platform.name), kKinds[static_cast<size_t>(answer.view.GetKind())],
                      answer.pending_jobs));
  const Query::Form form = answer.query.form;
  (form == Query::Form::kOverview  ? AddOverviewJson
   : form == Query::Form::kUnused  ? AddUnusedJson
   : form == Query::Form::kMissing ? AddMissingJson
                                   : AddSubgraphJson)(answer, out);
  out.Add(",\n\"diagnostics\":" + DiagnosticsJson(answer.errors) + "}\n");
}

}  // namespace assetc::tool
