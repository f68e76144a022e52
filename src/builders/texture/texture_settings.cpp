#include "builders/texture/texture_settings.h"

#include <assetc/suggest.h>

#include <algorithm>

#include "builders/common/settings.h"

namespace assetc::builders {
namespace {

// Deki's names. KTX2 has nothing like RGB565A8, and RGBA8 loses none of it.
constexpr std::pair<std::string_view, std::optional<PixelFormat>> kDekiFormats[] = {
    {"automatic", std::nullopt},       {"rgb888", PixelFormat::kRgb8}, {"rgba8888", PixelFormat::kRgba8},
    {"rgb565a8", PixelFormat::kRgba8}, {"alpha8", PixelFormat::kA8},
};

void ReadFormat(Settings& table, TextureSettings& settings) {
  if (table.Raw("format").IsNull()) return;
  const std::string word = sdk::FoldCase(table.Raw("format").Text());
  for (const auto& [name, format] : kDekiFormats) {
    if (word != name) continue;
    settings.format = format;
    return;
  }
  std::vector<std::string_view> names;
  for (const FormatInfo& format : AllFormats()) names.push_back(format.name);
  names.emplace_back("auto");
  settings.format = table.Choice<PixelFormat>("format", names);
  if (word == "auto") settings.format.reset();
}

// The keys that Deki allows both for an image and for each of its targets.
void ReadStorage(Settings& table, TextureSettings& settings) {
  ReadFormat(table, settings);
  for (const std::string_view key : {"max_size", "maxSize"}) {
    if (const auto size = table.Int(key, 0, kMaxImageSide)) {
      settings.max_size = *size == 0 ? kMaxImageSide : static_cast<uint32_t>(*size);
    }
  }
  table.Ignore({"filter"});
}

bool ReadTarget(sdk::Context& context, const sdk::Value& targets, TextureSettings& settings) {
  if (targets.Members().empty()) return true;  // Asking for the platform would keep others from sharing.
  const std::string_view platform = context.Platform();
  sdk::Value target = targets[platform];
  if (target.As<std::string>() != nullptr) target = sdk::Value(sdk::Value::Object{{"format", target}});
  Settings table(context, "texture.targets." + std::string(platform), target);
  ReadStorage(table, settings);
  return table.Finish();
}

TexturePreset PresetNamed(std::string_view name) {
  if (name == "desktop") return TexturePreset::kDesktop;
  if (name == "mobile") return TexturePreset::kMobile;
  return name == "mcu" ? TexturePreset::kMcu : TexturePreset::kGeneric;
}

}  // namespace

bool ReadChromaKey(sdk::Context& context, std::string name, const sdk::Value& value,
                   std::optional<Pixel>& key) {
  if (value.IsNull()) return true;
  Settings table(context, std::move(name), value);
  const auto channel = [&](std::string_view letter, int64_t otherwise) {
    return static_cast<uint32_t>(table.Int(letter, 0, 255).value_or(otherwise));
  };
  const uint32_t red = channel("r", 255);
  const uint32_t green = channel("g", 0);
  const uint32_t blue = channel("b", 255);
  if (table.Bool("enabled").value_or(false)) key = MakePixel(red, green, blue, 0);
  return table.Finish();
}

std::optional<TextureSettings> ReadTextureSettings(sdk::Context& context) {
  TextureSettings settings;
  settings.preset = PresetNamed(context.Preset());

  Settings table(context, "texture");
  ReadStorage(table, settings);
  settings.usage = table.Choice<TextureUsage>("usage", {"color", "normal", "data"});
  settings.compress = table.Bool("compress");
  settings.mips = table.Bool("mips");
  settings.quality = table.Choice<AstcQuality>("quality", {"fastest", "fast", "medium", "thorough"})
                         .value_or(settings.quality);
  const bool target_ok = ReadTarget(context, table.Raw("targets"), settings);
  const bool key_ok =
      ReadChromaKey(context, "texture.chroma_key", table.Raw("chroma_key"), settings.chroma_key);
  if (!table.Finish() || !target_ok || !key_ok) return std::nullopt;

  if (settings.preset == TexturePreset::kGeneric) {  // It stays lossless, whatever a rule for all says.
    settings.passes_through = settings.format != PixelFormat::kRgba8;
    settings.format = PixelFormat::kRgba8;
    settings.max_size = kMaxImageSide;
  }
  return settings;
}

}  // namespace assetc::builders
