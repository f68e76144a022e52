#include "pack/pack_writer.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"

namespace assetc::tool {
namespace {

constexpr size_t kOutputBufferSize = 256 << 10;
constexpr size_t kEncodeRunSize = 32 << 10;  // Less is not worth handing to another thread.
constexpr size_t kReadAhead = 16;

}  // namespace

uint64_t BlockListSize(uint64_t asset_size, const PackSettings& settings) {
  const uint64_t count = (asset_size + BlockSizeOf(settings) - 1) / BlockSizeOf(settings);
  return count > 1 ? count * sizeof(format::Block) : 0;
}

PackWriter::PackWriter(File file, const Manifest& manifest, ContentSource& content,
                       std::string_view dictionary, size_t batch_size, ThreadPool& pool)
    : file_(std::move(file)),
      manifest_(manifest),
      content_(content),
      pool_(pool),
      encoder_(manifest.settings, dictionary),
      block_size_(BlockSizeOf(manifest.settings)),
      batch_size_(std::max<size_t>(batch_size, block_size_)),
      batch_(std::make_unique_for_overwrite<char[]>(batch_size_)) {
  output_.reserve(kOutputBufferSize);
  Append(BytesOf(format::PackHeader{.dictionary_size = static_cast<uint32_t>(dictionary.size())}));
  Append(dictionary);
}

// next_room(left) gives the place for the next block, with `left` bytes to come.
template <typename NextRoom>
void PackWriter::ReadInto(uint32_t asset, NextRoom next_room) const {
  const Manifest::Asset& source = manifest_.assets[asset];
  uint64_t left = source.size;
  std::span<char> room;
  const auto take = [&](std::string_view bytes) {
    // Bytes past the size mean that the source changed, which it reports when it ends.
    while (!bytes.empty() && left > 0) {
      if (room.empty()) room = next_room(left);
      const size_t count = bytes.copy(room.data(), room.size());
      bytes.remove_prefix(count);
      room = room.subspan(count);
      left -= count;
    }
  };
  content_.Read(asset, std::ref(take));
  if (left > 0) throw Error(fmt::format("'{}' changed while it was being packed", source.path));
}

void PackWriter::Add(uint32_t asset, format::Place& place) {
  const Manifest::Asset& source = manifest_.assets[asset];
  if (source.size == 0) return AddStored(asset, {}, place);
  if (batch_used_ + source.size > batch_size_) WriteBatch();
  const auto next_block = [&](uint64_t left) {
    return NextBlock(source, place, std::min<uint64_t>(left, block_size_));
  };
  if (source.size <= batch_size_) {
    unread_.push_back({asset, pieces_.size()});
    for (uint64_t left = source.size; left > 0;) left -= next_block(left).size();
    return;
  }
  ReadInto(asset, [&](uint64_t left) {
    const std::span<char> block = next_block(left);
    streamed_ = pieces_.size();
    return block;
  });
}

void PackWriter::AddStored(uint32_t asset, std::string_view bytes, format::Place& place) {
  const Manifest::Asset& source = manifest_.assets[asset];
  pieces_.push_back({source.size, source.content.low, &place, {}, bytes});
}

std::span<char> PackWriter::NextBlock(const Manifest::Asset& asset, format::Place& place, size_t size) {
  if (batch_used_ + size > batch_size_) WriteBatch();
  const std::span<char> block(batch_.get() + batch_used_, size);
  batch_used_ += size;
  pieces_.push_back({asset.size, asset.content.low, &place, block, {}});
  return block;
}

// The blocks of one asset.
void PackWriter::Encode(std::span<Piece> pieces) const {
  const auto encode = [&](size_t begin, size_t end) {
    for (Piece& piece : pieces.subspan(begin, end - begin)) {
      const bool whole_asset = piece.asset_size <= block_size_;
      if (!whole_asset) piece.checksum = HashBytes({piece.block.data(), piece.block.size()}).low;
      piece.stored = {piece.block.data(), encoder_.Encode(piece.block, whole_asset)};
    }
  };
  const size_t per_run = kEncodeRunSize / block_size_ + 1;
  pieces.size() <= per_run ? encode(0, pieces.size()) : pool_.ParallelRanges(pieces.size(), per_run, encode);
}

// Each asset is encoded as soon as it is read, while it is in the processor's cache.
void PackWriter::EncodeBatch() {
  Encode(std::span(pieces_).first(streamed_));
  const size_t runs = batch_used_ / kEncodeRunSize + 1;
  pool_.ParallelRanges(unread_.size(), unread_.size() / runs + 1, [&](size_t begin, size_t end) {
    std::vector<uint32_t> coming;
    for (size_t i = begin; i < end; ++i) {
      if ((i - begin) % kReadAhead == 0) {
        coming.clear();
        for (size_t next = i; next < std::min(end, i + kReadAhead); ++next)
          coming.push_back(unread_[next].asset);
        content_.Prefetch(coming);
      }
      Piece* const first = &pieces_[unread_[i].first_piece];
      Piece* next = first;
      ReadInto(unread_[i].asset, [&](uint64_t) { return next++->block; });
      Encode({first, next});
    }
  });
}

// ext4 writes faster into room that it has set aside at once. This is never more than the file will have, and
// if it fails the writes give the reason.
void PackWriter::ReserveRoom() const {
  uint64_t size = 0;
  for (const Piece& piece : pieces_) size += piece.stored.size();
  if (size < kOutputBufferSize) return;
  (void)fallocate(file_.Descriptor(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset_ - output_.size()),
                  static_cast<off_t>(size + output_.size()));
}

void PackWriter::WriteBatch() {
  EncodeBatch();
  ReserveRoom();
  for (const Piece& piece : pieces_) WritePiece(piece);
  pieces_.clear();
  unread_.clear();
  streamed_ = 0;
  batch_used_ = 0;
}

void PackWriter::WritePiece(const Piece& piece) {
  format::Place& place = *piece.place;
  const uint64_t list_size = BlockListSize(piece.asset_size, manifest_.settings);
  if (blocks_.empty()) {
    // An asset of several blocks is always aligned: only its last block shows whether it stays as it is.
    constexpr char kZeros[format::kAlignment] = {};
    if (list_size > 0 || piece.stored.size() == piece.asset_size)
      Append({kZeros, -offset_ % format::kAlignment});
    place = {offset_, piece.asset_size, 0};
  }
  Append(piece.stored);
  place.stored = offset_ - place.offset;
  if (piece.block.empty()) {
    place.stored -= list_size;
  } else if (list_size > 0) {
    blocks_.push_back({place.stored, format::BlockCheck(blocks_.size(), piece.content, piece.checksum)});
    if (std::span(blocks_).size_bytes() < list_size) return;
    Append({reinterpret_cast<const char*>(blocks_.data()), list_size});
    blocks_.clear();
  }
}

void PackWriter::Append(std::string_view bytes) {
  offset_ += bytes.size();
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kOutputBufferSize - output_.size());
    output_ += part;
    bytes.remove_prefix(part.size());
    if (output_.size() == kOutputBufferSize) Drain();
  }
}

void PackWriter::Drain() {
  ThrowIfInterrupted();
  hasher_.Update(output_);
  file_.Write(output_);
  output_.clear();
}

void PackWriter::Finish(PackInfo& info) {
  WriteBatch();
  Drain();
  file_.Close();
  info.size = offset_;
  info.checksum = hasher_.Finish().low;
}

}  // namespace assetc::tool
