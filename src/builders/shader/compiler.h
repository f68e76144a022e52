// glslang, with its includes served from Files and its log taken apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "builders/shader/files.h"
#include "builders/shader/options.h"

namespace assetc::builders::shader {

struct Message {
  sdk::Severity severity = sdk::Severity::kError;
  std::string path;  // From the source root.
  sdk::Position position;
  std::string text;
};

struct Compiled {
  std::vector<Message> errors;  // Empty on success.
  std::vector<Message> warnings;
  std::string spirv;
};

// With no target it only checks the shader as an OpenGL driver would, and makes no SPIR-V.
Compiled Compile(Files& files, const Options& options, EShLanguage stage, std::optional<Target> target);

std::string CompilerVersion();

}  // namespace assetc::builders::shader
