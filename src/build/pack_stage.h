// The pack stage: hands what ships to the pack writer, and holds it to the platform's budget.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "build/compilation.h"
#include "pack/write_build.h"

namespace assetc::tool {

class PackStage : private ContentSource {
 public:
  explicit PackStage(Compilation& compilation);

  // Takes in a node's new content.
  void Update(uint32_t node);
  // Nothing, with an error in the compilation, if the build exceeds its budget.
  std::optional<PackSummary> Write(const std::string& folder, std::vector<OutputFile> trusted);

 private:
  void Read(uint32_t asset, const ByteSink& sink) override;
  void Prefetch(std::span<const uint32_t> assets) override;
  Content ContentOf(uint32_t asset) const;
  void Describe(uint32_t asset);
  void AddLinks();

  Compilation& compilation_;
  std::vector<uint32_t> asset_of_;     // By node.
  std::vector<uint32_t> nodes_;        // By asset.
  std::vector<uint32_t> copied_from_;  // By asset: its source, or kNone if the store has it.
  Manifest manifest_;
};

}  // namespace assetc::tool
