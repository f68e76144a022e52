// assetc verify: checks every byte of a build.
#include <fmt/core.h>

#include <memory>

#include "base/text.h"
#include "cli/commands.h"
#include "pack/verify_build.h"

namespace assetc::tool {
namespace {

int RunVerify(const std::string& folder) {
  const BuildReader build(folder);
  const Archive& archive = build.Runtime();
  ThreadPool pool;
  const Verdict verdict = VerifyBuild(build, pool);
  for (const std::string& fault : verdict.faults) PrintMessage("assetc: error: " + Printable(fault) + "\n");
  if (!verdict.faults.empty()) return 1;
  const std::string identity =
      archive.IsPatch() ? "patch from " + GuidText(archive.BaseId()) + " to" : "build";
  PrintResult(fmt::format("ok: {} {} for {}: {}, {}, in {}\n", identity, GuidText(archive.BuildId()),
                          Printable(build.Platform()), Counted(verdict.assets, "asset"),
                          FormatBytes(verdict.bytes), Counted(archive.PackCount(), "pack")));
  return 0;
}

}  // namespace

Command VerifyCommand() {
  const auto folder = std::make_shared<std::string>();
  return {"verify",
          "Check every byte of a build or patch",
          {"assetc verify build/generic"},
          {{"BUILD", folder.get(), "The folder that holds asset_table.bin", "", true}},
          [folder] { return RunVerify(*folder); }};
}

}  // namespace assetc::tool
