#include <fmt/core.h>

#include "builders/common/xml.h"
#include "builders/scan/findings.h"

namespace assetc::builders {
namespace {

constexpr const char* kImagesetScope = "imageset";
constexpr const char* kFrameTemplateScope = "frame template";

std::string_view AttributeOf(pugi::xml_node element, std::string_view name) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (EqualFolded(attribute.name(), name)) return Trim(attribute.value());
  }
  return {};
}

// Other games write <Ui> too, under namespaces of their own.
bool IsFrameXml(pugi::xml_node root) {
  const std::string_view space = AttributeOf(root, "xmlns");
  // With no namespace only the exact name tells, since Qt's forms are <ui>.
  if (space.empty()) return std::string_view(root.name()) == "Ui";
  return EqualFolded(root.name(), "Ui") && sdk::FoldCase(space).find("multiverse") != std::string::npos;
}

class FrameXmlWalker : public pugi::xml_tree_walker {
 public:
  FrameXmlWalker(XmlFile& xml, Findings& found) : xml_(xml), found_(found) {}

  bool for_each(pugi::xml_node& node) override {
    if (node.type() != pugi::node_element) return true;
    const sdk::Position position = xml_.PositionOf(node);
    const std::string_view kind = node.name();
    if (EqualFolded(kind, "Script") || EqualFolded(kind, "Include")) {
      found_.AddResource(AttributeOf(node, "file"), position);
    } else {
      for (const char* name : {"file", "bgFile", "edgeFile"}) AddImage(AttributeOf(node, name), position);
    }
    // A font may also be named by its family.
    if (const auto font = AttributeOf(node, "font"); HasExtension(font, ".ttf"))
      found_.AddResource(font, position);
    if (EqualFolded(AttributeOf(node, "virtual"), "true"))
      found_.Declare(kFrameTemplateScope, AttributeOf(node, "name"));
    // The client's own interface defines many templates, so one that the project lacks is no fault.
    found_.Add(Findings::By::kSymbol, AttributeOf(node, "inherits"), position, Findings::Need::kOptional,
               kFrameTemplateScope);
    return true;
  }

 private:
  // Interface\SET\IMAGE is an image of the imageset in SET.xml.
  void AddImage(std::string_view path, sdk::Position position) {
    const size_t first = path.find_first_of("/\\");
    const size_t second = first == std::string_view::npos ? first : path.find_first_of("/\\", first + 1);
    if (second == std::string_view::npos) {
      if (path.find('.') != std::string_view::npos) found_.AddResource(path, position);
      return;
    }
    const std::string_view set = path.substr(first + 1, second - first - 1);
    if (found_.Add(Findings::By::kPath, fmt::format("Interface/Imagesets/{}.xml", set), position)) {
      found_.OrElse(Findings::By::kSymbol, set, kImagesetScope);
    }
  }

  XmlFile& xml_;
  Findings& found_;
};

}  // namespace

uint64_t InterfaceXmlScanSize(std::string_view head) {
  std::string decoded;
  const std::string text = sdk::FoldCase(DecodeText(head, decoded));
  const auto holds = [&](std::string_view tag) {
    for (size_t at = 0; (at = text.find(tag, at)) != std::string::npos;) {
      at += tag.size();
      if (text[at] == '>' || text[at] == '/' || IsBlank(text[at])) return true;
    }
    return false;
  };
  return holds("<ui") || holds("<imageset") ? kScanWholeFile : 0;
}

Scan ScanInterfaceXml(std::string_view bytes) {
  XmlFile xml(bytes);
  pugi::xml_node root = xml.Root();
  Findings found;
  if (IsFrameXml(root)) {
    FrameXmlWalker walker(xml, found);
    root.traverse(walker);
  } else if (EqualFolded(root.name(), "Imageset")) {
    found.Declare(kImagesetScope, AttributeOf(root, "Name"));
    found.AddResource(AttributeOf(root, "Imagefile"), xml.PositionOf(root));
  } else {
    return {};
  }
  if (std::optional<Fault> fault = xml.FindFault()) found.Warn(fault->position, std::move(fault->message));
  return found.Finish();
}

}  // namespace assetc::builders
