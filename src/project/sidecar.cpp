#include "project/sidecar.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "project/path.h"

namespace assetc::tool {
namespace {

// Good enough for a message: the first place where the key is written.
Position PlaceOfKey(std::string_view text, std::string_view key) {
  const size_t at = text.find(fmt::format("\"{}\"", key));
  return at == std::string_view::npos ? Position() : sdk::PositionFinder(text).At(at);
}

}  // namespace

std::string_view Sidecar::Section(std::string_view name) const {
  for (const TextPair& section : settings) {
    if (section.name.View() == name) return section.value.View();
  }
  return {};
}

bool HasSidecarExtension(std::string_view path) {
  const std::string_view extension = ExtensionOf(path);
  return EqualFolded(extension, ".assetinfo") || EqualFolded(extension, ".data");
}

std::string_view ParseSidecar(std::string_view text, Diagnostics& diagnostics) {
  const Value top = ParseJson(text, diagnostics).value_or(Value());
  const auto fault = [&](std::string_view key, std::string_view wanted) {
    diagnostics.push_back(
        {Severity::kError, "", PlaceOfKey(text, key), fmt::format("'{}' must be {}", key, wanted)});
  };

  Guid guid{};
  std::string_view guid_text = Trim(top["guid"].Text());
  if (guid_text.starts_with('{') && guid_text.ends_with('}'))
    guid_text = guid_text.substr(1, guid_text.size() - 2);
  const bool has_guid = ParseGuid(guid_text, &guid);
  if (!has_guid && !top["guid"].IsNull())
    fault("guid", "a GUID such as \"7a963cfa-e272-4073-82f6-d2b88ec4049a\"");

  const Value& settings = top["settings"];
  if (!settings.IsNull() && settings.As<Value::Object>() == nullptr) fault("settings", "an object");
  std::vector<std::pair<std::string, std::string>> sections;
  for (const auto& [name, value] : settings.Members()) {
    if (name == "ship" && value.As<bool>() == nullptr) {
      fault(name, "true or false, without quotes");
    } else if ((name == "builder" || name == "type") && value.Text().empty()) {
      fault(name, "a string that is not empty");
    } else {
      sections.emplace_back(name, ToJson(value));
    }
  }
  // Deki keeps this one beside the others.
  if (!top["fontSettings"].IsNull()) sections.emplace_back("fontSettings", ToJson(top["fontSettings"]));

  return FlatWriter::Write<Sidecar>([&](FlatWriter& writer, Sidecar& sidecar) {
    sidecar.guid = guid;
    sidecar.has_guid = has_guid;
    writer.Set(sidecar.settings, sections);
  });
}

}  // namespace assetc::tool
