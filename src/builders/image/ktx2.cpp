#include "builders/image/ktx2.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string>

namespace assetc::builders {
namespace {

constexpr std::string_view kKtx2Magic = "\xABKTX 20\xBB\r\n\x1A\n";
constexpr size_t kKtx2HeaderBytes = 80;
constexpr size_t kKtx2LevelEntryBytes = 24;

template <typename Word, typename... Values>
void AppendWords(std::string& out, Values... values) {
  for (const Word word : {static_cast<Word>(values)...}) {
    out.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
}

// One basic descriptor block, after the Khronos Data Format Specification 1.3.
std::string DataFormatDescriptor(const FormatInfo& format, bool srgb) {
  constexpr uint8_t kPrimariesBt709 = 1;
  constexpr uint8_t kTransferLinear = 1;
  constexpr uint8_t kTransferSrgb = 2;
  constexpr uint8_t kSampleIsLinear = 0x10;
  constexpr uint16_t kVersion = 2;

  std::string samples;
  for (const FormatSample& sample : format.samples) {
    if (sample.bits == 0) break;
    // KTX2 wants the samples just as the VkFormat defines them, and only the _SRGB ones have this flag.
    const bool is_srgb_format = srgb && format.vk_srgb != format.vk_linear;
    const int qualifier = is_srgb_format && sample.channel == FormatSample::kAlpha ? kSampleIsLinear : 0;
    AppendWords<uint16_t>(samples, sample.offset);
    AppendWords<uint8_t>(samples, sample.bits - 1, sample.channel | qualifier);
    // Its position in the block, then the values that stand for 0 and for 1.
    AppendWords<uint32_t>(samples, 0, 0, format.IsCompressed() ? UINT32_MAX : (1U << sample.bits) - 1);
  }
  const size_t block_bytes = 24 + samples.size();
  std::string out;
  AppendWords<uint32_t>(out, 4 + block_bytes, 0);  // The whole size, then "Khronos, basic".
  AppendWords<uint16_t>(out, kVersion, block_bytes);
  AppendWords<uint8_t>(out, format.model, kPrimariesBt709, srgb ? kTransferSrgb : kTransferLinear, 0);
  AppendWords<uint8_t>(out, format.block_side - 1, format.block_side - 1, 0, 0);
  AppendWords<uint64_t>(out, format.block_bytes);
  return out + samples;
}

// The keys must come in sorted order.
std::string KeyValueData(const FormatInfo& format) {
  std::string out;
  const auto add = [&](std::string_view key, std::string_view value) {
    AppendWords<uint32_t>(out, key.size() + value.size() + 2);
    out.append(key).append(1, '\0').append(value).append(1, '\0');
    out.resize((out.size() + 3) / 4 * 4);
  };
  add("KTXorientation", "rd");
  if (!format.swizzle.empty()) add("KTXswizzle", format.swizzle);
  add("KTXwriter", "assetc");
  return out;
}

}  // namespace

Ktx2File::Ktx2File(PixelFormat format, bool srgb, Extent size, bool mips) {
  const FormatInfo& info = InfoOf(format);
  srgb = srgb && info.vk_srgb != 0;
  std::vector<size_t> lengths{info.BytesFor(size)};
  for (Extent level = size; mips && level.Area() > 1;)
    lengths.push_back(info.BytesFor(level = level.Halved()));

  const std::string descriptor = DataFormatDescriptor(info, srgb);
  const std::string pairs = KeyValueData(info);
  const size_t descriptor_at = kKtx2HeaderBytes + lengths.size() * kKtx2LevelEntryBytes;
  const size_t pairs_at = descriptor_at + descriptor.size();

  // The smallest level comes first in the file.
  const size_t alignment = std::lcm<size_t>(info.block_bytes, 4);
  std::vector<size_t> offsets(lengths.size());
  size_ = pairs_at + pairs.size();
  for (size_t level = lengths.size(); level-- > 0;) {
    offsets[level] = (size_ + alignment - 1) / alignment * alignment;
    size_ = offsets[level] + lengths[level];
  }

  std::string head(kKtx2Magic);
  const uint32_t type_size = info.block_bytes == 2 ? 2 : 1;  // The unit in which bytes would be swapped.
  AppendWords<uint32_t>(head, srgb ? info.vk_srgb : info.vk_linear, type_size, size.width, size.height);
  AppendWords<uint32_t>(head, 0, 0, 1, lengths.size(), 0);  // Depth, layers, faces, levels, supercompression.
  AppendWords<uint32_t>(head, descriptor_at, descriptor.size(), pairs_at, pairs.size());
  AppendWords<uint64_t>(head, 0, 0);  // No supercompression data.
  for (size_t level = 0; level < lengths.size(); ++level) {
    AppendWords<uint64_t>(head, offsets[level], lengths[level], lengths[level]);
  }
  head += descriptor + pairs;

  bytes_ = std::make_unique_for_overwrite<uint8_t[]>(size_);
  for (size_t level = 0; level < lengths.size(); ++level) {
    levels_.emplace_back(&bytes_[offsets[level]], lengths[level]);
    std::memset(&bytes_[offsets[level] - alignment], 0, alignment);  // Covers the padding before it.
  }
  std::memcpy(bytes_.get(), head.data(), head.size());
}

}  // namespace assetc::builders
