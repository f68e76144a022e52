#include "archive.h"

#ifndef ASSETC_ZSTD
#define ASSETC_ZSTD 1
#endif
#ifndef ASSETC_LZ4
#define ASSETC_LZ4 1
#endif
#ifndef ASSETC_OS
#if defined(_WIN32) || defined(__unix__) || defined(__APPLE__)
#define ASSETC_OS 1
#else
#define ASSETC_OS 0
#endif
#endif

#include <algorithm>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

#if ASSETC_ZSTD
#define ZSTD_STATIC_LINKING_ONLY  // For contexts in memory that zstd does not allocate.
#include <zstd.h>

#include <atomic>
#endif
#if ASSETC_LZ4
#include <lz4.h>
#endif

#if ASSETC_OS
#include <cstdlib>
#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#endif

#define ASSETC_TRY(call)                    \
  do {                                      \
    const Status tried = (call);            \
    if (tried != Status::kOk) return tried; \
  } while (false)

namespace assetc {

// ---- Statuses and GUIDs

const char* StatusName(Status status) {
  switch (status) {
    case Status::kOk:
      return "ok";
    case Status::kNotFound:
      return "not found";
    case Status::kAmbiguous:
      return "ambiguous";
    case Status::kWrongType:
      return "wrong type";
    case Status::kCorrupt:
      return "corrupt";
    case Status::kNewerFormat:
      return "newer format";
    case Status::kOutOfMemory:
      return "out of memory";
    case Status::kIoError:
      return "I/O error";
    case Status::kMissingCodec:
      return "missing codec";
    case Status::kWrongBase:
      return "wrong base";
    case Status::kBufferTooSmall:
      return "buffer too small";
    case Status::kOutOfRange:
      return "out of range";
    case Status::kNotViewable:
      return "not viewable";
    case Status::kNotOpen:
      return "not open";
    case Status::kNoLoader:
      return "no loader";
    case Status::kLoaderFailed:
      return "loader failed";
  }
  return "unknown";
}

bool operator==(const Guid& a, const Guid& b) { return std::memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0; }
bool operator<(const Guid& a, const Guid& b) { return std::memcmp(a.bytes, b.bytes, sizeof a.bytes) < 0; }

namespace {

constexpr size_t kGuidTextSize = 36;

constexpr bool DashBefore(size_t byte) { return byte == 4 || byte == 6 || byte == 8 || byte == 10; }

int HexValue(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  const int lower = c | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

}  // namespace

bool ParseGuid(std::string_view text, Guid* guid) {
  if (text.size() != kGuidTextSize) return false;
  Guid parsed;
  size_t at = 0;
  for (size_t byte = 0; byte < sizeof parsed.bytes; ++byte) {
    if (DashBefore(byte) && text[at++] != '-') return false;
    const int high = HexValue(text[at++]);
    const int low = HexValue(text[at++]);
    if (high < 0 || low < 0) return false;
    parsed.bytes[byte] = static_cast<uint8_t>(high * 16 + low);
  }
  *guid = parsed;
  return true;
}

void FormatGuid(const Guid& guid, char out[37]) {
  constexpr const char* kDigits = "0123456789abcdef";
  for (size_t byte = 0; byte < sizeof guid.bytes; ++byte) {
    if (DashBefore(byte)) *out++ = '-';
    *out++ = kDigits[guid.bytes[byte] >> 4];
    *out++ = kDigits[guid.bytes[byte] & 15];
  }
  *out = '\0';
}

Guid SubAssetGuid(const Guid& parent, std::string_view key) {
  constexpr uint64_t kFnvBasis = 0xcbf29ce484222325;
  constexpr uint64_t kFnvPrime = 0x100000001b3;
  char prefix[kGuidTextSize + 1];
  FormatGuid(parent, prefix);
  prefix[kGuidTextSize] = ':';
  uint64_t states[2] = {kFnvBasis, kFnvBasis};
  for (size_t at = 0; at < sizeof prefix + key.size(); ++at) {
    const char c = at < sizeof prefix ? prefix[at] : key[at - sizeof prefix];
    states[at % 2] = (states[at % 2] ^ static_cast<uint8_t>(c)) * kFnvPrime;
  }
  Guid guid;
  for (size_t byte = 0; byte < sizeof guid.bytes; ++byte) {
    guid.bytes[byte] = static_cast<uint8_t>(states[byte / 8] >> (56 - byte % 8 * 8));
  }
  return guid;
}

// ---- Keys and checks. They take eight bytes at a time and keep eight bytes of state, so a device can check
// a record of any length as it streams past.

namespace {

constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
constexpr uint64_t kEachByte = 0x0101010101010101;

constexpr uint64_t Step(uint64_t state, uint64_t word) {
  state = (state ^ word) * kMultiplier;
  return state ^ state >> 32;
}

constexpr uint64_t Seed(uint64_t number) { return Step(kMultiplier, number); }
constexpr uint32_t Finish(uint64_t state) { return static_cast<uint32_t>(state * kMultiplier >> 32); }

// The word at `at`, padded with zeros past `size`.
inline uint64_t WordAt(const void* data, size_t at, size_t size) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  uint64_t word = 0;
  if (size >= 8) {
    const size_t start = std::min(at, size - 8);
    std::memcpy(&word, bytes + start, 8);
    return word >> (at - start) * 8;
  }
  while (size > at) word = word << 8 | bytes[--size];
  return word;
}

// Turns A-Z into a-z and backslashes into slashes.
constexpr uint64_t FoldWord(uint64_t word) {
  const uint64_t low = word & kEachByte * 0x7f;
  const uint64_t ascii = ~word & kEachByte * 0x80;
  const auto at_least = [low](uint64_t c) { return low + kEachByte * (0x80 - c); };
  const uint64_t upper = at_least('A') & ~at_least('Z' + 1) & ascii;
  const uint64_t backslash = at_least('\\') & ~at_least('\\' + 1) & ascii;
  return (word | upper >> 2) ^ (backslash >> 7) * ('\\' ^ '/');
}

// Pieces chain as long as each but the last is a multiple of eight bytes.
inline uint64_t Mix(uint64_t state, const void* data, size_t size) {
  for (size_t at = 0; at < size; at += 8) state = Step(state, WordAt(data, at, size));
  return state;
}

// Each record ends in its check.
template <typename Record>
uint64_t MixRecord(uint32_t number, const Record& record) {
  return Mix(Seed(number), &record, sizeof record - sizeof record.check);
}

uint64_t MixAsset(uint32_t number, const format::Asset& asset, const format::Location& location,
                  const format::WideLocation& place) {
  return Mix(Step(Step(MixRecord(number, asset), location.content), location.pack), &place, sizeof place);
}

constexpr uint64_t SeedList(uint32_t number, uint32_t count) { return Seed(uint64_t{count} << 32 | number); }

uint64_t TextKey(format::Label::Role role, std::string_view text) {
  uint64_t state = SeedList(role, static_cast<uint32_t>(text.size()));
  for (size_t at = 0; at < text.size(); at += 8) {
    state = Step(state, FoldWord(WordAt(text.data(), at, text.size())));
  }
  return state * kMultiplier;
}

bool SameFolded(const void* a, const void* b, size_t size) {
  for (size_t at = 0; at < size; at += 8) {
    const uint64_t x = WordAt(a, at, size);
    const uint64_t y = WordAt(b, at, size);
    if (x != y && FoldWord(x) != FoldWord(y)) return false;
  }
  return true;
}

}  // namespace

namespace format {

uint64_t Checksum(const void* data, size_t size) { return XXH3_128bits(data, size).low64; }

uint64_t GuidKey(const Guid& guid) { return Mix(Seed(0), guid.bytes, sizeof guid.bytes) * kMultiplier; }
uint64_t PathKey(std::string_view path) { return TextKey(Label::kPath, path); }
uint64_t NameKey(std::string_view name) { return TextKey(Label::kName, name); }

uint32_t HeaderCheck(const Header& header) { return Finish(MixRecord(0, header)); }
uint32_t PackCheck(uint32_t number, const PackInfo& pack) { return Finish(MixRecord(number, pack)); }

uint32_t AssetCheck(uint32_t number, const Asset& asset, const Location& location, const WideLocation& place,
                    std::string_view texts) {
  return Finish(Mix(MixAsset(number, asset, location, place), texts.data(), texts.size()));
}

uint32_t LinksCheck(uint32_t number, uint32_t count, std::string_view links) {
  return Finish(Mix(SeedList(number, count), links.data(), links.size()));
}

uint32_t LabelCheck(uint32_t number, const Label& label, std::string_view text) {
  return Finish(Mix(MixRecord(number, label), text.data(), text.size()));
}

uint32_t BucketCheck(uint32_t number, const uint32_t* slots, uint32_t count) {
  return Finish(Mix(SeedList(number, count), slots, count * sizeof *slots));
}

uint64_t BlockCheck(uint64_t number, uint64_t content, uint64_t checksum) {
  return Step(Step(Seed(number), content), checksum);
}

}  // namespace format

}  // namespace assetc
