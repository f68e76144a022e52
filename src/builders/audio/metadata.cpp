#include "builders/audio/metadata.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "builders/audio/ogg_headers.h"
#include "builders/common/byte_order.h"
#include "builders/common/out_of_reach.h"
#include "builders/common/text.h"

namespace assetc::builders::audio {
namespace {

constexpr uint16_t kWavePcm = 1;
constexpr uint16_t kWaveMsAdpcm = 2;
constexpr uint16_t kWaveImaAdpcm = 0x11;
constexpr uint16_t kWaveGsm = 0x31;
constexpr uint16_t kWaveExtensible = 0xFFFE;
// With IEEE floats, A-law and mu-law.
constexpr uint16_t kDecodedWaveFormats[] = {kWavePcm, kWaveMsAdpcm,  3,        6,
                                            7,        kWaveImaAdpcm, kWaveGsm, kWaveExtensible};
// A program that writes to a pipe cannot know the length, and declares one at least this large.
constexpr uint64_t kUnknownWaveSize = 0x7FFFF000;
constexpr size_t kFlacStreamInfo = 8;  // Its offset: after the magic and a block header.

std::string_view From(std::string_view bytes, uint64_t offset) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()));
}

// As much of it as the source has.
std::string SourcePart(sdk::JobContext& context, uint64_t offset, uint64_t size) {
  std::string part(std::min(size, context.SourceSize() - std::min(offset, context.SourceSize())), '\0');
  context.ReadSource(offset, part);
  return part;
}

std::string UpToNul(std::string_view text) { return AsUtf8(text.substr(0, text.find('\0'))); }

bool StartsWithChunkId(std::string_view bytes) {
  return bytes.size() >= 8 &&
         std::ranges::all_of(bytes.substr(0, 4), [](char c) { return c >= ' ' && c <= '~'; });
}

// A chunk of an odd size is padded, but some writers leave that out. `after` follows its body.
size_t PaddingOf(uint64_t size, std::string_view after) {
  return size % 2 != 0 && !StartsWithChunkId(after) ? 1 : 0;
}

class MetadataReader {
 public:
  explicit MetadataReader(sdk::JobContext& context) : context_(context) {}

  // These three are given where the sound starts in the source.
  void ReadWave(uint64_t start) {
    std::optional<uint64_t> long_data_size;
    std::string head;
    for (uint64_t at = start + 12; StartsWithChunkId(head = SourcePart(context_, at, 8));) {
      const std::string id = head.substr(0, 4);
      const uint64_t size = id == "data" && long_data_size ? *long_data_size : LoadLittle(head, 4);
      const uint64_t left = context_.SourceSize() - at - 8;
      const std::string body = id == "data" ? "" : SourcePart(context_, at + 8, size);
      at += 8 + std::min(size, left);
      const std::string next = SourcePart(context_, at, 8);
      at += PaddingOf(size, next);
      if (id == "ds64") long_data_size = LoadLittle<uint64_t>(body, 8);
      if (id == "data") CheckDataSize(size, left, next);
      if (id == "fmt ") ReadFormat(body);
      if (id == "fact" && padded_blocks_) metadata_.frames = LoadLittle(body, 0);
      ReadChunk(id, body);
    }
  }

  void ReadFlac(uint64_t start) {
    constexpr int kApplication = 2;
    constexpr int kComments = 4;
    rate_ = LoadBig(SourcePart(context_, start + kFlacStreamInfo + 10, 3), 0, 3) >> 4;
    std::string head;
    for (uint64_t at = start + 4; (head = SourcePart(context_, at, 4)).size() == 4;) {
      const int type = head[0] & 0x7F;
      const std::string body = SourcePart(context_, at + 4, LoadBig(head, 1, 3));
      at += 4 + body.size();
      if (type == kComments) ReadComments(body);
      // `flac --keep-foreign-metadata` stores each chunk of a WAV so.
      if (type == kApplication && body.starts_with("riff"))
        ReadChunk(From(body, 4).substr(0, 4), From(body, 12));
      if ((head[0] & 0x80) != 0) break;  // The last block.
    }
  }

  void ReadOgg(uint64_t start) {
    const OggHeaders headers = ReadOggHeaders(context_, start);
    rate_ = headers.rate;
    metadata_.in_ogg_order = true;
    ReadComments(headers.comments);
  }

  Metadata Finish() && {
    for (Marker& marker : metadata_.markers) marker.name = labels_[marker.id];
    if (metadata_.loops.empty() && (loop_start_ || loop_length_ || loop_end_)) {
      const uint64_t start = loop_start_.value_or(0);
      metadata_.loops.push_back(
          {start, loop_length_ ? start + *loop_length_ : loop_end_.value_or(UINT64_MAX)});
    }
    return std::move(metadata_);
  }

 private:
  // `present` bytes follow the header of the chunk, and `after` is the first few past those that it declares.
  static void CheckDataSize(uint64_t declared, uint64_t present, std::string_view after) {
    if (present < declared && declared < kUnknownWaveSize) {
      throw std::runtime_error(fmt::format(
          "the WAV is cut short: it declares {} bytes of samples and holds {}", declared, present));
    }
    if (declared == 0 && after.size() >= 8 && (!StartsWithChunkId(after) || LoadLittle(after, 4) > present)) {
      throw std::runtime_error("the WAV was never closed: it holds samples, but its header declares none");
    }
  }

  void ReadFormat(std::string_view body) {
    const auto format = LoadLittle<uint16_t>(body, 0);
    if (format != 0 && std::ranges::count(kDecodedWaveFormats, format) == 0) {
      throw OutOfReach(fmt::format("assetc does not decode WAV format {:#06x}", format));
    }
    padded_blocks_ = format == kWaveMsAdpcm || format == kWaveImaAdpcm || format == kWaveGsm;
    if (format == kWaveExtensible) metadata_.speakers = LoadLittle(body, 20);
  }

  void ReadChunk(std::string_view id, std::string_view body) {
    constexpr size_t kEntrySize = 24;  // Of a loop and of a cue point alike.
    if (id == "smpl") {
      metadata_.root_note = LoadLittle(body, 12);
      std::string_view loop = From(body, 36);
      for (uint32_t left = LoadLittle(body, 28); left > 0 && loop.size() >= kEntrySize; --left) {
        const uint64_t last_frame = LoadLittle(loop, 12);
        if (last_frame > 0) {
          metadata_.loops.push_back(
              {LoadLittle(loop, 8), last_frame + 1, LoadLittle(loop, 4), LoadLittle(loop, 20)});
        }
        loop.remove_prefix(kEntrySize);
      }
    } else if (id == "cue ") {
      std::string_view cue = From(body, 4);
      for (uint32_t left = LoadLittle(body, 0); left > 0 && cue.size() >= kEntrySize; --left) {
        metadata_.markers.push_back({LoadLittle(cue, 0), LoadLittle(cue, 20)});
        cue.remove_prefix(kEntrySize);
      }
    } else if (id == "LIST") {
      ReadList(From(body, 4));
    }
  }

  void ReadList(std::string_view rest) {
    while (StartsWithChunkId(rest)) {
      const std::string_view id = rest.substr(0, 4);
      const std::string_view body = rest.substr(8, LoadLittle(rest, 4));
      rest.remove_prefix(8 + body.size());
      rest = From(rest, PaddingOf(body.size(), rest));
      if (id == "labl") labels_[LoadLittle(body, 0)] = UpToNul(From(body, 4));
      for (const auto& [info, name] : kInfoTags) {
        if (id == info) metadata_.tags.emplace_back(name, UpToNul(body));
      }
    }
  }

  void ReadComments(std::string_view body) {
    std::string_view rest = From(body, uint64_t{LoadLittle(body, 0)} + 8);  // Past the vendor and the count.
    while (rest.size() >= 4) {
      const std::string_view comment = rest.substr(4, LoadLittle(rest, 0));
      rest.remove_prefix(4 + comment.size());
      const size_t equals = comment.find('=');
      if (equals == std::string_view::npos) continue;
      std::string name(comment.substr(0, equals));
      for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
      ReadComment(std::move(name), UpToNul(comment.substr(equals + 1)));
    }
  }

  void ReadComment(std::string name, std::string value) {
    std::string plain = name;
    std::erase_if(plain, [](char c) { return c == '_' || c == '-'; });
    if (plain == "LOOPSTART") {
      loop_start_ = ParseFrames(name, value);
    } else if (plain == "LOOPLENGTH") {
      loop_length_ = ParseFrames(name, value);
    } else if (plain == "LOOPEND") {
      loop_end_ = ParseFrames(name, value);
    } else if (plain == "WAVEFORMATEXTENSIBLECHANNELMASK") {
      const std::string_view digits = From(value, 2);
      std::from_chars(digits.data(), digits.data() + digits.size(), metadata_.speakers, 16);
    } else if (plain != "METADATABLOCKPICTURE" && plain != "COVERART") {
      metadata_.tags.emplace_back(std::move(name), std::move(value));
    }
  }

  // A number of frames, or a time such as 1:02.5.
  uint64_t ParseFrames(std::string_view name, std::string text) const {
    std::erase(text, ' ');
    double total = 0;
    for (const char *at = text.data(), *end = at + text.size();; ++at) {
      double part = -1;
      at = std::from_chars(at, end, part, std::chars_format::fixed).ptr;
      total = total * 60 + part;
      if (!(part >= 0 && total < 1e12) || (at != end && *at != ':')) {
        throw std::runtime_error(
            fmt::format("the tag {} is '{}', which is neither a number of frames nor a time", name, text));
      }
      if (at == end) break;
    }
    const bool is_time = text.find_first_of(":.") != std::string::npos;
    return static_cast<uint64_t>(std::llround(is_time ? total * static_cast<double>(rate_) : total));
  }

  sdk::JobContext& context_;
  Metadata metadata_;
  std::map<uint32_t, std::string> labels_;
  std::optional<uint64_t> loop_start_, loop_length_, loop_end_;
  uint64_t rate_ = 0;
  bool padded_blocks_ = false;
};

// The size of the ID3 tag that `head` starts with, or 0.
uint64_t Id3Size(std::string_view head) {
  if (!head.starts_with("ID3")) return 0;
  uint64_t size = 0;
  for (const char byte : From(head, 6).substr(0, 4)) size = size << 7 | (static_cast<uint8_t>(byte) & 0x7FU);
  return 10 + size;
}

[[noreturn]] void RefuseContainer(std::string_view head) {
  constexpr std::pair<std::string_view, std::string_view> kOthers[] = {
      {"FORM", "AIFF"},    {"RIFX", "big-endian WAV"}, {"riff", "Wave64"}, {"\xFF\xFB", "MP3"},
      {"\xFF\xFA", "MP3"}, {"\xFF\xF3", "MP3"},        {"\xFF\xE3", "MP3"}};
  for (const auto& [magic, name] : kOthers) {
    if (head.starts_with(magic)) throw OutOfReach(fmt::format("despite its name, the file is {}", name));
  }
  throw std::runtime_error("the file is not WAV, FLAC or Ogg");
}

}  // namespace

Metadata ReadMetadata(sdk::JobContext& context) {
  if (context.SourceSize() == 0) throw std::runtime_error("the file is empty");
  const uint64_t start = Id3Size(SourcePart(context, 0, 10));
  const std::string head = SourcePart(context, start, 12);
  MetadataReader reader(context);
  if (head.starts_with("fLaC")) {
    reader.ReadFlac(start);
  } else if (head.starts_with("OggS")) {
    reader.ReadOgg(start);
  } else if ((head.starts_with("RIFF") || head.starts_with("RF64")) && From(head, 8) == "WAVE") {
    reader.ReadWave(start);
  } else {
    RefuseContainer(head);
  }
  return std::move(reader).Finish();
}

uint64_t EstimateSamples(std::string_view head, uint64_t size) {
  if (head.starts_with("fLaC")) {
    const uint64_t fields = LoadBig(head, kFlacStreamInfo + 10, 8);
    const uint64_t samples = (fields & ((uint64_t{1} << 36) - 1)) * ((fields >> 41 & 7) + 1);
    return samples > 0 ? samples : size;
  }
  if (head.starts_with("OggS")) return size * 6;
  const size_t format = head.find("fmt ");
  const uint64_t bits = format == std::string_view::npos ? 0 : LoadLittle<uint16_t>(head, format + 22);
  return size * 8 / (bits > 0 ? bits : 16);
}

}  // namespace assetc::builders::audio
