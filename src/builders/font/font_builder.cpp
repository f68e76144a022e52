#include "builders/font/font_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "builders/font/font_face.h"
#include "builders/font/font_size.h"
#include "builders/image/record.h"

namespace assetc::builders {
namespace {

std::string AtlasKeyOf(uint32_t size) { return fmt::format("{}:atlas", size); }

void WarnOfGaps(sdk::Context& context, const FontSettings& settings, const std::vector<char32_t>& codes) {
  // A range is expected to have gaps. A character that was asked for by itself is not.
  std::string missing;
  for (const char32_t code : settings.listed) {
    if (!std::ranges::binary_search(codes, code)) missing += fmt::format(" U+{:04X}", uint32_t{code});
  }
  if (!missing.empty()) context.Warning({}, "the font lacks these of `chars`:" + missing);
  if (settings.decorated) context.Warning({}, "`decoration` is not supported, so the glyphs are drawn plain");
}

sdk::Job PlanSizes(sdk::PlanContext& context, const FontSettings& settings, uint64_t glyphs) {
  // Kerning tries each pair, except among the ideographs that make up most of a very large set.
  const uint64_t kerned = std::min<uint64_t>(glyphs, 3000);
  sdk::Job job{.key = "sizes", .microseconds = kerned * kerned / 2, .memory_bytes = context.SourceSize()};
  for (const uint32_t size : settings.sizes) {
    job.microseconds += 500 + glyphs * (10 + size / 4);
    job.memory_bytes += glyphs * (1000 + uint64_t{2} * size * size);
    job.products.push_back(
        {.key = std::to_string(size),
         .type = "BitmapFont",
         .extension = kRecordExtension,
         .references = {{.target = fmt::format("{}#{}", context.SourcePath(), AtlasKeyOf(size))}}});
    job.products.push_back({.key = AtlasKeyOf(size), .type = "Texture", .extension = ".ktx2"});
  }
  return job;
}

class FontBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override {
    return kind_.Info(fmt::format("1, FreeType {}, HarfBuzz {}", FreeTypeVersion(), HarfBuzzVersion()));
  }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (!kind_.needed(context)) return context.Decline();
    const std::optional<FontSettings> settings = ReadFontSettings(context);
    if (!settings) return;
    if (settings->sizes.empty()) return context.Decline();

    const FontFace face(context.Source());  // Its tables lie anywhere in the file.
    if (!face.HasOutlines()) {
      context.Warning({}, "copied as it is: the font has only bitmaps, so no sizes can be drawn");
      return context.Decline();
    }
    const std::vector<char32_t> codes = face.Characters(*settings);
    if (codes.empty()) {
      return context.Error({},
                           fmt::format("the font has no character from {} to {}; set firstChar and lastChar",
                                       uint32_t{settings->first}, uint32_t{settings->last}));
    }
    WarnOfGaps(context, *settings, codes);
    context.AddJob(PlanSizes(context, *settings, codes.size()));

    // A Deki scene names the font and a size, and works out the GUID of that size as it runs.
    sdk::Product font{.copy_source = true};
    for (const uint32_t size : settings->sizes) {
      font.references.push_back({.target = fmt::format("{}#{}", context.SourcePath(), size)});
    }
    context.AddProduct(std::move(font));
  }

  void ProcessJob(sdk::JobContext& context) const override {
    const FontSettings settings = ReadFontSettings(context).value();
    const std::string_view file = context.Source();
    const std::vector<char32_t> codes = FontFace(file).Characters(settings);
    const std::vector<KerningPair> kerning = FindKerning(context, file, codes);

    const std::vector<uint32_t> sizes(settings.sizes.begin(), settings.sizes.end());
    std::vector<std::string> atlas_guids;
    for (const uint32_t size : sizes) {
      atlas_guids.push_back(context.GuidOf(fmt::format("{}#{}", context.SourcePath(), AtlasKeyOf(size))));
    }
    std::vector<DrawnSize> drawn(sizes.size());
    context.ParallelFor(sizes.size(), [&](size_t i) {
      drawn[i] = DrawFontSize({file, settings, codes, kerning}, sizes[i], atlas_guids[i], context);
    });
    for (size_t i = 0; i < sizes.size(); ++i) {
      context.Write(std::to_string(sizes[i]), drawn[i].record);
      context.Write(AtlasKeyOf(sizes[i]), drawn[i].atlas);
    }
  }

 private:
  MediaKind kind_ = FontKind();
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeFontBuilder() { return std::make_unique<FontBuilder>(); }

}  // namespace assetc::builders
