// Answers what builders ask on one platform. The same answers decide whether a recorded call still holds.
#pragma once

#include <string>
#include <string_view>

#include "build/inputs.h"
#include "project/settings.h"

namespace assetc::tool {

struct World {
  Workspace& workspace;
  Inputs& inputs;
  Cache& cache;
  const Platform& platform;
  const Settings settings{workspace.project, platform};

  Hash Answer(uint32_t source, Question question, std::string_view subject) const;
  Hash HashOfFile(std::string_view path) const;
  // For the subjects "name", "preset", "is NAME" and "has TAG". The last two give "" for no.
  std::string_view AboutPlatform(std::string_view subject) const;
  std::string_view PathOfGuid(std::string_view guid) const;
};

// "'x.glsl' changed", for --explain.
std::string DescribeChange(const Observation& before, const Hash& answer);

}  // namespace assetc::tool
