// What the rules and the sidecar say of one source on one platform. Later rules win, and the sidecar wins
// last.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "project/sources.h"

namespace assetc::tool {

struct Treatment {
  std::string builder;  // Empty: by the builders' patterns.
  std::string type;     // Empty: the builder's choice.
  bool ship = true;
};

class Settings {
 public:
  Settings(const Project& project, const Platform& platform);

  Treatment TreatmentOf(const Source& source) const;
  Value Section(const Source& source, std::string_view name) const;
  // Changes whenever Section does, and parses nothing.
  Hash SectionHash(const Source& source, std::string_view name) const;

 private:
  template <typename Visit>
  void ForEachRule(const Source& source, Visit visit) const;
  template <typename Visit>
  void ForEachSection(const Source& source, std::string_view name, Visit visit) const;

  const Project& project_;
  std::vector<bool> applies_;  // For each rule, whether it is for this platform.
};

// "Texture", "Mesh", ... or "File".
std::string_view TypeByExtension(std::string_view path);

}  // namespace assetc::tool
