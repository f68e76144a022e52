// Lists as one line of text.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace assetc::tool {

// What `format` makes of each item, with `separator` between them.
template <typename Items, typename Format = std::identity>
std::string Joined(const Items& items, std::string_view separator, Format format = {}) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) text.append(std::exchange(before, separator)).append(format(item));
  return text;
}

}  // namespace assetc::tool
