// Changes the sample rate of a stream, with soxr.
#pragma once

#include <soxr.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace assetc::builders::audio {

class Resampler {
 public:
  Resampler(uint32_t from_rate, uint32_t to_rate, size_t channels);

  // Where a frame of the input lies in the output.
  uint64_t Scale(uint64_t frame) const;

  // Interleaved frames. The results live until the next call, and add up to Scale(frames of input).
  std::span<const float> Process(std::span<const float> samples);
  std::span<const float> Finish();

 private:
  std::span<const float> Run(const float* samples, size_t frames);

  uint32_t from_rate_;
  uint32_t to_rate_;
  size_t channels_;
  uint64_t frames_in_ = 0;
  uint64_t frames_out_ = 0;
  std::unique_ptr<soxr, decltype(&soxr_delete)> soxr_{nullptr, soxr_delete};  // Null if the rates are equal.
  std::vector<float> output_;
};

}  // namespace assetc::builders::audio
