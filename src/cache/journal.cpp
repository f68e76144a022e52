#include "cache/journal.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/trace.h"

namespace assetc::tool {
namespace {

constexpr size_t kBatchBytes = size_t{512} << 10;

struct BatchHeader {
  uint64_t size;  // Of the items that follow.
  uint64_t checksum;
};

}  // namespace

struct Journal::Item {
  Hash key;
  uint64_t size;

  std::string_view Value() const { return {reinterpret_cast<const char*>(this + 1), size}; }
  std::string_view Bytes() const { return {reinterpret_cast<const char*>(this), sizeof(Item) + size}; }
};

Journal::Journal(std::string path, uint64_t version, ThreadPool& pool)
    : path_(std::move(path)), version_(version) {
  const TraceSpan span("open journal");
  const std::optional<File> file = File::TryOpenToRead(path_);
  if (!file) return;
  mapping_ = Mapping(*file, Mapping::Access::kRead);

  struct Batch {
    std::string_view bytes;
    uint64_t checksum;
    std::vector<std::pair<uint64_t, const Item*>> items{};
  };
  std::vector<Batch> batches;
  for (std::string_view rest = mapping_.Bytes(); rest.size() > sizeof(BatchHeader);) {
    const auto& header = *reinterpret_cast<const BatchHeader*>(rest.data());
    rest.remove_prefix(sizeof header);
    if (header.size == 0 || header.size > rest.size() || header.size % 8 != 0) break;
    batches.push_back({rest.substr(0, header.size), header.checksum});
    rest.remove_prefix(header.size);
  }
  pool.ParallelFor(batches.size(), [&](size_t i) {
    if ((HashShort(batches[i].bytes) ^ version_) != batches[i].checksum) return;
    for (std::string_view rest = batches[i].bytes; !rest.empty();) {
      const auto* item = reinterpret_cast<const Item*>(rest.data());
      batches[i].items.emplace_back(item->key.low, item);
      rest.remove_prefix(item->Bytes().size());
    }
  });
  batches.erase(std::ranges::find_if(batches, [](const Batch& batch) { return batch.items.empty(); }),
                batches.end());

  size_t count = 0;
  for (const Batch& batch : batches) {
    count += batch.items.size();
    intact_size_ += sizeof(BatchHeader) + batch.bytes.size();
  }
  std::vector<uint64_t> hashes;
  ResizeLarge(hashes, count);
  ResizeLarge(items_, count);
  for (const Batch& batch : batches) {
    for (const auto& [hash, item] : batch.items) {
      hashes[--count] = hash;
      items_[count] = item;
    }
  }
  newest_.resize(items_.size(), true);
  alive_.resize(items_.size());
  index_ = FlatIndex::Of(
      items_.size(), [&](uint32_t row) { return hashes[row]; },
      [&](uint32_t a, uint32_t b) { return items_[a]->key == items_[b]->key; },
      [&](uint32_t row, uint32_t) { newest_[row] = false; });
}

uint32_t Journal::Row(const Hash& key) const {
  return index_.Find(key.low, [&](uint32_t row) { return items_[row]->key == key; });
}

std::string_view Journal::Find(const Hash& key) {
  // Keys mostly come in the order in which they were put, and a right guess saves two cache misses.
  thread_local uint32_t last = 0;
  const uint32_t guess = last - 1;
  const uint32_t row =
      guess < items_.size() && newest_[guess] && items_[guess]->key == key ? guess : Row(key);
  if (row == kNone) return {};
  last = row;
  if (constexpr uint32_t kAhead = 4; row > kAhead) {
    const auto* const next = reinterpret_cast<const char*>(items_[row - kAhead]);
    const auto size = static_cast<size_t>(reinterpret_cast<const char*>(items_[row - kAhead - 1]) - next);
    FetchSoon(next, size);
  }
  alive_[row] = 1;
  return items_[row]->Value();
}

std::string_view Journal::Put(const Hash& key, std::string_view head, std::string_view tail) {
  if (const uint32_t row = Row(key); row != kNone) alive_[row] = 0;
  char* memory = arena_.Allocate(sizeof(Item) + head.size() + tail.size());
  const Item* item = new (memory) Item{key, head.size() + tail.size()};
  std::ranges::copy(tail, std::ranges::copy(head, memory + sizeof(Item)).out);
  added_.WithOwn([item](std::vector<const Item*>& own) { own.push_back(item); });
  return item->Value();
}

void Journal::ForEachAlive(const ByteSink& visit) const {
  for (size_t row = 0; row < items_.size(); ++row) {
    if (alive_[row] != 0) visit(items_[row]->Value());
  }
}

void Journal::WriteBatches(const std::vector<const Item*>& items, const ByteSink& sink) const {
  std::string batch;
  for (size_t next = 0; next < items.size();) {
    batch.assign(sizeof(BatchHeader), '\0');
    while (next < items.size() && batch.size() < kBatchBytes) batch.append(items[next++]->Bytes());
    const std::string_view body = std::string_view(batch).substr(sizeof(BatchHeader));
    const BatchHeader header{body.size(), HashShort(body) ^ version_};
    std::memcpy(batch.data(), &header, sizeof header);
    sink(batch);
  }
}

void Journal::Save(bool complete) {
  const TraceSpan span("save journal");
  std::vector<const Item*> added;
  added_.ForEach([&](std::vector<const Item*>& run) {
    added.insert(added.end(), run.begin(), run.end());
    run.clear();
  });
  const auto keeps = [&](size_t row) { return complete ? alive_[row] != 0 : bool{newest_[row]}; };
  std::vector<const Item*> items;
  bool append = std::exchange(saved_, true);
  if (!append) {
    for (size_t row = items_.size(); row-- > 0;) {
      if (keeps(row)) items.push_back(items_[row]);
    }
    append = intact_size_ == mapping_.Bytes().size() && items.size() * 3 >= items_.size() * 2;
  }
  if (append) {
    if (added.empty()) return;
    const File file = File::OpenToUpdate(path_);
    uint64_t end = file.GetStamp().size;
    WriteBatches(
        added, [&](std::string_view batch) { file.WriteAt(std::exchange(end, end + batch.size()), batch); });
    return;
  }
  items.insert(items.end(), added.begin(), added.end());
  AtomicFile file(path_);
  WriteBatches(items, [&](std::string_view batch) { file.Write(batch); });
  file.Commit();
}

}  // namespace assetc::tool
