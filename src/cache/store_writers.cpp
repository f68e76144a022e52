#include "cache/store_writers.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace assetc::tool {
namespace {

constexpr size_t kMaxLoggedProduct = size_t{256} << 10;
constexpr size_t kMaxPlainProduct = size_t{4} << 20;
constexpr size_t kStoreBatchBytes = size_t{512} << 10;
// Twice as quick as level -1 on meshes, which hardly shrink, for a fifth more bytes of textures.
constexpr int kStoreLevel = -7;

}  // namespace

StoreBatch::~StoreBatch() {
  Optionally([&] { Commit(); });
}

void StoreBatch::Put(const Hash& key, std::string_view bytes) {
  bytes_.reserve(kStoreBatchBytes + kMaxLoggedProduct);
  slots_.push_back(Store::SlotFor(key, bytes));
  bytes_.append(bytes);
  if (bytes_.size() >= kStoreBatchBytes) Commit();
}

Content StoreBatch::PutContent(std::string_view bytes) {
  const Content content{HashBytes(bytes), bytes.size(), Content::Place::kStore};
  if (bytes.size() <= kMaxLoggedProduct) {
    Put(Store::KeyOf(content), bytes);
    return content;
  }
  AtomicFile file(store_.NewFilePath());
  file.Write(bytes);
  store_.Adopt(content, file, bytes.size(), false);
  return content;
}

void StoreBatch::Commit() {
  // Append moves the slots about, so after a failure they no longer describe the bytes.
  std::vector<StoreIndex::Slot> slots = std::exchange(slots_, {});
  store_.Append(slots, std::exchange(bytes_, {}));
}

ContentWriter::ContentWriter(Store& store, uint64_t source_size)
    : store_(store),
      plain_size_(std::clamp<uint64_t>(source_size, Store::kMaxMappedProduct, kMaxPlainProduct)) {}

void ContentWriter::Write(std::string_view bytes) {
  size_ += bytes.size();
  // A job may have thousands of small products open, and an encoder takes a megabyte.
  if (size_ <= std::max<uint64_t>(kMaxLoggedProduct, plain_size_)) {
    held_.append(bytes);
    return;
  }
  if (!encoder_) {
    encoder_.emplace(kStoreLevel, [this](std::string_view piece) { Keep(piece); });
    hasher_.emplace();
  }
  for (const std::string_view piece : {std::string_view(held_), bytes}) {
    hasher_->Update(piece);
    encoder_->Write(piece);
  }
  held_.clear();
}

void ContentWriter::Keep(std::string_view compressed) {
  stored_ += compressed.size();
  frame_.append(compressed);
  if (stored_ <= kMaxLoggedProduct) return;
  if (!file_) file_.emplace(store_.NewFilePath());
  file_->Write(frame_);
  frame_.clear();
}

Content ContentWriter::Finish() {
  if (size_ <= plain_size_) {
    StoreBatch batch(store_);
    const Content content = batch.PutContent(held_);
    batch.Commit();
    return content;
  }
  const Content content{hasher_ ? hasher_->Finish() : HashBytes(held_), size_, Content::Place::kStore};
  if (!encoder_) encoder_.emplace(kStoreLevel, [this](std::string_view piece) { Keep(piece); });
  encoder_->Finish(held_);
  encoder_.reset();
  if (file_) {
    store_.Adopt(content, *file_, stored_, true);
  } else {
    StoreIndex::Slot slot = Store::SlotFor(Store::KeyOf(content), frame_);
    slot.compressed = 1;
    store_.Append({&slot, 1}, frame_);
  }
  return content;
}

}  // namespace assetc::tool
