// An XML file, parsed, that can say where each of its nodes is.
#pragma once

#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "builders/common/text.h"

namespace assetc::builders {

class XmlFile {
 public:
  // The bytes must outlive this object.
  explicit XmlFile(std::string_view bytes);

  // Nothing if the file is well-formed. Otherwise the tree holds what came before the fault.
  std::optional<Fault> FindFault();
  pugi::xml_node Root() const { return document_.document_element(); }
  sdk::Position PositionOf(pugi::xml_node node);

 private:
  std::string decoded_;
  std::string_view text_;
  sdk::PositionFinder positions_;
  pugi::xml_document document_;
  pugi::xml_parse_result result_;
};

}  // namespace assetc::builders
