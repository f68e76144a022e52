// Reads sources. Within a run each has one hash, and bytes are handed out only if they have it.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "build/file_memo.h"
#include "project/sources.h"

namespace assetc::tool {

// An input changed under the build, which starts over. No std::exception, so that no builder catches it.
struct InputChanged {
  std::string file;
};

// An input cannot be read. That fails what needs it, and is not cached.
class Unreadable : public Error {
 public:
  using Error::Error;
};

// A file's bytes, followed by sdk::kReadPadding zeros.
class Loaded {
 public:
  Loaded() = default;
  // Throws InputChanged unless the file has this size.
  Loaded(const File& file, uint64_t size);
  explicit operator bool() const { return data_ != nullptr; }
  std::string_view Bytes() const { return {data_.get(), size_}; }

 private:
  std::unique_ptr<char[]> data_;
  size_t size_ = 0;
};

inline constexpr size_t kHeadBytes = size_t{64} << 10;

class SourceReader {
 public:
  SourceReader(const Sources& sources, FileMemo& memo, ThreadPool& pool);

  // Reads the file if its hash is not known. `loaded` then gets its bytes, if they are few.
  Hash HashOf(uint32_t source, Loaded* loaded = nullptr);
  Loaded Load(uint32_t source);
  // In bounded memory. It may throw after the last piece.
  void Stream(uint32_t source, const ByteSink& sink);
  // The first kHeadBytes of a larger file.
  std::string Head(uint32_t source);
  // Lets Stream use these bytes instead of opening the file again, while there is room.
  void Hold(uint32_t source, std::string_view bytes);
  // A hint that these are about to be streamed.
  void Prefetch(std::span<const uint32_t> sources) const;
  // For a source that has been given a new stamp.
  void Forget(uint32_t source);
  // Whether it differs from what the last run saw.
  bool Changed(uint32_t source) const { return states_[source].changed; }

 private:
  struct State {
    Hash hash;
    std::atomic<const char*> held{nullptr};  // Another source's builder may be reading this one.
    std::atomic<bool> known{false};
    bool changed = true;
  };

  File Open(uint32_t source) const;
  void Settle(uint32_t source, const Hash& hash);

  const Sources& sources_;
  FileMemo& memo_;
  std::vector<File> roots_;
  std::vector<State> states_;
  std::array<std::mutex, 64> mutexes_;  // Neighbouring sources share one, since one thread reads them.
  Arena held_;
  std::atomic<size_t> held_bytes_{0};
};

}  // namespace assetc::tool
