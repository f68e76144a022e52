// Products as a shared cache holds them: one zstd frame each.
#pragma once

#include <optional>

#include "cache/remote.h"
#include "cache/store_writers.h"

namespace assetc::tool {

// In bounded memory. Nothing if the store has lost it.
std::optional<Transfer::Body> CompressProduct(const Content& content, Store& store);
inline uint64_t MaxCompressedSize(const Content& content) { return FrameEncoder::MaxSize(content.size); }

// Decodes one into the store as it arrives.
class ProductReceiver {
 public:
  ProductReceiver(const Content& content, Store& store) : content_(content), writer_(store) {}

  void Write(std::string_view compressed);
  // False if it was not that product.
  bool Finish();

 private:
  const Content content_;
  ContentWriter writer_;
  std::optional<FrameDecoder> decoder_;  // Thousands of receivers wait at once, and few are at work.
};

}  // namespace assetc::tool
