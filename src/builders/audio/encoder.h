// The writers of each audio format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "builders/audio/metadata.h"

namespace assetc::builders::audio {

// What an encoder will be given. The positions in `metadata` are at this rate.
struct Stream {
  uint32_t rate = 0;
  size_t channels = 0;
  uint64_t frames = 0;
  Metadata metadata;
  int32_t serial = 0;  // For Ogg.
};

// Appends to the string that it was made with, which the caller may empty between calls.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  // Interleaved frames.
  virtual void Write(std::span<const float> samples) = 0;
  virtual void Finish() = 0;
};

// These throw OutOfReach for a stream that the format cannot hold.
std::unique_ptr<Encoder> MakeVorbisEncoder(const Stream& stream, double quality, std::string& out);
std::unique_ptr<Encoder> MakeOpusEncoder(const Stream& stream, int64_t bits_per_second, std::string& out);
std::unique_ptr<Encoder> MakePcmEncoder(const Stream& stream, size_t bytes_per_sample, std::string& out);
std::unique_ptr<Encoder> MakeAdpcmEncoder(const Stream& stream, std::string& out);

// The versions of the libraries behind the Ogg encoders.
std::string OggEncoderVersions();

}  // namespace assetc::builders::audio
