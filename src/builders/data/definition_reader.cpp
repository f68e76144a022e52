#include <fmt/core.h>

#include <span>
#include <unordered_map>

#include "builders/common/text.h"
#include "builders/common/xml.h"
#include "builders/data/definition.h"

namespace assetc::builders {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::string_view kDefinitionTypes[] = {
    "Mesh", "Material",  "SpeedTree", "SpeedWind",     "Plant Type", "Particle Script", "Sound",   "Font",
    "Icon", "Frame XML", "ImageSet",  "Python Script", "Mosaic",     "Movie",           "Texture", "Other"};
constexpr std::string_view kDefinitionFileTypes[] = {
    "Mesh",  "Material",        "Skeleton", "Texture", "Physics", "Shader",    "ParticleScript",
    "XML",   "PythonScript",    "ImageSet", "Font",    "Icon",    "SpeedTree", "SpeedWind",
    "Sound", "AssetDefinition", "Mosaic",   "Movie",   "Other",   "None"};

// Multiverse itself writes both "Particle Script" and "ParticleScript".
bool SameSpelling(std::string a, std::string b) {
  std::erase(a, ' ');
  std::erase(b, ' ');
  return EqualFolded(a, b);
}

std::string SuggestWord(std::string_view word, Words known) {
  return sdk::DidYouMean(word, {known.begin(), known.end()});
}

class DefinitionReader {
 public:
  explicit DefinitionReader(sdk::Context& context) : context_(context), xml_(context.Source()) {}

  std::optional<Definition> Read() {
    if (std::optional<Fault> fault = xml_.FindFault()) {
      context_.Error(fault->position, std::move(fault->message));
      return std::nullopt;
    }
    const pugi::xml_node root = xml_.Root();
    if (!EqualFolded(root.name(), "AssetDefinition")) {
      context_.Error(
          xml_.PositionOf(root),
          fmt::format("the root element is <{}>, not <AssetDefinition>; to ship the file as it is, "
                      "give it a rule with builder = \"copy\"",
                      root.name()));
      return std::nullopt;
    }
    static constexpr std::string_view kElements[] = {"Name",   "Description", "Category", "Type",
                                                     "Status", "Breakage",    "Files",    "Properties"};
    ForEachChild(root, kElements, [&](std::string_view name, pugi::xml_node child) {
      if (name == "Name") ReadText(child, definition_.name);
      if (name == "Description") ReadText(child, definition_.description);
      if (name == "Category") ReadText(child, definition_.category);
      if (name == "Type") ReadChoice(child, kDefinitionTypes, definition_.type);
      if (name == "Status") ReadText(child, definition_.status);
      if (name == "Breakage") ReadText(child, definition_.breakage);
      if (name == "Files") ReadFiles(child);
      if (name == "Properties") ReadProperties(child);
    });
    return std::move(definition_);
  }

 private:
  void Warn(pugi::xml_node node, std::string message) {
    context_.Warning(xml_.PositionOf(node), std::move(message));
  }

  // Calls visit(known name, element) for the known children, and warns of the others. Text is added to
  // `text`, or is a warning too if that is null.
  template <typename Visit>
  void ForEachChild(pugi::xml_node parent, Words known, Visit visit, std::string* text = nullptr) {
    for (pugi::xml_node child = parent.first_child(); !child.empty(); child = child.next_sibling()) {
      if (child.type() != pugi::node_element) {
        if (text == nullptr) Warn(child, fmt::format("stray text in <{}> is ignored", parent.name()));
        if (text != nullptr) *text += Checked(child, child.value());
        continue;
      }
      const std::string_view name = child.name();
      const auto match = std::ranges::find_if(known, [&](auto word) { return EqualFolded(word, name); });
      if (match != known.end()) {
        visit(*match, child);
      } else {
        Warn(child, fmt::format("unknown element <{}> in <{}> is ignored{}", name, parent.name(),
                                SuggestWord(name, known)));
      }
    }
    if (text != nullptr && Trim(*text).size() != text->size()) *text = std::string(Trim(*text));
  }

  std::string_view Checked(pugi::xml_node node, std::string_view text) {
    if (!IsUtf8(text)) {
      context_.Error(
          xml_.PositionOf(node),
          "this text is not UTF-8; the file has another encoding, such as Windows-1252, so save it "
          "as UTF-8");
    }
    return text;
  }

  void ReadText(pugi::xml_node element, std::string& text) {
    if (!text.empty()) Warn(element, fmt::format("<{}> is given twice; the last one wins", element.name()));
    text.clear();
    const auto no_elements = [](std::string_view, pugi::xml_node) {};
    ForEachChild(element, {}, no_elements, &text);
  }

  void ReadChoice(pugi::xml_node element, Words known, std::string& text) {
    ReadText(element, text);
    if (text.empty() || std::ranges::find(known, text) != known.end()) return;
    const auto match =
        std::ranges::find_if(known, [&](auto word) { return SameSpelling(std::string(word), text); });
    if (match != known.end()) {
      text = *match;
    } else {
      Warn(element, fmt::format("unknown {} '{}'{}", element.name(), text, SuggestWord(text, known)));
    }
  }

  void ReadFiles(pugi::xml_node files) {
    static constexpr std::string_view kItem[] = {"AssetFile"};
    ForEachChild(files, kItem, [&](std::string_view, pugi::xml_node element) { ReadFile(element); });
  }

  void ReadFile(pugi::xml_node element) {
    static constexpr std::string_view kElements[] = {"TargetFile", "FileType", "NewFileName"};
    DefinitionFile file;
    // Positions are cheap only in rising order.
    const sdk::Position start = xml_.PositionOf(element);
    ForEachChild(element, kElements, [&](std::string_view name, pugi::xml_node child) {
      if (name == "FileType") ReadChoice(child, kDefinitionFileTypes, file.type);
      if (name == "NewFileName") ReadText(child, file.new_name);
      if (name != "TargetFile") return;
      ReadText(child, file.target);
      file.position = xml_.PositionOf(child.first_child());
    });
    if (file.target.empty()) return context_.Error(start, "<AssetFile> has no <TargetFile>");
    definition_.files.push_back(std::move(file));
  }

  void ReadProperties(pugi::xml_node properties) {
    static constexpr std::string_view kItem[] = {"Property"};
    const auto read = [&](std::string_view, pugi::xml_node element) { ReadProperty(element); };
    ForEachChild(properties, kItem, read, &definition_.properties_text);
  }

  void ReadProperty(pugi::xml_node element) {
    std::string name;
    std::string value;
    ReadText(element, value);
    for (const pugi::xml_attribute attribute : element.attributes()) {
      if (EqualFolded(attribute.name(), "name")) {
        name = Checked(element, attribute.value());
      } else if (EqualFolded(attribute.name(), "value")) {
        value = Checked(element, attribute.value());
      } else {
        Warn(element, fmt::format("unknown attribute '{}' of <Property> is ignored", attribute.name()));
      }
    }
    if (name.empty()) return Warn(element, "a <Property> without a name is ignored");
    const auto [place, added] = property_places_.try_emplace(name, definition_.properties.size());
    if (added) definition_.properties.emplace_back(name, "");
    if (!added) Warn(element, fmt::format("the property '{}' is given twice; the last one wins", name));
    definition_.properties[place->second].second = std::move(value);
  }

  sdk::Context& context_;
  XmlFile xml_;
  Definition definition_;
  std::unordered_map<std::string, size_t> property_places_;
};

}  // namespace

std::optional<Definition> ReadDefinition(sdk::Context& context) { return DefinitionReader(context).Read(); }

}  // namespace assetc::builders
