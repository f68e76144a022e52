// libsndfile, reading a job's source or writing to a function.
#pragma once

#include <assetc/builder.h>
#include <sndfile.h>

#include <cstdint>
#include <functional>
#include <string_view>

namespace assetc::builders::audio {

class SoundFile {
 public:
  using Sink = std::function<void(uint64_t offset, std::string_view bytes)>;

  // For reading. Throws if libsndfile refuses the source.
  explicit SoundFile(sdk::JobContext& context);
  // For writing. The sink is called from C, so it must not throw.
  SoundFile(const SF_INFO& info, Sink sink);
  SoundFile(const SoundFile&) = delete;
  SoundFile& operator=(const SoundFile&) = delete;
  ~SoundFile() { sf_close(handle_); }

  SNDFILE* Handle() const { return handle_; }
  const SF_INFO& Info() const { return info_; }

 private:
  void Open(int mode);

  sdk::JobContext* context_ = nullptr;
  Sink sink_;
  sf_count_t size_ = 0;
  sf_count_t offset_ = 0;
  SF_INFO info_{};
  SNDFILE* handle_ = nullptr;
};

}  // namespace assetc::builders::audio
