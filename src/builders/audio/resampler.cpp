#include "builders/audio/resampler.h"

#include <mutex>
#include <stdexcept>
#include <string>

namespace assetc::builders::audio {
namespace {

void CheckSoxr(soxr_error_t error) {
  if (error != nullptr) throw std::runtime_error(std::string("cannot resample: ") + error);
}

}  // namespace

Resampler::Resampler(uint32_t from_rate, uint32_t to_rate, size_t channels)
    : from_rate_(from_rate), to_rate_(to_rate), channels_(channels) {
  if (from_rate == to_rate) return;
  // Floats get no random dither. Above SOXR_HQ, soxr chooses its arithmetic by what the CPU has.
  const soxr_io_spec_t io = soxr_io_spec(SOXR_FLOAT32_I, SOXR_FLOAT32_I);
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  const soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
  soxr_error_t error = nullptr;
  // soxr sets up globals without a lock.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  soxr_.reset(
      soxr_create(from_rate, to_rate, static_cast<unsigned>(channels), &error, &io, &quality, &one_thread));
  CheckSoxr(error);
}

uint64_t Resampler::Scale(uint64_t frame) const { return (frame * to_rate_ + from_rate_ / 2) / from_rate_; }

std::span<const float> Resampler::Process(std::span<const float> samples) {
  return soxr_ ? Run(samples.data(), samples.size() / channels_) : samples;
}

std::span<const float> Resampler::Finish() {
  if (!soxr_) return {};
  Run(nullptr, 0);
  output_.resize(output_.size() + (Scale(frames_in_) - frames_out_) * channels_);
  return output_;
}

std::span<const float> Resampler::Run(const float* samples, size_t frames) {
  frames_in_ += frames;
  const size_t due = Scale(frames_in_) - frames_out_;
  output_.resize((due + 1) * channels_);  // Never empty: to soxr, no output buffer means something else.
  size_t made = 0;
  CheckSoxr(soxr_process(soxr_.get(), samples, frames, nullptr, output_.data(), due, &made));
  frames_out_ += made;
  output_.resize(made * channels_);
  return output_;
}

}  // namespace assetc::builders::audio
