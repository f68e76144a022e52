// The `audio` settings of a source, over the defaults of its preset.
#pragma once

#include <assetc/builder.h>

#include <cstdint>
#include <optional>

namespace assetc::builders::audio {

enum class Format : uint8_t { kVorbis, kOpus, kPcm16, kPcm8, kAdpcm };

struct Options {
  Format format = Format::kVorbis;
  double quality = 0;              // Vorbis, on oggenc's scale.
  std::optional<int64_t> bitrate;  // Opus, in kbit/s.
  std::optional<uint32_t> rate;
  uint32_t max_rate = 0;
  size_t max_channels = 0;
};

// Reports wrong settings, and then returns nothing.
std::optional<Options> ReadOptions(sdk::Context& context);

}  // namespace assetc::builders::audio
