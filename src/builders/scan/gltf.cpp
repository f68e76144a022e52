#include <fmt/core.h>
#include <simdjson.h>

#include "builders/scan/findings.h"

namespace assetc::builders {
namespace {

// simdjson's on-demand parser knows where a value is, and steps over the rest of a large document unread.
class GltfScanner {
 public:
  GltfScanner(std::string_view json, bool has_lines)
      : json_(json), positions_(json_), has_lines_(has_lines) {}

  Scan Run() {
    try {
      simdjson::ondemand::parser parser;
      simdjson::ondemand::document document = parser.iterate(json_);
      for (simdjson::ondemand::field field : document.get_object()) {
        const std::string_view key = field.unescaped_key();
        if (key == "buffers" || key == "images" || key == "shaders") ReadResources(field.value());
      }
    } catch (const simdjson::simdjson_error&) {
      found_.Warn({}, "the glTF's JSON is damaged, so the files that it needs may not all be found");
    }
    return found_.Finish();
  }

 private:
  void ReadResources(simdjson::ondemand::value resources) {
    const simdjson::ondemand::json_type type = resources.type();
    if (type == simdjson::ondemand::json_type::array) {
      for (simdjson::ondemand::value resource : resources.get_array()) ReadResource(resource);
    } else {  // glTF 1.0 keeps them by name.
      for (simdjson::ondemand::field field : resources.get_object()) ReadResource(field.value());
    }
  }

  void ReadResource(simdjson::ondemand::value resource) {
    for (simdjson::ondemand::field field : resource.get_object()) {
      if (const std::string_view key = field.unescaped_key(); key != "uri") continue;
      const std::string_view raw = field.value().raw_json_token();
      if (raw.starts_with("\"data:")) continue;
      const std::string_view uri = field.value().get_string();
      if (uri.empty() || uri.find("://") != std::string_view::npos) continue;
      const auto offset = static_cast<size_t>(raw.data() - json_.data());
      const std::string path = PercentDecoded(uri);
      // Some exporters do not escape a % in a file's name.
      if (found_.Add(Findings::By::kPath, "./" + path,
                     has_lines_ ? positions_.At(offset) : sdk::Position()) &&
          path != uri) {
        found_.OrElse(Findings::By::kPath, fmt::format("./{}", uri));
      }
    }
  }

  simdjson::padded_string json_;
  sdk::PositionFinder positions_;
  bool has_lines_;
  Findings found_;
};

}  // namespace

uint64_t GlbScanSize(std::string_view head) {
  if (head.size() < kGlbJsonOffset || !head.starts_with("glTF")) return 0;
  uint64_t json_size = 0;
  for (size_t at = 16; at-- > 12;) json_size = json_size << 8 | static_cast<unsigned char>(head[at]);
  return kGlbJsonOffset + json_size;
}

Scan ScanGltf(std::string_view bytes) {
  if (const uint64_t size = GlbScanSize(bytes); size != 0) {
    std::string_view json = bytes.substr(kGlbJsonOffset, size - kGlbJsonOffset);
    while (json.ends_with('\0')) json.remove_suffix(1);  // Some exporters pad with zeros, not blanks.
    return GltfScanner(json, false).Run();
  }
  std::string decoded;
  const std::string_view text = DecodeText(bytes, decoded);
  return Trim(text).starts_with('{') ? GltfScanner(text, true).Run() : Scan();
}

}  // namespace assetc::builders
