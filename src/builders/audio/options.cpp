#include "builders/audio/options.h"

#include "builders/audio/metadata.h"
#include "builders/common/settings.h"

namespace assetc::builders::audio {

std::optional<Options> ReadOptions(sdk::Context& context) {
  constexpr int64_t kLowestRate = 1000;
  constexpr int64_t kHighestRate = 192000;
  const std::string_view preset = context.Preset();
  const bool mcu = preset == "mcu";

  Settings settings(context, "audio");
  Options options;
  options.format = settings.Choice<Format>("format", {"vorbis", "opus", "pcm16", "pcm8", "adpcm"})
                       .value_or(mcu ? Format::kAdpcm : Format::kVorbis);
  options.quality = settings.Number("quality", -1, 10).value_or(preset == "mobile" ? 3 : 5);
  options.bitrate = settings.Int("bitrate", 6, 510);
  if (options.bitrate && options.format == Format::kVorbis) {
    context.Warning({}, "audio.bitrate has no effect on Vorbis; set audio.quality, or format = \"opus\"");
  }
  if (const auto rate = settings.Int("rate", kLowestRate, kHighestRate)) {
    options.rate = static_cast<uint32_t>(*rate);
  }
  options.max_rate = static_cast<uint32_t>(
      settings.Int("max_rate", kLowestRate, kHighestRate).value_or(mcu ? 22050 : 48000));
  options.max_channels = static_cast<size_t>(settings.Int("channels", 1, 2).value_or(mcu ? 1 : INT32_MAX));
  if (options.format == Format::kOpus) {
    if (options.rate.value_or(kOpusRate) != kOpusRate) settings.Fail("rate", "must be 48000 for Opus");
    options.rate = kOpusRate;
  }
  return settings.Finish() ? std::optional(options) : std::nullopt;
}

}  // namespace assetc::builders::audio
