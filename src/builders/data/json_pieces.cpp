#include "builders/data/json_pieces.h"

#include <array>
#include <cstdint>

namespace assetc::builders {
namespace {

constexpr std::array<int8_t, 256> kDepthChange = [] {
  std::array<int8_t, 256> changes{};
  changes['['] = changes['{'] = 1;
  changes[']'] = changes['}'] = -1;
  return changes;
}();

// Calls visit(offset, depth after it, is a comma outside strings) for each byte until it returns true. No
// branch depends on the usual kinds of byte, whose order a processor cannot predict.
template <typename Visit>
size_t Skim(std::string_view text, Visit visit) {
  int depth = 0;
  int outside = -1;  // All ones outside a string, and else 0.
  for (size_t at = 0; at < text.size(); ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    if (c == '\\') [[unlikely]] {
      ++at;
      continue;
    }
    outside ^= -static_cast<int>(c == '"');
    depth += kDepthChange[c] & outside;
    if (visit(at, depth, (c & outside) == ',')) return at;
  }
  return std::string_view::npos;
}

}  // namespace

size_t EndOfWholeItems(std::string_view text) {
  size_t last_comma = std::string_view::npos;
  const size_t close = Skim(text, [&](size_t at, int depth, bool comma) {
    last_comma = (depth | static_cast<int>(!comma)) == 0 ? at : last_comma;
    return depth < 0;
  });
  return close != std::string_view::npos ? close : last_comma;
}

size_t StartOfInnerContainer(std::string_view text) {
  return Skim(text, [](size_t /*at*/, int depth, bool /*comma*/) { return depth > 0; });
}

}  // namespace assetc::builders
