// Compiles GLSL to SPIR-V.
#pragma once

#include <assetc/suggest.h>

#include <algorithm>

#include "builders/common/media.h"

namespace assetc::builders {

// Include files and other languages use these too, so it takes a #version to make such a file a shader.
inline constexpr std::string_view kLooseShaderExtensions[] = {".glsl", ".vs", ".fs", ".vsh",
                                                              ".fsh",  ".vp", ".fp"};

inline bool NeedsShaderBuilder(sdk::Context& context) {
  if (!PresetConvertsMedia(context) && context.Settings("shader").IsNull()) return false;
  const std::string path = sdk::FoldCase(context.SourcePath());
  if (std::ranges::none_of(kLooseShaderExtensions,
                           [&](std::string_view end) { return path.ends_with(end); })) {
    return true;
  }
  std::string head(context.SourceHead());
  std::erase_if(head, [](char c) { return c == '\0' || c == ' ' || c == '\t'; });  // UTF-16 has the NULs.
  return head.find("#version") != std::string::npos;
}

inline MediaKind ShaderKind() {
  MediaKind kind{"shader",
                 "ASSETC_BUILDER_SHADER",
                 {"*.vert", "*.tesc", "*.tese", "*.geom", "*.frag", "*.comp", "*.rgen", "*.rint", "*.rahit",
                  "*.rchit", "*.rmiss", "*.rcall"},
                 NeedsShaderBuilder};
  for (const std::string_view extension : kLooseShaderExtensions) {
    kind.patterns.push_back(std::string("*").append(extension));
  }
  return kind;
}

std::unique_ptr<sdk::Builder> MakeShaderBuilder();

}  // namespace assetc::builders
