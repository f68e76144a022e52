// Each builder that converts media is a CMake option. Its header gives its MediaKind inline, so that an
// assetc compiled without it can still say which sources need it.
#pragma once

#include <assetc/builder.h>

#include <memory>
#include <string>
#include <vector>

namespace assetc::builders {

struct MediaKind {
  std::string name;    // Of the builder.
  std::string option;  // The CMake option that compiles it.
  std::vector<std::string> patterns;
  // Whether this source has to be converted. It must not read more than the source's head.
  bool (*needed)(sdk::Context& context);
  std::vector<std::string> settings{};  // As in BuilderInfo.

  sdk::BuilderInfo Info(std::string version) const { return {name, std::move(version), patterns, settings}; }
};

// True on every preset but generic: the usual rule for `needed`.
bool PresetConvertsMedia(sdk::Context& context);

// Stands in for a builder that was compiled out. A source that needs that builder gets an error which names
// the option, and any other source is declined.
std::unique_ptr<sdk::Builder> MakeMissingBuilder(MediaKind kind);

}  // namespace assetc::builders
