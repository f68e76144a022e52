// assetc init
#include <fmt/core.h>

#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "project/any_case.h"
#include "project/project.h"

namespace assetc::tool {
namespace {

constexpr std::string_view kConfigTemplate = R"(
# Files that are never sources. Dot files and editor litter are left out anyway.
# ignore = ["**/*.psd", "**/*.blend"]

# Ship only these and what they need. Without roots, everything ships.
# roots = ["Scenes/*.scene"]

# generic, desktop, mobile and mcu work as -p with no config. Add your own:
# [platforms.handheld]
# preset = "mcu"
# budget = "8 MiB"

# Later rules win, and a sidecar wins over rules.
# [[rules]]
# match = "UI/**"
# texture = { format = "rgba8", mips = false }

# Any tool can be a builder.
# [[commands]]
# match = "*.lua"
# run = ["luac", "-o", "{output}", "{input}"]
)";

int RunInit(const std::string& typed) {
  MakeFolders(typed);
  const std::string folder = RealPath(typed);
  const std::string config = fmt::format("{}/{}", folder, kConfigName);
  AnyCaseFinder finder;
  if (finder.Find(config)) throw Error(fmt::format("'{}' already has an {}", typed, kConfigName));

  // A folder that already holds assets goes on building as it did with no config.
  std::string sources = DefaultSources(folder, finder).value_or("assets");
  const auto visible = [](const std::string& name) { return !name.starts_with('.'); };
  if (std::ranges::none_of(ListFolder(folder), visible)) sources = "assets";
  MakeFolders(folder + "/" + sources);
  WriteFileAtomically(
      config, fmt::format("# The first folder that holds a path wins.\nsources = [\"{}\"]\n{}", sources,
                          kConfigTemplate));
  PrintResult(Printable(fmt::format("Wrote {}. Its sources are in '{}'; compile them with: assetc build {}",
                                    ShownPath(config), ShownPath(RealPath(folder + "/" + sources)),
                                    ShellWord(typed))) +
              "\n");
  return 0;
}

}  // namespace

Command InitCommand() {
  const auto folder = std::make_shared<std::string>(".");
  return {"init",
          "Write a starting assetc.toml",
          {"assetc init my-game"},
          {{"PROJECT", folder.get(), "The project folder (default: the current one)"}},
          [folder] { return RunInit(*folder); }};
}

}  // namespace assetc::tool
