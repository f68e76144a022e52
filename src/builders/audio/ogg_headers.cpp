#include "builders/audio/ogg_headers.h"

#include <ogg/ogg.h>

#include <new>
#include <stdexcept>
#include <vector>

#include "builders/audio/metadata.h"
#include "builders/common/byte_order.h"
#include "builders/common/out_of_reach.h"

namespace assetc::builders::audio {
namespace {

// libogg's structs. Each may be cleared while it is still all zeros.
struct OggReader {
  OggReader() { ogg_sync_init(&sync); }
  OggReader(const OggReader&) = delete;
  OggReader& operator=(const OggReader&) = delete;
  ~OggReader() {
    ogg_stream_clear(&stream);
    ogg_sync_clear(&sync);
  }

  ogg_sync_state sync{};
  ogg_stream_state stream{};
};

// The first two packets. It reads every page, as libogg then checks their checksums.
std::vector<std::string> OpeningPackets(sdk::JobContext& context, uint64_t start) {
  constexpr long kBytesPerRead = 1 << 16;
  OggReader reader;
  std::vector<std::string> packets;
  uint64_t pages_end = start;
  bool skipped = false;
  bool ended = false;
  for (uint64_t at = start; at < context.SourceSize(); at += kBytesPerRead) {
    char* buffer = ogg_sync_buffer(&reader.sync, kBytesPerRead);
    if (buffer == nullptr) throw std::bad_alloc();
    ogg_sync_wrote(&reader.sync, static_cast<long>(context.ReadSource(at, {buffer, kBytesPerRead})));
    ogg_page page;
    for (int found = 0; (found = ogg_sync_pageout(&reader.sync, &page)) != 0;) {
      skipped = skipped || found < 0;
      if (found < 0) continue;
      if (skipped) throw std::runtime_error("the sound is damaged: an Ogg page fails its checksum");
      if (pages_end == start) {
        ogg_stream_init(&reader.stream, ogg_page_serialno(&page));
      } else if (ogg_page_bos(&page) != 0) {
        throw OutOfReach("it has more than one Ogg stream");
      }
      pages_end += static_cast<uint64_t>(page.header_len + page.body_len);
      ended = ogg_page_eos(&page) != 0;
      if (packets.size() < 2) ogg_stream_pagein(&reader.stream, &page);
      for (ogg_packet packet; packets.size() < 2 && ogg_stream_packetout(&reader.stream, &packet) == 1;) {
        packets.emplace_back(reinterpret_cast<const char*>(packet.packet), static_cast<size_t>(packet.bytes));
      }
    }
  }
  // Some writers mark no page as the last, and some taggers append to a stream that has ended.
  if (packets.size() < 2 || (!ended && pages_end < context.SourceSize())) {
    throw std::runtime_error("the sound is cut short: its last Ogg page is not whole");
  }
  return packets;
}

}  // namespace

OggHeaders ReadOggHeaders(sdk::JobContext& context, uint64_t start) {
  const std::vector<std::string> packets = OpeningPackets(context, start);
  const std::string& format = packets[0];
  const std::string& comments = packets[1];
  if (format.starts_with("\1vorbis") && comments.starts_with("\3vorbis")) {
    return {LoadLittle(format, 12), comments.substr(7)};
  }
  if (!format.starts_with("OpusHead") || !comments.starts_with("OpusTags")) {
    throw OutOfReach("its Ogg stream is neither Vorbis nor Opus");
  }
  // Only the mapping families 0 and 1 give each channel a speaker.
  if (LoadLittle<uint8_t>(format, 18) > 1) throw OutOfReach("its channels have no speaker layout");
  return {kOpusRate, comments.substr(8)};
}

}  // namespace assetc::builders::audio
