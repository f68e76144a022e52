// The two ways for products to reach the store.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/frame.h"
#include "cache/store.h"

namespace assetc::tool {

// One thread's entries and small products, which reach the store together: on Commit, or once they are many.
// Get does not see them before that.
class StoreBatch : public Entries {
 public:
  // With `all_new`, the caller knows that Get would find nothing.
  explicit StoreBatch(Store& store, bool all_new = false) : store_(store), all_new_(all_new) {}
  StoreBatch(const StoreBatch&) = delete;
  StoreBatch& operator=(const StoreBatch&) = delete;
  // Commits what it can, so that an interrupt loses no finished work.
  ~StoreBatch() override;

  bool Get(const Hash& key, std::string& bytes) override { return !all_new_ && store_.Get(key, bytes); }
  void Put(const Hash& key, std::string_view bytes) override;
  // Not compressed: for what a light builder makes, that would cost as much as making it.
  Content PutContent(std::string_view bytes);
  void Commit();

 private:
  Store& store_;
  bool all_new_;
  std::vector<StoreIndex::Slot> slots_;
  std::string bytes_;
};

// Streams one product into the store in bounded memory, and compresses it. Textures for a GPU shrink several
// times over.
class ContentWriter {
 public:
  // A small product that is no larger than its source is dense already, and is left as it is.
  explicit ContentWriter(Store& store, uint64_t source_size = 0);
  ContentWriter(const ContentWriter&) = delete;
  ContentWriter& operator=(const ContentWriter&) = delete;

  void Write(std::string_view bytes);
  Content Finish();

 private:
  void Keep(std::string_view compressed);

  Store& store_;
  const uint64_t plain_size_;  // Up to this it is not compressed.
  uint64_t size_ = 0;
  std::string held_;  // All that was written, while that is little.
  std::optional<StreamHasher> hasher_;
  std::optional<FrameEncoder> encoder_;
  uint64_t stored_ = 0;
  std::string frame_;  // While it is small enough for the log.
  std::optional<AtomicFile> file_;
};

}  // namespace assetc::tool
