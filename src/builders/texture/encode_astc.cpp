#include <astcenc.h>
#include <fmt/core.h>

#include <map>
#include <new>
#include <stdexcept>
#include <tuple>

#include "builders/texture/encode.h"

namespace assetc::builders {
namespace {

using AstcContext = std::unique_ptr<astcenc_context, void (*)(astcenc_context*)>;

void CheckAstc(astcenc_error status) {
  if (status == ASTCENC_ERR_OUT_OF_MEM) throw std::bad_alloc();
  if (status != ASTCENC_SUCCESS) {
    throw std::runtime_error(fmt::format("astcenc failed: {}", astcenc_get_error_string(status)));
  }
}

// Setting one up takes longer than encoding a small texture, so each thread keeps those that it has made.
astcenc_context* AstcContextFor(const Encoding& encoding) {
  thread_local std::map<std::tuple<PixelFormat, bool, AstcQuality>, AstcContext> contexts;
  const std::tuple key(encoding.format, encoding.is_color, encoding.quality);
  if (const auto found = contexts.find(key); found != contexts.end()) return found->second.get();

  const float efforts[] = {ASTCENC_PRE_FASTEST, ASTCENC_PRE_FAST, ASTCENC_PRE_MEDIUM, ASTCENC_PRE_THOROUGH};
  const uint32_t side = InfoOf(encoding.format).block_side;
  astcenc_config config{};
  CheckAstc(astcenc_config_init(encoding.is_color ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR, side, side, 1,
                                efforts[static_cast<size_t>(encoding.quality)],
                                ASTCENC_FLG_SELF_DECOMPRESS_ONLY, &config));
  astcenc_context* context = nullptr;
  CheckAstc(astcenc_context_alloc(&config, 1, &context));
  return contexts.emplace(key, AstcContext(context, astcenc_context_free)).first->second.get();
}

}  // namespace

void EncodeAstcBlocks(std::span<const Pixel> blocks, const Encoding& encoding, std::span<uint8_t> out) {
  // Blocks that follow each other in memory are an image one block wide.
  const uint32_t side = InfoOf(encoding.format).block_side;
  void* slice = const_cast<Pixel*>(blocks.data());
  astcenc_image image{side, static_cast<unsigned>(blocks.size() / side), 1, ASTCENC_TYPE_U8, &slice};
  const astcenc_swizzle rgba{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
  CheckAstc(astcenc_compress_image(AstcContextFor(encoding), &image, &rgba, out.data(), out.size(), 0));
}

std::string AstcLibraryVersion() { return ASSETC_ASTCENC_VERSION; }

}  // namespace assetc::builders
