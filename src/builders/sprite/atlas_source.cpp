#include "builders/sprite/atlas_source.h"

#include <fmt/core.h>

#include <set>
#include <stdexcept>

#include "builders/common/settings.h"
#include "builders/common/text.h"
#include "builders/data/layers.h"
#include "builders/texture/decode.h"
#include "builders/texture/texture_builder.h"

namespace assetc::builders {
namespace {

std::set<std::string> MatchImages(sdk::Context& context, Settings& table) {
  const std::vector<std::string> patterns = TextureKind().patterns;
  const auto is_image = [&](std::string_view path) {
    return std::ranges::any_of(patterns,
                               [&](std::string_view glob) { return HasExtension(path, glob.substr(1)); });
  };
  const std::vector<std::string> none;
  std::set<std::string> paths;
  for (const std::string& glob : table.Texts("images").value_or(none)) {
    std::vector<std::string> found = context.Glob(Trim(glob));
    std::erase_if(found, std::not_fn(is_image));
    if (found.empty()) {
      context.Error(PositionOfKey(context.Source(), "images"),
                    fmt::format("no image matches '{}'; a glob starts at the source root, or at this file's "
                                "folder with ./",
                                glob));
    }
    paths.insert(found.begin(), found.end());
  }
  const bool found_any = !paths.empty();
  for (const std::string& glob : table.Texts("exclude").value_or(none)) {
    for (const std::string& path : context.Glob(Trim(glob))) paths.erase(path);
  }
  if (found_any && paths.empty()) table.Fail("exclude", "leaves out every image");
  if (table.Raw("images") == sdk::Value(sdk::Value::Array())) table.Fail("images", "is empty");
  return paths;
}

// Null if there are none.
sdk::Value SidecarSettings(sdk::Context& context, const std::string& image) {
  for (const char* suffix : {".assetinfo", ".data"}) {
    const std::string path = image + suffix;
    const std::optional<std::string_view> text = context.Read(path);
    if (!text || sdk::OpeningCharacter(*text) != '{') continue;
    const std::optional<sdk::Value> sidecar = context.ParseJson(*text, path);
    return sidecar ? (*sidecar)["settings"] : sdk::Value();
  }
  return {};
}

AtlasMember ReadMember(sdk::Context& context, const std::string& path) {
  const std::string_view file = context.Read(path).value_or("");
  const ImageHeader header = ReadImageHeader(file, path);
  if (!header.unsupported.empty()) throw std::runtime_error("an atlas cannot hold " + header.unsupported);
  const sdk::Value settings = SidecarSettings(context, path);
  AtlasMember member{path, file, header.size,
                     ReadNineSlice(settings["nine_slice"], "nine_slice", header.size)};
  ReadChromaKey(context, path + ": texture.chroma_key", settings["texture"]["chroma_key"], member.chroma_key);
  return member;
}

}  // namespace

std::optional<AtlasSource> ReadAtlasSource(sdk::Context& context, const sdk::Value& json) {
  const sdk::Value merged = Overlay(json, context.Settings("atlas"));
  Settings table(context, "atlas", merged);
  AtlasSource source;
  table.Require({"images"});
  const std::set<std::string> paths = MatchImages(context, table);
  source.padding = static_cast<uint32_t>(table.Int("padding", 0, 64).value_or(source.padding));
  source.max_size = static_cast<uint32_t>(table.Int("max_size", 1, kMaxImageSide).value_or(source.max_size));
  source.trim = table.Bool("trim").value_or(source.trim);
  if (paths.size() > kMaxSprites) {
    table.Fail("images", fmt::format("matches {} images, and the limit is 65,536", paths.size()));
  }
  if (!table.Finish()) return std::nullopt;

  for (const std::string& path : paths) {
    try {
      source.members.push_back(ReadMember(context, path));
    } catch (const std::runtime_error& error) {
      context.Report(sdk::Severity::kError, {}, error.what(), path);
    }
  }
  if (source.members.size() < paths.size()) return std::nullopt;
  return source;
}

}  // namespace assetc::builders
