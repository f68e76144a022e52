#include "project/sidecar.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "base/json.h"
#include "base/text.h"
#include "project/not_sources.h"
#include "project/slips.h"

namespace assetc::tool {
namespace {

using Words = std::span<const std::string_view>;

class SidecarParser {
 public:
  SidecarParser(std::string_view text, Words sections, Diagnostics& diagnostics)
      : text_(text), sections_(sections), diagnostics_(diagnostics) {}

  std::string_view Parse() {
    const Value top = ParseJson(text_, diagnostics_).value_or(Value());
    Guid guid{};
    std::string_view guid_text = Trim(top["guid"].Text());
    if (guid_text.starts_with('{') && guid_text.ends_with('}'))
      guid_text = guid_text.substr(1, guid_text.size() - 2);
    const bool has_guid = ParseGuid(guid_text, &guid);
    if (!has_guid && !top["guid"].IsNull())
      MustBe("guid", "a GUID such as \"7a963cfa-e272-4073-82f6-d2b88ec4049a\"");

    std::vector<std::pair<std::string, std::string>> settings = ReadSettings(top["settings"]);
    // Deki keeps this one beside the others.
    if (!top["fontSettings"].IsNull()) settings.emplace_back("fontSettings", ToJson(top["fontSettings"]));
    WarnOfSlips(top);

    return FlatWriter::Write<Sidecar>([&](FlatWriter& writer, Sidecar& sidecar) {
      sidecar.guid = guid;
      sidecar.has_guid = has_guid;
      writer.Set(sidecar.settings, settings);
    });
  }

 private:
  // At the first place where the key is written, which is good enough for a message.
  void Report(Severity severity, std::string_view key, std::string message) {
    const size_t at = text_.find(fmt::format("\"{}\"", key));
    diagnostics_.push_back({severity, "",
                            at == std::string_view::npos ? Position() : sdk::PositionFinder(text_).At(at),
                            std::move(message)});
  }

  void MustBe(std::string_view key, std::string_view wanted) {
    Report(Severity::kError, key, fmt::format("'{}' must be {}", key, wanted));
  }

  std::vector<std::pair<std::string, std::string>> ReadSettings(const Value& settings) {
    if (!settings.IsNull() && settings.As<Value::Object>() == nullptr) MustBe("settings", "an object");
    std::vector<std::pair<std::string, std::string>> read;
    for (const auto& [name, value] : settings.Members()) {
      const bool is_word = name == "builder" || name == "type";
      if (name == "ship" && value.As<bool>() == nullptr) {
        MustBe(name, "true or false, without quotes");
      } else if (is_word && Trim(value.Text()).empty()) {
        MustBe(name, "a string that is not empty");
      } else {
        read.emplace_back(name, is_word ? JsonString(Trim(value.Text())) : ToJson(value));
      }
    }
    return read;
  }

  // Other tools keep keys of their own here, so a key that is merely unknown is no fault.
  void WarnOfSlips(const Value& top) {
    static constexpr std::string_view kTopKeys[] = {"guid", "settings", "fontSettings"};
    static constexpr std::string_view kRuleKeys[] = {"builder", "type", "ship"};
    const Value& settings = top["settings"];
    WarnOfMisspeltKeys(top, kTopKeys);
    WarnOfMisspeltKeys(settings, kRuleKeys);
    WarnOfMisspeltKeys(settings, sections_);
    for (const auto& [key, value] : top.Members()) {
      const bool section = value.As<Value::Object>() != nullptr && std::ranges::count(sections_, key) > 0;
      // Any tool might use these two names, and the builders that have them take no settings.
      const bool ours =
          (section && key != "data" && key != "list") || (key == "ship" && value.As<bool>() != nullptr);
      if (ours && key != "fontSettings" && settings[key].IsNull())
        Report(Severity::kWarning, key, fmt::format("'{}' is ignored here; put it inside \"settings\"", key));
    }
  }

  void WarnOfMisspeltKeys(const Value& object, Words known) {
    for (const auto& member : object.Members()) {
      const std::string_view meant = WordMeant(member.first, known);
      if (meant.empty() || !object[meant].IsNull() || std::ranges::count(sections_, member.first) > 0)
        continue;
      Report(Severity::kWarning, member.first,
             fmt::format("unknown key '{}' is ignored; did you mean '{}'?", member.first, meant));
    }
  }

  std::string_view text_;
  Words sections_;
  Diagnostics& diagnostics_;
};

// Nothing if the file is no sidecar.
std::optional<std::string> ReadSidecarText(const std::string& path, uint64_t size, Diagnostics& diagnostics) {
  const File file = File::OpenToRead(path);
  std::string text(std::min<uint64_t>(size, kMaxStandInBytes), '\0');
  text.resize(file.ReadAt(0, text.data(), text.size()));
  const bool named_as_one = !EqualFolded(ExtensionOf(path), ".data");
  const char opening = sdk::OpeningCharacter(sdk::WithoutBom(text));
  if (named_as_one && IsLfsPointer(text)) {
    diagnostics.push_back({.message = std::string(kLfsFault)});
  } else if (named_as_one && opening != '{' && opening != '<') {  // Lumberyard's are XML.
    diagnostics.push_back({Severity::kWarning,
                           "",
                           {},
                           "it opens no JSON object, so it is no sidecar and gives no GUID or settings"});
  }
  if (opening != '{') return std::nullopt;
  if (size <= text.size()) return text;
  // One binary file in 256 starts with a brace.
  if (!named_as_one && !sdk::HasUtf16Bom(text) && text.find('\0') != std::string::npos) return std::nullopt;
  if (size <= sdk::kMaxTextBytes) return file.ReadAll();
  diagnostics.push_back({.message = "the file is larger than the limit of 1 GiB for a sidecar"});
  return "{}";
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

std::string_view ReadSidecar(const std::string& path, uint64_t size, Words sections,
                             Diagnostics& diagnostics) {
  // One that cannot be read counts as an empty one, or it would get its error again as an asset.
  std::optional<std::string> text = "{}";
  try {
    text = ReadSidecarText(path, size, diagnostics);
  } catch (const SystemError& error) {
    diagnostics.push_back({.message = "cannot read it: " + std::generic_category().message(error.Code())});
  }
  return text ? SidecarParser(*text, sections, diagnostics).Parse() : std::string_view();
}

}  // namespace assetc::tool
