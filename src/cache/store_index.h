// The store's hash table, in a mapped file, so that opening it costs the same at any size. It is only a hint:
// whatever it points at is checked when it is read, so no damage to it can give a wrong result.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory_hints.h"

namespace assetc::tool {

class StoreIndex {
 public:
  enum class Place : uint16_t { kEmpty, kLog, kOwnFile, kErased };

  struct Slot {
    Hash key;
    uint64_t offset;
    uint64_t size;  // As it lies.
    uint64_t checksum;
    uint32_t used;  // The `clock` of the last run that needed it.
    Place place;
    uint16_t compressed;

    bool Holds() const { return place == Place::kLog || place == Place::kOwnFile; }
  };

  struct Header {
    uint64_t format;
    uint64_t count;
    uint64_t own_file_bytes;
    uint64_t clock;
    int64_t touched_hour;
  };

  // Starts empty if the file is absent, damaged or of another version.
  explicit StoreIndex(std::string path);

  Header& GetHeader() const { return *reinterpret_cast<Header*>(mapping_.Data()); }
  std::span<Slot> Slots() const {
    return {reinterpret_cast<Slot*>(mapping_.Data() + sizeof(Header)),
            (FileSize() - sizeof(Header)) / sizeof(Slot)};
  }
  uint64_t FileSize() const { return mapping_.Bytes().size(); }

  // Null unless it holds the key. A pointer lasts until the next change.
  Slot* Find(const Hash& key) const;
  void Prefetch(const Hash& key) const {
    FetchSoon(&Slots()[key.low & (Slots().size() - 1)], 2 * sizeof(Slot));
  }
  void Put(const Slot& slot);
  void Reserve(uint64_t count);
  // Replaces the file with one that holds just these.
  void Rebuild(std::span<const Slot> slots, uint64_t room);

 private:
  Slot* Probe(const Hash& key) const;

  std::string path_;
  Mapping mapping_;
};

}  // namespace assetc::tool
