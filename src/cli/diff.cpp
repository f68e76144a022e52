// assetc diff: what was added, removed and changed between two builds.
#include "pack/diff.h"

#include <fmt/core.h>

#include <memory>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/joined.h"

namespace assetc::tool {
namespace {

struct DiffOptions {
  std::string old_folder;
  std::string new_folder;
  bool json = false;
};

// The members of a JSON object, without its braces.
std::string DiffFields(const OpenedBuild& build, uint32_t number) {
  const BuiltAsset& asset = build.Asset(number);
  return fmt::format(R"("guid":"{}","path":{},"type":{},"size":{},"stored":{})", GuidText(asset.guid),
                     JsonString(asset.path), JsonString(asset.type), asset.size, asset.stored);
}

std::string DiffAsJson(const OpenedBuild& before, const OpenedBuild& after, const BuildDiff& diff) {
  const auto changed = [&](const ChangedAsset& change) {
    return fmt::format(R"({{{},"changes":[{}],"old":{{{}}}}})", DiffFields(after, change.new_asset),
                       Joined(change.aspects, ",", JsonString), DiffFields(before, change.old_asset));
  };
  const auto list = [](const OpenedBuild& build, const std::vector<uint32_t>& assets) {
    return Joined(assets, ",",
                  [&](uint32_t asset) { return fmt::format("{{{}}}", DiffFields(build, asset)); });
  };
  return fmt::format("{{\"added\":[{}],\"removed\":[{}],\"changed\":[{}],\"unchanged\":{}}}\n",
                     list(after, diff.added), list(before, diff.removed), Joined(diff.changed, ",", changed),
                     diff.unchanged);
}

std::string DiffAsText(const Manifest& before, const Manifest& after, const BuildDiff& diff) {
  std::string text;
  uint64_t gained = 0;
  uint64_t lost = 0;
  for (const uint32_t number : diff.added) {
    const Manifest::Asset& asset = after.assets[number];
    text += fmt::format("added    {}  {}\n", Printable(asset.path), FormatBytes(asset.size));
    gained += asset.size;
  }
  for (const uint32_t number : diff.removed) {
    const Manifest::Asset& asset = before.assets[number];
    text += fmt::format("removed  {}  {}\n", Printable(asset.path), FormatBytes(asset.size));
    lost += asset.size;
  }
  for (const ChangedAsset& change : diff.changed) {
    const Manifest::Asset& was = before.assets[change.old_asset];
    const Manifest::Asset& now = after.assets[change.new_asset];
    const std::string old_path = was.path != now.path ? Printable(was.path) + " -> " : "";
    const std::string old_size = was.size != now.size ? FormatBytes(was.size) + " -> " : "";
    text += fmt::format("changed  {}{}  {}{}  ({})\n", old_path, Printable(now.path), old_size,
                        FormatBytes(now.size), Joined(change.aspects, ", ", std::identity()));
    gained += now.size;
    lost += was.size;
  }
  return text + fmt::format("{} added, {} removed, {} changed, {} unchanged; {}{}\n", diff.added.size(),
                            diff.removed.size(), diff.changed.size(), diff.unchanged,
                            gained >= lost ? "+" : "-",
                            FormatBytes(gained >= lost ? gained - lost : lost - gained));
}

int RunDiff(const DiffOptions& options) {
  ThreadPool pool;
  const OpenedPair builds(options.old_folder, options.new_folder, pool);
  const OpenedBuild& before = *builds.before;
  const OpenedBuild& after = *builds.after;
  const BuildDiff diff = DiffBuilds(before, after);
  PrintResult(options.json ? DiffAsJson(before, after, diff)
                           : DiffAsText(before.GetManifest(), after.GetManifest(), diff));
  return 0;
}

}  // namespace

Command DiffCommand() {
  const auto options = std::make_shared<DiffOptions>();
  return {
      "diff",
      "List the assets that were added, removed or changed between two builds",
      {"assetc diff releases/1.0/generic build/generic"},
      {{.names = "OLD", .target = &options->old_folder, .help = "The older build's folder", .required = true},
       {.names = "NEW", .target = &options->new_folder, .help = "The newer build's folder", .required = true},
       {.names = "--json", .target = &options->json, .help = "Print one JSON object"}},
      [options] { return RunDiff(*options); }};
}

}  // namespace assetc::tool
