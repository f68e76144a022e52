// assetc deps: says what needs what.
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/trace.h"
#include "build/report.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deps_output.h"

namespace assetc::tool {
namespace {

struct DepsArguments {
  ProjectOptions project;
  Query query;
  std::string kind = "product";
  std::string trace;
  bool reverse = false, why = false, unused = false, missing = false;
  bool json = false, dot = false, mermaid = false;
};

void CheckDepsArguments(const DepsArguments& given) {
  if (given.reverse + given.why + given.unused + given.missing > 1)
    throw UsageError("choose one of --reverse, --why, --unused and --missing");
  if (given.json + given.dot + given.mermaid > 1)
    throw UsageError("choose one of --json, --dot and --mermaid");
  if ((given.reverse || given.why) && given.query.asset.empty())
    throw UsageError(fmt::format("{0} needs an asset, as in: assetc deps Textures/rock.png {0}",
                                 given.why ? "--why" : "--reverse"));
  if (given.unused && (!given.query.asset.empty() || given.kind != "product"))
    throw UsageError("--unused takes no asset and no --kind; name other roots with --root");
  if (given.query.depth != kNone && (given.why || given.unused || given.missing))
    throw UsageError("--depth limits a tree, so it does not go with --why, --unused or --missing");
}

Query QueryOf(const DepsArguments& given) {
  using Form = Query::Form;
  Query query = given.query;
  query.kind = given.kind == "source" ? View::Kind::kSource
               : given.kind == "job"  ? View::Kind::kJob
                                      : View::Kind::kProduct;
  const bool overview = query.asset.empty() && query.depth == kNone && query.kind == View::Kind::kProduct &&
                        !given.dot && !given.mermaid;
  query.form = given.reverse   ? Form::kReverse
               : given.why     ? Form::kWhy
               : given.unused  ? Form::kUnused
               : given.missing ? Form::kMissing
               : overview      ? Form::kOverview
                               : Form::kTree;
  return query;
}

// What a person should know to read the answer rightly.
Diagnostics RemarksOn(const Answer& answer, const Project& project, bool mermaid) {
  using Form = Query::Form;
  Diagnostics notes;
  const auto note = [&](std::string message) {
    notes.push_back({.severity = Severity::kNote, .message = std::move(message)});
  };
  const Form form = answer.query.form;
  if (!project.roots && form == Form::kUnused)
    note("there are no roots, so everything ships; name some with --root or in assetc.toml");
  if (!project.roots && form == Form::kWhy && answer.query.kind == View::Kind::kProduct &&
      !answer.subgraph.members.empty())
    note("there are no roots, so everything ships; this chain starts where nothing else leads");
  if (answer.query.asset.empty() || !answer.asked.empty()) {
    if (answer.pending_jobs > 0 && (form == Form::kUnused || answer.query.kind == View::Kind::kSource))
      note(Counted(answer.pending_jobs, "job") +
           " did not run yet, and may read more files; 'assetc build -p " + answer.platform.name +
           "' finds out");
  }
  if (mermaid && answer.subgraph.links.size() > 500)
    note("Mermaid draws up to 500 edges unless its maxEdges is raised; try --depth or --dot");
  return notes;
}

// Without those that --missing prints as its result.
Diagnostics ErrorsBeside(const Answer& answer) {
  const auto key = [](const Diagnostic& at) {
    return std::tie(at.file, at.position.line, at.position.column, at.message);
  };
  std::set<decltype(key(Diagnostic()))> listed;
  for (const Diagnostic& diagnostic : answer.missing) listed.insert(key(diagnostic));
  Diagnostics errors = answer.errors;
  std::erase_if(errors, [&](const Diagnostic& diagnostic) { return listed.contains(key(diagnostic)); });
  return errors;
}

int RunDeps(const DepsArguments& arguments) {
  CheckDepsArguments(arguments);
  const Query query = QueryOf(arguments);
  const auto write = arguments.json      ? WriteDepsJson
                     : arguments.dot     ? WriteDepsDot
                     : arguments.mermaid ? WriteDepsMermaid
                                         : WriteDepsText;
  if (!arguments.trace.empty()) StartTrace(arguments.trace);
  CatchInterrupts();

  Console console;
  Diagnostics messages;
  Workspace workspace(arguments.project, 0, console, messages);
  SortDiagnostics(messages);
  bool ok = CountOf(messages, Severity::kError) == 0;
  Printout out(workspace.pool);
  if (ok) {
    Inquire(workspace, query, [&](const Answer& answer) {
      const TraceSpan span("format");
      console.EndProgress();
      write(answer, out);
      ok = answer.errors.empty();
      messages = query.form == Query::Form::kMissing && write == WriteDepsText ? ErrorsBeside(answer)
                                                                               : answer.errors;
      for (Diagnostic& note : RemarksOn(answer, workspace.project, arguments.mermaid))
        messages.push_back(std::move(note));
    });
  } else if (arguments.json) {
    out.Add(R"({"ok":false,"diagnostics":)" + DiagnosticsJson(messages) + "}\n");
  }
  FlushResults();
  console.Print(messages, workspace.project.folder);
  WriteTrace();
  return ok ? 0 : 1;
}

}  // namespace

Command DepsCommand() {
  const auto arguments = std::make_shared<DepsArguments>();
  ProjectOptions& project = arguments->project;
  Query& query = arguments->query;
  return {
      "deps",
      "Show what needs what, and why an asset ships",
      {"assetc deps", "assetc deps Scenes/forest.scene --depth 2", "assetc deps Textures/rock.png --why",
       "assetc deps --root Scenes/forest.scene --unused",
       "assetc deps Scenes/forest.scene --dot | dot -Tsvg > forest.svg"},
      {{"ASSET", &query.asset, "A path, name, GUID, glob or folder (default: an overview of the project)"},
       {"--project", &project.folder, "The project folder (default: the current one)", "DIR"},
       {"-p,--platform", &query.platform, "generic (default), desktop, mobile, mcu, or one of assetc.toml",
        "PLATFORM"},
       {"--root", &project.roots, "Use this root in place of those in assetc.toml; repeatable", "ASSET"},
       {"--reverse", &arguments->reverse, "Show what depends on the asset"},
       {"--why", &arguments->why, "Show the shortest chain from a root to the asset"},
       {"--unused", &arguments->unused, "List the sources that the build does not need"},
       {"--missing", &arguments->missing, "List the references that find nothing"},
       {"--depth", &query.depth, "Show only this many levels", "N"},
       {"--kind",
        &arguments->kind,
        "What must ship with it (default), the files it is made from, or the jobs it depends on",
        "KIND",
        false,
        {"product", "source", "job"}},
       {"--strict", &query.strict, "Make warnings errors"},
       {"--cache", &project.cache, "The cache that builds use (default: PROJECT/.assetc)", "DIR"},
       {"-o,--output", &project.output,
        "The output folder that builds use, which holds no sources (default: PROJECT/build)", "OUT"},
       {"--trace", &arguments->trace, "Write a timeline that Perfetto opens", "FILE"},
       {"--json", &arguments->json, "Print one JSON object"},
       {"--dot", &arguments->dot, "Print a Graphviz graph"},
       {"--mermaid", &arguments->mermaid, "Print a Mermaid flowchart"}},
      [arguments] { return RunDeps(*arguments); }};
}

}  // namespace assetc::tool
