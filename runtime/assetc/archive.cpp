#include "archive.h"

#ifndef ASSETC_ZSTD
#define ASSETC_ZSTD 1
#endif
#ifndef ASSETC_LZ4
#define ASSETC_LZ4 1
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
#include <cerrno>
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

#define ASSETC_TRY(...)                     \
  do {                                      \
    const Status tried = (__VA_ARGS__);     \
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

// ---- Access to one file, wherever it lies

namespace {

using detail::Source;
using format::Asset;
using format::Label;

// The stack that a pass over a table takes when it is read through a callback.
constexpr size_t kPieceSize = 32;

// Points at the bytes: in place if they are in memory, else in `scratch`.
inline Status Get(const Source& source, uint64_t offset, size_t size, void* scratch, const void** bytes) {
  const MemoryFile* const file = source.file;
  if (file == nullptr) {
    *bytes = scratch;
    const bool read = size == 0 || source.read(source.context, source.name, offset, scratch, size);
    return read ? Status::kOk : Status::kIoError;
  }
  if (offset > file->size || size > file->size - offset) return Status::kCorrupt;
  *bytes = static_cast<const uint8_t*>(file->data) + offset;
  return Status::kOk;
}

inline Status Copy(const Source& source, uint64_t offset, void* out, size_t size) {
  const void* bytes = nullptr;
  ASSETC_TRY(Get(source, offset, size, out, &bytes));
  if (bytes != out) std::memcpy(out, bytes, size);
  return Status::kOk;
}

template <typename Record>
Status Load(const Source& source, uint64_t array, uint32_t number, Record* record) {
  return Copy(source, array + uint64_t{number} * sizeof *record, record, sizeof *record);
}

// Calls visit(bytes, their position, their count), and gives kNotFound if that returns false.
template <typename Visit>
Status Scan(const Source& source, uint64_t offset, size_t size, Visit visit) {
  uint8_t scratch[kPieceSize];
  for (size_t at = 0, count = 0; at < size; at += count) {
    count = source.file != nullptr ? size : std::min(size - at, sizeof scratch);
    const void* bytes = nullptr;
    ASSETC_TRY(Get(source, offset + at, count, scratch, &bytes));
    if (!visit(bytes, at, count)) return Status::kNotFound;
  }
  return Status::kOk;
}

// Whether the check that has reached `state` ends as `check` over these bytes.
inline Status Verify(const Source& source, uint64_t state, uint64_t offset, size_t size, uint32_t check) {
  ASSETC_TRY(Scan(source, offset, size, [&](const void* bytes, size_t, size_t count) {
    state = Mix(state, bytes, count);
    return true;
  }));
  return Finish(state) == check ? Status::kOk : Status::kCorrupt;
}

// kNotFound if the text at `offset` is another.
inline Status Compare(const Source& source, uint64_t offset, size_t size, std::string_view text, bool fold) {
  if (size != text.size()) return Status::kNotFound;
  return Scan(source, offset, size, [&](const void* bytes, size_t at, size_t count) {
    return std::memcmp(bytes, text.data() + at, count) == 0 ||
           (fold && SameFolded(bytes, text.data() + at, count));
  });
}

// Whether the bytes from `offset` to `end` have this format::Checksum.
Status HasChecksum(const Source& source, uint64_t offset, uint64_t end, uint64_t checksum) {
  uint8_t scratch[512];
  const void* bytes = nullptr;
  if (source.file != nullptr || end - offset <= sizeof scratch) {
    ASSETC_TRY(Get(source, offset, static_cast<size_t>(end - offset), scratch, &bytes));
    return format::Checksum(bytes, static_cast<size_t>(end - offset)) == checksum ? Status::kOk
                                                                                  : Status::kCorrupt;
  }
  // Past 240 bytes XXH3-64 is the same number. Streaming XXH3-128 would make Checksum itself larger in flash.
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  for (size_t count = 0; offset < end; offset += count) {
    count = static_cast<size_t>(std::min<uint64_t>(end - offset, sizeof scratch));
    ASSETC_TRY(Get(source, offset, count, scratch, &bytes));
    XXH3_64bits_update(&state, bytes, count);
  }
  return XXH3_64bits_digest(&state) == checksum ? Status::kOk : Status::kCorrupt;
}

Status HasSize(const Source& source, uint64_t size) {
  if (source.file != nullptr) return source.file->size == size ? Status::kOk : Status::kCorrupt;
  uint8_t last = 0;
  return Copy(source, size - 1, &last, 1);
}

constexpr size_t TextsSize(const Asset& asset) {
  return size_t{asset.path_size} + asset.extension_size +
         (asset.flags & Asset::kOwnName ? asset.name_size : 0);
}

// From the start of the asset's texts.
constexpr size_t NameOffset(const Asset& asset) {
  return asset.flags & Asset::kOwnName ? size_t{asset.path_size} + asset.extension_size : 0;
}

bool SameName(const char* a, const char* b) {
  while (*a != '\0' && *a == *b) ++a, ++b;
  return *a == *b;
}

// Whether the name ends and stays inside the build's folder.
bool IsPlainName(const FileName& name) {
  if (name.text[0] == '\0' || name.text[0] == '.' || name.text[sizeof name.text - 1] != '\0') return false;
  return std::none_of(name.text, name.text + sizeof name.text,
                      [](char c) { return c == '/' || c == '\\' || c == ':'; });
}

Status Blame(Status status, const char* name, FileName* culprit) {
  if (status == Status::kOk || culprit == nullptr) return status;
  *culprit = {};
  for (size_t at = 0; name[at] != '\0'; ++at) culprit->text[at] = name[at];
  return status;
}

constexpr bool HasCodec(Codec codec) {
  return codec == Codec::kZstd ? ASSETC_ZSTD != 0 : codec != Codec::kLz4 || ASSETC_LZ4 != 0;
}

// LZ4's rule for decoding a block whose input lies at the end of its output.
constexpr size_t Lz4Margin(size_t size) { return (size >> 8) + 32; }

#if ASSETC_ZSTD
std::atomic<uint32_t> next_pack_serial{1};
std::atomic<uint32_t> open_packs{0};

struct CachedDictionary {
  uint32_t serial;  // Zero: none.
  const ZSTD_DDict* digest;
};

constexpr size_t RoundUp(size_t size) { return (size + 63) & ~size_t{63}; }
size_t ContextSize() { return RoundUp(ZSTD_estimateDCtxSize()); }
size_t DigestSize() { return RoundUp(ZSTD_estimateDDictSize(0, ZSTD_dlm_byRef)); }

// A workspace holds the scratch, then aligned: zstd's context, the slots, and a CachedDictionary for each
// slot.
size_t LaidOutSize(size_t scratch_size, size_t slot_size, size_t slot_count) {
  return scratch_size + RoundUp(1) + ContextSize() + slot_count * (slot_size + sizeof(CachedDictionary));
}
#endif

}  // namespace

// ---- Mapped files

#if ASSETC_OS
namespace {

#ifdef _WIN32

void* AllocatePages(size_t size) {
  return VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}
void FreePages(const void* pages, size_t) { VirtualFree(const_cast<void*>(pages), 0, MEM_RELEASE); }

void Unmap(const MemoryFile& file) {
  if (file.data != nullptr) UnmapViewOfFile(file.data);
}

class MappedFolder {
 public:
  explicit MappedFolder(const char* path)
      : end_(MultiByteToWideChar(CP_UTF8, 0, path, -1, path_, kMaxFolder)) {}

  bool WasReplaced() const { return false; }

  Status Map(const char* name, MemoryFile* file) {
    if (end_ <= 1) return Status::kNotFound;
    path_[end_ - 1] = L'\\';
    MultiByteToWideChar(CP_UTF8, 0, name, -1, path_ + end_, sizeof(FileName));
    const HANDLE handle = CreateFileW(path_, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                                      OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (handle == INVALID_HANDLE_VALUE) {
      const DWORD error = GetLastError();
      return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND ? Status::kNotFound
                                                                            : Status::kIoError;
    }
    LARGE_INTEGER size{};
    const bool sized = GetFileSizeEx(handle, &size) != 0;
    const HANDLE mapping = CreateFileMappingW(handle, nullptr, PAGE_READONLY, 0, 0, nullptr);
    CloseHandle(handle);
    if (mapping == nullptr) return sized && size.QuadPart == 0 ? Status::kCorrupt : Status::kIoError;
    *file = {nullptr, MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0), static_cast<size_t>(size.QuadPart)};
    CloseHandle(mapping);
    return file->data != nullptr ? Status::kOk : Status::kOutOfMemory;
  }

 private:
  static constexpr int kMaxFolder = 4096;
  wchar_t path_[kMaxFolder + sizeof(FileName)];
  int end_;
};

#else

void* MapPages(size_t size, int access, int flags, int descriptor) {
  void* pages = mmap(nullptr, size, access, flags, descriptor, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

void* AllocatePages(size_t size) {
  return MapPages(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}
void FreePages(const void* pages, size_t size) { munmap(const_cast<void*>(pages), size); }

void Unmap(const MemoryFile& file) {
  if (file.data != nullptr) FreePages(file.data, file.size);
}

// Holds the folder open, so that all files come from one build even if another takes its name meanwhile.
class MappedFolder {
 public:
  explicit MappedFolder(const char* path)
      : path_(path), descriptor_(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)), error_(errno) {}
  MappedFolder(const MappedFolder&) = delete;
  MappedFolder& operator=(const MappedFolder&) = delete;
  ~MappedFolder() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  bool WasReplaced() const {
    struct stat held {};
    struct stat named {};
    return descriptor_ >= 0 && fstat(descriptor_, &held) == 0 && stat(path_, &named) == 0 &&
           held.st_ino != named.st_ino;
  }

  Status Map(const char* name, MemoryFile* file) const {
    if (descriptor_ < 0) return Cause(error_);
    const int descriptor = openat(descriptor_, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return Cause(errno);
    const Status status = MapOpenFile(descriptor, file);
    close(descriptor);
    return status;
  }

 private:
  static Status Cause(int error) {
    if (error == ENOENT || error == ENOTDIR) return Status::kNotFound;
    return error == ENOMEM ? Status::kOutOfMemory : Status::kIoError;
  }

  static Status MapOpenFile(int descriptor, MemoryFile* file) {
    struct stat status {};
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return Status::kIoError;
    if (status.st_size == 0) return Status::kCorrupt;
    const auto size = static_cast<size_t>(status.st_size);
    if (static_cast<off_t>(size) != status.st_size) return Status::kOutOfMemory;
    *file = {nullptr, MapPages(size, PROT_READ, MAP_SHARED, descriptor), size};
    return file->data != nullptr ? Status::kOk : Cause(errno);
  }

  const char* path_;
  int descriptor_;
  int error_;
};

#endif

}  // namespace
#endif

// ---- The archive's internals: its tables, opening, searching and reading

struct Archive::Impl {
  static uint64_t LabelsAt(const Archive& a) { return kBody + uint64_t{a.asset_count_} * sizeof(Asset); }
  static uint64_t BucketsAt(const Archive& a) {
    return LabelsAt(a) + uint64_t{a.label_count_} * sizeof(Label);
  }
  static uint64_t SlotsAt(const Archive& a) {
    return BucketsAt(a) + (uint64_t{a.bucket_count_} + 1) * sizeof(format::Bucket);
  }
  static uint64_t DataAt(const Archive& a) { return SlotsAt(a) + uint64_t{a.slot_count_} * sizeof(uint32_t); }
  static uint64_t LocationsAt(const Archive& a) { return kBody + uint64_t{a.pack_count_} * sizeof(PackInfo); }
  static uint64_t WideLocationsAt(const Archive& a) {
    return LocationsAt(a) + uint64_t{a.asset_count_} * sizeof(format::Location);
  }

  static Status LoadAsset(const Archive& a, uint32_t number, Asset* asset, Entry* entry) {
    if (number >= a.asset_count_) return Status::kCorrupt;
    format::Location location;
    ASSETC_TRY(Load(a.table_, kBody, number, asset));
    ASSETC_TRY(Load(a.index_, LocationsAt(a), number, &location));
    format::WideLocation place{location.offset, location.size, location.stored};
    if (location.size == format::Location::kWide) {
      ASSETC_TRY(Load(a.index_, WideLocationsAt(a), location.offset, &place));
    }
    ASSETC_TRY(Verify(a.table_, MixAsset(number, *asset, location, place), DataAt(a) + asset->data,
                      TextsSize(*asset), asset->check));
    if (NameOffset(*asset) + asset->name_size > TextsSize(*asset) || place.stored > place.size) {
      return Status::kCorrupt;
    }
    const Entry::State state = asset->flags & Asset::kRemoved  ? Entry::State::kRemoved
                               : asset->flags & Asset::kInBase ? Entry::State::kInBase
                                                               : Entry::State::kPresent;
    *entry = {asset->guid,   place.size, place.stored, place.offset, location.content,
              location.pack, number,     &a,           state};
    return Status::kOk;
  }

  // Texts lie in the order of their records, so two landmark records, which stay in the processor's cache,
  // tell roughly where this asset's are. They then arrive along with its record and not after it. It is
  // inlined by force, since GCC drops a call that only prefetches.
#ifdef __GNUC__
  __attribute__((always_inline))
#endif
  static void
  PrefetchTexts([[maybe_unused]] const Archive& a, [[maybe_unused]] uint32_t number) {
#if ASSETC_OS && defined(__GNUC__)
    constexpr uint32_t kStride = 63;  // Odd, so that the landmarks spread over the cache's sets.
    const uint32_t below = number / kStride * kStride;
    if (a.table_.file == nullptr || below + kStride >= a.asset_count_) return;
    const auto* const table = static_cast<const char*>(a.table_.file->data);
    const auto data_of = [table](size_t landmark) {
      uint32_t data = 0;
      std::memcpy(&data, table + kBody + landmark * sizeof(Asset) + offsetof(Asset, data), sizeof data);
      return data;
    };
    const uint32_t first = data_of(below);
    const uint32_t guess = first + (data_of(below + kStride) - first) * (number - below) / kStride;
    const uint64_t at = DataAt(a) + guess;
    if (at + 96 >= a.table_.file->size) return;
    __builtin_prefetch(table + at - 32);
    __builtin_prefetch(table + at + 32);
    __builtin_prefetch(table + at + 96);
#endif
  }

  // The record of an entry that a caller holds.
  static Status Reload(const Entry& entry, Asset* asset) {
    if (entry.archive == nullptr || !entry.archive->IsOpen()) return Status::kNotOpen;
    Entry again;
    return LoadAsset(*entry.archive, entry.index, asset, &again);
  }

  static Status LoadLabel(const Archive& a, uint32_t number, Label* label) {
    if (number >= a.label_count_) return Status::kCorrupt;
    ASSETC_TRY(Load(a.table_, LabelsAt(a), number, label));
    return Verify(a.table_, MixRecord(number, *label), DataAt(a) + label->data, label->size, label->check);
  }

  static Status MatchType(const Archive& a, const Asset& asset, std::string_view type) {
    if (type.empty()) return Status::kOk;
    Label label;
    ASSETC_TRY(LoadLabel(a, asset.type, &label));
    const Status status = Compare(a.table_, DataAt(a) + label.data, label.size, type, false);
    return status == Status::kNotFound ? Status::kWrongType : status;
  }

  static Status GetText(const Archive& a, uint32_t data, size_t size, char* buffer, size_t capacity,
                        const char** text) {
    if (a.table_.file == nullptr && size > capacity) return Status::kBufferTooSmall;
    const void* bytes = nullptr;
    ASSETC_TRY(Get(a.table_, DataAt(a) + data, size, buffer, &bytes));
    *text = static_cast<const char*>(bytes);
    return Status::kOk;
  }

  static const MemoryFile* FindFile(const Archive& a, const char* name) {
    for (size_t at = 0; at < a.file_count_; ++at) {
      if (SameName(a.files_[at].name, name)) return &a.files_[at];
    }
    return nullptr;
  }

  static Status OpenPack(const Archive& a, uint32_t number, PackInfo* pack, Source* source) {
    if (number >= a.pack_count_) return Status::kCorrupt;
    *source = {pack->name.text, nullptr, a.table_.read, a.table_.context};
    if (a.mapped_) {
      // Open checked the record, and its name is no longer needed.
      source->file = &a.files_[kTables + number];
      return Load(a.index_, kBody, number, pack);
    }
    ASSETC_TRY(a.PackAt(number, pack));
    source->file = FindFile(a, pack->name.text);
    return source->file != nullptr || a.table_.read != nullptr ? Status::kOk : Status::kIoError;
  }

  static constexpr uint64_t kBody = sizeof(format::Header);
  static constexpr size_t kTables = 2;  // In a folder's list of mapped files they come before the packs.

  struct Opener;
  class Candidates;
  struct Search;
  class Reader;
};

struct Archive::Impl::Opener {
  // Takes the archive's fields from a header. `shared` gets a digest of what the two headers must agree on.
  static Status LoadHeader(Archive& a, const Source& source, uint64_t magic, uint64_t* shared) {
    format::Header header;
    ASSETC_TRY(Load(source, 0, 0, &header));
    if (header.magic != magic) return Status::kCorrupt;
    if (header.version > format::kVersion) return Status::kNewerFormat;
    if (header.check != format::HeaderCheck(header) || !IsSane(header)) return Status::kCorrupt;
    a.build_id_ = header.build_id;
    a.base_id_ = header.base_id;
    a.codec_ = static_cast<Codec>(header.codec);
    a.block_size_ = header.block_size;
    a.asset_count_ = header.asset_count;
    a.type_count_ = header.type_count;
    a.label_count_ = header.label_count;
    a.bucket_count_ = header.bucket_count;
    a.slot_count_ = header.slot_count;
    a.pack_count_ = header.pack_count;
    if (header.file_size < (magic == format::kTableMagic ? DataAt(a) : WideLocationsAt(a)))
      return Status::kCorrupt;
    ASSETC_TRY(HasSize(source, header.file_size));
    header.magic = header.file_size = header.body_checksum = 0;
    *shared = MixRecord(0, header);
    return HasCodec(a.codec_) ? Status::kOk : Status::kMissingCodec;
  }

  static bool IsSane(const format::Header& header) {
    return header.version == format::kVersion && header.codec <= static_cast<uint32_t>(Codec::kLz4) &&
           header.block_size >= format::kMinBlockSize && header.block_size <= format::kMaxBlockSize &&
           (header.block_size & (header.block_size - 1)) == 0 && header.bucket_count != 0 &&
           header.type_count <= header.label_count &&
           uint64_t{header.asset_count} + header.label_count <= format::kMaxTargets;
  }

  static Status LoadHeaders(Archive& a, FileName* culprit) {
    uint64_t table = 0;
    uint64_t index = 0;
    ASSETC_TRY(Blame(LoadHeader(a, a.table_, format::kTableMagic, &table), format::kTableFile, culprit));
    const Status status = LoadHeader(a, a.index_, format::kIndexMagic, &index);
    return Blame(status == Status::kOk && table != index ? Status::kCorrupt : status, format::kIndexFile,
                 culprit);
  }

  // attach(number, source) says where a pack lies.
  template <typename Attach>
  static Status LoadPacks(Archive& a, FileName* culprit, Attach attach) {
    for (uint32_t number = 0; number < a.pack_count_; ++number) {
      PackInfo pack;
      ASSETC_TRY(Blame(a.PackAt(number, &pack), format::kIndexFile, culprit));
      Source source{pack.name.text, nullptr, a.table_.read, a.table_.context};
      Status status = attach(number, &source);
      if (status == Status::kOk) status = HasSize(source, pack.size);
      ASSETC_TRY(Blame(status, pack.name.text, culprit));
      a.dictionary_size_ = std::max(a.dictionary_size_, pack.dictionary_size);
    }
#if ASSETC_ZSTD
    a.first_serial_ = next_pack_serial.fetch_add(a.pack_count_);
    open_packs += a.pack_count_;
#endif
    return Status::kOk;
  }

  // From memory or through a callback.
  static Status Attach(Archive& a, FileName* culprit) {
    const auto attach = [&a](uint32_t, Source* source) {
      source->file = FindFile(a, source->name);
      return source->file != nullptr || a.table_.read != nullptr ? Status::kOk : Status::kIoError;
    };
    Status status = LoadHeaders(a, culprit);
    if (status == Status::kOk) status = LoadPacks(a, culprit, attach);
    if (status != Status::kOk) a.Close();
    return status;
  }

#if ASSETC_OS
  // Only the want of an asset table means that there is no build. Any other missing file is damage.
  static Status Needed(Status status) { return status == Status::kNotFound ? Status::kIoError : status; }

  // The list of mapped files has pages of its own, since opening may not use the heap. Null if there are
  // none.
  static MemoryFile* GrowFileList(Archive& a, size_t count) {
    auto* const files = static_cast<MemoryFile*>(AllocatePages(count * sizeof(MemoryFile)));
    if (files == nullptr) return nullptr;
    std::copy_n(a.files_, a.file_count_, files);
    if (a.mapped_) FreePages(a.files_, a.file_count_ * sizeof *files);
    a.mapped_ = true;
    a.files_ = a.table_.file = files;
    a.index_.file = files + 1;
    a.file_count_ = count;
    return files;
  }

  // What it has mapped is left in the archive, on failure too.
  static Status Map(Archive& a, MappedFolder& folder, FileName* culprit) {
    MemoryFile* files = GrowFileList(a, kTables);
    if (files == nullptr) return Status::kOutOfMemory;
    ASSETC_TRY(Blame(folder.Map(format::kTableFile, &files[0]), format::kTableFile, culprit));
    ASSETC_TRY(Blame(Needed(folder.Map(format::kIndexFile, &files[1])), format::kIndexFile, culprit));
    ASSETC_TRY(LoadHeaders(a, culprit));
    files = GrowFileList(a, kTables + a.pack_count_);
    if (files == nullptr) return Status::kOutOfMemory;
    return LoadPacks(a, culprit, [&](uint32_t number, Source* source) {
      source->file = &files[kTables + number];
      return Needed(folder.Map(source->name, &files[kTables + number]));
    });
  }
#endif
};

// The slots that may be a key's. It ends with kNotFound only if their bucket is intact, so that damage never
// passes for absence.
class Archive::Impl::Candidates {
 public:
  Status Start(const Archive& a, uint64_t key) {
    tag_ = format::MakeSlot(key, 0);
    number_ = format::BucketOf(key, a.bucket_count_);
    ASSETC_TRY(
        Copy(a.table_, BucketsAt(a) + uint64_t{number_} * sizeof *buckets_, buckets_, sizeof buckets_));
    next_ = buckets_[0].first_slot;
    return next_ <= End() && End() <= a.slot_count_ ? Status::kOk : Status::kCorrupt;
  }

  Status Next(const Archive& a, uint32_t* target) {
    const Source& table = a.table_;
    const uint64_t slots = SlotsAt(a);
    while (next_ < End()) {
      ASSETC_TRY(Load(table, slots, next_++, target));
      *target ^= tag_;
      if (*target < format::kMaxTargets) return Status::kOk;
    }
    const uint32_t first = buckets_[0].first_slot;
    ASSETC_TRY(Verify(table, SeedList(number_, End() - first), slots + uint64_t{first} * sizeof first,
                      size_t{End() - first} * sizeof first, buckets_[0].check));
    return Status::kNotFound;
  }

 private:
  uint32_t End() const { return buckets_[1].first_slot; }

  format::Bucket buckets_[2];
  uint32_t tag_ = 0;
  uint32_t number_ = 0;
  uint32_t next_ = 0;
};

struct Archive::Impl::Search {
  // In this archive alone. It finds a removal too.
  static Status ByGuid(const Archive& a, const Guid& guid, Entry* entry) {
    Candidates candidates;
    ASSETC_TRY(candidates.Start(a, format::GuidKey(guid)));
    for (;;) {
      uint32_t target = 0;
      ASSETC_TRY(candidates.Next(a, &target));
      if (target >= a.asset_count_) continue;
      Asset asset;
      ASSETC_TRY(LoadAsset(a, target, &asset, entry));
      if (entry->guid == guid && entry->state != Entry::State::kInBase) return Status::kOk;
    }
  }

  // In the layers from `top` down to just above `end`.
  static Status ByGuid(const Archive* top, const Archive* end, const Guid& guid, Entry* entry) {
    Status status = Status::kNotFound;
    for (; top != end && status == Status::kNotFound; top = top->base_) status = ByGuid(*top, guid, entry);
    return status;
  }

  // kNotFound if the target does not have this path or name.
  Status Match(const Archive& a, uint32_t target, Asset* asset, Entry* entry) const {
    if (target >= a.asset_count_) {
      Label label;
      ASSETC_TRY(LoadLabel(a, target - a.asset_count_, &label));
      if (label.role != role) return Status::kNotFound;
      ASSETC_TRY(Compare(a.table_, DataAt(a) + label.data, label.size, text, true));
      return LoadAsset(a, label.asset, asset, entry);
    }
    PrefetchTexts(a, target);
    ASSETC_TRY(LoadAsset(a, target, asset, entry));
    const uint64_t texts = DataAt(a) + asset->data;
    return role == Label::kPath ? Compare(a.table_, texts, asset->path_size, text, true)
                                : Compare(a.table_, texts + NameOffset(*asset), asset->name_size, text, true);
  }

  // kOk if the target answers the search, and no patch above its layer replaces or removes it.
  Status Consider(const Archive& layer, uint32_t target, Entry* entry) const {
    Asset asset;
    ASSETC_TRY(Match(layer, target, &asset, entry));
    if (entry->state != Entry::State::kPresent) return Status::kNotFound;
    if (&layer != top) {
      const uint32_t number = entry->index;
      const Status newer = ByGuid(top, &layer, asset.guid, entry);
      if (newer != Status::kNotFound) return newer == Status::kOk ? Status::kNotFound : newer;
      ASSETC_TRY(LoadAsset(layer, number, &asset, entry));
    }
    return MatchType(layer, asset, type);
  }

  // Every candidate passes through the caller's `entry`, since a device has little stack for another.
  Status ByText(Entry* entry) const {
    const uint64_t key = TextKey(role, text);
    Status absence = Status::kNotFound;
    const Archive* found_in = nullptr;
    uint32_t found = 0;
    bool held = false;  // Whether `entry` is still the one that was found.
    for (const Archive* layer = top; layer != nullptr; layer = layer->base_) {
      Candidates candidates;
      ASSETC_TRY(candidates.Start(*layer, key));
      uint32_t target = 0;
      Status more = Status::kOk;
      while ((more = candidates.Next(*layer, &target)) == Status::kOk) {
        const Status status = Consider(*layer, target, entry);
        held = status == Status::kOk;
        if (status == Status::kWrongType) absence = status;
        if (status == Status::kWrongType || status == Status::kNotFound) continue;
        if (status != Status::kOk || role == Label::kPath) return status;
        if (found_in != nullptr && (found_in != layer || found != entry->index)) return Status::kAmbiguous;
        found_in = layer;
        found = entry->index;
      }
      if (more != Status::kNotFound) return more;
    }
    if (found_in == nullptr) return absence;
    return held ? Status::kOk : found_in->At(found, entry);
  }

  Status Run(Entry* entry) const {
    const Status status = top->IsOpen() ? ByText(entry) : Status::kNotOpen;
    if (status != Status::kOk) *entry = {};
    return status;
  }

  const Archive* top;
  Label::Role role;
  std::string_view text;
  std::string_view type;
};

// One read of one asset.
class Archive::Impl::Reader {
 public:
  Reader(const Entry& entry, Workspace* workspace)
      : entry_(entry), a_(entry.archive), workspace_(workspace) {}

  // `buffer` has room for `capacity` bytes, which is at least `size`.
  Status Read(uint64_t offset, uint8_t* buffer, size_t size, size_t capacity) {
    ASSETC_TRY(Start());
    if (offset > entry_.size || size > entry_.size - offset) return Status::kOutOfRange;
    while (size != 0) {
      ASSETC_TRY(Seek(offset >> shift_));
      const size_t skip = static_cast<size_t>(offset) & (a_->block_size_ - 1);
      const size_t count = std::min(size, size_ - skip);
      const void* bytes = nullptr;
      ASSETC_TRY(Decode(count == size_ ? buffer : nullptr, capacity, &bytes));
      ASSETC_TRY(Check(bytes));
      if (bytes != buffer) std::memcpy(buffer, static_cast<const uint8_t*>(bytes) + skip, count);
      offset += count;
      buffer += count;
      size -= count;
      capacity -= count;
    }
    return Status::kOk;
  }

  Status View(const void** data) {
    ASSETC_TRY(Start());
    if (source_.file == nullptr || entry_.stored != entry_.size) return Status::kNotViewable;
    if (entry_.size > source_.file->size) return Status::kCorrupt;
    const void* bytes = nullptr;
    ASSETC_TRY(Get(source_, entry_.offset, static_cast<size_t>(entry_.size), nullptr, &bytes));
    for (size_t at = 0; a_->checksums_ && at < entry_.size; at += size_) {
      ASSETC_TRY(Seek(at >> shift_));
      ASSETC_TRY(Check(static_cast<const uint8_t*>(bytes) + at));
    }
    *data = bytes;
    return Status::kOk;
  }

  // For a block that a range holds only in part, and for stored bytes that come through a callback.
  static size_t ScratchSize(const Archive& a) {
    if (a.codec_ == Codec::kNone) return a.table_.read != nullptr ? a.block_size_ : 0;
    if (a.table_.read == nullptr) return a.block_size_;
    return a.block_size_ + (a.codec_ == Codec::kLz4 ? Lz4Margin(a.block_size_) : a.block_size_);
  }

#if ASSETC_ZSTD
  // A slot holds a digested dictionary, and the dictionary itself unless that lies in memory.
  static size_t SlotSize(const Archive& a) {
    return DigestSize() + (a.table_.read != nullptr ? RoundUp(a.dictionary_size_) : 0);
  }
#endif

 private:
  bool IsOneBlock() const { return entry_.size <= a_->block_size_; }

  Status Start() {
    if (a_ == nullptr || !a_->IsOpen()) return Status::kNotOpen;
    if (entry_.state != Entry::State::kPresent) return Status::kNotFound;
    while (uint32_t{1} << shift_ < a_->block_size_) ++shift_;
    return OpenPack(*a_, entry_.pack, &pack_, &source_);
  }

  Status Seek(uint64_t number) {
    format::Block blocks[2] = {{}, {entry_.stored, 0}};  // The one before, and this one.
    if (!IsOneBlock()) {
      const size_t first = number == 0 ? 1 : 0;
      ASSETC_TRY(Copy(source_, entry_.offset + entry_.stored + (number + first - 1) * sizeof *blocks,
                      blocks + first, (2 - first) * sizeof *blocks));
    }
    size_ = static_cast<size_t>(std::min<uint64_t>(entry_.size - (number << shift_), a_->block_size_));
    if (blocks[1].end > entry_.stored || blocks[0].end >= blocks[1].end ||
        blocks[1].end - blocks[0].end > size_) {
      return Status::kCorrupt;
    }
    number_ = number;
    at_ = entry_.offset + blocks[0].end;
    stored_ = static_cast<size_t>(blocks[1].end - blocks[0].end);
    check_ = blocks[1].check;
    return Status::kOk;
  }

  Status Check(const void* bytes) const {
    if (!a_->checksums_) return Status::kOk;
    const uint64_t checksum = format::Checksum(bytes, size_);
    const bool intact = IsOneBlock() ? checksum == entry_.content
                                     : format::BlockCheck(number_, entry_.content, checksum) == check_;
    return intact ? Status::kOk : Status::kCorrupt;
  }

  // Points at the block's bytes. It uses `out` for them if it must copy and that is not null.
  Status Decode(uint8_t* out, size_t capacity, const void** bytes) {
    const bool in_memory = source_.file != nullptr;
    const bool compressed = stored_ != size_;
    const bool zstd = compressed && a_->codec_ == Codec::kZstd;
    const bool in_place = out != nullptr && !zstd && capacity - size_ >= Lz4Margin(size_);
    if (compressed && a_->codec_ == Codec::kNone) return Status::kCorrupt;
    uint8_t* staging = in_place ? out + size_ + Lz4Margin(size_) - stored_ : nullptr;
    const bool output_needs_scratch = out == nullptr && (compressed || !in_memory);
    const bool input_needs_scratch = compressed && !in_memory && !in_place;
    if (zstd || output_needs_scratch || input_needs_scratch) {
      ASSETC_TRY(Reserve(zstd));
      if (out == nullptr) out = workspace_->memory_;
      staging = workspace_->memory_ + ScratchSize(*a_) - stored_;
    }
    if (!compressed) return Get(source_, at_, size_, out, bytes);
    const void* input = nullptr;
    ASSETC_TRY(Get(source_, at_, stored_, staging, &input));
    *bytes = out;
    return zstd ? DecodeZstd(input, out) : DecodeLz4(input, out);
  }

  Status DecodeLz4([[maybe_unused]] const void* input, [[maybe_unused]] void* out) const {
#if ASSETC_LZ4
    const int size = LZ4_decompress_safe(static_cast<const char*>(input), static_cast<char*>(out),
                                         static_cast<int>(stored_), static_cast<int>(size_));
    return size == static_cast<int>(size_) ? Status::kOk : Status::kCorrupt;
#else
    return Status::kMissingCodec;
#endif
  }

  // Makes `workspace_` one that is ready for this archive.
  Status Reserve([[maybe_unused]] bool zstd) {
#if ASSETC_OS
    if (workspace_ == nullptr) workspace_ = ThreadWorkspace();
#endif
    const size_t scratch_size = ScratchSize(*a_);
    if (workspace_ == nullptr || workspace_->size_ < scratch_size) return Status::kOutOfMemory;
#if ASSETC_ZSTD
    if (scratch_size > workspace_->scratch_size_) workspace_->zstd_ = nullptr;
    if (zstd && (workspace_->zstd_ == nullptr || SlotSize(*a_) > workspace_->slot_size_)) return LayOut();
#endif
    return Status::kOk;
  }

#if ASSETC_OS
  Workspace* ThreadWorkspace() const {
    struct Owner {
      Workspace workspace;
      ~Owner() {
        std::free(workspace.memory_);
        workspace = {};
      }
    };
    thread_local Owner owner;
    Workspace& workspace = owner.workspace;
    size_t size = ScratchSize(*a_);
#if ASSETC_ZSTD
    if (a_->codec_ == Codec::kZstd) {
      // A slot's pages cost nothing until a dictionary is digested there.
      constexpr uint32_t kMostSlots = 1024;
      size =
          LaidOutSize(std::max(size, workspace.scratch_size_), std::max(SlotSize(*a_), workspace.slot_size_),
                      std::clamp(open_packs.load(std::memory_order_relaxed), uint32_t{1}, kMostSlots));
    }
#endif
    if (size > workspace.size_) {
      std::free(workspace.memory_);
      workspace.memory_ = static_cast<uint8_t*>(std::malloc(size));
      workspace.size_ = workspace.memory_ != nullptr ? size : 0;
      workspace.zstd_ = nullptr;
    }
    return &workspace;
  }
#endif

#if ASSETC_ZSTD
  uint8_t* Slot(size_t number) const {
    return static_cast<uint8_t*>(workspace_->zstd_) + ContextSize() + number * workspace_->slot_size_;
  }

  CachedDictionary* Cache() const {
    return static_cast<CachedDictionary*>(static_cast<void*>(Slot(workspace_->slot_count_)));
  }

  Status LayOut() const {
    Workspace& workspace = *workspace_;
    // Room for the archives that it served before, if that fits, lest they take turns at undoing the layout.
    workspace.zstd_ = nullptr;
    workspace.scratch_size_ = std::max(ScratchSize(*a_), workspace.scratch_size_);
    workspace.slot_size_ = std::max(SlotSize(*a_), workspace.slot_size_);
    if (workspace.size_ < LaidOutSize(workspace.scratch_size_, workspace.slot_size_, 1)) {
      workspace.scratch_size_ = ScratchSize(*a_);
      workspace.slot_size_ = SlotSize(*a_);
      if (workspace.size_ < LaidOutSize(workspace.scratch_size_, workspace.slot_size_, 1)) {
        return Status::kOutOfMemory;
      }
    }
    workspace.slot_count_ = (workspace.size_ - LaidOutSize(workspace.scratch_size_, 0, 0)) /
                            (workspace.slot_size_ + sizeof(CachedDictionary));
    uint8_t* const start = workspace.memory_ + workspace.scratch_size_;
    const auto address = reinterpret_cast<uintptr_t>(start);
    workspace.zstd_ = ZSTD_initStaticDCtx(start + (RoundUp(address) - address), ContextSize());
    if (workspace.zstd_ == nullptr) return Status::kOutOfMemory;
    std::fill_n(Cache(), workspace.slot_count_, CachedDictionary{0, nullptr});
    return Status::kOk;
  }

  Status GetDictionary(const ZSTD_DDict** digest) const {
    const uint32_t serial = a_->first_serial_ + entry_.pack;
    const size_t number = serial % workspace_->slot_count_;
    CachedDictionary& cached = Cache()[number];
    if (cached.serial != serial) {
      cached.serial = 0;
      if (pack_.dictionary_size > a_->dictionary_size_) return Status::kCorrupt;
      const void* dictionary = nullptr;
      ASSETC_TRY(Get(source_, sizeof(format::PackHeader), pack_.dictionary_size, Slot(number) + DigestSize(),
                     &dictionary));
      cached.digest = ZSTD_initStaticDDict(Slot(number), DigestSize(), dictionary, pack_.dictionary_size,
                                           ZSTD_dlm_byRef, ZSTD_dct_auto);
      if (cached.digest == nullptr) return Status::kCorrupt;
      cached.serial = serial;
    }
    *digest = cached.digest;
    return Status::kOk;
  }
#endif

  Status DecodeZstd([[maybe_unused]] const void* input, [[maybe_unused]] void* out) const {
#if ASSETC_ZSTD
#ifdef __GNUC__
    // zstd reads a frame's parts from their ends, and would wait for each cache line in turn.
    for (size_t at = 0; at < std::min<size_t>(stored_ + 63, 1024); at += 64) {
      __builtin_prefetch(static_cast<const char*>(input) + std::min(at, stored_));
    }
#endif
    const ZSTD_DDict* digest = nullptr;
    if (IsOneBlock() && pack_.dictionary_size != 0) ASSETC_TRY(GetDictionary(&digest));
    auto* const context = static_cast<ZSTD_DCtx*>(workspace_->zstd_);
    // zstd takes a dictionary other than the last one to be out of the processor's cache, and picks a decoder
    // that is slower on small assets. Naming it twice avoids that.
    if (digest != nullptr) ZSTD_decompressBegin_usingDDict(context, digest);
    const size_t size = ZSTD_decompress_usingDDict(context, out, size_, input, stored_, digest);
    return size == size_ ? Status::kOk : Status::kCorrupt;
#else
    return Status::kMissingCodec;
#endif
  }

  const Entry& entry_;
  const Archive* a_;
  Workspace* workspace_;
  PackInfo pack_;
  Source source_{};
  unsigned shift_ = 8;  // The block size's logarithm.

  // The block that Seek found.
  uint64_t number_ = 0;
  uint64_t at_ = 0;
  uint64_t check_ = 0;
  size_t size_ = 0;
  size_t stored_ = 0;
};

// ---- The public calls

#if ASSETC_OS
Status Archive::Open(const char* folder, FileName* culprit) {
  Close();
  // A newer build may take the folder's name, and this one's files be deleted, while they are being opened.
  for (int tries_left = 16;; --tries_left) {
    MappedFolder files(folder);
    const Status status = Impl::Opener::Map(*this, files, culprit);
    if (status == Status::kOk) return status;
    Close();
    if (tries_left == 0 || !files.WasReplaced()) return status;
  }
}
#endif

Status Archive::Open(const MemoryFile* files, size_t count, FileName* culprit) {
  Close();
  files_ = files;
  file_count_ = count;
  table_.file = Impl::FindFile(*this, format::kTableFile);
  index_.file = Impl::FindFile(*this, format::kIndexFile);
  if (table_.file == nullptr) return Blame(Status::kNotFound, format::kTableFile, culprit);
  if (index_.file == nullptr) return Blame(Status::kIoError, format::kIndexFile, culprit);
  return Impl::Opener::Attach(*this, culprit);
}

Status Archive::Open(ReadCallback read, void* context, FileName* culprit) {
  Close();
  table_.read = index_.read = read;
  table_.context = index_.context = context;
  return Impl::Opener::Attach(*this, culprit);
}

void Archive::Close() {
#if ASSETC_ZSTD
  if (first_serial_ != 0) open_packs -= pack_count_;
#endif
#if ASSETC_OS
  if (mapped_) {
    std::for_each(files_, files_ + file_count_, Unmap);
    FreePages(files_, file_count_ * sizeof *files_);
  }
#endif
  build_id_ = base_id_ = {};
  base_ = nullptr;
  table_ = {format::kTableFile};
  index_ = {format::kIndexFile};
  files_ = nullptr;
  file_count_ = 0;
  asset_count_ = type_count_ = label_count_ = pack_count_ = block_size_ = dictionary_size_ = first_serial_ =
      0;
  mapped_ = false;
}

Status Archive::ApplyTo(const Archive& base) {
  if (!IsOpen() || !base.IsOpen()) return Status::kNotOpen;
  if (base_id_ != base.build_id_) return Status::kWrongBase;
  for (const Archive* layer = &base; layer != nullptr; layer = layer->base_) {
    if (layer == this) return Status::kWrongBase;
  }
  base_ = &base;
  return Status::kOk;
}

Status Archive::Find(std::string_view path, Entry* entry) const {
  return Impl::Search{this, Label::kPath, path, {}}.Run(entry);
}

Status Archive::Find(std::string_view name, std::string_view type, Entry* entry) const {
  return Impl::Search{this, Label::kName, name, type}.Run(entry);
}

Status Archive::Find(const Guid& guid, Entry* entry) const {
  const Guid wanted = guid;  // It may be the entry's own.
  Status status = IsOpen() ? Impl::Search::ByGuid(this, nullptr, wanted, entry) : Status::kNotOpen;
  if (status == Status::kOk && entry->state != Entry::State::kPresent) status = Status::kNotFound;
  if (status != Status::kOk) *entry = {};
  return status;
}

Status Archive::CheckType(const Entry& entry, std::string_view type) const {
  Asset asset;
  ASSETC_TRY(Impl::Reload(entry, &asset));
  return Impl::MatchType(*entry.archive, asset, type);
}

Status Archive::At(uint32_t index, Entry* entry) const {
  Asset asset;
  return index < asset_count_ ? Impl::LoadAsset(*this, index, &asset, entry) : Status::kOutOfRange;
}

Status Archive::AliasAt(uint32_t index, Alias* alias, char* buffer, size_t capacity) const {
  if (index >= AliasCount()) return Status::kOutOfRange;
  Label label;
  ASSETC_TRY(Impl::LoadLabel(*this, type_count_ + index, &label));
  if (label.asset >= asset_count_) return Status::kCorrupt;
  const char* text = nullptr;
  ASSETC_TRY(Impl::GetText(*this, label.data, label.size, buffer, capacity, &text));
  *alias = {{text, label.size}, label.asset, label.role == Label::kPath};
  return Status::kOk;
}

Status Archive::PackAt(uint32_t index, PackInfo* pack) const {
  if (index >= pack_count_) return Status::kOutOfRange;
  ASSETC_TRY(Load(index_, Impl::kBody, index, pack));
  const bool intact = pack->check == format::PackCheck(index, *pack) && IsPlainName(pack->name) &&
                      pack->dictionary_size <= format::kMaxDictionarySize &&
                      pack->size >= sizeof(format::PackHeader) + pack->dictionary_size;
  return intact ? Status::kOk : Status::kCorrupt;
}

Status Archive::Describe(const Entry& entry, Description* description, char* buffer, size_t capacity) const {
  Asset asset;
  ASSETC_TRY(Impl::Reload(entry, &asset));
  const Archive& a = *entry.archive;
  const size_t size = TextsSize(asset);
  const char* texts = nullptr;
  ASSETC_TRY(Impl::GetText(a, asset.data, size, buffer, capacity, &texts));
  Label label;
  const char* type = nullptr;
  // An asset that a patch only mentions need have no type.
  if (entry.state == Entry::State::kPresent) {
    const size_t used = texts == buffer ? size : 0;
    ASSETC_TRY(Impl::LoadLabel(a, asset.type, &label));
    ASSETC_TRY(Impl::GetText(a, label.data, label.size, buffer + used, capacity - used, &type));
  }
  *description = {{texts, asset.path_size},
                  {texts + NameOffset(asset), asset.name_size},
                  {texts, size_t{asset.path_size} + asset.extension_size},
                  {type, label.size}};
  return Status::kOk;
}

Status Archive::VisitLinks(const Entry& entry, void (*visit)(void*, const Dependency&), void* context) const {
  Asset asset;
  ASSETC_TRY(Impl::Reload(entry, &asset));
  if (!(asset.flags & Asset::kLinks)) return Status::kOk;
  const Archive& a = *entry.archive;
  const Source& table = a.table_;
  format::LinkHeader header;
  uint64_t at = Impl::DataAt(a) + asset.data + TextsSize(asset);
  ASSETC_TRY(Load(table, at, 0, &header));
  at += sizeof header;
  const bool flagged = (asset.flags & Asset::kLinkFlags) != 0;
  const size_t stride = sizeof(uint32_t) + (flagged ? sizeof(uint64_t) : 0);
  if (header.count > UINT32_MAX / stride) return Status::kCorrupt;
  ASSETC_TRY(Verify(table, SeedList(entry.index, header.count), at, header.count * stride, header.check));
  for (; header.count != 0; --header.count, at += stride) {
    uint32_t number = 0;
    Entry target;
    Dependency link;
    ASSETC_TRY(Load(table, at, 0, &number));
    if (flagged) ASSETC_TRY(Load(table, at + sizeof number, 0, &link.flags));
    ASSETC_TRY(Impl::LoadAsset(a, number, &asset, &target));
    link.guid = target.guid;
    visit(context, link);
  }
  return Status::kOk;
}

Status Archive::Read(const Entry& entry, void* buffer, size_t capacity, Workspace* workspace) const {
  if (capacity < entry.size) return Status::kBufferTooSmall;
  return Impl::Reader(entry, workspace)
      .Read(0, static_cast<uint8_t*>(buffer), static_cast<size_t>(entry.size), capacity);
}

Status Archive::ReadRange(const Entry& entry, uint64_t offset, void* buffer, size_t size,
                          Workspace* workspace) const {
  return Impl::Reader(entry, workspace).Read(offset, static_cast<uint8_t*>(buffer), size, size);
}

Status Archive::View(const Entry& entry, const void** data) const {
  return Impl::Reader(entry, nullptr).View(data);
}

Status Archive::VerifyFile(uint32_t number, FileName* culprit) const {
  if (number >= FileCount()) return Status::kOutOfRange;
  if (number < Impl::kTables) {
    const Source& table = number == 0 ? table_ : index_;
    format::Header header;
    Status status = Load(table, 0, 0, &header);
    if (status == Status::kOk && header.check != format::HeaderCheck(header)) status = Status::kCorrupt;
    if (status == Status::kOk)
      status = HasChecksum(table, sizeof header, header.file_size, header.body_checksum);
    return Blame(status, table.name, culprit);
  }
  number -= uint32_t{Impl::kTables};
  PackInfo pack;
  Source source{};
  ASSETC_TRY(Blame(PackAt(number, &pack), format::kIndexFile, culprit));
  ASSETC_TRY(Blame(Impl::OpenPack(*this, number, &pack, &source), format::kIndexFile, culprit));
  return Blame(HasChecksum(source, 0, pack.size, pack.checksum), pack.name.text, culprit);
}

size_t Archive::WorkspaceSize([[maybe_unused]] uint32_t packs) const {
  size_t size = 0;
  for (const Archive* layer = this; layer != nullptr; layer = layer->base_) {
    size_t needed = Impl::Reader::ScratchSize(*layer);
#if ASSETC_ZSTD
    if (layer->codec_ == Codec::kZstd) {
      needed = LaidOutSize(needed, Impl::Reader::SlotSize(*layer), std::max(packs, uint32_t{1}));
    }
#endif
    size = std::max(size, needed);
  }
  return size;
}

size_t Archive::InPlaceMargin() const {
  size_t margin = 0;
  for (const Archive* layer = this; layer != nullptr; layer = layer->base_) {
    margin = std::max(margin, Lz4Margin(layer->block_size_));
  }
  return margin;
}

}  // namespace assetc

#undef ASSETC_TRY
