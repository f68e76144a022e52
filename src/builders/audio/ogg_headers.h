// Checks the pages of an Ogg source, and finds its headers. libsndfile would pass over a damaged page or a
// second stream in silence, and shows only a few comments.
#pragma once

#include <assetc/builder.h>

#include <cstdint>
#include <string>

namespace assetc::builders::audio {

struct OggHeaders {
  uint32_t rate = 0;
  std::string comments;  // As FLAC stores them too: from the length of the vendor's name on.
};

// The first page is at `start`. Throws if the file is damaged, and OutOfReach unless it is one stream of
// Vorbis or Opus.
OggHeaders ReadOggHeaders(sdk::JobContext& context, uint64_t start);

}  // namespace assetc::builders::audio
