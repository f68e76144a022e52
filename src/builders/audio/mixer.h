// Takes a sound's channels to those of the product: a downmix, or the order that Ogg prescribes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace assetc::builders::audio {

class Mixer {
 public:
  // `to` is `from`, 1 or 2. `speakers` is a WAV channel mask, or 0. Throws OutOfReach for a layout that has
  // no counterpart.
  Mixer(size_t from, size_t to, uint32_t speakers, bool from_ogg_order);

  // Interleaved frames. The result lives until the next call.
  std::span<const float> Process(std::span<const float> samples);

 private:
  size_t from_;
  size_t to_;
  std::vector<float> gains_;  // A row for each channel of the product. Empty if nothing changes.
  std::vector<float> mixed_;
};

}  // namespace assetc::builders::audio
