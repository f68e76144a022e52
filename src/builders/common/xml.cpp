#include "builders/common/xml.h"

namespace assetc::builders {

XmlFile::XmlFile(std::string_view bytes)
    : text_(DecodeText(bytes, decoded_)),
      positions_(text_),
      result_(document_.load_buffer(text_.data(), text_.size())) {}

std::optional<Fault> XmlFile::FindFault() {
  if (result_) {
    // pugixml accepts a second root, whose content would be lost in silence.
    const pugi::xml_node second = Root().next_sibling();
    if (second.empty()) return std::nullopt;
    return Fault{PositionOf(second), "invalid XML: there is more after the root element"};
  }
  for (std::string_view rest = text_; !rest.empty();) {
    if (const std::string_view line = TakeLine(rest); sdk::StartsWithMergeMarker(line)) {
      return Fault{positions_.At(static_cast<size_t>(line.data() - text_.data())),
                   "merge marker; resolve the conflict"};
    }
  }
  std::string cause = result_.description();
  cause[0] = sdk::FoldCase(cause[0]);
  return Fault{positions_.At(static_cast<size_t>(result_.offset)), "invalid XML: " + cause};
}

sdk::Position XmlFile::PositionOf(pugi::xml_node node) {
  const ptrdiff_t offset = node.offset_debug();
  if (offset <= 0) return {};
  // An element's offset is that of its name, just after the bracket.
  if (node.type() == pugi::node_element) return positions_.At(static_cast<size_t>(offset - 1));
  auto start = static_cast<size_t>(offset);
  while (start < text_.size() && IsBlank(text_[start])) ++start;
  return positions_.At(start);
}

}  // namespace assetc::builders
