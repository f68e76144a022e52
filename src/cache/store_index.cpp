#include "cache/store_index.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace assetc::tool {
namespace {

constexpr uint64_t kIndexFormat = 0x3278646e49737341;  // "AssIndx2"
constexpr uint64_t kLeastSlots = 256;

}  // namespace

StoreIndex::StoreIndex(std::string path) : path_(std::move(path)) {
  mapping_ = Mapping(File::OpenToUpdate(path_), Mapping::Access::kWrite);
  if (FileSize() < sizeof(Header) + kLeastSlots * sizeof(Slot) || GetHeader().format != kIndexFormat ||
      !std::has_single_bit(Slots().size()) || GetHeader().count > Slots().size()) {
    mapping_ = {};
    Rebuild({}, 0);
  }
}

// Null only where damage has left no empty slot.
StoreIndex::Slot* StoreIndex::Probe(const Hash& key) const {
  const std::span<Slot> slots = Slots();
  for (uint64_t step = 0; step < slots.size(); ++step) {
    Slot& slot = slots[(key.low + step) & (slots.size() - 1)];
    if (slot.place == Place::kEmpty || slot.key == key) return &slot;
  }
  return nullptr;
}

StoreIndex::Slot* StoreIndex::Find(const Hash& key) const {
  Slot* slot = Probe(key);
  return slot != nullptr && slot->Holds() ? slot : nullptr;
}

void StoreIndex::Put(const Slot& slot) {
  Reserve(GetHeader().count + 1);
  Slot* target = Probe(slot.key);
  if (target == nullptr) {
    Rebuild({}, 0);
    target = Probe(slot.key);
  }
  if (target->place == Place::kEmpty) ++GetHeader().count;
  *target = slot;
}

void StoreIndex::Reserve(uint64_t count) {
  if (count * 5 <= Slots().size() * 4) return;
  std::vector<Slot> held;
  std::ranges::copy_if(Slots(), std::back_inserter(held), &Slot::Holds);
  Rebuild(held, count);
}

void StoreIndex::Rebuild(std::span<const Slot> slots, uint64_t room) {
  Header header = FileSize() > 0 ? GetHeader() : Header{kIndexFormat, 0, 0, 0, 0};
  header.count = slots.size();
  const uint64_t capacity = std::bit_ceil(std::max(kLeastSlots, std::max(room, header.count) * 5 / 4 + 2));
  // The zeros are really written. In a sparse file, a full disk would show as a SIGBUS.
  AtomicFile file(path_);
  file.Write(BytesOf(header));
  const std::string zeros(std::min<uint64_t>(capacity, 8192) * sizeof(Slot), '\0');
  for (uint64_t size = 0; size < capacity * sizeof(Slot); size += zeros.size()) file.Write(zeros);
  file.Commit();
  mapping_ = Mapping(File::OpenToUpdate(path_), Mapping::Access::kWrite);
  for (const Slot& slot : slots) *Probe(slot.key) = slot;
}

}  // namespace assetc::tool
