// Converts WAV, FLAC and Ogg to Ogg Vorbis, Opus, or PCM or ADPCM WAV.
#pragma once

#include "builders/common/media.h"
#include "builders/common/text.h"

namespace assetc::builders {

inline bool NeedsAudioBuilder(sdk::Context& context) {
  const std::string_view path = context.SourcePath();
  // A lossy sound would only lose more, so it is left alone wherever a device can be expected to decode it.
  const bool lossless = HasExtension(path, ".wav") || HasExtension(path, ".flac");
  return (lossless ? PresetConvertsMedia(context) : context.Preset() == "mcu") ||
         !context.Settings("audio").IsNull();
}

inline MediaKind AudioKind() {
  return {"audio",
          "ASSETC_BUILDER_AUDIO",
          {"*.wav", "*.flac", "*.ogg", "*.oga", "*.opus", "*.mp3"},
          NeedsAudioBuilder};
}

std::unique_ptr<sdk::Builder> MakeAudioBuilder();

}  // namespace assetc::builders
