// The `shader` settings of a source, and the names of the stages.
#pragma once

#include <assetc/builder.h>
#include <glslang/Public/ShaderLang.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assetc::builders::shader {

enum class Target : uint8_t { kVulkan10, kVulkan11, kVulkan12, kVulkan13, kOpenGl };

struct Options {
  std::optional<EShLanguage> stage;
  std::optional<Target> target;
  std::string defines;  // As #define lines.
  std::vector<std::string> include_folders;
  bool optimize = false;
  bool debug = false;
};

// Reports wrong settings, and then returns nothing.
std::optional<Options> ReadOptions(sdk::Context& context);

// "vertex", as in a setting or `#pragma shader_stage(vertex)`.
std::optional<EShLanguage> StageByName(std::string_view name);
// "sky.vert" or "sky.vert.glsl".
std::optional<EShLanguage> StageByPath(std::string_view path);

}  // namespace assetc::builders::shader
