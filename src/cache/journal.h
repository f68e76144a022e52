// What the last runs knew, as values by key in one mapped file. A run appends only what it changed, and
// rewrites the file once much of it is dead. What is damaged, or of another version, is dropped on opening.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/file.h"
#include "base/flat_index.h"
#include "base/hash.h"
#include "base/thread_pool.h"

namespace assetc::tool {

class Journal {
 public:
  Journal(std::string path, uint64_t version, ThreadPool& pool);

  // Values are aligned to 8 bytes and last as long as the journal. Threads may work at once on different
  // keys. Find sees what the file held, gives an empty view for an absent key, and keeps the value alive.
  std::string_view Find(const Hash& key);
  // The value is `head` and then `tail`, each a multiple of 8 bytes.
  std::string_view Put(const Hash& key, std::string_view head, std::string_view tail = {});

  // The values from the file that Find gave and Put has not replaced.
  void ForEachAlive(const ByteSink& visit) const;

  // Only a `complete` run has asked for all that is alive, so only that may drop the rest. Calls after the
  // first only append.
  void Save(bool complete);

 private:
  struct Item;

  uint32_t Row(const Hash& key) const;
  void WriteBatches(const std::vector<const Item*>& items, const ByteSink& sink) const;

  std::string path_;
  uint64_t version_;
  Mapping mapping_;
  uint64_t intact_size_ = 0;
  std::vector<const Item*> items_;  // Newest first.
  std::vector<bool> newest_;        // Of the items with its key.
  std::vector<uint8_t> alive_;
  FlatIndex index_;

  Arena arena_;
  Lanes<std::vector<const Item*>> added_;  // Each thread puts its keys in order.
  bool saved_ = false;
};

}  // namespace assetc::tool
