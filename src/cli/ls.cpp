// assetc ls: lists the assets of a build.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "cli/commands.h"
#include "pack/build_reader.h"

namespace assetc::tool {
namespace {

struct LsOptions {
  std::string build;
  bool json = false;
};

template <typename Items, typename Print>
std::string LsArray(const Items& items, Print print) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + print(item);
  return "[" + text + "]";
}

std::string LsObject(const BuiltAsset& asset, const std::vector<Dependency>& links, std::string_view pack) {
  std::string text = fmt::format(
      R"({{"guid":"{}","path":{},"name":{},"file":{},"type":{},"size":{},"stored":{},"pack":{},"deps":{})",
      GuidText(asset.guid), JsonString(asset.path), JsonString(asset.name), JsonString(asset.file),
      JsonString(asset.type), asset.size, asset.stored, JsonString(pack),
      LsArray(links, [](const Dependency& link) { return '"' + GuidText(link.guid) + '"'; }));
  if (std::ranges::any_of(links, [](const Dependency& link) { return link.flags != 0; })) {
    text += R"(,"dep_flags":)" +
            LsArray(links, [](const Dependency& link) { return std::to_string(link.flags); });
  }
  if (!asset.second_paths.empty()) text += R"(,"second_paths":)" + LsArray(asset.second_paths, JsonString);
  if (!asset.second_names.empty()) text += R"(,"second_names":)" + LsArray(asset.second_names, JsonString);
  return text + (asset.state == Entry::State::kRemoved ? R"(,"removed":true})" : "}");
}

void PrintLsJson(const BuildReader& build, const std::vector<BuiltAsset>& assets) {
  const std::vector<std::string> packs = build.PackNames();
  std::string text = "[";
  for (const BuiltAsset& asset : assets) {
    const bool packed = asset.state == Entry::State::kPresent && asset.pack < packs.size();
    text += text.size() == 1 ? "\n" : ",\n";
    text += LsObject(asset, build.Dependencies(asset), packed ? packs[asset.pack] : "");
  }
  PrintResult(text);
  PrintResult(assets.empty() ? "]\n" : "\n]\n");
}

void PrintLsTable(const BuildReader& build, const std::vector<BuiltAsset>& assets) {
  size_t width = 7;
  for (const BuiltAsset& asset : assets) width = std::max(width, std::min<size_t>(asset.type.size(), 24));
  uint64_t count = 0;
  uint64_t bytes = 0;
  for (const BuiltAsset& asset : assets) {
    const bool present = asset.state == Entry::State::kPresent;
    PrintResult(fmt::format("{}  {:>10}  {:<{}}  {}\n", GuidText(asset.guid),
                            present ? FormatBytes(asset.size) : "",
                            present ? Printable(asset.type) : "removed", width, Printable(asset.path)));
    count += present ? 1 : 0;
    bytes += asset.size;
  }
  FlushResults();
  PrintMessage(fmt::format("{}, {}, in {}\n", Counted(count, "asset"), FormatBytes(bytes),
                           Counted(build.Runtime().PackCount(), "pack")));
}

}  // namespace

Command LsCommand() {
  const auto options = std::make_shared<LsOptions>();
  return {"ls",
          "List the assets of a build or patch",
          {"assetc ls build/generic", "assetc ls build/generic --json"},
          {{"BUILD", &options->build, "The folder that holds asset_table.bin", "", true},
           {"--json", &options->json, "Print a JSON array, with each asset's pack and dependencies"}},
          [options] {
            const BuildReader build(options->build);
            (options->json ? PrintLsJson : PrintLsTable)(build, build.List(true));
            return 0;
          }};
}

}  // namespace assetc::tool
