#include "cache/product_codec.h"

#include <utility>

namespace assetc::tool {

std::optional<Transfer::Body> CompressProduct(const Content& content, Store& store) {
  constexpr int kLevel = 1;
  constexpr size_t kMaxBodyInMemory = size_t{1} << 20;
  Transfer::Body body;
  FrameEncoder encoder(kLevel, [&](std::string_view piece) {
    body.bytes.append(piece);
    if (!body.file && body.bytes.size() > kMaxBodyInMemory) body.file = store.ScratchFile();
    if (body.file) body.file->Write(std::exchange(body.bytes, {}));
  });
  if (!store.ReadContent(content, [&](std::string_view piece) { encoder.Write(piece); })) return std::nullopt;
  encoder.Finish();
  return body;
}

void ProductReceiver::Write(std::string_view compressed) {
  if (!decoder_) decoder_.emplace(content_.size, [this](std::string_view piece) { writer_.Write(piece); });
  decoder_->Write(compressed);
}

bool ProductReceiver::Finish() {
  return decoder_ && decoder_->Whole() && writer_.Finish().hash == content_.hash;
}

}  // namespace assetc::tool
