// The loader: finds and reads the assets of one build, from a folder, from memory or through a callback.
// It is C++17, with no exceptions or RTTI. The byte layout of a build is declared at the end of this file.
//
// Compile archive.cpp with ASSETC_ZSTD=0 or ASSETC_LZ4=0 to leave a codec out, and with ASSETC_OS=0 (the
// default on bare metal) to leave out all that needs an operating system or a heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#ifndef ASSETC_OS
#if defined(_WIN32) || defined(__unix__) || defined(__APPLE__)
#define ASSETC_OS 1
#else
#define ASSETC_OS 0
#endif
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The assetc runtime needs a little-endian target"
#endif

namespace assetc {

enum class Status : uint8_t {
  kOk,
  kNotFound,
  kAmbiguous,  // Several assets have the name. Ask by path or GUID.
  kWrongType,  // The asset exists, but as another type.
  kCorrupt,
  kNewerFormat,
  kOutOfMemory,  // An allocation failed, or the workspace is too small.
  kIoError,
  kMissingCodec,  // The build needs a codec that was compiled out.
  kWrongBase,     // The patch was made for another build, or its base is not whole.
  kBufferTooSmall,
  kOutOfRange,
  kNotViewable,  // The asset is compressed, or the build is read through a callback.
  kNotOpen,
  kNoLoader,      // AssetManager only: none is registered for the type.
  kLoaderFailed,  // AssetManager only: it returned null.
};

// "not found", "corrupt", ...
const char* StatusName(Status status);

enum class Codec : uint8_t { kNone, kZstd, kLz4 };

struct Guid {
  uint8_t bytes[16] = {};  // In the order of the text.
};

bool operator==(const Guid& a, const Guid& b);
bool operator<(const Guid& a, const Guid& b);
inline bool operator!=(const Guid& a, const Guid& b) { return !(a == b); }

// Takes 8-4-4-4-12 hexadecimal digits in either case. On failure `guid` is unchanged.
bool ParseGuid(std::string_view text, Guid* guid);
// Lower case, with a final NUL.
void FormatGuid(const Guid& guid, char out[37]);
// The GUID of the sub-asset PATH#KEY, from that of PATH.
Guid SubAssetGuid(const Guid& parent, std::string_view key);

class Archive;

// A found asset. It is valid until its archive is closed.
struct Entry {
  // Only Archive::At on a patch gives the last two, which have no bytes.
  enum class State : uint8_t { kPresent, kRemoved, kInBase };

  Guid guid;
  uint64_t size = 0;
  uint64_t stored = 0;               // Its bytes in the pack. Equal to `size` if it is stored as it is.
  uint64_t offset = 0;               // In the pack.
  uint64_t content = 0;              // format::Checksum of its bytes.
  const Archive* archive = nullptr;  // The one that was asked, or a build under that patch.
  uint32_t index = 0;                // Its number in `archive`.
  uint32_t record = 0;               // Where its format::Asset lies in the table.
  uint16_t pack = 0;
  State state = State::kPresent;
};

struct Description {
  std::string_view path;  // Textures/rock.png
  std::string_view name;  // Textures/rock
  std::string_view file;  // Textures/rock.png.ktx2
  std::string_view type;  // Texture
};

struct Dependency {
  Guid guid;
  uint64_t flags = 0;
};

// A second path or second name.
struct Alias {
  std::string_view text;
  uint32_t index = 0;  // Of its asset.
  bool is_path = false;
};

// The name of one file of a build, with a final NUL.
struct FileName {
  char text[64] = {};
};

struct PackInfo {
  FileName name;  // Padded with NULs. It holds no slash, backslash or colon, and does not start with a dot.
  uint64_t size = 0;
  uint64_t checksum = 0;         // format::Checksum of the whole file.
  uint64_t recipe[2] = {};       // The writer's note of what the pack was made from. Readers ignore it.
  uint32_t dictionary_size = 0;  // Of the zstd dictionary that follows the pack's header.
  uint32_t check = 0;
};

// One file of a build that lies in RAM or flash, at any alignment.
struct MemoryFile {
  const char* name = nullptr;
  const void* data = nullptr;
  size_t size = 0;
};

// Fills `buffer` with `size` bytes from `offset` of the build's file `name`, and returns whether it could.
// It is called from each thread that uses the archive. A damaged table can ask for bytes past a file's end.
using ReadCallback = bool (*)(void* context, const char* name, uint64_t offset, void* buffer, size_t size);

namespace detail {

// One file of a build, wherever it lies.
struct Source {
  const char* name = nullptr;
  const MemoryFile* file = nullptr;  // Null if the callback serves it.
  ReadCallback read = nullptr;
  void* context = nullptr;
};

// The lengths of a build's arrays.
struct Counts {
  uint32_t assets = 0;
  uint32_t types = 0;         // The first labels are the types.
  uint32_t labels = 0;        // Types and aliases.
  uint32_t path_buckets = 0;  // The first buckets are for paths, and the rest for GUIDs and names.
  uint32_t buckets = 0;
  uint32_t slots = 0;
  uint32_t packs = 0;
};

}  // namespace detail

// Memory for decoding, which stays the caller's and may have any alignment. It keeps zstd's state and
// digested dictionaries between reads. One thread uses it at a time, with any number of archives.
class Workspace {
 public:
  Workspace() = default;
  Workspace(void* memory, size_t size) : memory_(static_cast<uint8_t*>(memory)), size_(size) {}

 private:
  friend class Archive;

  uint8_t* memory_ = nullptr;
  size_t size_ = 0;
  void* zstd_ = nullptr;  // Null until the memory is laid out for zstd, as the fields below say.
  size_t scratch_size_ = 0;
  size_t slot_size_ = 0;
  size_t slot_count_ = 0;
};

// Any number of threads may call the const functions at once. No function takes memory from the heap, except
// the reads that are given no workspace. Damaged files give an error or the right answer.
class Archive {
 public:
  Archive() = default;
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() { Close(); }

  // Each Open closes what was open, and leaves the archive closed if it fails. `culprit` then names the file.

  // Maps the files in a folder, whose name is UTF-8. They stay readable when a newer build replaces the
  // folder.
  Status Open(const char* folder, FileName* culprit = nullptr);
  // The array, in any order, and the bytes must outlive the archive.
  Status Open(const MemoryFile* files, size_t count, FileName* culprit = nullptr);
  // Keeps no table in RAM.
  Status Open(ReadCallback read, void* context, FileName* culprit = nullptr);
  void Close();

  // Lays this patch over `base`, which must outlive it. Find then answers as the newer build does, or
  // with kWrongBase once `base` is closed or holds another build. A base that is a patch is applied first.
  Status ApplyTo(const Archive& base);

  bool IsOpen() const { return block_size_ != 0; }
  bool IsPatch() const { return base_id_ != Guid{}; }
  const Guid& BuildId() const { return build_id_; }  // A patch has the id of the build that it leads to.
  const Guid& BaseId() const { return base_id_; }
  Codec GetCodec() const { return codec_; }
  uint32_t BlockSize() const { return block_size_; }
  // The name of the platform that it was built for, with a final NUL.
  Status GetPlatform(char out[65]) const;

  // Paths and names match with either slash and in any ASCII letter case. Other letters must be NFC.
  Status Find(std::string_view path, Entry* entry) const;
  // `type` matches exactly. An empty one matches every type.
  Status Find(std::string_view name, std::string_view type, Entry* entry) const;
  Status Find(const Guid& guid, Entry* entry) const;
  // kOk, kWrongType, or the cause of a failure.
  Status CheckType(const Entry& entry, std::string_view type) const;

  // These list what this archive holds itself, without the build under a patch.
  uint32_t Count() const { return counts_.assets; }
  Status At(uint32_t index, Entry* entry) const;
  uint32_t AliasCount() const { return counts_.labels - counts_.types; }
  Status AliasAt(uint32_t index, Alias* alias, char* buffer = nullptr, size_t capacity = 0) const;
  uint32_t PackCount() const { return counts_.packs; }
  Status PackAt(uint32_t index, PackInfo* pack) const;

  // The texts point into the table. Only an archive that reads through a callback needs `buffer` for them.
  Status Describe(const Entry& entry, Description* description, char* buffer = nullptr,
                  size_t capacity = 0) const;

  // Calls visit(const Dependency&) for each asset that this one refers to directly.
  template <typename Visit>
  Status ForEachDependency(const Entry& entry, Visit visit) const {
    return VisitLinks(
        entry, [](void* context, const Dependency& link) { (*static_cast<Visit*>(context))(link); }, &visit);
  }

  // Decodes and checks the asset's entry.size bytes. All `capacity` bytes may be overwritten, on failure too.
  // Without a workspace, a read that needs one uses the thread's own, from the heap.
  Status Read(const Entry& entry, void* buffer, size_t capacity, Workspace* workspace = nullptr) const;
  // The same for `size` bytes from `offset`. Only the blocks that hold them are read.
  Status ReadRange(const Entry& entry, uint64_t offset, void* buffer, size_t size,
                   Workspace* workspace = nullptr) const;
  // Checks an asset that is stored as it is, and points at it. It is 16-byte aligned if its pack is.
  Status View(const Entry& entry, const void** data) const;

  // Checks every byte of one file, as after a download. The two tables come first, then the packs.
  uint32_t FileCount() const { return IsOpen() ? counts_.packs + 2 : 0; }
  Status VerifyFile(uint32_t number, FileName* culprit = nullptr) const;

  // The size of a workspace that serves every read. It keeps the dictionaries of up to `packs` packs, and
  // small zstd assets in random order read fastest when that is PackCount().
  size_t WorkspaceSize(uint32_t packs = 1) const;
  // Through a callback, Read decodes LZ4 with no workspace if the buffer has this many bytes to spare.
  size_t InPlaceMargin() const;

  // Skips the checksums of assets' bytes, for storage that is checked some other way. Not while others read.
  void SetChecksums(bool enabled) { checksums_ = enabled; }

 private:
  struct Impl;

  Status VisitLinks(const Entry& entry, void (*visit)(void*, const Dependency&), void* context) const;

  Guid build_id_;
  Guid base_id_;
  const Archive* base_ = nullptr;
  detail::Source table_;
  detail::Source index_;
  const MemoryFile* files_ = nullptr;
  size_t file_count_ = 0;
  detail::Counts counts_;
  uint32_t target_mask_ = 0;
  uint32_t block_size_ = 0;
  uint32_t dictionary_size_ = 0;  // The largest.
  uint32_t first_serial_ = 0;     // Packs are numbered across archives, for workspaces to tell them apart.
  Codec codec_ = Codec::kNone;
  bool checksums_ = true;
  bool mapped_ = false;
};

// The byte layout, for programs that write or inspect builds. Each struct is its own bytes: little-endian,
// with no padding. docs/format.md gives the reasons.
//
//   asset_table.bin  Header, Bucket[buckets + 1], uint32_t slots[slots], uint32_t records[assets + 1],
//                    Label[labels], each asset's record, the labels' texts
//   pack_index.bin   Header, PackInfo[packs]
//   a pack           PackHeader, the dictionary, then each asset's stored bytes, with zeros in any gaps
namespace format {

inline constexpr uint32_t kVersion = 1;
inline constexpr char kTableFile[] = "asset_table.bin";
inline constexpr char kIndexFile[] = "pack_index.bin";
inline constexpr uint64_t kTableMagic = 0x0a54637465737361;  // "assetcT\n"
inline constexpr uint64_t kIndexMagic = 0x0a49637465737361;  // "assetcI\n"
inline constexpr uint64_t kPackMagic = 0x0a50637465737361;   // "assetcP\n"

inline constexpr uint32_t kMaxTargets = 1 << 24;  // Assets and labels together.
inline constexpr uint32_t kMaxTypes = 1 << 16;
inline constexpr uint32_t kMaxPacks = 1 << 16;
inline constexpr uint32_t kMinBlockSize = 1 << 8;  // A block size is a power of two.
inline constexpr uint32_t kMaxBlockSize = 1 << 22;
inline constexpr uint32_t kMaxDictionarySize = 1 << 20;
// Only an asset of one block and up to this size uses its pack's dictionary.
inline constexpr uint32_t kMaxSizeWithDictionary = 1 << 14;
inline constexpr uint32_t kAlignment = 16;  // Of the offset of each asset whose `stored` equals its `size`.

using Counts = detail::Counts;

// The two tables of a build have equal headers, but for `magic` and `check`.
struct Header {
  struct Table {
    uint64_t size = 0;
    uint64_t checksum = 0;  // Of all that follows its header.
  };

  uint64_t magic = 0;
  uint32_t version = kVersion;
  uint32_t codec = 0;  // A Codec.
  Guid build_id;       // Never zero. A patch has the id of the build that it leads to.
  Guid base_id;        // Zero, except in a patch.
  uint32_t block_size = 0;
  Counts counts;
  Table tables[2];            // asset_table.bin, then pack_index.bin.
  char platform[64] = {};     // Padded with NULs.
  uint32_t reserved[3] = {};  // Zero. Readers ignore it, so it can announce additions that they may skip.
  uint32_t check = 0;
};

// Where an asset's stored bytes lie in its pack.
struct Place {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t stored = 0;
};

// The start of an asset's record, which holds all that a lookup needs so that it waits for memory only once.
// The rest is, in order:
// - The path; the extension, which makes the path its file; with kOwnName, the name.
// - With kWide, a Place.
// - Zeros up to a multiple of 4.
// - With kLinks, a uint32_t check and then, to the record's end, the links. Each is the uint32_t offset of
//   its target's record, and with kLinkFlags a uint64_t.
struct Asset {
  enum Flags : uint8_t {
    kOwnName = 1,    // For sub-assets, as in "hero#3". Any other name is the start of the path.
    kLinks = 2,      // It has dependencies.
    kLinkFlags = 4,  // Some of them have flags.
    kRemoved = 8,    // In a patch: hides the base's asset. Only its GUID is a key. It has no bytes.
    kInBase = 16,    // In a patch: the target of a link. It has no keys and no bytes.
    kWide = 32,      // `offset`, `size` and `stored` are zero, and a Place has their values.
  };

  constexpr uint32_t Number() const { return number_and_flags >> 8; }
  constexpr bool Has(Flags flag) const { return (number_and_flags & flag) != 0; }
  constexpr uint32_t NameSize() const { return uint32_t{path_size} - name_cut; }
  constexpr uint32_t FileSize() const { return uint32_t{path_size} + extension_size; }
  constexpr uint32_t TextsSize() const { return FileSize() + (Has(kOwnName) ? NameSize() : 0); }
  constexpr uint32_t LinkSize() const { return Has(kLinkFlags) ? 12 : 4; }
  // These four count from the record's start.
  constexpr uint32_t NameAt() const { return uint32_t{sizeof(Asset)} + (Has(kOwnName) ? FileSize() : 0); }
  constexpr uint32_t PlaceAt() const { return uint32_t{sizeof(Asset)} + TextsSize(); }
  constexpr uint32_t CheckedSize() const { return PlaceAt() + (Has(kWide) ? uint32_t{sizeof(Place)} : 0); }
  constexpr uint32_t LinksAt() const { return (CheckedSize() + 3) / 4 * 4; }

  uint32_t check = 0;
  uint32_t number_and_flags = 0;
  Guid guid;
  uint64_t content = 0;  // Checksum of the decoded bytes.
  uint32_t offset = 0;
  uint16_t size = 0;
  uint16_t stored = 0;
  uint16_t pack = 0;
  uint16_t type = 0;  // A label's number.
  uint16_t path_size = 0;
  uint8_t name_cut = 0;  // By how much the name is shorter than the path.
  uint8_t extension_size = 0;
};

struct Label {
  enum Role : uint16_t { kType, kPath, kName };

  uint32_t text = 0;   // Its offset in the table.
  uint32_t asset = 0;  // A number. Zero for a type.
  uint16_t size = 0;
  uint16_t role = kType;
  uint32_t check = 0;
};

// Each GUID, path, name and alias is a key with one slot. A bucket's slots end where the next one's start, so
// a last bucket follows with `first_slot` equal to the count of slots and a zero check.
struct Bucket {
  uint32_t first_slot = 0;
  uint32_t check = 0;
};

struct PackHeader {
  uint64_t magic = kPackMagic;
  uint32_t version = kVersion;
  uint32_t dictionary_size = 0;
};

// An asset is cut into blocks of block_size bytes, which are stored one after another. A block is one zstd
// frame or one raw LZ4 block if that is shorter, and else is stored as it is. An asset of several blocks is
// followed by one Block for each, which `stored` does not count. Frames of single-block assets of up to
// kMaxSizeWithDictionary, and no others, use the pack's dictionary.
struct Block {
  uint64_t end = 0;  // From the asset's offset.
  uint64_t check = 0;
};

static_assert(sizeof(Header) == 192 && sizeof(Asset) == 48 && sizeof(Label) == 16 &&
              sizeof(PackInfo) == 104 && sizeof(PackHeader) == 16);

// Where the parts of asset_table.bin start. `records` has the offset of each record, and then of their end.
inline constexpr uint32_t kBodyAt = sizeof(Header);
constexpr uint32_t SlotsAt(const Counts& counts) { return kBodyAt + (counts.buckets + 1) * 8; }
constexpr uint32_t RecordsAt(const Counts& counts) { return SlotsAt(counts) + counts.slots * 4; }
constexpr uint32_t LabelsAt(const Counts& counts) { return RecordsAt(counts) + (counts.assets + 1) * 4; }
constexpr uint32_t AssetsAt(const Counts& counts) { return LabelsAt(counts) + counts.labels * 16; }

// The low half of XXH3-128.
uint64_t Checksum(const void* data, size_t size);

uint64_t GuidKey(const Guid& guid);
uint64_t PathKey(std::string_view path);
uint64_t NameKey(std::string_view name);
constexpr uint32_t BucketOf(uint64_t key, bool is_path, const Counts& counts) {
  const uint32_t first = is_path ? 0 : counts.path_buckets;
  const uint32_t end = is_path ? counts.path_buckets : counts.buckets;
  return first + static_cast<uint32_t>((key >> 32) * (end - first) >> 32);
}
// A slot's low bits, as many as the table's size needs, lead to its target. The others are its key's.
constexpr uint32_t TargetMask(uint32_t table_size) {
  uint32_t mask = 0;
  while (mask < table_size / 4) mask = mask * 2 + 1;
  return mask;
}
// `at` is the offset of an asset's record or of an alias's label.
constexpr uint32_t MakeSlot(uint64_t key, uint32_t at, uint32_t target_mask) {
  return (static_cast<uint32_t>(key) & ~target_mask) | at / 4;
}

// The value of each `check` field, whose present value is ignored. `number` is the record's place in its
// array, and `at` its offset in the table.
uint32_t HeaderCheck(const Header& header);
uint32_t PackCheck(uint32_t number, const PackInfo& pack);
// `rest` is what follows the Asset, up to its CheckedSize.
uint32_t AssetCheck(uint32_t at, const Asset& asset, std::string_view rest);
// `at` is the asset's, and `links` are the bytes after the check.
uint32_t LinksCheck(uint32_t at, std::string_view links);
uint32_t LabelCheck(uint32_t at, const Label& label, std::string_view text);
uint32_t BucketCheck(uint32_t number, std::string_view slots);
// `content` is the asset's, and `checksum` is that of the block's decoded bytes.
uint64_t BlockCheck(uint64_t number, uint64_t content, uint64_t checksum);

}  // namespace format
}  // namespace assetc
