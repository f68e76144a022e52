#include "builders/data/sniff.h"

#include <assetc/text.h>

namespace assetc::builders {

char OpeningCharacter(sdk::Context& context) {
  // Tools that add a byte order mark do not all look for one first.
  const std::string_view head = sdk::WithoutBom(context.SourceHead());
  // Big-endian UTF-16 with no mark, whose first two characters are ASCII.
  if (head.size() >= 4 && head[0] == 0 && head[2] == 0 && head[3] > 0) return head[1];
  const char opening = sdk::OpeningCharacter(head);
  if (opening != 0 || head.starts_with('\0')) return opening;
  const uint64_t size = context.SourceSize();
  return size > context.SourceHead().size() && size <= sdk::kMaxTextBytes
             ? sdk::OpeningCharacter(context.Source())
             : '\0';
}

}  // namespace assetc::builders
