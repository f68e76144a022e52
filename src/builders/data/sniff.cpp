#include "builders/data/sniff.h"

#include <assetc/text.h>

namespace assetc::builders {

char OpeningCharacter(sdk::Context& context) {
  const std::string_view head = context.SourceHead();
  const char opening = sdk::OpeningCharacter(head);
  if (opening != 0 || head.starts_with('\0')) return opening;
  const uint64_t size = context.SourceSize();
  return size > head.size() && size <= sdk::kMaxTextBytes ? sdk::OpeningCharacter(context.Source()) : '\0';
}

}  // namespace assetc::builders
