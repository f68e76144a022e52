#include "pack/block_encoder.h"

#include <lz4.h>
#include <lz4hc.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "base/error.h"

namespace assetc::tool {
namespace {

constexpr size_t kLongBlock = 256 << 10;

// Whether all byte values are about equally common, judged from samples spread over the block.
bool HasFlatHistogram(std::span<const char> block) {
  constexpr size_t kRuns = 32;
  constexpr size_t kRunSize = 32;
  constexpr size_t kSamples = kRuns * kRunSize;
  if (block.size() < kSamples) return false;
  uint32_t counts[256] = {};
  for (size_t run = 0; run < kRuns; ++run) {
    for (const char c : block.subspan(block.size() / kRuns * run, kRunSize))
      ++counts[static_cast<uint8_t>(c)];
  }
  size_t equal_pairs = 0;
  for (const size_t count : counts) equal_pairs += count * count;
  // Random bytes give 1 pair in 256. With a quarter more, entropy coding saves at most 4%.
  return equal_pairs - kSamples < kSamples * kSamples / 256 * 5 / 4;
}

// LZ4's fastest search skims noise many times faster than zstd does, and still finds long repeats.
bool IsNoise(std::span<const char> block, std::span<char> scratch) {
  if (!HasFlatHistogram(block)) return false;
  const auto size = static_cast<int>(block.size());
  return LZ4_compress_fast(block.data(), scratch.data(), size, size - size / 32, 1) == 0;
}

size_t CompressZstd(std::span<const char> block, std::span<char> out, const ZSTD_CDict* dictionary) {
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  // The index has the size, and the pack has one dictionary, so a frame need name neither.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, 0);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_dictIDFlag, 0);
  // A long block has enough history for a faster search to do as well.
  const bool is_long = block.size() > kLongBlock;
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, is_long ? kZstdLevel - 1 : kZstdLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, is_long ? 17 : 0);
  ZSTD_CCtx_refCDict(context.get(), dictionary);
  const size_t size = ZSTD_compress2(context.get(), out.data(), out.size(), block.data(), block.size());
  if (ZSTD_isError(size) == 0) return size;
  ZSTD_CCtx_reset(context.get(), ZSTD_reset_session_only);
  throw Error(std::string("zstd failed: ") + ZSTD_getErrorName(size));
}

size_t CompressLz4(std::span<const char> block, std::span<char> out, int level) {
  thread_local const auto state = std::make_unique<LZ4_streamHC_t>();
  const int size =
      LZ4_compress_HC_extStateHC(state.get(), block.data(), out.data(), static_cast<int>(block.size()),
                                 static_cast<int>(out.size()), level);
  return size > 0 ? static_cast<size_t>(size) : block.size();
}

}  // namespace

BlockEncoder::BlockEncoder(const PackSettings& settings, std::string_view dictionary)
    : settings_(settings), dictionary_(nullptr, ZSTD_freeCDict) {
  if (dictionary.empty()) return;
  dictionary_.reset(ZSTD_createCDict(dictionary.data(), dictionary.size(), kZstdLevel));
  if (!dictionary_) throw std::bad_alloc();
}

size_t BlockEncoder::Encode(std::span<char> block, bool whole_asset) const {
  if (settings_.codec == Codec::kNone || block.empty()) return block.size();
  thread_local std::vector<char> buffer;
  const size_t bound = ZSTD_compressBound(block.size());
  if (buffer.size() < bound) buffer.resize(bound);
  const std::span<char> out(buffer.data(), bound);
  if (IsNoise(block, out)) return block.size();

  const size_t size =
      settings_.codec == Codec::kZstd
          ? CompressZstd(block, out, whole_asset ? dictionary_.get() : nullptr)
          : CompressLz4(block, out, settings_.small_memory ? LZ4HC_CLEVEL_DEFAULT : LZ4HC_CLEVEL_MIN);
  // A slight gain is not worth the time to decode, or the loss of zero-copy reads.
  if (size >= block.size() - block.size() / 32) return block.size();
  std::memcpy(block.data(), out.data(), size);
  return size;
}

}  // namespace assetc::tool
