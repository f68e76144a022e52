#include "cache/frame.h"

#include <zstd.h>

#include <new>
#include <utility>

#include "base/error.h"

namespace assetc::tool {
namespace {

constexpr int kFrameWindowLog = 19;
constexpr size_t kFramePieceBytes = size_t{256} << 10;

// Making a context costs more than most products do, so each thread keeps the last that it used.
template <typename Context>
std::unique_ptr<Context>& SpareContext() {
  thread_local std::unique_ptr<Context> spare;
  return spare;
}

template <typename Context>
std::unique_ptr<Context> TakeContext() {
  return SpareContext<Context>() ? std::move(SpareContext<Context>()) : std::make_unique<Context>();
}

}  // namespace

template <typename State, State* (*Create)(), size_t (*Free)(State*)>
struct FrameContext {
  FrameContext() {
    if (!state) throw std::bad_alloc();
  }
  ZSTD_outBuffer Output() const { return {buffer.get(), kFramePieceBytes, 0}; }

  std::unique_ptr<State, size_t (*)(State*)> state{Create(), Free};
  std::unique_ptr<char[]> buffer = std::make_unique_for_overwrite<char[]>(kFramePieceBytes);
};

struct FrameEncoder::Context : FrameContext<ZSTD_CCtx, ZSTD_createCCtx, ZSTD_freeCCtx> {};
struct FrameDecoder::Context : FrameContext<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx> {};

FrameEncoder::FrameEncoder(int level, ByteSink sink)
    : context_(TakeContext<Context>()), sink_(std::move(sink)) {
  ZSTD_CCtx* const state = context_->state.get();
  ZSTD_CCtx_reset(state, ZSTD_reset_session_only);
  ZSTD_CCtx_setParameter(state, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(state, ZSTD_c_windowLog, kFrameWindowLog);
}

FrameEncoder::~FrameEncoder() { SpareContext<Context>() = std::move(context_); }

uint64_t FrameEncoder::MaxSize(uint64_t bytes) { return ZSTD_compressBound(bytes); }

void FrameEncoder::Encode(std::string_view bytes, bool last) {
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  for (size_t left = 1; in.pos < in.size || (last && left > 0);) {
    ZSTD_outBuffer out = context_->Output();
    left = ZSTD_compressStream2(context_->state.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0)
      throw Error(std::string("cannot compress a product: ") + ZSTD_getErrorName(left));
    if (out.pos > 0) sink_({static_cast<const char*>(out.dst), out.pos});
  }
}

FrameDecoder::FrameDecoder(uint64_t size, ByteSink sink)
    : context_(TakeContext<Context>()), sink_(std::move(sink)), left_(size) {
  ZSTD_DCtx_reset(context_->state.get(), ZSTD_reset_session_only);
  ZSTD_DCtx_setParameter(context_->state.get(), ZSTD_d_windowLogMax, kFrameWindowLog);
}

FrameDecoder::~FrameDecoder() { SpareContext<Context>() = std::move(context_); }

void FrameDecoder::Write(std::string_view frame) {
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  for (bool more = in.size > 0; more && !damaged_;) {
    ZSTD_outBuffer out = context_->Output();
    const size_t expected = ZSTD_decompressStream(context_->state.get(), &out, &in);
    damaged_ = ZSTD_isError(expected) != 0 || out.pos > left_;
    if (damaged_) return;
    left_ -= out.pos;
    ended_ = expected == 0;
    if (out.pos > 0) sink_({static_cast<const char*>(out.dst), out.pos});
    more = in.pos < in.size || (out.pos == out.size && !ended_);
  }
}

}  // namespace assetc::tool
