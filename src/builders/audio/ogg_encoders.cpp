// Vorbis and Opus. libsndfile writes both too, but with a random serial number and no loop comments.
#include <fmt/core.h>
#include <opusenc.h>
#include <vorbis/vorbisenc.h>

#include <algorithm>

#include "builders/audio/encoder.h"
#include "builders/common/out_of_reach.h"

namespace assetc::builders::audio {
namespace {

std::vector<std::string> OggComments(const Stream& stream) {
  const Metadata& metadata = stream.metadata;
  std::vector<std::string> comments;
  for (const Loop& loop : metadata.loops) {
    if (metadata.loops.size() > 1 || loop.direction != 0) {
      throw OutOfReach("Ogg holds one forward loop, and it has other loops; the WAV formats keep them");
    }
    comments.push_back(fmt::format("LOOPSTART={}", loop.start));
    comments.push_back(fmt::format("LOOPLENGTH={}", loop.end - loop.start));
    if (loop.plays > 0) comments.push_back(fmt::format("LOOPCOUNT={}", loop.plays));
  }
  if (metadata.root_note != kMiddleC) comments.push_back(fmt::format("ROOTNOTE={}", metadata.root_note));
  for (size_t i = 0; i < metadata.markers.size(); ++i) {
    const Marker& marker = metadata.markers[i];
    const uint64_t ms = (marker.frame * 1000 + stream.rate / 2) / stream.rate;
    comments.push_back(fmt::format("CHAPTER{:03}={:02}:{:02}:{:02}.{:03}", i, ms / 3'600'000,
                                   ms / 60'000 % 60, ms / 1000 % 60, ms % 1000));
    if (!marker.name.empty()) comments.push_back(fmt::format("CHAPTER{:03}NAME={}", i, marker.name));
  }
  for (const auto& [name, value] : metadata.tags) comments.push_back(fmt::format("{}={}", name, value));
  return comments;
}

void AppendOggBytes(std::string& out, const unsigned char* bytes, long size) {
  out.append(reinterpret_cast<const char*>(bytes), static_cast<size_t>(size));
}

// libvorbis's structs. Each may be cleared while it is still all zeros.
struct VorbisState {
  VorbisState() { vorbis_info_init(&info); }
  VorbisState(const VorbisState&) = delete;
  VorbisState& operator=(const VorbisState&) = delete;
  ~VorbisState() {
    ogg_stream_clear(&ogg);
    vorbis_block_clear(&block);
    vorbis_dsp_clear(&dsp);
    vorbis_comment_clear(&comments);
    vorbis_info_clear(&info);
  }

  vorbis_info info{};
  vorbis_comment comments{};
  vorbis_dsp_state dsp{};
  vorbis_block block{};
  ogg_stream_state ogg{};
};

class VorbisEncoder : public Encoder {
 public:
  VorbisEncoder(const Stream& stream, double quality, std::string& out)
      : channels_(stream.channels), out_(out) {
    for (const std::string& comment : OggComments(stream))
      vorbis_comment_add(&state_.comments, comment.c_str());
    if (vorbis_encode_init_vbr(&state_.info, static_cast<long>(channels_), stream.rate,
                               static_cast<float>(quality / 10)) != 0) {
      throw OutOfReach(fmt::format("Vorbis has no mode for {} channels at {} Hz", channels_, stream.rate));
    }
    vorbis_analysis_init(&state_.dsp, &state_.info);
    vorbis_block_init(&state_.dsp, &state_.block);
    ogg_stream_init(&state_.ogg, stream.serial);

    ogg_packet headers[3];
    vorbis_analysis_headerout(&state_.dsp, &state_.comments, &headers[0], &headers[1], &headers[2]);
    for (ogg_packet& header : headers) ogg_stream_packetin(&state_.ogg, &header);
    AppendPages(ogg_stream_flush);  // The audio has to start on a page of its own.
  }

  void Write(std::span<const float> samples) override {
    // libvorbis moves all that it has buffered after each block, so small pieces are faster.
    constexpr size_t kPieceFrames = 1024;
    while (!samples.empty()) {
      const size_t frames = std::min(samples.size() / channels_, kPieceFrames);
      float** planes = vorbis_analysis_buffer(&state_.dsp, static_cast<int>(frames));
      for (size_t channel = 0; channel < channels_; ++channel) {
        for (size_t frame = 0; frame < frames; ++frame) {
          planes[channel][frame] = samples[frame * channels_ + channel];
        }
      }
      Encode(frames);
      samples = samples.subspan(frames * channels_);
    }
  }

  void Finish() override {
    Encode(0);
    AppendPages(ogg_stream_flush);
  }

 private:
  void Encode(size_t frames) {
    vorbis_analysis_wrote(&state_.dsp, static_cast<int>(frames));
    while (vorbis_analysis_blockout(&state_.dsp, &state_.block) == 1) {
      ogg_packet packet;
      if (vorbis_analysis(&state_.block, &packet) != 0) throw std::runtime_error("cannot encode Vorbis");
      ogg_stream_packetin(&state_.ogg, &packet);
      AppendPages(ogg_stream_pageout);
    }
  }

  void AppendPages(int (*next_page)(ogg_stream_state*, ogg_page*)) {
    for (ogg_page page; next_page(&state_.ogg, &page) != 0;) {
      AppendOggBytes(out_, page.header, page.header_len);
      AppendOggBytes(out_, page.body, page.body_len);
    }
  }

  size_t channels_;
  std::string& out_;
  VorbisState state_;
};

class OggOpusEncoder : public Encoder {
 public:
  OggOpusEncoder(const Stream& stream, int64_t bits_per_second, std::string& out)
      : channels_(stream.channels), out_(out) {
    const std::unique_ptr<OggOpusComments, decltype(&ope_comments_destroy)> comments(ope_comments_create(),
                                                                                     ope_comments_destroy);
    for (const std::string& comment : OggComments(stream)) {
      Check(ope_comments_add_string(comments.get(), comment.c_str()));
    }
    int error = OPE_OK;
    const int family = channels_ > 2 ? 1 : 0;
    encoder_.reset(
        ope_encoder_create_pull(comments.get(), kOpusRate, static_cast<int>(channels_), family, &error));
    Check(error);
    Check(ope_encoder_ctl(encoder_.get(), OPE_SET_SERIALNO_REQUEST, stream.serial));
    Check(ope_encoder_ctl(encoder_.get(), OPE_SET_COMMENT_PADDING_REQUEST, 0));
    Check(
        ope_encoder_ctl(encoder_.get(), OPUS_SET_BITRATE_REQUEST, static_cast<opus_int32>(bits_per_second)));
  }

  void Write(std::span<const float> samples) override {
    Check(ope_encoder_write_float(encoder_.get(), samples.data(),
                                  static_cast<int>(samples.size() / channels_)));
    AppendPages();
  }

  void Finish() override {
    Check(ope_encoder_drain(encoder_.get()));
    AppendPages();
  }

 private:
  static void Check(int error) {
    if (error != OPE_OK) throw std::runtime_error(fmt::format("cannot encode Opus: {}", ope_strerror(error)));
  }

  void AppendPages() {
    unsigned char* page = nullptr;
    opus_int32 size = 0;
    while (ope_encoder_get_page(encoder_.get(), &page, &size, 0) == 1) AppendOggBytes(out_, page, size);
  }

  size_t channels_;
  std::string& out_;
  std::unique_ptr<OggOpusEnc, decltype(&ope_encoder_destroy)> encoder_{nullptr, ope_encoder_destroy};
};

}  // namespace

std::unique_ptr<Encoder> MakeVorbisEncoder(const Stream& stream, double quality, std::string& out) {
  return std::make_unique<VorbisEncoder>(stream, quality, out);
}

std::unique_ptr<Encoder> MakeOpusEncoder(const Stream& stream, int64_t bits_per_second, std::string& out) {
  return std::make_unique<OggOpusEncoder>(stream, bits_per_second, out);
}

std::string OggEncoderVersions() {
  return fmt::format("{}, {}, {}", vorbis_version_string(), opus_get_version_string(),
                     ope_get_version_string());
}

}  // namespace assetc::builders::audio
