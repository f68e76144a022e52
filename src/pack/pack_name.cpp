#include "pack/pack_name.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"

namespace assetc::tool {
namespace {

constexpr size_t kLongestLabel = 24;

std::string NameEnding(std::string_view stem) { return fmt::format("{:04x}.pack", HashShort(stem) >> 48); }

}  // namespace

std::string PackName(std::string_view label, uint64_t id) {
  std::string stem;
  for (const char c : FoldCase(label.substr(0, kLongestLabel)) + "-") {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      stem += c;
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  stem += fmt::format("{:012x}", id >> 16);
  return stem + NameEnding(stem);
}

bool IsPackName(std::string_view name) {
  constexpr size_t kEndingSize = std::string_view("0000.pack").size();
  return name.size() > kEndingSize && name.ends_with(NameEnding(name.substr(0, name.size() - kEndingSize)));
}

}  // namespace assetc::tool
