#include <fmt/core.h>

#include "builders/common/text.h"
#include "builders/sprite/atlas_page.h"
#include "builders/sprite/builders.h"
#include "builders/texture/compile.h"

namespace assetc::builders {
namespace {

// A sprite's key is the path of its image, which cannot be this, as it has an extension.
constexpr const char* kAtlasTextureKey = "texture";

std::string SubAssetPath(const sdk::Context& context, std::string_view key) {
  return fmt::format("{}#{}", context.SourcePath(), key);
}

// TexturePacker and its kin write the table of a finished atlas under the same extension.
bool IsPackedElsewhere(const sdk::Value& json) {
  return json["images"].IsNull() && !(json["frames"].IsNull() && json["textures"].IsNull());
}

void WriteAtlasRecords(sdk::JobContext& context, const AtlasSource& source, const AtlasPage& page) {
  const std::string texture = context.GuidOf(SubAssetPath(context, kAtlasTextureKey));
  sdk::Value::Array listed;
  for (size_t i = 0; i < source.members.size(); ++i) {
    const AtlasMember& member = source.members[i];
    const auto& [kept, on_page] = page.placements[i];
    Record record;
    record.Text("name", member.path);
    AddRect(record, on_page);
    if (source.trim) {
      record.Int("offset_x", kept.x).Int("offset_y", kept.y);
      record.Int("source_width", member.size.width).Int("source_height", member.size.height);
    }
    AddNineSlice(record, member.nine_slice);
    listed.push_back(
        Record(record).Text("guid", context.GuidOf(SubAssetPath(context, member.path))).ToValue());
    AddTexture(record, texture, page.image.Size());
    context.Write(member.path, record.Pack());
  }
  Record table;
  AddTexture(table, texture, page.image.Size());
  context.Write("", table.List("frames", std::move(listed)).Pack());
}

class AtlasBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return kind_.Info("1, texture " + TextureCompilerVersion()); }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (context.SourceSize() == 0) context.Warning({}, "copied as it is: the file is empty");
    if (!kind_.needed(context)) return context.Decline();
    if (!CheckTextSize(context)) return;
    const std::optional<sdk::Value> json = context.ParseJson(context.Source(), "");
    if (!json) return;
    if (IsPackedElsewhere(*json)) return context.Decline();
    const std::optional<TextureSettings> settings = ReadSpriteTextureSettings(context);
    const std::optional<AtlasSource> source = ReadAtlasSource(context, *json);
    if (!settings || !source) return;

    size_t pixels = 0;
    uint64_t file_bytes = 0;
    for (const AtlasMember& member : source->members) {
      pixels += member.size.Area();
      file_bytes += member.file.size();
      context.AddSourceDependency({.target = member.path});
    }
    sdk::Job job = EstimateTextureJob(*settings, pixels + pixels / 4, file_bytes);
    const sdk::Reference to_texture{.target = SubAssetPath(context, kAtlasTextureKey)};
    job.products.push_back({.type = "Atlas", .references = {to_texture}});
    job.products.push_back({.key = kAtlasTextureKey, .type = "Texture", .extension = ".ktx2"});
    for (const AtlasMember& member : source->members) {
      job.products[0].references.push_back({.target = SubAssetPath(context, member.path)});
      job.products.push_back(
          {.key = member.path, .type = "Sprite", .extension = kRecordExtension, .references = {to_texture}});
    }
    context.AddJob(std::move(job));
  }

  void ProcessJob(sdk::JobContext& context) const override {
    const std::optional<sdk::Value> json = context.ParseJson(context.Source(), "");
    const std::optional<AtlasSource> source = json ? ReadAtlasSource(context, *json) : std::nullopt;
    std::optional<AtlasPage> page = source ? DrawAtlasPage(context, *source) : std::nullopt;
    if (!page) return;
    WriteAtlasRecords(context, *source, *page);
    WriteTexture(context, kAtlasTextureKey, std::move(page->image),
                 ReadSpriteTextureSettings(context).value());
  }

 private:
  MediaKind kind_ = AtlasKind();
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeAtlasBuilder() { return std::make_unique<AtlasBuilder>(); }

}  // namespace assetc::builders
