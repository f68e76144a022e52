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
#if XXH_VERSION_NUMBER < 800
#error "The assetc runtime needs xxHash 0.8 or later. Earlier releases compute other checksums."
#endif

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
constexpr uint64_t Seed(uint32_t low, size_t high) { return Seed(uint64_t{high} << 32 | low); }
constexpr uint32_t Finish(uint64_t state) { return static_cast<uint32_t>(state * kMultiplier >> 32); }

inline uint64_t WordAt(const void* data, size_t at) {
  uint64_t word = 0;
  std::memcpy(&word, static_cast<const uint8_t*>(data) + at, sizeof word);
  return word;
}

// The last one to eight bytes, from `at` to `size`, padded with zeros.
inline uint64_t LastWord(const void* data, size_t at, size_t size) {
  if (size >= 8) return WordAt(data, size - 8) >> (at + 8 - size) * 8;
  uint64_t word = 0;
  while (size > 0) word = word << 8 | static_cast<const uint8_t*>(data)[--size];
  return word;
}

// The top bit of each byte that lies from `first` to `last`, which are ASCII.
constexpr uint64_t BytesBetween(uint64_t word, uint64_t first, uint64_t last) {
  const uint64_t low = word & kEachByte * 0x7f;
  return ((low + kEachByte * (0x80 - first)) ^ (low + kEachByte * (0x7f - last))) & ~word & kEachByte * 0x80;
}

// Turns backslashes into slashes.
constexpr uint64_t Slashed(uint64_t word) {
  return word ^ (BytesBetween(word, '\\', '\\') >> 7) * ('\\' ^ '/');
}
// Turns A-Z into a-z as well.
constexpr uint64_t FoldWord(uint64_t word) { return Slashed(word) | BytesBetween(word, 'A', 'Z') >> 2; }

template <typename Visit>
inline void ForEachWord(const void* data, size_t size, Visit visit) {
  size_t at = 0;
  for (; at + 8 < size; at += 8) visit(WordAt(data, at));
  if (size != 0) visit(LastWord(data, at, size));
}

// Pieces chain as long as each but the last is a multiple of eight bytes.
inline uint64_t Mix(uint64_t state, const void* data, size_t size) {
  ForEachWord(data, size, [&](uint64_t word) { state = Step(state, word); });
  return state;
}

// For a record that ends in its check.
template <typename Record>
uint64_t MixRecord(uint32_t number, const Record& record) {
  return Mix(Seed(number), &record, sizeof record - sizeof record.check);
}

// `state` has taken in the path.
inline uint64_t MixAsset(uint64_t state, uint32_t at, const format::Asset& asset) {
  state = Step(state, uint64_t{asset.number_and_flags} << 32 | at);
  state = Step(Step(state, WordAt(&asset, 8)), WordAt(&asset, 16));
  return Step(Step(Step(state, WordAt(&asset, 24)), WordAt(&asset, 32)), WordAt(&asset, 40));
}

// A key leaves out the bit that tells a letter's case, in every byte, since that takes one instruction.
constexpr uint64_t KeyStep(uint64_t state, uint64_t word) { return Step(state, word | kEachByte * 0x20); }

uint64_t TextKey(format::Label::Role role, std::string_view text) {
  uint64_t state = Seed(role, text.size());
  ForEachWord(text.data(), text.size(), [&](uint64_t word) { state = KeyStep(state, Slashed(word)); });
  return state * kMultiplier;
}

bool SameFolded(const void* a, const void* b, size_t size) {
  size_t at = 0;
  for (; at + 8 < size; at += 8) {
    if (FoldWord(WordAt(a, at)) != FoldWord(WordAt(b, at))) return false;
  }
  return FoldWord(LastWord(a, at, size)) == FoldWord(LastWord(b, at, size));
}

}  // namespace

namespace format {

uint64_t Checksum(const void* data, size_t size) { return XXH3_128bits(data, size).low64; }

uint64_t GuidKey(const Guid& guid) { return Mix(Seed(0), guid.bytes, sizeof guid.bytes) * kMultiplier; }
uint64_t PathKey(std::string_view path) { return TextKey(Label::kPath, path); }
uint64_t NameKey(std::string_view name) { return TextKey(Label::kName, name); }

uint32_t HeaderCheck(const Header& header) { return Finish(MixRecord(0, header)); }
uint32_t PackCheck(uint32_t number, const PackInfo& pack) { return Finish(MixRecord(number, pack)); }

uint32_t AssetCheck(uint32_t at, const Asset& asset, std::string_view rest) {
  const size_t path_size = std::min<size_t>(asset.path_size, rest.size());
  const uint64_t state = MixAsset(Mix(Seed(Label::kPath, path_size), rest.data(), path_size), at, asset);
  return Finish(Mix(state, rest.data() + path_size, rest.size() - path_size));
}

uint32_t LinksCheck(uint32_t at, std::string_view links) {
  return Finish(Mix(Seed(at, links.size()), links.data(), links.size()));
}

uint32_t LabelCheck(uint32_t at, const Label& label, std::string_view text) {
  return Finish(Mix(MixRecord(at, label), text.data(), text.size()));
}

uint32_t BucketCheck(uint32_t number, std::string_view slots) {
  return Finish(Mix(Seed(number, slots.size()), slots.data(), slots.size()));
}

uint64_t BlockCheck(uint64_t number, uint64_t content, uint64_t checksum) {
  return Step(Step(Seed(number), content), checksum);
}

}  // namespace format

// ---- Access to one file, wherever it lies

namespace {

using detail::Source;
using format::Asset;
using format::kBodyAt;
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

inline Status MixIn(const Source& source, uint64_t offset, size_t size, uint64_t* state) {
  return Scan(source, offset, size, [state](const void* bytes, size_t, size_t count) {
    *state = Mix(*state, bytes, count);
    return true;
  });
}

// Whether the check that has reached `state` ends as `check` over these bytes.
inline Status Verify(const Source& source, uint64_t state, uint64_t offset, size_t size, uint32_t check) {
  ASSETC_TRY(MixIn(source, offset, size, &state));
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

// A later writer may use a codec that this reader has never heard of.
constexpr bool HasCodec(uint32_t codec) {
  return codec == static_cast<uint32_t>(Codec::kNone) ||
         (codec == static_cast<uint32_t>(Codec::kZstd) && ASSETC_ZSTD != 0) ||
         (codec == static_cast<uint32_t>(Codec::kLz4) && ASSETC_LZ4 != 0);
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
  static Status LoadAsset(const Archive& a, uint32_t at, Asset* asset, Entry* entry) {
    ASSETC_TRY(Load(a.table_, at, 0, asset));
    uint64_t state = Seed(Label::kPath, asset->path_size);
    ASSETC_TRY(MixIn(a.table_, uint64_t{at} + sizeof *asset, asset->path_size, &state));
    return TakeAsset(a, at, *asset, state, entry);
  }

  // Ends the check of a record whose path has given `state`.
  static Status TakeAsset(const Archive& a, uint32_t at, const Asset& asset, uint64_t state, Entry* entry) {
    constexpr uint32_t kUnusual = Asset::kOwnName | Asset::kWide | Asset::kRemoved | Asset::kInBase;
    state = MixAsset(state, at, asset);
    entry->guid = asset.guid;
    entry->size = asset.size;
    entry->stored = asset.stored;
    entry->offset = asset.offset;
    entry->content = asset.content;
    entry->archive = &a;
    entry->index = asset.Number();
    entry->record = at;
    entry->pack = asset.pack;
    entry->state = Entry::State::kPresent;
    if (asset.extension_size != 0 || (asset.number_and_flags & kUnusual) != 0) {
      ASSETC_TRY(TakeRest(a, at, asset, &state, entry));
    }
    const bool intact =
        Finish(state) == asset.check && entry->stored <= entry->size && entry->index < a.counts_.assets;
    return intact ? Status::kOk : Status::kCorrupt;
  }

  static Status TakeRest(const Archive& a, uint32_t at, const Asset& asset, uint64_t* state, Entry* entry) {
    if (asset.Has(Asset::kInBase)) entry->state = Entry::State::kInBase;
    if (asset.Has(Asset::kRemoved)) entry->state = Entry::State::kRemoved;
    if (asset.Has(Asset::kWide)) {
      format::Place place;
      ASSETC_TRY(Load(a.table_, at + asset.PlaceAt(), 0, &place));
      entry->offset = place.offset;
      entry->size = place.size;
      entry->stored = place.stored;
    }
    const uint32_t rest = uint32_t{sizeof asset} + asset.path_size;
    return MixIn(a.table_, at + rest, asset.CheckedSize() - rest, state);
  }

  static Status LoadNumbered(const Archive& a, uint32_t number, Asset* asset, Entry* entry) {
    uint32_t at = 0;
    ASSETC_TRY(Load(a.table_, format::RecordsAt(a.counts_), number, &at));
    ASSETC_TRY(LoadAsset(a, at, asset, entry));
    return entry->index == number ? Status::kOk : Status::kCorrupt;
  }

  // The record of an entry that a caller holds.
  static Status Reload(const Entry& entry, Asset* asset) {
    if (entry.archive == nullptr || !entry.archive->IsOpen()) return Status::kNotOpen;
    Entry again;
    return LoadAsset(*entry.archive, entry.record, asset, &again);
  }

  static Status LoadLabel(const Archive& a, uint32_t number, Label* label) {
    if (number >= a.counts_.labels) return Status::kCorrupt;
    const uint32_t at = format::LabelsAt(a.counts_) + number * uint32_t{sizeof *label};
    ASSETC_TRY(Load(a.table_, at, 0, label));
    return Verify(a.table_, MixRecord(at, *label), label->text, label->size, label->check);
  }

  static Status MatchType(const Archive& a, const Asset& asset, std::string_view type) {
    if (type.empty()) return Status::kOk;
    Label label;
    ASSETC_TRY(LoadLabel(a, asset.type, &label));
    const Status status = Compare(a.table_, label.text, label.size, type, false);
    return status == Status::kNotFound ? Status::kWrongType : status;
  }

  static Status GetText(const Archive& a, uint32_t at, size_t size, char* buffer, size_t capacity,
                        const char** text) {
    if (a.table_.file == nullptr && size > capacity) return Status::kBufferTooSmall;
    const void* bytes = nullptr;
    ASSETC_TRY(Get(a.table_, at, size, buffer, &bytes));
    *text = static_cast<const char*>(bytes);
    return Status::kOk;
  }

  // Files are mostly listed in the order of their packs, so a search from the pack's number ends at once.
  static const MemoryFile* FindFile(const Archive& a, const char* name, size_t first = 0) {
    for (size_t left = a.file_count_, at = first; left != 0; --left, ++at) {
      if (at >= a.file_count_) at = 0;
      if (SameName(a.files_[at].name, name)) return &a.files_[at];
    }
    return nullptr;
  }

  static Status OpenPack(const Archive& a, uint32_t number, PackInfo* pack, Source* source) {
    if (number >= a.counts_.packs) return Status::kCorrupt;
    *source = {pack->name.text, nullptr, a.table_.read, a.table_.context};
    if (a.mapped_) {
      // Open checked the record, and its name is no longer needed.
      source->file = &a.files_[kTables + number];
      return Load(a.index_, kBodyAt, number, pack);
    }
    ASSETC_TRY(a.PackAt(number, pack));
    source->file = FindFile(a, pack->name.text, number);
    return source->file != nullptr || a.table_.read != nullptr ? Status::kOk : Status::kIoError;
  }

  // Whether `base` is the build that the patch was made for, and whole. Its owner may close or reopen a base
  // at any time, so each search asks again.
  static bool Fits(const Archive* patch, const Archive* base) {
    for (; base != nullptr; patch = base, base = base->base_) {
      if (patch->base_id_ != base->build_id_) return false;
    }
    return !patch->IsPatch();
  }

  static Status Searchable(const Archive& a) {
    if (!a.IsOpen()) return Status::kNotOpen;
    return a.base_ == nullptr || Fits(&a, a.base_) ? Status::kOk : Status::kWrongBase;
  }

  static Status LoadHeader(const Source& source, uint64_t magic, format::Header* header) {
    ASSETC_TRY(Load(source, 0, 0, header));
    if (header->magic != magic) return Status::kCorrupt;
    if (header->version > format::kVersion) return Status::kNewerFormat;
    return header->check == format::HeaderCheck(*header) ? Status::kOk : Status::kCorrupt;
  }

  static constexpr uint64_t kMagics[] = {format::kTableMagic, format::kIndexMagic};
  static constexpr size_t kTables = 2;  // In a folder's list of mapped files they come before the packs.

  struct Opener;
  class Candidates;
  struct Search;
  class Reader;
};

struct Archive::Impl::Opener {
  // Takes the archive's fields from a table's header. `shared` gets a digest of what the two must agree on.
  static Status TakeHeader(Archive& a, size_t table, uint64_t* shared) {
    const Source& source = table == 0 ? a.table_ : a.index_;
    format::Header header;
    ASSETC_TRY(LoadHeader(source, kMagics[table], &header));
    if (!IsSane(header)) return Status::kCorrupt;
    ASSETC_TRY(HasSize(source, header.tables[table].size));
    a.build_id_ = header.build_id;
    a.base_id_ = header.base_id;
    a.codec_ = static_cast<Codec>(header.codec);
    a.block_size_ = header.block_size;
    a.counts_ = header.counts;
    a.target_mask_ = format::TargetMask(static_cast<uint32_t>(header.tables[0].size));
    header.magic = 0;
    *shared = MixRecord(0, header);
    return HasCodec(header.codec) ? Status::kOk : Status::kMissingCodec;
  }

  // The bounds on the counts keep every offset in the table within 32 bits.
  static bool IsSane(const format::Header& header) {
    const format::Counts& counts = header.counts;
    return header.version == format::kVersion && header.block_size >= format::kMinBlockSize &&
           header.block_size <= format::kMaxBlockSize && (header.block_size & (header.block_size - 1)) == 0 &&
           std::max({counts.assets, counts.labels, counts.buckets, counts.slots / 4}) <=
               format::kMaxTargets &&
           counts.types <= counts.labels && counts.path_buckets != 0 &&
           counts.path_buckets < counts.buckets && counts.packs <= format::kMaxPacks &&
           header.tables[0].size <= UINT32_MAX && header.tables[0].size >= format::AssetsAt(counts) &&
           header.tables[1].size >= kBodyAt + counts.packs * sizeof(PackInfo);
  }

  static Status LoadHeaders(Archive& a, FileName* culprit) {
    uint64_t table = 0;
    uint64_t index = 0;
    ASSETC_TRY(Blame(TakeHeader(a, 0, &table), format::kTableFile, culprit));
    const Status status = TakeHeader(a, 1, &index);
    return Blame(status == Status::kOk && table != index ? Status::kCorrupt : status, format::kIndexFile,
                 culprit);
  }

  // attach(number, source) says where a pack lies.
  template <typename Attach>
  static Status LoadPacks(Archive& a, FileName* culprit, Attach attach) {
    for (uint32_t number = 0; number < a.counts_.packs; ++number) {
      PackInfo pack;
      ASSETC_TRY(Blame(a.PackAt(number, &pack), format::kIndexFile, culprit));
      Source source{pack.name.text, nullptr, a.table_.read, a.table_.context};
      Status status = attach(number, &source);
      if (status == Status::kOk) status = HasSize(source, pack.size);
      ASSETC_TRY(Blame(status, pack.name.text, culprit));
      a.dictionary_size_ = std::max(a.dictionary_size_, pack.dictionary_size);
    }
#if ASSETC_ZSTD
    a.first_serial_ = next_pack_serial.fetch_add(a.counts_.packs);
    open_packs += a.counts_.packs;
#endif
    return Status::kOk;
  }

  // From memory or through a callback.
  static Status Attach(Archive& a, FileName* culprit) {
    const auto attach = [&a](uint32_t number, Source* source) {
      source->file = FindFile(a, source->name, number);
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
    files = GrowFileList(a, kTables + a.counts_.packs);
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
  Status Start(const Archive& a, uint64_t key, bool is_path) {
    tag_ = format::MakeSlot(key, 0, a.target_mask_);
    number_ = format::BucketOf(key, is_path, a.counts_);
    ASSETC_TRY(Copy(a.table_, kBodyAt + number_ * sizeof *buckets_, buckets_, sizeof buckets_));
    next_ = buckets_[0].first_slot;
    return next_ <= End() && End() <= a.counts_.slots ? Status::kOk : Status::kCorrupt;
  }

  // `at` gets the offset of a record or label.
  Status Next(const Archive& a, uint32_t* at) {
    const uint32_t slots = format::SlotsAt(a.counts_);
    while (next_ < End()) {
      uint32_t slot = 0;
      ASSETC_TRY(Load(a.table_, slots, next_++, &slot));
      *at = (slot ^ tag_) * 4;
      if ((slot ^ tag_) <= a.target_mask_) return Status::kOk;
    }
    const uint32_t first = buckets_[0].first_slot;
    const size_t size = (End() - first) * sizeof first;
    ASSETC_TRY(Verify(a.table_, Seed(number_, size), slots + first * sizeof first, size, buckets_[0].check));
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
#if ASSETC_OS
  // The usual lookup: a path, spelt as it is stored, in a table in memory. Most of its time is the wait for
  // the record, so it has no branch on the slots and does all that it can without the record: the processor
  // then runs ahead meanwhile. Slots of later buckets do no harm, since only an intact record with this very
  // path counts. If it fails, the full search gives the answer.
#ifdef __GNUC__
  __attribute__((flatten))
#endif
  static bool
  Guess(const Archive& a, std::string_view path, Entry* entry) {
    if (a.table_.file == nullptr || !a.IsOpen()) return false;
    uint64_t key = Seed(Label::kPath, path.size());
    uint64_t state = key;
    ForEachWord(path.data(), path.size(), [&](uint64_t word) {
      key = KeyStep(key, word);
      state = Step(state, word);
    });
    key *= kMultiplier;

    // Open has seen that the table holds its buckets.
    const auto* const table = static_cast<const char*>(a.table_.file->data);
    const size_t size = a.table_.file->size;
    const auto u32_at = [table](size_t at) {
      uint32_t value = 0;
      std::memcpy(&value, table + at, sizeof value);
      return value;
    };
    const uint32_t first = u32_at(kBodyAt + format::BucketOf(key, true, a.counts_) * sizeof(format::Bucket));
    const uint64_t slots = format::SlotsAt(a.counts_) + uint64_t{first} * sizeof first;
    if (slots + 8 * sizeof first > size) return false;
    const uint32_t tag = format::MakeSlot(key, 0, a.target_mask_);
    const auto lower = [](uint32_t x, uint32_t y) { return x < y ? x : y; };  // GCC gives std::min branches.
    const auto pair = [&, start = static_cast<size_t>(slots)](size_t at) {
      return lower(u32_at(start + at) ^ tag, u32_at(start + at + 4) ^ tag);
    };
    const uint64_t at = uint64_t{lower(lower(pair(0), pair(8)), lower(pair(16), pair(24)))} * 4;

    // A slot with another tag leads past the end.
    Asset asset;
    if (at + sizeof asset + path.size() > size) return false;
    std::memcpy(static_cast<void*>(&asset), table + at, sizeof asset);
    return asset.path_size == path.size() &&
           TakeAsset(a, static_cast<uint32_t>(at), asset, state, entry) == Status::kOk &&
           entry->state == Entry::State::kPresent &&
           std::string_view(table + at + sizeof asset, path.size()) == path;
  }
#endif

  // In this archive alone. It finds a removal too.
  static Status ByGuid(const Archive& a, const Guid& guid, Entry* entry) {
    Candidates candidates;
    ASSETC_TRY(candidates.Start(a, format::GuidKey(guid), false));
    for (;;) {
      uint32_t at = 0;
      ASSETC_TRY(candidates.Next(a, &at));
      if (at < format::AssetsAt(a.counts_)) continue;
      Asset asset;
      ASSETC_TRY(LoadAsset(a, at, &asset, entry));
      if (entry->guid == guid && entry->state != Entry::State::kInBase) return Status::kOk;
    }
  }

  // In the layers from `top` down to just above `end`.
  static Status ByGuid(const Archive* top, const Archive* end, const Guid& guid, Entry* entry) {
    Status status = Status::kNotFound;
    for (; top != end && status == Status::kNotFound; top = top->base_) status = ByGuid(*top, guid, entry);
    return status;
  }

  // kNotFound if the record or label at this offset does not have this path or name.
  Status Match(const Archive& a, uint32_t at, Asset* asset, Entry* entry) const {
    if (at < format::AssetsAt(a.counts_)) {
      Label label;
      ASSETC_TRY(LoadLabel(a, (at - format::LabelsAt(a.counts_)) / uint32_t{sizeof label}, &label));
      if (label.role != role) return Status::kNotFound;
      ASSETC_TRY(Compare(a.table_, label.text, label.size, text, true));
      return LoadNumbered(a, label.asset, asset, entry);
    }
    ASSETC_TRY(LoadAsset(a, at, asset, entry));
    return role == Label::kPath ? Compare(a.table_, at + sizeof *asset, asset->path_size, text, true)
                                : Compare(a.table_, at + asset->NameAt(), asset->NameSize(), text, true);
  }

  // kOk if the target answers the search, and no patch above its layer replaces or removes it.
  Status Consider(const Archive& layer, uint32_t target, Entry* entry) const {
    Asset asset;
    ASSETC_TRY(Match(layer, target, &asset, entry));
    if (entry->state != Entry::State::kPresent) return Status::kNotFound;
    if (&layer != top) {
      const uint32_t record = entry->record;
      const Status newer = ByGuid(top, &layer, asset.guid, entry);
      if (newer != Status::kNotFound) return newer == Status::kOk ? Status::kNotFound : newer;
      ASSETC_TRY(LoadAsset(layer, record, &asset, entry));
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
#if ASSETC_OS
      // Most of a patched game's assets are still the base's.
      if (Entry newer; layer != top && role == Label::kPath && Guess(*layer, text, entry) &&
                       ByGuid(top, layer, entry->guid, &newer) == Status::kNotFound) {
        return Status::kOk;
      }
#endif
      Candidates candidates;
      ASSETC_TRY(candidates.Start(*layer, key, role == Label::kPath));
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
    Status status = Searchable(*top);
    if (status == Status::kOk) status = ByText(entry);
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
    if (IsOneBlock() && entry_.size <= format::kMaxSizeWithDictionary && pack_.dictionary_size != 0)
      ASSETC_TRY(GetDictionary(&digest));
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
  if (first_serial_ != 0) open_packs -= counts_.packs;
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
  counts_ = {};
  block_size_ = dictionary_size_ = first_serial_ = 0;
  mapped_ = false;
}

Status Archive::ApplyTo(const Archive& base) {
  if (!IsOpen() || !base.IsOpen()) return Status::kNotOpen;
  if (!Impl::Fits(this, &base)) return Status::kWrongBase;
  for (const Archive* layer = &base; layer != nullptr; layer = layer->base_) {
    if (layer == this) return Status::kWrongBase;
  }
  base_ = &base;
  return Status::kOk;
}

Status Archive::GetPlatform(char out[65]) const {
  out[0] = '\0';
  if (!IsOpen()) return Status::kNotOpen;
  format::Header header;
  ASSETC_TRY(Impl::LoadHeader(table_, format::kTableMagic, &header));
  *std::copy_n(header.platform, sizeof header.platform, out) = '\0';
  return Status::kOk;
}

Status Archive::Find(std::string_view path, Entry* entry) const {
#if ASSETC_OS
  if (Impl::Search::Guess(*this, path, entry)) return Status::kOk;
#endif
  return Impl::Search{this, Label::kPath, path, {}}.Run(entry);
}

Status Archive::Find(std::string_view name, std::string_view type, Entry* entry) const {
  return Impl::Search{this, Label::kName, name, type}.Run(entry);
}

Status Archive::Find(const Guid& guid, Entry* entry) const {
  const Guid wanted = guid;  // It may be the entry's own.
  Status status = Impl::Searchable(*this);
  if (status == Status::kOk) status = Impl::Search::ByGuid(this, nullptr, wanted, entry);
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
  const Status status =
      index < counts_.assets ? Impl::LoadNumbered(*this, index, &asset, entry) : Status::kOutOfRange;
  if (status != Status::kOk) *entry = {};
  return status;
}

Status Archive::AliasAt(uint32_t index, Alias* alias, char* buffer, size_t capacity) const {
  if (index >= AliasCount()) return Status::kOutOfRange;
  Label label;
  ASSETC_TRY(Impl::LoadLabel(*this, counts_.types + index, &label));
  if (label.asset >= counts_.assets) return Status::kCorrupt;
  const char* text = nullptr;
  ASSETC_TRY(Impl::GetText(*this, label.text, label.size, buffer, capacity, &text));
  *alias = {{text, label.size}, label.asset, label.role == Label::kPath};
  return Status::kOk;
}

Status Archive::PackAt(uint32_t index, PackInfo* pack) const {
  if (index >= counts_.packs) return Status::kOutOfRange;
  ASSETC_TRY(Load(index_, kBodyAt, index, pack));
  const bool intact = pack->check == format::PackCheck(index, *pack) && IsPlainName(pack->name) &&
                      pack->dictionary_size <= format::kMaxDictionarySize &&
                      pack->size >= sizeof(format::PackHeader) + pack->dictionary_size;
  return intact ? Status::kOk : Status::kCorrupt;
}

Status Archive::Describe(const Entry& entry, Description* description, char* buffer, size_t capacity) const {
  Asset asset;
  ASSETC_TRY(Impl::Reload(entry, &asset));
  const Archive& a = *entry.archive;
  if (asset.name_cut > asset.path_size) return Status::kCorrupt;
  const size_t size = asset.TextsSize();
  const char* texts = nullptr;
  ASSETC_TRY(Impl::GetText(a, entry.record + uint32_t{sizeof asset}, size, buffer, capacity, &texts));
  Label label;
  const char* type = nullptr;
  // An asset that a patch only mentions need have no type.
  if (entry.state == Entry::State::kPresent) {
    const size_t used = texts == buffer ? size : 0;
    ASSETC_TRY(Impl::LoadLabel(a, asset.type, &label));
    ASSETC_TRY(Impl::GetText(a, label.text, label.size, buffer + used, capacity - used, &type));
  }
  *description = {{texts, asset.path_size},
                  {texts + (asset.NameAt() - sizeof asset), asset.NameSize()},
                  {texts, asset.FileSize()},
                  {type, label.size}};
  return Status::kOk;
}

Status Archive::VisitLinks(const Entry& entry, void (*visit)(void*, const Dependency&), void* context) const {
  Asset asset;
  ASSETC_TRY(Impl::Reload(entry, &asset));
  if (!asset.Has(Asset::kLinks)) return Status::kOk;
  const Archive& a = *entry.archive;
  const Source& table = a.table_;
  uint32_t at = entry.record + asset.LinksAt();
  uint32_t end = 0;
  uint32_t check = 0;
  ASSETC_TRY(Load(table, format::RecordsAt(a.counts_), entry.index + 1, &end));
  ASSETC_TRY(Load(table, at, 0, &check));
  at += uint32_t{sizeof check};
  const bool flagged = asset.Has(Asset::kLinkFlags);
  const uint32_t stride = asset.LinkSize();
  if (end < at || (end - at) % stride != 0) return Status::kCorrupt;
  ASSETC_TRY(Verify(table, Seed(entry.record, end - at), at, end - at, check));
  for (; at != end; at += stride) {
    uint32_t record = 0;
    Entry target;
    Dependency link;
    ASSETC_TRY(Load(table, at, 0, &record));
    if (flagged) ASSETC_TRY(Load(table, at + sizeof record, 0, &link.flags));
    ASSETC_TRY(Impl::LoadAsset(a, record, &asset, &target));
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
    Status status = Impl::LoadHeader(table, Impl::kMagics[number], &header);
    const format::Header::Table& own = header.tables[number];
    if (status == Status::kOk) status = HasChecksum(table, sizeof header, own.size, own.checksum);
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
