// The local store: entries by key and products by content. Small ones share an append-only log, and each
// large product has a file. Every read is checked, and what is damaged counts as absent. Any thread may call
// it.
#pragma once

#include <atomic>
#include <optional>
#include <shared_mutex>
#include <span>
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

  bool Get(const Hash& key, std::string& bytes) override;
  void Put(const Hash& key, std::string_view bytes) override;

  // Whether it is listed, which counts as a use. Only reading shows damage.
  bool Touch(const Hash& key);
  // True about once an hour. A run that is told so should Touch all that it relies on and did not need to
  // read.
  bool TakeTurnToTouch();
  // False if it is absent or, perhaps after some pieces, turns out damaged.
  bool ReadContent(const Content& content, const ByteSink& sink);
  // A hint that these are about to be read.
  void Prefetch(std::span<const Content> contents);
  bool Holds(const Content& content) { return Touch(KeyOf(content)); }
  // A file with no name, on the store's disk.
  File ScratchFile() const;

  bool Empty();
  void Expect(uint64_t entries);

  // Makes reading many products quicker. No other call may be under way.
  void PrepareToRead();

  uint64_t Bytes();
  Usage Measure();
  // Drops the least recently used entries until the rest fit, and all that no entry points at.
  void Shrink(uint64_t bytes);

 private:
  friend class ContentWriter;
  friend class StoreBatch;
  using Slot = StoreIndex::Slot;

  // Up to this size a read costs more in its system call than in its bytes. Larger ones would only fill the
  // mapping.
  static constexpr size_t kMaxMappedProduct = size_t{4} << 10;

  // With the size, so that a record from elsewhere cannot give a product another one.
  static Hash KeyOf(const Content& content) { return {content.hash.low, content.hash.high ^ content.size}; }
  static Slot SlotFor(const Hash& key, std::string_view bytes);
  // Adds these to the log, but for those that it has. `bytes` has theirs, end to end.
  void Append(std::span<Slot> slots, std::string_view bytes);
  std::string NewFilePath() const { return folder_ + "/product"; }
  void Adopt(const Content& content, AtomicFile& file, uint64_t size, bool compressed);

  std::string PathOf(const Hash& key) const { return folder_ + "/objects/" + key.Hex(); }
  std::optional<Slot> Use(const Hash& key);
  std::optional<Slot> UseLocked(const Hash& key);
  bool ReadLogged(const Slot& slot, std::string& bytes);
  bool ReadStored(const Slot& slot, const ByteSink& sink);
  void Erase(const Hash& key);
  void RewriteLog(std::span<Slot> slots);

  std::string folder_;
  std::shared_mutex mutex_;
  StoreIndex index_;
  File log_;
  Mapping mapped_log_;
  std::atomic<uint64_t> log_size_;  // With the room that writes under way have taken.
  uint32_t clock_;
};

}  // namespace assetc::tool
