#include "builders/audio/sound_file.h"

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <string>

#include "builders/audio/metadata.h"

namespace assetc::builders::audio {

SoundFile::SoundFile(sdk::JobContext& context)
    : context_(&context), size_(static_cast<sf_count_t>(context.SourceSize())) {
  Open(SFM_READ);
  // Positions in Opus count at 48 kHz, but libsndfile would decode at the rate that the encoder was given.
  if (int rate = kOpusRate;
      (info_.format & SF_FORMAT_SUBMASK) == SF_FORMAT_OPUS && info_.samplerate != rate) {
    sf_command(handle_, SFC_SET_ORIGINAL_SAMPLERATE, &rate, sizeof rate);
    sf_command(handle_, SFC_GET_CURRENT_SF_INFO, &info_, sizeof info_);
  }
}

SoundFile::SoundFile(const SF_INFO& info, Sink sink) : sink_(std::move(sink)), info_(info) {
  Open(SFM_WRITE);
}

void SoundFile::Open(int mode) {
  SF_VIRTUAL_IO io{};
  io.get_filelen = [](void* self) { return static_cast<SoundFile*>(self)->size_; };
  io.tell = [](void* self) { return static_cast<SoundFile*>(self)->offset_; };
  io.seek = [](sf_count_t offset, int whence, void* self) {
    auto& file = *static_cast<SoundFile*>(self);
    if (whence != SEEK_SET) offset += whence == SEEK_CUR ? file.offset_ : file.size_;
    return file.offset_ = std::max<sf_count_t>(offset, 0);
  };
  io.read = [](void* to, sf_count_t count, void* self) {
    auto& file = *static_cast<SoundFile*>(self);
    if (file.context_ == nullptr) return sf_count_t{0};
    try {
      count = static_cast<sf_count_t>(file.context_->ReadSource(
          static_cast<uint64_t>(file.offset_), {static_cast<char*>(to), static_cast<size_t>(count)}));
    } catch (...) {
      count = 0;  // It must not pass through C. The context has kept it, and fails the job with it.
    }
    file.offset_ += count;
    return count;
  };
  io.write = [](const void* from, sf_count_t count, void* self) {
    auto& file = *static_cast<SoundFile*>(self);
    file.sink_(static_cast<uint64_t>(file.offset_),
               {static_cast<const char*>(from), static_cast<size_t>(count)});
    file.offset_ += count;
    file.size_ = std::max(file.size_, file.offset_);
    return count;
  };

  // libsndfile keeps the cause of a failed open in a global.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  handle_ = sf_open_virtual(&io, mode, &info_, this);
  if (handle_ == nullptr)
    throw std::runtime_error(std::string("the sound is damaged: ") + sf_strerror(nullptr));
}

}  // namespace assetc::builders::audio
