#include "builders/data/sniff.h"

#include "builders/common/text.h"

namespace assetc::builders {
namespace {

char OpeningCharacterOf(std::string_view bytes) {
  std::string decoded;
  std::string_view text = DecodeText(bytes, decoded);
  while (!text.empty()) {
    if (IsBlank(text[0]) || (text[0] == 0 && HasUtf16Bom(bytes))) {  // UTF-32 starts like UTF-16.
      text.remove_prefix(1);
    } else if (text.starts_with("/*")) {
      const size_t end = text.find("*/", 2);
      text.remove_prefix(end == std::string_view::npos ? text.size() : end + 2);
    } else if (text[0] == '#' || text.starts_with("//") || sdk::StartsWithMergeMarker(text)) {
      TakeLine(text);
      text = sdk::WithoutBom(text);  // A merge puts its marker in front of the file's own mark.
    } else {
      return text[0];
    }
  }
  return 0;
}

}  // namespace

char OpeningCharacter(sdk::Context& context) {
  const std::string_view head = context.SourceHead();
  const char opening = OpeningCharacterOf(head);
  if (opening != 0 || head.starts_with('\0')) return opening;
  const uint64_t size = context.SourceSize();
  return size > head.size() && size <= sdk::kMaxTextBytes ? OpeningCharacterOf(context.Source()) : '\0';
}

}  // namespace assetc::builders
