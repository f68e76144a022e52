// assetc ls: lists the assets of a build.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "base/thread_pool.h"
#include "cli/commands.h"
#include "cli/joined.h"
#include "pack/build_reader.h"

namespace assetc::tool {
namespace {

struct LsOptions {
  std::string build;
  bool json = false;
};

void AppendLsObject(std::string& text, const BuiltAsset& asset, const std::vector<Dependency>& links,
                    std::string_view pack) {
  text.append(R"({"guid":")").append(GuidText(asset.guid));
  AppendJsonString(text += R"(","path":)", asset.path);
  AppendJsonString(text += R"(,"name":)", asset.name);
  AppendJsonString(text += R"(,"file":)", asset.file);
  AppendJsonString(text += R"(,"type":)", asset.type);
  AppendNumber(text += R"(,"size":)", asset.size);
  AppendNumber(text += R"(,"stored":)", asset.stored);
  AppendJsonString(text += R"(,"pack":)", pack);
  const auto append_array = [&](std::string_view key, const auto& items, auto print) {
    text.append(",\"").append(key).append("\":[").append(Joined(items, ",", print)) += ']';
  };
  append_array("deps", links, [](const Dependency& link) { return JsonString(GuidText(link.guid)); });
  if (std::ranges::any_of(links, [](const Dependency& link) { return link.flags != 0; }))
    append_array("dep_flags", links, [](const Dependency& link) { return std::to_string(link.flags); });
  if (!asset.second_paths.empty()) append_array("second_paths", asset.second_paths, JsonString);
  if (!asset.second_names.empty()) append_array("second_names", asset.second_names, JsonString);
  text += asset.state == Entry::State::kRemoved ? R"(,"removed":true})" : "}";
}

void PrintLsJson(const BuildReader& build, const std::vector<BuiltAsset>& assets) {
  const std::vector<std::string> packs = build.PackNames();
  // Whole before any is printed, so that a damaged table gives an error and no part of an array.
  ThreadPool pool;
  constexpr size_t kRun = 1024;
  std::vector<std::string> pieces(assets.size() / kRun + 1);
  pool.ParallelRanges(assets.size(), kRun, [&](size_t begin, size_t end) {
    thread_local std::string text;
    text.clear();
    for (size_t i = begin; i < end; ++i) {
      const BuiltAsset& asset = assets[i];
      const bool packed = asset.state == Entry::State::kPresent && asset.pack < packs.size();
      AppendLsObject(text += i == 0 ? "\n" : ",\n", asset, build.Dependencies(asset),
                     packed ? std::string_view(packs[asset.pack]) : "");
    }
    pieces[begin / kRun] = text;
  });
  PrintResult("[");
  for (const std::string& piece : pieces) PrintResult(piece);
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
