#include "cache/product_codec.h"

#include <zstd.h>

#include <new>
#include <utility>
#include <vector>

namespace assetc::tool {
namespace {

constexpr int kWireLevel = 1;
constexpr int kWireWindowLog = 19;
constexpr size_t kMaxBodyInMemory = size_t{1} << 20;

ZSTD_outBuffer WireBuffer() {
  thread_local std::vector<char> buffer(size_t{256} << 10);
  return {buffer.data(), buffer.size(), 0};
}

}  // namespace

uint64_t MaxCompressedSize(const Content& content) { return ZSTD_compressBound(content.size); }

std::optional<Transfer::Body> CompressProduct(const Content& content, Store& store) {
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> kEncoder(ZSTD_createCCtx(),
                                                                                 ZSTD_freeCCtx);
  ZSTD_CCtx* const encoder = kEncoder.get();
  if (encoder == nullptr) throw std::bad_alloc();
  ZSTD_CCtx_reset(encoder, ZSTD_reset_session_only);
  ZSTD_CCtx_setParameter(encoder, ZSTD_c_compressionLevel, kWireLevel);
  ZSTD_CCtx_setParameter(encoder, ZSTD_c_windowLog, kWireWindowLog);
  ZSTD_CCtx_setPledgedSrcSize(encoder, content.size);

  Transfer::Body body;
  const auto encode = [&](std::string_view piece, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    for (size_t left = 1; in.pos < in.size || (directive == ZSTD_e_end && left > 0);) {
      ZSTD_outBuffer out = WireBuffer();
      left = ZSTD_compressStream2(encoder, &out, &in, directive);
      if (ZSTD_isError(left) != 0)
        throw Error(std::string("cannot compress a product: ") + ZSTD_getErrorName(left));
      body.bytes.append(static_cast<const char*>(out.dst), out.pos);
      if (!body.file && body.bytes.size() > kMaxBodyInMemory) body.file = store.ScratchFile();
      if (body.file) body.file->Write(std::exchange(body.bytes, {}));
    }
  };
  if (!store.ReadContent(content, [&](std::string_view piece) { encode(piece, ZSTD_e_continue); }))
    return std::nullopt;
  encode({}, ZSTD_e_end);
  return body;
}

ProductReceiver::~ProductReceiver() { ZSTD_freeDCtx(decoder_); }

void ProductReceiver::Write(std::string_view compressed) {
  if (decoder_ == nullptr) {
    decoder_ = ZSTD_createDCtx();
    if (decoder_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(decoder_, ZSTD_d_windowLogMax, kWireWindowLog);
  }
  ZSTD_inBuffer in{compressed.data(), compressed.size(), 0};
  for (bool more = in.size > 0; more && !damaged_;) {
    ZSTD_outBuffer out = WireBuffer();
    const size_t left = ZSTD_decompressStream(decoder_, &out, &in);
    size_ += out.pos;
    damaged_ = ZSTD_isError(left) != 0 || size_ > content_.size;
    frame_ended_ = left == 0;
    if (!damaged_) writer_.Write({static_cast<const char*>(out.dst), out.pos});
    more = in.pos < in.size || (out.pos == out.size && !frame_ended_);
  }
}

bool ProductReceiver::Finish() { return !damaged_ && frame_ended_ && writer_.Finish().hash == content_.hash; }

}  // namespace assetc::tool
