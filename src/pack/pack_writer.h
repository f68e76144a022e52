// Writes one pack file in bounded memory. Assets are gathered into batches, which the pool reads and
// compresses.
#pragma once

#include <assetc/archive.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/hash.h"
#include "base/thread_pool.h"
#include "pack/block_encoder.h"
#include "pack/manifest.h"

namespace assetc::tool {

// The size of the list of blocks that follows an asset's stored bytes.
uint64_t BlockListSize(uint64_t asset_size, const PackSettings& settings);

class PackWriter {
 public:
  // `batch_size` changes speed and memory, and never the bytes.
  PackWriter(File file, const Manifest& manifest, ContentSource& content, std::string_view dictionary,
             size_t batch_size, ThreadPool& pool);

  // Each appends one asset. `place` is filled in by the time that Finish returns.
  void Add(uint32_t asset, format::Place& place);
  // `bytes` are what this writer would store, with the list of blocks. They must outlive the writer.
  void AddStored(uint32_t asset, std::string_view bytes, format::Place& place);

  // Sets the pack's size and checksum.
  void Finish(PackInfo& info);

 private:
  struct Piece {
    uint64_t asset_size;
    uint64_t content;  // The asset's checksum.
    format::Place* place;
    std::span<char> block;    // In the batch. Empty if the piece came already stored.
    std::string_view stored;  // After encoding.
    uint64_t checksum = 0;
  };

  // An asset whose blocks have their room in the batch, and are not read yet.
  struct Unread {
    uint32_t asset;
    size_t first_piece;
  };

  template <typename NextRoom>
  void ReadInto(uint32_t asset, NextRoom next_room) const;
  void Encode(std::span<Piece> pieces) const;
  std::span<char> NextBlock(const Manifest::Asset& asset, format::Place& place, size_t size);
  void EncodeBatch();
  void ReserveRoom() const;
  void WriteBatch();
  void WritePiece(const Piece& piece);
  void Append(std::string_view bytes);
  void Drain();

  File file_;
  const Manifest& manifest_;
  ContentSource& content_;
  ThreadPool& pool_;
  const BlockEncoder encoder_;
  const uint32_t block_size_;
  const size_t batch_size_;
  std::unique_ptr<char[]> batch_;
  size_t batch_used_ = 0;
  std::vector<Piece> pieces_;
  std::vector<Unread> unread_;
  size_t streamed_ = 0;  // The first so many pieces are of an asset that no batch can hold, and are read.
  std::vector<format::Block> blocks_;  // Of the asset that is being written.
  std::string output_;
  uint64_t offset_ = 0;
  StreamHasher hasher_;
};

}  // namespace assetc::tool
