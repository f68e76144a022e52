#include "cache/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>

#include "base/error.h"
#include "cache/frame.h"

namespace assetc::tool {
namespace {

using Place = StoreIndex::Place;

}  // namespace

Store::Store(std::string folder)
    : folder_(std::move(folder)),
      index_(folder_ + "/index"),
      log_(File::OpenToUpdate(folder_ + "/log")),
      log_size_(log_.GetStamp().size),
      clock_(static_cast<uint32_t>(++index_.GetHeader().clock)) {}

Store::Slot Store::SlotFor(const Hash& key, std::string_view bytes) {
  return {key, 0, bytes.size(), HashShort(bytes) ^ key.high, 0, Place::kLog, 0};
}

std::optional<Store::Slot> Store::UseLocked(const Hash& key) {
  Slot* slot = index_.Find(key);
  if (slot == nullptr) return std::nullopt;
  const std::atomic_ref used(slot->used);
  if (used.load(std::memory_order_relaxed) != clock_) used.store(clock_, std::memory_order_relaxed);
  return Slot{key, slot->offset, slot->size, slot->checksum, clock_, slot->place, slot->compressed};
}

std::optional<Store::Slot> Store::Use(const Hash& key) {
  const std::shared_lock lock(mutex_);
  return UseLocked(key);
}

bool Store::Touch(const Hash& key) { return Use(key).has_value(); }

bool Store::TakeTurnToTouch() {
  constexpr int64_t kHourNs = int64_t{3600} * 1'000'000'000;
  const int64_t hour = WallClockNs() / kHourNs;
  const std::lock_guard lock(mutex_);
  return std::exchange(index_.GetHeader().touched_hour, hour) != hour;
}

void Store::Erase(const Hash& key) {
  const std::lock_guard lock(mutex_);
  if (Slot* slot = index_.Find(key)) slot->place = Place::kErased;
}

bool Store::ReadLogged(const Slot& slot, std::string& bytes) {
  const uint64_t end = log_size_;
  if (slot.place != Place::kLog || slot.offset > end || slot.size > end - slot.offset) return false;
  bytes.resize(slot.size);
  bytes.resize(log_.ReadAt(slot.offset, bytes.data(), bytes.size()));
  return SlotFor(slot.key, bytes).checksum == slot.checksum;
}

bool Store::Get(const Hash& key, std::string& bytes) {
  const std::optional<Slot> slot = Use(key);
  if (!slot) return false;
  if (ReadLogged(*slot, bytes)) return true;
  Erase(key);
  return false;
}

void Store::Put(const Hash& key, std::string_view bytes) {
  Slot slot = SlotFor(key, bytes);
  Append({&slot, 1}, bytes);
}

// The bytes are written before they are listed, so a kill leaves at most some that nothing points at.
void Store::Append(std::span<Slot> slots, std::string_view bytes) {
  if (slots.empty()) return;
  std::string fewer;
  size_t kept = 0;
  uint64_t size = 0;
  {
    const std::shared_lock lock(mutex_);
    for (const Slot& slot : slots) index_.Prefetch(slot.key);
    for (size_t i = 0, at = 0; i < slots.size(); at += slots[i++].size) {
      if (const std::optional<Slot> same = UseLocked(slots[i].key);
          same && same->checksum == slots[i].checksum) {
        if (kept == i) fewer = bytes.substr(0, at);
        continue;
      }
      if (kept < i) fewer += bytes.substr(at, slots[i].size);
      slots[kept] = slots[i];
      slots[kept++].offset = std::exchange(size, size + slots[i].size);
    }
  }
  if (kept == 0) return;
  const uint64_t start = log_size_.fetch_add(size);
  log_.WriteAt(start, kept < slots.size() ? fewer : bytes);
  const std::lock_guard lock(mutex_);
  for (Slot& slot : slots.first(kept)) {
    slot.offset += start;
    slot.used = clock_;
    index_.Put(slot);
  }
}

void Store::Adopt(const Content& content, AtomicFile& file, uint64_t size, bool compressed) {
  const Hash key = KeyOf(content);
  // Under the lock, or a writer of the same product in the other form could come between file and slot.
  const std::lock_guard lock(mutex_);
  file.CommitAs(PathOf(key));
  const Slot* known = index_.Find(key);
  if (known == nullptr || known->place != Place::kOwnFile) index_.GetHeader().own_file_bytes += size;
  index_.Put({key, 0, size, 0, clock_, Place::kOwnFile, uint16_t{compressed}});
}

// The bytes as they lie. Those of a file are not checked.
bool Store::ReadStored(const Slot& slot, const ByteSink& sink) {
  if (slot.place == Place::kLog) {
    std::string bytes;
    if (!ReadLogged(slot, bytes)) return false;
    sink(bytes);
    return true;
  }
  const std::optional<File> file = File::TryOpenToRead(PathOf(slot.key));
  if (!file || file->GetStamp().size != slot.size) return false;
  file->ReadInto(sink);
  return true;
}

bool Store::ReadContent(const Content& content, const ByteSink& sink) {
  const std::optional<Slot> slot = Use(KeyOf(content));
  if (!slot) return false;
  const std::string_view log = mapped_log_.Bytes();
  if (slot->offset < log.size() && content.size <= kMaxMappedProduct) {
    const std::string_view lying = log.substr(slot->offset, content.size);
    if (HashBytes(lying) == content.hash) {
      sink(lying);
      return true;
    }
  }
  StreamHasher hasher;
  const ByteSink hashing_sink = [&](std::string_view piece) {
    hasher.Update(piece);
    sink(piece);
  };
  bool whole = false;
  if (slot->compressed != 0) {
    FrameDecoder decoder(content.size, hashing_sink);
    whole = ReadStored(*slot, [&](std::string_view piece) { decoder.Write(piece); }) && decoder.Whole();
  } else {
    whole = slot->size == content.size && ReadStored(*slot, hashing_sink);
  }
  if (whole && hasher.Finish() == content.hash) return true;
  Erase(slot->key);
  return false;
}

void Store::Prefetch(std::span<const Content> contents) {
  const std::string_view log = mapped_log_.Bytes();
  const std::shared_lock lock(mutex_);
  for (const Content& content : contents) index_.Prefetch(KeyOf(content));
  for (const Content& content : contents) {
    const Slot* slot = content.size <= kMaxMappedProduct ? index_.Find(KeyOf(content)) : nullptr;
    if (slot != nullptr && slot->offset < log.size())
      FetchSoon(&log[slot->offset], std::min(content.size, log.size() - slot->offset));
  }
}

File Store::ScratchFile() const {
  std::string path = folder_ + "/XXXXXX.tmp";
  const int descriptor = mkostemps(path.data(), 4, O_CLOEXEC);
  if (descriptor < 0) throw SystemError("write", path);
  unlink(path.c_str());
  return {descriptor, path};
}

bool Store::Empty() {
  const std::shared_lock lock(mutex_);
  return index_.GetHeader().count == 0;
}

void Store::Expect(uint64_t entries) {
  const std::lock_guard lock(mutex_);
  index_.Reserve(entries);
}

void Store::PrepareToRead() { mapped_log_ = Mapping(log_, Mapping::Access::kRead); }

uint64_t Store::Bytes() {
  const std::lock_guard lock(mutex_);
  return index_.FileSize() + log_size_ + index_.GetHeader().own_file_bytes;
}

Store::Usage Store::Measure() {
  const std::lock_guard lock(mutex_);
  Usage usage{static_cast<uint64_t>(std::ranges::count_if(index_.Slots(), &Slot::Holds)),
              index_.FileSize() + log_size_};
  for (const std::string& name : ListFolder(folder_ + "/objects")) {
    usage.bytes += StampOf(folder_ + "/objects/" + name).value_or(Stamp()).size;
  }
  return usage;
}

void Store::Shrink(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  std::vector<Slot> slots;
  std::ranges::copy_if(index_.Slots(), std::back_inserter(slots), [&](const Slot& slot) {
    return slot.place == Place::kOwnFile ||
           (slot.place == Place::kLog && slot.offset <= log_size_ && slot.size <= log_size_ - slot.offset);
  });
  // Within one run's entries, the order of the log keeps a result beside its products.
  std::ranges::sort(slots, [](const Slot& a, const Slot& b) {
    return a.used != b.used ? a.used > b.used : a.offset < b.offset;
  });

  uint64_t logged_bytes = 0;
  uint64_t own_file_bytes = 0;
  std::set<std::string> own_files;
  std::vector<Slot> kept;
  for (const Slot& slot : slots) {
    const uint64_t cost = slot.size + 3 * sizeof(Slot);
    if (slot.size > bytes || cost > bytes) {
      if (slot.used == slots.front().used) continue;
      break;
    }
    bytes -= cost;
    if (slot.place == Place::kOwnFile) own_files.insert(slot.key.Hex());
    (slot.place == Place::kOwnFile ? own_file_bytes : logged_bytes) += slot.size;
    kept.push_back(slot);
  }
  if (logged_bytes != log_size_) RewriteLog(kept);
  index_.GetHeader().own_file_bytes = own_file_bytes;
  index_.Rebuild(kept, 0);
  for (const std::string& name : ListFolder(folder_ + "/objects")) {
    if (!own_files.contains(name)) RemoveTree(folder_ + "/objects/" + name);
  }
}

// With only these entries, which get their new offsets.
void Store::RewriteLog(std::span<Slot> slots) {
  mapped_log_ = {};
  const Mapping old(log_, Mapping::Access::kRead);
  AtomicFile log(log_.Path());
  uint64_t size = 0;
  for (Slot& slot : slots) {
    if (slot.place != Place::kLog) continue;
    ThrowIfInterrupted();
    const std::string_view entry = old.Bytes().substr(std::min(slot.offset, old.Bytes().size()), slot.size);
    log.Write(entry);
    slot.offset = std::exchange(size, size + entry.size());
  }
  log.Commit();
  log_ = File::OpenToUpdate(log_.Path());
  log_size_ = size;
}

}  // namespace assetc::tool
