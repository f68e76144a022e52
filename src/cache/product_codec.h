// Products as a shared cache holds them: one zstd frame each. Textures for a GPU shrink several times over.
#pragma once

#include <memory>
#include <optional>

#include "cache/remote.h"
#include "cache/store.h"

struct ZSTD_DCtx_s;

namespace assetc::tool {

// In bounded memory. Nothing if the store has lost it.
std::optional<Transfer::Body> CompressProduct(const Content& content, Store& store);
uint64_t MaxCompressedSize(const Content& content);

// Decodes one into the store as it arrives.
class ProductReceiver {
 public:
  ProductReceiver(const Content& content, Store& store) : content_(content), writer_(store) {}
  ProductReceiver(const ProductReceiver&) = delete;
  ProductReceiver& operator=(const ProductReceiver&) = delete;
  ~ProductReceiver();

  void Write(std::string_view compressed);
  // False if it was not that product.
  bool Finish();

 private:
  const Content content_;
  ContentWriter writer_;
  ZSTD_DCtx_s* decoder_ = nullptr;
  uint64_t size_ = 0;
  bool damaged_ = false;
  bool frame_ended_ = false;
};

}  // namespace assetc::tool
