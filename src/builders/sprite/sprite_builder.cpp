#include <fmt/core.h>

#include <map>

#include "builders/sprite/builders.h"
#include "builders/sprite/frames.h"
#include "builders/texture/compile.h"

namespace assetc::builders {
namespace {

constexpr const char* kSheetKey = "sheet";

// The names that can stand in place of a frame's number: PATH#NAME then finds that one frame.
std::map<std::string_view, bool> UsableFrameNames(const std::vector<Frame>& frames) {
  std::map<std::string_view, bool> usable;
  for (const Frame& frame : frames) {
    const bool is_key =
        frame.name.find_first_not_of("0123456789") == std::string::npos || frame.name == kSheetKey;
    usable[frame.name] = !is_key && !usable.contains(frame.name);
  }
  return usable;
}

// A product for each frame, and the sheet that lists them all.
sdk::Job PlanFrames(sdk::PlanContext& context, const std::vector<Frame>& frames, Extent size) {
  const std::string path(context.SourcePath());
  const std::string texture = context.GuidOf(path);
  const std::map<std::string_view, bool> usable_names = UsableFrameNames(frames);
  sdk::Job job{.key = "frames"};
  sdk::Product sheet{.key = kSheetKey, .type = "SpriteSheet", .extension = kRecordExtension};
  sheet.references.push_back({.target = path});
  sdk::Value::Array listed;

  for (const Frame& frame : frames) {
    sdk::Product product{.key = std::to_string(frame.id), .type = "Sprite", .extension = kRecordExtension};
    const std::string frame_path = fmt::format("{}#{}", path, product.key);
    if (usable_names.at(frame.name)) {
      product.names.push_back(fmt::format("{}#{}", path.substr(0, path.rfind('.')), frame.name));
    }
    Record record;
    record.Int("id", frame.id);
    if (!frame.name.empty()) record.Text("name", frame.name);
    AddRect(record, frame.rect);
    AddNineSlice(record, frame.nine_slice);
    listed.push_back(Record(record).Text("guid", context.GuidOf(frame_path)).ToValue());
    sheet.references.push_back({.target = frame_path});

    AddTexture(record, texture, size);
    product.bytes = record.Pack();
    product.references.push_back({.target = path});
    job.products.push_back(std::move(product));
  }

  Record record;
  AddTexture(record, texture, size);
  AddNineSlice(record, ReadNineSlice(context.Settings("nine_slice"), "nine_slice", size));
  sheet.bytes = record.List("frames", std::move(listed)).Pack();
  job.products.push_back(std::move(sheet));
  return job;
}

class SpriteBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return kind_.Info("1, texture " + TextureCompilerVersion()); }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (!kind_.needed(context)) return context.Decline();
    const std::optional<TextureSettings> settings = ReadSpriteTextureSettings(context);
    const ImageHeader header = ReadSourceHeader(context);
    if (header.size.Area() == 0) return context.Error({}, "cannot cut sprites from " + header.unsupported);
    const std::optional<std::vector<Frame>> frames = ReadFrames(context, header.size);
    if (!settings || !frames) return;

    sdk::Job texture = PlanSourceTexture(context, *settings, header);
    if (!frames->empty() || !context.Settings("nine_slice").IsNull()) {
      // A game that names only the image still finds its frames and borders.
      texture.products[0].references.push_back(
          {.target = fmt::format("{}#{}", context.SourcePath(), kSheetKey)});
      context.AddJob(PlanFrames(context, *frames, header.size));
    }
    context.AddJob(std::move(texture));
  }

  void ProcessJob(sdk::JobContext& context) const override {
    WriteSourceTexture(context, ReadSpriteTextureSettings(context).value());
  }

 private:
  MediaKind kind_ = SpriteKind();
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeSpriteBuilder() { return std::make_unique<SpriteBuilder>(); }

}  // namespace assetc::builders
