// PCM and IMA ADPCM in a WAV. The length is known beforehand, so the header goes first and the samples
// stream.
#include <algorithm>
#include <cmath>
#include <optional>

#include "builders/audio/encoder.h"
#include "builders/audio/sound_file.h"
#include "builders/common/byte_order.h"
#include "builders/common/out_of_reach.h"

namespace assetc::builders::audio {
namespace {

std::string RiffChunk(std::string_view id, std::string_view body) {
  std::string chunk(id);
  AppendLittle(chunk, body.size());
  chunk += body;
  chunk.append(body.size() % 2, '\0');
  return chunk;
}

std::string RiffWords(std::initializer_list<uint64_t> words) {
  std::string bytes;
  for (const uint64_t word : words) AppendLittle(bytes, word);
  return bytes;
}

// They follow the samples, so that a player which skips a fixed header finds those.
std::string MetadataChunks(const Stream& stream) {
  const Metadata& metadata = stream.metadata;
  std::string chunks;
  if (!metadata.loops.empty() || metadata.root_note != kMiddleC) {
    const uint64_t period = 1'000'000'000 / stream.rate;
    std::string sampler = RiffWords({0, 0, period, metadata.root_note, 0, 0, 0, metadata.loops.size(), 0});
    for (const Loop& loop : metadata.loops) {
      sampler += RiffWords({0, loop.direction, loop.start, loop.end - 1, 0, loop.plays});
    }
    chunks += RiffChunk("smpl", sampler);
  }

  std::string cues;
  std::string labels;
  for (const Marker& marker : metadata.markers) {
    cues += RiffWords({marker.id, marker.frame, LoadLittle("data", 0), 0, 0, marker.frame});
    if (!marker.name.empty()) labels += RiffChunk("labl", RiffWords({marker.id}) + marker.name + '\0');
  }
  if (!cues.empty()) chunks += RiffChunk("cue ", RiffWords({metadata.markers.size()}) + cues);
  if (!labels.empty()) chunks += RiffChunk("LIST", "adtl" + labels);

  std::string info;
  for (const auto& [name, value] : metadata.tags) {
    for (const auto& [id, known] : kInfoTags) {
      if (name == known) info += RiffChunk(id, value + '\0');
    }
  }
  if (!info.empty()) chunks += RiffChunk("LIST", "INFO" + info);
  return chunks;
}

// Rounds without dither, so that samples which already fit come through unchanged.
int32_t QuantizeSample(float sample, float full_scale) {
  return static_cast<int32_t>(std::lrint(std::clamp(sample * full_scale, -full_scale, full_scale - 1)));
}

class WavEncoder : public Encoder {
 public:
  void Finish() override { out_ += trailer_; }

 protected:
  WavEncoder(const Stream& stream, std::string& out) : out_(out), trailer_(MetadataChunks(stream)) {
    if (stream.channels > 2)
      throw OutOfReach("assetc writes WAV in mono or stereo; audio.channels mixes it down");
  }

  void WriteHeader(std::string_view format_chunks, uint64_t data_size) {
    trailer_.insert(0, data_size % 2, '\0');
    const uint64_t size = 4 + format_chunks.size() + 8 + data_size + trailer_.size();
    if (size > UINT32_MAX) throw OutOfReach("the product would pass the 4 GiB that a WAV can hold");
    out_.append("RIFF").append(RiffWords({size})).append("WAVE").append(format_chunks);
    out_.append("data").append(RiffWords({data_size}));
  }

  std::string& Out() { return out_; }

 private:
  std::string& out_;
  std::string trailer_;
};

class PcmEncoder : public WavEncoder {
 public:
  PcmEncoder(const Stream& stream, size_t width, std::string& out) : WavEncoder(stream, out), width_(width) {
    const uint64_t frame_size = stream.channels * width;
    // The first and last words each hold two 16-bit fields.
    const std::string format = RiffWords(
        {1 | stream.channels << 16, stream.rate, stream.rate * frame_size, frame_size | (width * 8) << 16});
    WriteHeader(RiffChunk("fmt ", format), stream.frames * frame_size);
  }

  void Write(std::span<const float> samples) override {
    for (const float sample : samples) {
      if (width_ == 1) {
        Out() += static_cast<char>(QuantizeSample(sample, 0x80) + 0x80);
      } else {
        AppendLittle<uint16_t>(Out(), static_cast<uint16_t>(QuantizeSample(sample, 0x8000)));
      }
    }
  }

 private:
  size_t width_;
};

// libsndfile is the codec. Of the WAV that it writes, the format chunk and the blocks are kept.
class AdpcmEncoder : public WavEncoder {
 public:
  AdpcmEncoder(const Stream& stream, std::string& out) : WavEncoder(stream, out) {
    SF_INFO info{};
    info.samplerate = static_cast<int>(stream.rate);
    info.channels = static_cast<int>(stream.channels);
    info.format = SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM;
    file_.emplace(info, [this](uint64_t offset, std::string_view bytes) {
      if (offset == 0) {
        header_ = bytes;
      } else {
        Out() += bytes;
      }
    });

    constexpr size_t kFormatChunk = 12;
    const std::string format = header_.substr(kFormatChunk + 8, LoadLittle(header_, kFormatChunk + 4));
    const uint64_t block_size = LoadLittle<uint16_t>(format, 12);
    const uint64_t block_frames = LoadLittle<uint16_t>(format, 18);
    if (block_frames == 0) throw std::runtime_error("libsndfile wrote no ADPCM header");
    WriteHeader(RiffChunk("fmt ", format) + RiffChunk("fact", RiffWords({stream.frames})),
                (stream.frames + block_frames - 1) / block_frames * block_size);
    padding_ = (block_frames - stream.frames % block_frames) % block_frames * stream.channels;
  }

  void Write(std::span<const float> samples) override {
    rounded_.resize(samples.size());
    std::ranges::transform(samples, rounded_.begin(),
                           [](float sample) { return static_cast<short>(QuantizeSample(sample, 0x8000)); });
    if (sf_write_short(file_->Handle(), rounded_.data(), std::ssize(rounded_)) != std::ssize(rounded_)) {
      throw std::runtime_error(std::string("cannot encode ADPCM: ") + sf_strerror(file_->Handle()));
    }
  }

  void Finish() override {
    Write(std::vector<float>(padding_));
    file_.reset();
    WavEncoder::Finish();
  }

 private:
  std::string header_;
  size_t padding_ = 0;  // The samples of silence that fill the last block.
  std::vector<short> rounded_;
  std::optional<SoundFile> file_;
};

}  // namespace

std::unique_ptr<Encoder> MakePcmEncoder(const Stream& stream, size_t bytes_per_sample, std::string& out) {
  return std::make_unique<PcmEncoder>(stream, bytes_per_sample, out);
}

std::unique_ptr<Encoder> MakeAdpcmEncoder(const Stream& stream, std::string& out) {
  return std::make_unique<AdpcmEncoder>(stream, out);
}

}  // namespace assetc::builders::audio
