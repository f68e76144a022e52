#include "cache/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/error.h"

namespace assetc::tool {
namespace {

using Place = StoreIndex::Place;
using Slot = StoreIndex::Slot;

constexpr size_t kMaxLoggedProduct = size_t{256} << 10;
// Up to this size a read costs more in its system call than in its bytes. Larger ones would only fill the
// mapping.
constexpr size_t kMaxMappedProduct = size_t{4} << 10;
constexpr size_t kLogBufferBytes = size_t{512} << 10;

uint64_t EntryChecksum(const Hash& key, std::string_view bytes) { return HashShort(bytes) ^ key.high; }

}  // namespace

Store::Store(std::string folder)
    : folder_(std::move(folder)),
      index_(folder_ + "/index"),
      log_(File::OpenToUpdate(folder_ + "/log")),
      flushed_(log_.GetStamp().size),
      clock_(static_cast<uint32_t>(++index_.GetHeader().clock)) {
  if (std::exchange(index_.GetHeader().log_size, flushed_) <= flushed_) return;
  // A run was killed before it wrote all that it had listed.
  for (Slot& slot : index_.Slots()) {
    if (slot.place == Place::kLog && slot.offset + slot.size > flushed_) slot.place = Place::kErased;
  }
}

// If this fails, the next run finds the log short and drops those entries.
Store::~Store() {
  Optionally([&] { Flush(); });
}

std::optional<Slot> Store::Use(const Hash& key) {
  const std::lock_guard lock(mutex_);
  Slot* slot = index_.Find(key);
  if (slot == nullptr) return std::nullopt;
  if (slot->used != clock_) slot->used = clock_;
  return *slot;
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

bool Store::Get(const Hash& key, std::string& bytes) {
  std::unique_lock lock(mutex_);
  Slot* found = index_.Find(key);
  if (found == nullptr || found->place != Place::kLog) return false;
  if (found->used != clock_) found->used = clock_;
  const Slot slot = *found;
  if (slot.offset >= flushed_) {
    bytes.assign(pending_, std::min(slot.offset - flushed_, pending_.size()), slot.size);
    lock.unlock();
  } else {
    const uint64_t size = std::min(slot.size, flushed_ - slot.offset);
    lock.unlock();
    bytes.resize(size);
    bytes.resize(log_.ReadAt(slot.offset, bytes.data(), size));
  }
  if (EntryChecksum(key, bytes) == slot.checksum) return true;
  Erase(key);
  return false;
}

void Store::Put(const Hash& key, std::string_view bytes) {
  const uint64_t checksum = EntryChecksum(key, bytes);
  const std::lock_guard lock(mutex_);
  if (Slot* same = index_.Find(key); same != nullptr && same->checksum == checksum) {
    same->used = clock_;
    return;
  }
  const uint64_t offset = flushed_ + pending_.size();
  pending_.append(bytes);
  index_.GetHeader().log_size = offset + bytes.size();
  index_.Put({key, offset, bytes.size(), checksum, clock_, Place::kLog});
  if (pending_.size() >= kLogBufferBytes) FlushLocked();
}

Content Store::PutContent(std::string_view bytes) {
  if (bytes.size() > kMaxLoggedProduct) {
    ContentWriter writer(*this);
    writer.Write(bytes);
    return writer.Finish();
  }
  const Content content{HashBytes(bytes), bytes.size(), Content::Place::kStore};
  Put(content.hash, bytes);
  return content;
}

bool Store::ReadContent(const Content& content, const ByteSink& sink) {
  if (content.size <= kMaxLoggedProduct) {
    const std::string_view log = mapped_log_.Bytes();
    if (const std::optional<Slot> slot = Use(content.hash);
        slot && slot->offset < log.size() && content.size <= kMaxMappedProduct) {
      if (const std::string_view lying = log.substr(slot->offset, content.size);
          HashBytes(lying) == content.hash) {
        sink(lying);
        return true;
      }
    }
    std::string bytes;
    if (!Get(content.hash, bytes)) return false;
    sink(bytes);
    return true;
  }
  const std::optional<File> file =
      Use(content.hash) ? File::TryOpenToRead(PathOf(content.hash)) : std::nullopt;
  if (file && file->GetStamp().size == content.size) {
    StreamHasher hasher;
    file->ReadInto([&](std::string_view piece) {
      hasher.Update(piece);
      sink(piece);
    });
    if (hasher.Finish() == content.hash) return true;
  }
  Erase(content.hash);
  return false;
}

bool Store::Holds(const Content& content) {
  const std::optional<Slot> slot = Use(content.hash);
  return slot && slot->size == content.size;
}

File Store::ScratchFile() const {
  std::string path = folder_ + "/XXXXXX.tmp";
  const int descriptor = mkostemps(path.data(), 4, O_CLOEXEC);
  if (descriptor < 0) throw SystemError("write", path);
  unlink(path.c_str());
  return {descriptor, path};
}

void Store::Expect(uint64_t entries) {
  const std::lock_guard lock(mutex_);
  index_.Reserve(entries);
}

void Store::Flush() {
  const std::lock_guard lock(mutex_);
  FlushLocked();
}

void Store::PrepareToRead() {
  Flush();
  mapped_log_ = Mapping(log_, Mapping::Access::kRead);
}

void Store::FlushLocked() {
  log_.WriteAt(flushed_, pending_);
  flushed_ += pending_.size();
  pending_.clear();
}

uint64_t Store::Bytes() {
  const std::lock_guard lock(mutex_);
  return index_.FileSize() + index_.GetHeader().log_size + index_.GetHeader().own_file_bytes;
}

Store::Usage Store::Measure() {
  const std::lock_guard lock(mutex_);
  Usage usage{static_cast<uint64_t>(std::ranges::count_if(index_.Slots(), &Slot::Holds)),
              index_.FileSize() + flushed_};
  for (const std::string& name : ListFolder(folder_ + "/objects")) {
    usage.bytes += StampOf(folder_ + "/objects/" + name).value_or(Stamp()).size;
  }
  return usage;
}

void Store::Shrink(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  FlushLocked();
  std::vector<Slot> slots;
  std::ranges::copy_if(index_.Slots(), std::back_inserter(slots), [&](const Slot& slot) {
    return slot.place == Place::kOwnFile ||
           (slot.place == Place::kLog && slot.offset <= flushed_ && slot.size <= flushed_ - slot.offset);
  });
  // Within one run's entries, the order of the log keeps a result beside its products.
  std::ranges::sort(slots, [](const Slot& a, const Slot& b) {
    return a.used != b.used ? a.used > b.used : a.offset < b.offset;
  });

  AtomicFile log(log_.Path());
  uint64_t log_size = 0;
  uint64_t own_file_bytes = 0;
  std::set<std::string> own_files;
  std::vector<Slot> kept;
  std::string entry;
  for (Slot slot : slots) {
    ThrowIfInterrupted();
    const uint64_t cost = slot.size + 3 * sizeof(Slot);
    if (slot.size > bytes || cost > bytes) {
      if (slot.used == slots.front().used) continue;
      break;
    }
    bytes -= cost;
    if (slot.place == Place::kOwnFile) {
      own_files.insert(slot.key.Hex());
      own_file_bytes += slot.size;
    } else {
      entry.resize(slot.size);
      log_.ReadAt(slot.offset, entry.data(), entry.size());
      log.Write(entry);
      slot.offset = std::exchange(log_size, log_size + slot.size);
    }
    kept.push_back(slot);
  }
  log.Commit();
  mapped_log_ = {};
  log_ = File::OpenToUpdate(log_.Path());
  index_.GetHeader().log_size = flushed_ = log_size;
  index_.GetHeader().own_file_bytes = own_file_bytes;
  index_.Rebuild(kept, 0);
  for (const std::string& name : ListFolder(folder_ + "/objects")) {
    if (!own_files.contains(name)) RemoveTree(folder_ + "/objects/" + name);
  }
}

void ContentWriter::Write(std::string_view bytes) {
  size_ += bytes.size();
  if (size_ <= kMaxLoggedProduct) {
    held_.append(bytes);
    return;
  }
  if (!file_) {
    file_.emplace(store_.folder_ + "/product");
    hasher_.emplace();
  }
  for (const std::string_view piece : {std::string_view(held_), bytes}) {
    hasher_->Update(piece);
    file_->Write(piece);
  }
  held_.clear();
}

Content ContentWriter::Finish() {
  if (!file_) return store_.PutContent(held_);
  const Content content{hasher_->Finish(), size_, Content::Place::kStore};
  file_->CommitAs(store_.PathOf(content.hash));
  const std::lock_guard lock(store_.mutex_);
  if (store_.index_.Find(content.hash) == nullptr) store_.index_.GetHeader().own_file_bytes += size_;
  store_.index_.Put({content.hash, 0, size_, 0, store_.clock_, Place::kOwnFile});
  return content;
}

}  // namespace assetc::tool
