#include "builders/data/data_writer.h"

#include "builders/common/text.h"

namespace assetc::builders {
namespace {

// Where the strings with these rising numbers open in valid JSON. Line 0 for those past its end.
std::vector<sdk::Position> LocateStrings(std::string_view json, const std::vector<size_t>& numbers) {
  std::vector<sdk::Position> found;
  if (numbers.empty()) return found;
  found.reserve(numbers.size());
  sdk::PositionFinder positions(json);
  size_t at = 0;
  for (size_t number = 0; found.size() < numbers.size(); ++number, ++at) {
    while (at < json.size() && json[at] != '"') ++at;
    if (at >= json.size()) break;
    if (number == numbers[found.size()]) found.push_back(positions.At(at));
    for (++at; json[at] != '"'; ++at) {
      if (json[at] == '\\') ++at;
    }
  }
  found.resize(numbers.size());
  return found;
}

}  // namespace

bool IsGuidText(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, kShape, [](char c, char shape) {
    c = sdk::FoldCase(c);
    return shape == '-' ? c == '-' : (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
  });
}

DataWriter::DataWriter(sdk::Context& context, MessagePackWriter& out)
    : context_(context), out_(out), in_pack_(HasExtension(context.SourcePath(), ".dpack")) {}

void DataWriter::AddReference(sdk::Reference reference) {
  references_.push_back(std::move(reference));
  reference_strings_.push_back(string_count_);
}

void DataWriter::NoteGuid(std::string_view text, DataPlace place) {
  const bool is_guid = IsGuidText(text);
  // A pack's members are {"guid": ...} in "assets", or bare GUIDs there. A top-level "guid" is its own.
  if (in_pack_ && place.depth > 1 && (place.key == "guid" || (is_guid && place.key == "assets"))) {
    AddReference({.by = sdk::Reference::By::kGuid, .target = std::string(text)});
  } else if (is_guid) {
    AddReference({.by = sdk::Reference::By::kGuid,
                  .target = std::string(text),
                  .need = sdk::Reference::Need::kGuessed,
                  .scope = std::string(place.key)});
  }
}

void DataWriter::Asset(std::string_view target) {
  ++string_count_;  // The key.
  const bool is_guid = IsGuidText(target);
  out_.String(is_guid ? sdk::FoldCase(target) : context_.GuidOf(target));
  AddReference(
      {.by = is_guid ? sdk::Reference::By::kGuid : sdk::Reference::By::kPath, .target = std::string(target)});
  ++string_count_;
}

CompiledData DataWriter::Finish(std::string_view type, std::string_view json) {
  const std::vector<sdk::Position> positions = LocateStrings(json, reference_strings_);
  for (size_t i = 0; i < positions.size(); ++i) references_[i].position = positions[i];
  return {out_.Take(), std::string(type), std::move(references_), LocateStrings(json, malformed_strings_)};
}

}  // namespace assetc::builders
