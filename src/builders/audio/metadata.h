// What a WAV, FLAC or Ogg file holds beside its samples. libsndfile shows only part of it.
#pragma once

#include <assetc/builder.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assetc::builders::audio {

// Positions count frames: one sample of each channel.
struct Loop {
  uint64_t start = 0;
  uint64_t end = 0;        // The first frame after the loop.
  uint32_t direction = 0;  // As in a smpl chunk: 0 is forward.
  uint32_t plays = 0;      // 0 is forever.
};

struct Marker {
  uint32_t id = 0;
  uint64_t frame = 0;
  std::string name{};
};

inline constexpr uint32_t kMiddleC = 60;
inline constexpr uint32_t kOpusRate = 48000;

struct Metadata {
  std::vector<Loop> loops;
  std::vector<Marker> markers;
  std::vector<std::pair<std::string, std::string>> tags;  // Vorbis comments, with upper-case names.
  uint32_t root_note = kMiddleC;
  uint32_t speakers = 0;           // A WAV channel mask, or 0 for the usual layout.
  bool in_ogg_order = false;       // Else the channels are in the order of the mask's bits.
  std::optional<uint64_t> frames;  // The true length, where the last block of a codec is padded.
};

// The ids of a WAV's INFO list, and the Vorbis comments that mean the same.
inline constexpr std::pair<std::string_view, std::string_view> kInfoTags[] = {
    {"INAM", "TITLE"},   {"IART", "ARTIST"}, {"IPRD", "ALBUM"}, {"ICOP", "COPYRIGHT"},
    {"ICMT", "COMMENT"}, {"ICRD", "DATE"},   {"IGNR", "GENRE"}, {"ITRK", "TRACKNUMBER"}};

// Throws for a file that is broken, and OutOfReach for a sound in another container or codec.
Metadata ReadMetadata(sdk::JobContext& context);

// The samples of all channels in a file of `size` bytes that starts with `head`, roughly.
uint64_t EstimateSamples(std::string_view head, uint64_t size);

}  // namespace assetc::builders::audio
