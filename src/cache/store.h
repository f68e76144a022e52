// The local store: entries by key and products by content. Small ones share an append-only log, and each
// large product has a file. Every read is checked, and what is damaged counts as absent. Any thread may call
// it.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "cache/results.h"
#include "cache/store_index.h"

namespace assetc::tool {

class Store : public Entries {
 public:
  struct Usage {
    uint64_t entries = 0;
    uint64_t bytes = 0;
  };

  // The caller holds the cache's lock.
  explicit Store(std::string folder);
  ~Store() override;

  bool Get(const Hash& key, std::string& bytes) override;
  void Put(const Hash& key, std::string_view bytes) override;

  // Whether it is listed, which counts as a use. Only reading shows damage.
  bool Touch(const Hash& key);
  // True about once an hour. A run that is told so should Touch all that it relies on and did not need to
  // read.
  bool TakeTurnToTouch();
  Content PutContent(std::string_view bytes);
  // False if it is absent or, perhaps after some pieces, turns out damaged.
  bool ReadContent(const Content& content, const ByteSink& sink);
  // Whether it is listed with this size.
  bool Holds(const Content& content);
  // A file with no name, on the store's disk.
  File ScratchFile() const;

  void Expect(uint64_t entries);
  // After this, a kill loses nothing that was put.
  void Flush();

  // Flushes, and makes reading many products quicker. No other call may be under way.
  void PrepareToRead();

  uint64_t Bytes();
  Usage Measure();
  // Drops the least recently used entries until the rest fit, and all that no entry points at.
  void Shrink(uint64_t bytes);

 private:
  friend class ContentWriter;

  std::string PathOf(const Hash& key) const { return folder_ + "/objects/" + key.Hex(); }
  std::optional<StoreIndex::Slot> Use(const Hash& key);
  void Erase(const Hash& key);
  void FlushLocked();

  std::string folder_;
  std::mutex mutex_;
  StoreIndex index_;
  File log_;
  Mapping mapped_log_;
  uint64_t flushed_;
  std::string pending_;
  uint32_t clock_;
};

// Streams one product into the store in bounded memory.
class ContentWriter {
 public:
  explicit ContentWriter(Store& store) : store_(store) {}
  void Write(std::string_view bytes);
  Content Finish();

 private:
  Store& store_;
  std::string held_;
  std::optional<AtomicFile> file_;
  std::optional<StreamHasher> hasher_;
  uint64_t size_ = 0;
};

}  // namespace assetc::tool
