#include "builders/texture/compile.h"

#include <fmt/core.h>

#include <algorithm>

#include "builders/image/ktx2.h"
#include "builders/texture/choose.h"
#include "builders/texture/encode.h"
#include "builders/texture/mips.h"

namespace assetc::builders {
namespace {

template <typename Change>
void ChangePixels(sdk::JobContext& context, Image& image, Change change) {
  ForEachBand(context, image.Size(), 1, [&](uint32_t begin, uint32_t end) {
    for (Pixel& pixel : image.Rows(begin, end)) pixel = change(pixel);
  });
}

// In a format without alpha the key colour stays, for the game to test.
void ApplyChromaKey(sdk::JobContext& context, Image& image, const TextureSettings& settings) {
  if (!settings.chroma_key || (settings.format && !InfoOf(*settings.format).has_alpha)) return;
  const Pixel key = *settings.chroma_key;
  ChangePixels(context, image, [key](Pixel pixel) { return WithChromaKey(pixel, key); });
}

// Only a format that the settings named can fail to suit the image's alpha.
void FitAlphaToFormat(sdk::JobContext& context, Image& image, ImageTraits traits, PixelFormat format) {
  if (!traits.opaque && !InfoOf(format).has_alpha) {
    context.Warning({}, fmt::format("the image has transparency, which texture.format '{}' drops; "
                                    "'auto' keeps it",
                                    InfoOf(format).name));
    ChangePixels(context, image, [](Pixel pixel) { return pixel | kAlphaBits; });
  } else if (traits.opaque && traits.grey && format == PixelFormat::kA8) {
    ChangePixels(context, image, [](Pixel pixel) { return pixel << 24 | kColorBits; });
  }
}

void WarnOfCopy(sdk::Context& context, const ImageHeader& header) {
  context.Warning({}, fmt::format("copied as it is: {} cannot be converted", header.unsupported));
}

bool HasMips(const TextureSettings& settings) {
  return settings.mips.value_or(settings.preset != TexturePreset::kMcu);
}

// What the settings and the image have decided.
struct Storage {
  PixelFormat format;
  TextureUsage usage;
  bool opaque;
};

void WriteLevels(sdk::JobContext& context, std::string_view product, Image image,
                 const TextureSettings& settings, Storage storage) {
  const auto [format, usage, opaque] = storage;
  while (std::max(image.Width(), image.Height()) > settings.max_size)
    image = HalveImage(context, image, usage);

  const Encoding encoding{format, usage == TextureUsage::kColor, settings.quality};
  const bool is_compressed = InfoOf(format).IsCompressed();
  const bool hides_color = encoding.is_color && !opaque && InfoOf(format).has_alpha;
  if (usage == TextureUsage::kNormal && is_compressed) NormalizeImage(context, image);

  Ktx2File file(format, encoding.is_color, image.Size(), HasMips(settings));
  for (size_t level = 0; level < file.LevelCount(); ++level) {
    if (level > 0) image = HalveImage(context, image, usage);
    // The first level of a plain format keeps every pixel of the source, hidden or not.
    if (hides_color && (level > 0 || is_compressed)) SpreadVisibleColor(context, image);
    EncodeLevel(context, image, encoding, file.Level(level));
  }
  context.Write(product, file.Bytes());
}

}  // namespace

sdk::Job EstimateTextureJob(const TextureSettings& settings, size_t pixels, uint64_t file_bytes) {
  // The pixels decide the format, so this takes the slowest and the largest that they could choose.
  const bool may_compress = settings.compress.value_or(true) && settings.preset != TexturePreset::kMcu;
  const bool is_astc = settings.format ? InfoOf(*settings.format).model == ColorModel::kAstc
                                       : may_compress && settings.preset == TexturePreset::kMobile;
  const bool is_compressed = settings.format ? InfoOf(*settings.format).IsCompressed() : may_compress;
  const PixelFormat largest = settings.format.value_or(
      settings.preset == TexturePreset::kMcu ? PixelFormat::kRgba4444 : PixelFormat::kRgba8);
  const size_t texels = HasMips(settings) ? pixels + pixels / 3 : pixels;

  constexpr uint64_t kNanosPerPixel = 4;
  constexpr uint64_t kNanosPerBcTexel = 10;
  constexpr uint64_t kNanosPerAstcTexel[] = {100, 150, 450, 1500};
  const uint64_t nanos_per_texel = is_astc ? kNanosPerAstcTexel[static_cast<size_t>(settings.quality)]
                                           : (is_compressed ? kNanosPerBcTexel : 0);
  // A small file of many pixels is mostly flat, and blocks that repeat are encoded once.
  const uint64_t busy_texels = std::min<uint64_t>(texels, 8 * file_bytes);

  sdk::Job job;
  job.microseconds = 50 + (pixels * kNanosPerPixel + busy_texels * nanos_per_texel) / 1000;
  const FormatInfo& format = InfoOf(largest);
  const uint64_t decoding = 2 * pixels * sizeof(Pixel);  // A decoder may hold the pixels twice.
  const uint64_t encoding = (pixels + pixels / 4) * sizeof(Pixel) +
                            texels * format.block_bytes / (size_t{format.block_side} * format.block_side);
  job.memory_bytes = file_bytes + std::max(decoding, encoding);
  return job;
}

sdk::Job PlanSourceTexture(sdk::PlanContext& context, const TextureSettings& settings,
                           const ImageHeader& header) {
  if (settings.passes_through || !header.unsupported.empty()) {
    if (!settings.passes_through) WarnOfCopy(context, header);
    return {.products = {{.copy_source = true}}};
  }
  if (header.is_turned) {
    context.Warning({},
                    "turned upright by its EXIF orientation, which many 3D tools ignore; save it without "
                    "that tag, the way up that it is meant");
  }
  sdk::Job job = EstimateTextureJob(settings, header.size.Area(), context.SourceSize());
  job.products.push_back({.extension = ".ktx2"});
  return job;
}

void WriteSourceTexture(sdk::JobContext& context, const TextureSettings& settings) {
  // What rules out a file can lie past the head that the plan saw.
  const ImageHeader header = ReadImageHeader(context.Source(), context.SourcePath());
  if (!header.unsupported.empty()) {
    WarnOfCopy(context, header);
    return context.CopySource("");
  }
  if (header.is_wide_grey && KeepsSixteenBits(settings)) {
    return WriteLevels(context, "", DecodeWideGrey(context.Source(), context), settings,
                       {PixelFormat::kR16, TextureUsage::kWideData, true});
  }
  WriteTexture(context, "", DecodeImage(context.Source(), context.SourcePath(), context), settings);
}

void WriteTexture(sdk::JobContext& context, std::string_view product, Image image,
                  const TextureSettings& settings) {
  ApplyChromaKey(context, image, settings);
  const ImageTraits traits = SurveyImage(context, image);
  TextureUsage usage = ChooseUsage(settings, context.SourcePath(), image, traits);
  const PixelFormat format = ChooseFormat(settings, usage, image, traits);
  FitAlphaToFormat(context, image, traits, format);
  if (format == PixelFormat::kR16) {
    ChangePixels(context, image, [](Pixel pixel) { return Red(pixel) * 0x101; });
    usage = TextureUsage::kWideData;
  }
  WriteLevels(context, product, std::move(image), settings, {format, usage, traits.opaque});
}

std::string TextureCompilerVersion() {
  return fmt::format("3, astcenc {}, {}", AstcLibraryVersion(), DecoderVersions());
}

}  // namespace assetc::builders
