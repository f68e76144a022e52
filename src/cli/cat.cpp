// assetc cat: prints one asset of a build.
#include <fmt/core.h>

#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/msgpack_json.h"
#include "pack/build_reader.h"

namespace assetc::tool {
namespace {

struct CatOptions {
  std::string build;
  std::string asset;
  bool json = false;
};

int RunCat(const CatOptions& options) {
  const BuildReader build(options.build);
  const BuiltAsset asset = build.Resolve(options.asset);
  if (!options.json) {
    build.Stream(asset, PrintResult);
    return 0;
  }
  std::string bytes;
  build.Stream(asset, [&](std::string_view piece) { bytes += piece; });
  const std::optional<std::string> json = MessagePackToJson(bytes);
  if (!json) {
    throw Error(fmt::format("'{}' ({}) is not MessagePack data; leave out --json to get its bytes",
                            asset.path, asset.type));
  }
  PrintResult(*json);
  PrintResult("\n");
  return 0;
}

}  // namespace

Command CatCommand() {
  const auto options = std::make_shared<CatOptions>();
  return {"cat",
          "Print one asset of a build or patch",
          {"assetc cat build/generic Data/sword.asset --json",
           "assetc cat build/generic Textures/rock.png > rock"},
          {{"BUILD", &options->build, "The folder that holds asset_table.bin", "", true},
           {"ASSET", &options->asset, "A path, a name or a GUID", "", true},
           {"--json", &options->json, "Print MessagePack as JSON"}},
          [options] { return RunCat(*options); }};
}

}  // namespace assetc::tool
