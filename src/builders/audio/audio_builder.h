// Converts WAV and FLAC to Ogg Vorbis, Opus, or PCM or ADPCM WAV.
#pragma once

#include "builders/common/media.h"

namespace assetc::builders {

inline MediaKind AudioKind() {
  return {"audio", "ASSETC_BUILDER_AUDIO", {"*.wav", "*.flac"}, [](sdk::Context& context) {
            return PresetConvertsMedia(context) || !context.Settings("audio").IsNull();
          }};
}

std::unique_ptr<sdk::Builder> MakeAudioBuilder();

}  // namespace assetc::builders
