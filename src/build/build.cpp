#include "build/build.h"

#include <chrono>
#include <thread>

#include "base/process.h"
#include "build/session.h"

namespace assetc::tool {
namespace {

// Files outside the source roots get no events, and are looked at this often.
constexpr std::chrono::milliseconds kPollInterval{200};

// Changes with what a workspace is made from.
Hash SetupOf(const Project& project) {
  KeyHasher hasher;
  const auto add = [&](const std::string& path) {
    hasher.Add(StampOf(path.starts_with('/') ? path : project.folder + "/" + path).value_or(Stamp()).digest);
  };
  add(std::string(kConfigName));
  for (const Placed& plugin : project.config.plugins) add(plugin.text);
  for (const std::string& plugin : project.plugin_files) add(plugin);
  const auto add_folder = [&](const std::string& text) {
    const std::string folder = Locate(text, project.folder);
    hasher.Add(folder).Add(uint64_t{IsFolder(folder)});
  };
  for (const Placed& source : project.config.sources) add_folder(source.text);
  add_folder("assets");
  return hasher.Finish();
}

// Returns when the workspace has to be made anew.
void WatchWorkspace(Workspace& workspace, const BuildRequest& request,
                    const std::function<bool()>& setup_changed) {
  Watcher watcher(workspace.project, workspace.pool);
  Session session(workspace, request.options, true);
  for (Watcher::Changes changes{.other = true}; !changes.root_gone && !setup_changed();
       changes = watcher.Wait(kPollInterval)) {
    changes.other = changes.other || session.OutsideChanged();
    if (!changes.other && changes.edits.empty()) continue;
    const auto list = [&](bool again) -> const Listing& {
      return again || watcher.GetListing().roots.empty() ? watcher.ScanAll() : watcher.GetListing();
    };
    request.on_report(Reported([&] {
                        std::optional<BuildReport> quick =
                            changes.other ? std::nullopt : session.Refresh(changes.edits);
                        return quick ? *std::move(quick) : session.Build(list);
                      }),
                      workspace.project);
    session.Rest();
  }
}

}  // namespace

void Build(const BuildRequest& request) {
  BuildReport setup;
  Workspace workspace(request.project, request.threads, request.listener, setup.diagnostics);
  SortDiagnostics(setup.diagnostics);
  Listing listing;
  const auto list = [&](bool) -> const Listing& { return listing = Scan(workspace.project, workspace.pool); };
  BuildReport report =
      setup.Ok() ? Reported([&] { return Session(workspace, request.options, false).Build(list); }) : setup;
  workspace.registry.Shutdown(report.diagnostics);
  request.on_report(report, workspace.project);
}

void Watch(const BuildRequest& request) {
  for (;;) {
    if (Plugin::AnyReplaced()) RestartProcess();
    // Taken first, so that a save during the opening is not missed.
    Diagnostics repeated;
    const Project project = OpenProject(request.project, repeated);
    const Hash before = SetupOf(project);
    const auto setup_changed = [&] { return SetupOf(project) != before || Plugin::AnyReplaced(); };
    BuildReport setup;
    Workspace workspace(request.project, request.threads, request.listener, setup.diagnostics);
    SortDiagnostics(setup.diagnostics);
    if (setup.Ok()) {
      WatchWorkspace(workspace, request, setup_changed);
      continue;
    }
    request.on_report(setup, workspace.project);
    for (; !setup_changed(); std::this_thread::sleep_for(kPollInterval)) ThrowIfInterrupted();
  }
}

}  // namespace assetc::tool
