#include "pack/block_encoder.h"

#include <lz4.h>
#include <lz4hc.h>
#define ZSTD_STATIC_LINKING_ONLY  // To size a dictionary's search tables.
#include <zstd.h>

#include <array>
#include <bit>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "base/error.h"

namespace assetc::tool {
namespace {

constexpr size_t kLongBlock = 256 << 10;

constexpr size_t kSampleRuns = 32;
constexpr size_t kSampleRunSize = 32;
constexpr uint32_t kSampleCount = kSampleRuns * kSampleRunSize;

// log2 in 256ths. Integers give the same answer on every machine, and so the same bytes.
constexpr uint32_t FixedLog2(uint32_t value) {
  auto log = static_cast<uint32_t>(std::bit_width(value)) - 1;
  uint64_t mantissa = uint64_t{value} << (24 - log);
  for (int digit = 0; digit < 8; ++digit) {
    mantissa = mantissa * mantissa >> 24;
    const auto carry = static_cast<uint32_t>(mantissa >> 25);
    mantissa >>= carry;
    log = log * 2 + carry;
  }
  return log;
}

// For each count, what a byte value that is that common adds to the samples' entropy, in 256ths of a bit.
constexpr auto kEntropyOfCount = [] {
  std::array<uint32_t, kSampleCount + 1> table{};
  for (uint32_t count = 1; count <= kSampleCount; ++count)
    table[count] = count * (FixedLog2(kSampleCount) - FixedLog2(count));
  return table;
}();

// Whether entropy coding would save less than about 3%, judged from samples spread over the block.
bool HasHighEntropy(std::span<const char> block) {
  if (block.size() < kSampleCount) return false;
  uint32_t counts[256] = {};
  for (size_t run = 0; run < kSampleRuns; ++run) {
    for (const char c : block.subspan(block.size() / kSampleRuns * run, kSampleRunSize))
      ++counts[static_cast<uint8_t>(c)];
  }
  uint32_t entropy = 0;
  for (const uint32_t count : counts) entropy += kEntropyOfCount[count];
  // So few samples make random bytes measure 7.8 bits each. The line is at 7.55.
  return entropy > kSampleCount * 256 * 755 / 100;
}

// LZ4's search skims noise many times faster than zstd does, and still finds long repeats.
bool IsNoise(std::span<const char> block, std::span<char> scratch) {
  if (!HasHighEntropy(block)) return false;
  const auto size = static_cast<int>(block.size());
  return LZ4_compress_fast(block.data(), scratch.data(), size, size - size / 32, 4) == 0;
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
  thread_local const std::unique_ptr<LZ4_streamHC_t, int (*)(LZ4_streamHC_t*)> stream(LZ4_createStreamHC(),
                                                                                      LZ4_freeStreamHC);
  if (!stream) throw std::bad_alloc();
  // A stream of one block gives the same bytes as LZ4_compress_HC, which clears 256 KiB of tables each time.
  LZ4_resetStreamHC_fast(stream.get(), level);
  const int size = LZ4_compress_HC_continue(stream.get(), block.data(), out.data(),
                                            static_cast<int>(block.size()), static_cast<int>(out.size()));
  return size > 0 ? static_cast<size_t>(size) : block.size();
}

}  // namespace

BlockEncoder::BlockEncoder(const PackSettings& settings, std::string_view dictionary)
    : settings_(settings), dictionary_(nullptr, ZSTD_freeCDict) {
  if (dictionary.empty()) return;
  // With two slots for each byte, few of the dictionary's matches are lost to collisions.
  ZSTD_compressionParameters search = ZSTD_getCParams(kZstdLevel, 0, dictionary.size());
  search.hashLog = search.chainLog = static_cast<unsigned>(std::bit_width(dictionary.size() - 1)) + 1;
  // By reference, a frame could depend on whether its block lies next to the dictionary in memory.
  dictionary_.reset(ZSTD_createCDict_advanced(dictionary.data(), dictionary.size(), ZSTD_dlm_byCopy,
                                              ZSTD_dct_auto, search, ZSTD_customMem{}));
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
          ? CompressZstd(
                block, out,
                whole_asset && block.size() <= format::kMaxSizeWithDictionary ? dictionary_.get() : nullptr)
          : CompressLz4(block, out, settings_.small_memory ? LZ4HC_CLEVEL_DEFAULT : LZ4HC_CLEVEL_MIN);
  // A slight gain is not worth the time to decode, or the loss of zero-copy reads.
  if (size >= block.size() - block.size() / 32) return block.size();
  std::memcpy(block.data(), out.data(), size);
  return size;
}

}  // namespace assetc::tool
