#include "builders/audio/audio_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "builders/audio/encoder.h"
#include "builders/audio/mixer.h"
#include "builders/audio/options.h"
#include "builders/audio/resampler.h"
#include "builders/audio/sound_file.h"
#include "builders/common/out_of_reach.h"
#include "builders/common/text.h"

namespace assetc::builders::audio {
namespace {

constexpr size_t kFramesPerRead = 8192;
constexpr size_t kBytesPerWrite = size_t{1} << 20;

// Streams that are chained or multiplexed need different serial numbers, and builds need the same ones.
int32_t OggSerial(std::string_view path) {
  uint32_t hash = 0;
  for (const char c : path) hash = hash * 31 + static_cast<uint8_t>(c);
  return static_cast<int32_t>(hash & INT32_MAX);
}

// Fills `samples`, unless the sound ends first.
void Decode(const SoundFile& file, std::vector<float>& samples) {
  samples.resize(static_cast<size_t>(sf_read_float(file.Handle(), samples.data(), std::ssize(samples))));
  if (sf_error(file.Handle()) != SF_ERR_NO_ERROR) {
    throw std::runtime_error(fmt::format("the sound is damaged: {}", sf_strerror(file.Handle())));
  }
  const int encoding = file.Info().format & SF_FORMAT_SUBMASK;
  if (encoding != SF_FORMAT_FLOAT && encoding != SF_FORMAT_DOUBLE) return;
  constexpr float kLoudest = 1000;  // 60 dB over full scale.
  if (!std::ranges::all_of(samples, [](float sample) { return std::abs(sample) <= kLoudest; })) {
    throw std::runtime_error("the sound is damaged: a sample is not a number, or is far over full scale");
  }
}

uint64_t CountFrames(sdk::JobContext& context, const SF_INFO& info, const Metadata& metadata) {
  auto frames = static_cast<uint64_t>(info.frames);
  if (info.frames == SF_COUNT_MAX) {  // A FLAC that was written to a pipe does not say.
    const SoundFile file(context);
    const auto channels = static_cast<size_t>(info.channels);
    std::vector<float> samples(kFramesPerRead * channels);
    for (frames = 0; !samples.empty(); frames += samples.size() / channels) Decode(file, samples);
  }
  // Writers get the stated length wrong often enough that it may cut no more than a block's padding.
  constexpr uint64_t kLargestBlock = 8192;
  const uint64_t stated = metadata.frames.value_or(frames);
  return stated <= frames && frames - stated < std::min(kLargestBlock, stated) ? stated : frames;
}

void MovePositions(sdk::Context& context, Metadata& metadata, uint64_t frames, const Resampler& resampler) {
  std::erase_if(metadata.loops, [&](const Loop& loop) {
    if (loop.start < std::min(loop.end, frames)) return false;
    context.Warning({}, fmt::format("the loop that starts at frame {} of {} is empty, and is left out",
                                    loop.start, frames));
    return true;
  });
  for (Loop& loop : metadata.loops) {
    loop.end = std::max<uint64_t>(resampler.Scale(std::min(loop.end, frames)), 1);
    loop.start = std::min(resampler.Scale(loop.start), loop.end - 1);
  }
  for (Marker& marker : metadata.markers) marker.frame = resampler.Scale(std::min(marker.frame, frames));
}

std::unique_ptr<Encoder> MakeEncoder(const Options& options, const Stream& stream, std::string& out) {
  constexpr int64_t kOpusKilobitsPerChannel = 48;
  switch (options.format) {
    case Format::kVorbis:
      return MakeVorbisEncoder(stream, options.quality, out);
    case Format::kOpus:
      return MakeOpusEncoder(
          stream,
          1000 * options.bitrate.value_or(kOpusKilobitsPerChannel * static_cast<int64_t>(stream.channels)),
          out);
    case Format::kPcm16:
      return MakePcmEncoder(stream, 2, out);
    case Format::kPcm8:
      return MakePcmEncoder(stream, 1, out);
    case Format::kAdpcm:
      break;
  }
  return MakeAdpcmEncoder(stream, out);
}

// Throws OutOfReach only before it writes.
void Convert(sdk::JobContext& context, const Options& options) {
  Stream stream{.metadata = ReadMetadata(context), .serial = OggSerial(context.SourcePath())};
  const SoundFile file(context);
  if (sf_command(file.Handle(), SFC_WAVEX_GET_AMBISONIC, nullptr, 0) == SF_AMBISONIC_B_FORMAT) {
    throw OutOfReach("its channels are ambisonic");
  }
  const auto channels = static_cast<size_t>(file.Info().channels);
  const auto rate = static_cast<uint32_t>(file.Info().samplerate);
  const uint64_t frames = CountFrames(context, file.Info(), stream.metadata);

  stream.channels = std::min(channels, options.max_channels);
  stream.rate = options.rate.value_or(std::min(rate, options.max_rate));
  constexpr uint64_t kWidestRatio = 256;  // The resampler's buffers grow with it.
  if (std::max(rate, stream.rate) > kWidestRatio * std::min(rate, stream.rate)) {
    throw std::runtime_error(fmt::format("cannot resample from {} Hz to {} Hz: the limit is a factor of {}",
                                         rate, stream.rate, kWidestRatio));
  }
  Mixer mixer(channels, stream.channels, stream.metadata.speakers, stream.metadata.in_ogg_order);
  Resampler resampler(rate, stream.rate, stream.channels);
  stream.frames = resampler.Scale(frames);
  MovePositions(context, stream.metadata, frames, resampler);

  std::string out;
  const std::unique_ptr<Encoder> encoder = MakeEncoder(options, stream, out);
  std::vector<float> samples;
  for (uint64_t done = 0; done < frames; done += samples.size() / channels) {
    if (context.Cancelled()) return;
    samples.resize(std::min<uint64_t>(kFramesPerRead, frames - done) * channels);
    Decode(file, samples);
    if (samples.size() < channels) {
      throw std::runtime_error(
          fmt::format("the sound is cut short: it ends at frame {} of {}", done, frames));
    }
    encoder->Write(resampler.Process(mixer.Process(samples)));
    if (out.size() >= kBytesPerWrite) {
      context.Write({}, out);
      out.clear();
    }
  }
  encoder->Write(resampler.Finish());
  encoder->Finish();
  context.Write({}, out);
}

class AudioBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override {
    return AudioKind().Info(
        fmt::format("2, {}, {}, {}", sf_version_string(), soxr_version(), OggEncoderVersions()));
  }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (!NeedsAudioBuilder(context)) return context.Decline();
    const std::optional<Options> options = ReadOptions(context);
    if (!options) return;
    // libsndfile would guess the length of many an MP3, and stop there.
    if (HasExtension(context.SourcePath(), ".mp3")) {
      context.Warning({}, OutOfReach("assetc does not decode MP3; save it as WAV, FLAC or Ogg").what());
      return context.Decline();
    }

    const bool is_ogg = options->format == Format::kVorbis || options->format == Format::kOpus;
    const char* extension = !is_ogg ? ".wav" : options->format == Format::kOpus ? ".opus" : ".ogg";
    const uint64_t samples = EstimateSamples(context.SourceHead(), context.SourceSize());
    sdk::Job job;
    job.products.push_back({.extension = HasExtension(context.SourcePath(), extension) ? "" : extension});
    job.microseconds = is_ogg ? 2000 + samples / 10 : 300 + samples / 100;
    job.memory_bytes = 8 * kBytesPerWrite;
    context.AddJob(std::move(job));
  }

  void ProcessJob(sdk::JobContext& context) const override {
    const std::optional<Options> options = ReadOptions(context);
    if (!options) return;
    try {
      Convert(context, *options);
    } catch (const OutOfReach& reason) {
      context.Warning({}, reason.what());
      context.CopySource({});
    }
  }
};

}  // namespace
}  // namespace assetc::builders::audio

namespace assetc::builders {

std::unique_ptr<sdk::Builder> MakeAudioBuilder() { return std::make_unique<audio::AudioBuilder>(); }

}  // namespace assetc::builders
