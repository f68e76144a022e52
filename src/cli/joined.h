// Lists as one line of text.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace assetc::tool {

// What `format` makes of each item, with `separator` between them.
template <typename Items, typename Format = std::identity>
std::string Joined(const Items& items, std::string_view separator, Format format = {}) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(format(item));
  return text;
}

}  // namespace assetc::tool
