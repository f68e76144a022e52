#include "builders/texture/texture_builder.h"

#include "builders/texture/compile.h"

namespace assetc::builders {
namespace {

class TextureBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return kind_.Info(TextureCompilerVersion()); }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (!kind_.needed(context)) return context.Decline();
    const std::optional<TextureSettings> settings = ReadTextureSettings(context);
    if (!settings) return;
    if (settings->passes_through) return context.Decline();
    context.AddJob(PlanSourceTexture(context, *settings, ReadSourceHeader(context)));
  }

  void ProcessJob(sdk::JobContext& context) const override {
    WriteSourceTexture(context, ReadTextureSettings(context).value());
  }

 private:
  MediaKind kind_ = TextureKind();
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeTextureBuilder() { return std::make_unique<TextureBuilder>(); }

}  // namespace assetc::builders
