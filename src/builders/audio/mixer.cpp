#include "builders/audio/mixer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "builders/common/out_of_reach.h"

namespace assetc::builders::audio {
namespace {

constexpr size_t kMostChannels = 8;
constexpr uint32_t kBackSpeakers = 0x30;
constexpr uint32_t kSideSpeakers = 0x600;

struct Layout {
  uint32_t speakers;                             // What WAV and FLAC assume.
  std::array<uint8_t, kMostChannels> ogg_order;  // Vorbis I, section 4.3.9. Opus has the same.
};
// By the number of channels, from one.
constexpr Layout kLayouts[kMostChannels] = {{0x4, {0}},
                                            {0x3, {0, 1}},
                                            {0x7, {0, 2, 1}},
                                            {0x33, {0, 1, 2, 3}},
                                            {0x37, {0, 2, 1, 3, 4}},
                                            {0x3F, {0, 2, 1, 4, 5, 3}},
                                            {0x70F, {0, 2, 1, 5, 6, 4, 3}},
                                            {0x63F, {0, 2, 1, 6, 7, 4, 5, 3}}};

// The left and right gain of each bit of a channel mask. As in ITU-R BS.775, the LFE channel is left out.
constexpr float kHalfPower = 0.70710678F;
constexpr std::array<float, 2> kStereoGains[] = {
    {1, 0}, {0, 1},       {kHalfPower, kHalfPower}, {0, 0},         {kHalfPower, 0}, {0, kHalfPower}, {1, 0},
    {0, 1}, {0.5F, 0.5F}, {kHalfPower, 0},          {0, kHalfPower}};

std::vector<float> OggOrderGains(size_t channels, uint32_t speakers) {
  // With one pair of surround speakers, some tools call it back and others side.
  if (channels <= 6 && (speakers & kSideSpeakers) == kSideSpeakers) speakers ^= kSideSpeakers | kBackSpeakers;
  const Layout& layout = kLayouts[channels - 1];
  if (speakers != layout.speakers) throw OutOfReach("Ogg has no channel order for its speaker layout");
  std::vector<float> gains(channels * channels);
  for (size_t row = 0; row < channels; ++row) gains[row * channels + layout.ogg_order[row]] = 1;
  return gains;
}

std::vector<float> DownmixGains(size_t from, size_t to, uint32_t speakers) {
  std::vector<float> gains(from * to);
  for (size_t channel = 0; channel < from; ++channel, speakers &= speakers - 1) {
    const auto bit = static_cast<size_t>(std::countr_zero(speakers));
    if (bit >= std::size(kStereoGains)) throw OutOfReach("assetc has no downmix for its speaker layout");
    gains[channel] += kStereoGains[bit][0];
    gains[(to - 1) * from + channel] += kStereoGains[bit][1];
  }
  // Scaled so that the mix cannot clip.
  const auto row = static_cast<std::ptrdiff_t>(from);
  const float loudest = std::max(std::accumulate(gains.begin(), gains.begin() + row, 0.0F),
                                 std::accumulate(gains.end() - row, gains.end(), 0.0F));
  for (float& gain : gains) gain /= loudest;
  return gains;
}

}  // namespace

Mixer::Mixer(size_t from, size_t to, uint32_t speakers, bool from_ogg_order) : from_(from), to_(to) {
  if (from > kMostChannels) {
    throw OutOfReach(fmt::format("it has {} channels, and assetc converts up to {}", from, kMostChannels));
  }
  if (from <= 2 || speakers == 0 || from_ogg_order) speakers = kLayouts[from - 1].speakers;
  if (to < from) {
    gains_ = DownmixGains(from, to, speakers);
  } else if (from > 2) {
    gains_ = OggOrderGains(from, speakers);
  }
  if (!from_ogg_order) return;
  const std::vector<float> by_speaker = gains_;
  for (size_t at = 0; at < gains_.size(); ++at) {
    gains_[at] = by_speaker[at / from * from + kLayouts[from - 1].ogg_order[at % from]];
  }
}

std::span<const float> Mixer::Process(std::span<const float> samples) {
  if (gains_.empty()) return samples;
  const size_t frames = samples.size() / from_;
  mixed_.assign(frames * to_, 0);
  for (size_t out = 0; out < to_; ++out) {
    for (size_t in = 0; in < from_; ++in) {
      const float gain = gains_[out * from_ + in];
      if (gain == 0) continue;
      for (size_t frame = 0; frame < frames; ++frame) {
        mixed_[frame * to_ + out] += gain * samples[frame * from_ + in];
      }
    }
  }
  return mixed_;
}

}  // namespace assetc::builders::audio
