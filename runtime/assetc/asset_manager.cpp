#include "asset_manager.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#if ASSETC_OS
#define ASSETC_PER_THREAD thread_local
#else
#define ASSETC_PER_THREAD
#endif

#ifdef _WIN32
#include <filesystem>
#endif

namespace assetc {
namespace {

// ---- What belongs to the whole program

struct Loader {
  std::string type;
  AssetLoadFn from_path;
  AssetUnloadFn unload;
  AssetMemLoadFn from_memory;
  bool cacheable;
};

// An asset keeps the loader that made it, even if another is registered later.
using LoaderPtr = std::shared_ptr<const Loader>;

class StdioFile final : public FileProvider::File {
 public:
  static std::unique_ptr<File> Open(const std::string& path) {
#ifdef _WIN32
    std::FILE* const file = _wfopen(std::filesystem::u8path(path).c_str(), L"rb");
#else
    std::FILE* const file = std::fopen(path.c_str(), "rb");
#endif
    if (file == nullptr) return nullptr;
    auto opened = std::make_unique<StdioFile>(file);
    // A folder opens too, but cannot be read.
    if ((std::fgetc(file) == EOF && std::ferror(file)) || !opened->Seek(0, SEEK_END)) return nullptr;
    const Offset size = opened->Tell();
    opened->size_ = static_cast<uint64_t>(size);
    return size >= 0 ? std::move(opened) : nullptr;
  }

  explicit StdioFile(std::FILE* file) : file_(file) {}
  StdioFile(const StdioFile&) = delete;
  StdioFile& operator=(const StdioFile&) = delete;
  ~StdioFile() override { (void)std::fclose(file_); }

  uint64_t Size() override { return size_; }
  bool Read(uint64_t offset, void* buffer, size_t size) override {
    return offset <= size_ && Seek(static_cast<Offset>(offset), SEEK_SET) &&
           std::fread(buffer, 1, size, file_) == size;
  }

 private:
#ifdef _WIN32
  using Offset = int64_t;
  bool Seek(Offset offset, int origin) { return _fseeki64(file_, offset, origin) == 0; }
  Offset Tell() { return _ftelli64(file_); }
#else
  using Offset = long;
  bool Seek(Offset offset, int origin) { return std::fseek(file_, offset, origin) == 0; }
  Offset Tell() { return std::ftell(file_); }
#endif

  std::FILE* file_;
  uint64_t size_ = 0;
};

struct Settings {
  Settings() {
    const auto load = [](const uint8_t* data, size_t size) { return new Scene{{data, data + size}}; };
    loaders[Scene::kAssetTypeName] =
        std::make_shared<Loader>(Loader{Scene::kAssetTypeName, nullptr, nullptr, load, false});
  }

  std::map<std::string, LoaderPtr, std::less<>> loaders;
  FileProvider* provider = nullptr;
  LogHook log = [](Status, const char* message) { (void)std::fprintf(stderr, "assetc: %s\n", message); };
  uint64_t singleton_epoch = 0;  // The last one's, so that an AssetRef notices the next.
};

// Never destroyed, since a global manager may outlive any static object.
Settings& TheSettings() {
  static auto* const settings = new Settings;
  return *settings;
}

LoaderPtr FindLoader(std::string_view type) {
  const auto found = TheSettings().loaders.find(type);
  return found != TheSettings().loaders.end() ? found->second : nullptr;
}

std::unique_ptr<FileProvider::File> OpenFile(FileProvider* provider, const std::string& path) {
  return provider != nullptr ? provider->Open(path) : StdioFile::Open(path);
}

// "cannot ACTION 'SUBJECT': CAUSE (DETAIL)"
Status Log(Status cause, std::string_view action, std::string_view subject, std::string_view detail = {}) {
  if (cause == Status::kOk || !TheSettings().log) return cause;
  std::string message = "cannot ";
  message.append(action).append(" '").append(subject).append("': ").append(StatusName(cause));
  if (!detail.empty()) message.append(" (").append(detail).append(")");
  std::replace_if(
      message.begin(), message.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  TheSettings().log(cause, message.c_str());
  return cause;
}

// ---- Keys and paths

using detail::TextOf;

struct GuidHash {
  size_t operator()(const Guid& guid) const noexcept {
    return static_cast<size_t>(format::GuidKey(guid) >> 32);
  }
};

template <typename Value>
using GuidMap = std::unordered_map<Guid, Value, GuidHash>;

// An editor or LoadFromMemory may use any text as a GUID.
Guid KeyOf(std::string_view text) {
  Guid guid;
  return ParseGuid(text, &guid) ? guid : SubAssetGuid({}, text);
}

std::string_view OrEmpty(const char* text) { return text != nullptr ? text : ""; }

std::string Folded(std::string_view path) {
  std::string folded(path);
  for (char& c : folded) c = c == '\\' ? '/' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return folded;
}

constexpr bool IsSlash(char c) { return c == '/' || c == '\\'; }

std::string JoinPath(const std::string& folder, const std::string& file) {
  const bool absolute =
      (!file.empty() && IsSlash(file[0])) || (file.size() > 2 && file[1] == ':' && IsSlash(file[2]));
  if (absolute || folder.empty()) return file;
  return IsSlash(folder.back()) ? folder + file : folder + '/' + file;
}

// A virtual path is assetc://MANAGER/GUID/FILE. It ends in the file for loaders that go by the extension, or
// that change the end to reach a neighbour.
constexpr std::string_view kVirtualPrefix = "assetc://";

// Without "." and "..", for a path that a loader derived from another.
std::string Resolved(std::string_view path) {
  std::string resolved;
  for (size_t at = 0, end = 0; at <= path.size(); at = end + 1) {
    end = std::min(path.find_first_of("/\\", at), path.size());
    const std::string_view part = path.substr(at, end - at);
    if (part == "..") {
      if (resolved.empty()) return "";
      resolved.erase(resolved.rfind('/'));
    } else if (!part.empty() && part != ".") {
      resolved.append("/").append(part);
    }
  }
  return resolved.erase(0, 1);
}

// A search goes on to the next place only after these, so that damage never uncovers an older asset.
constexpr bool IsAbsence(Status status) {
  return status == Status::kNotFound || status == Status::kWrongType;
}

// ---- The editor's table

// Reads as much JSON as the table needs. Each call returns false on a fault.
class JsonReader {
 public:
  explicit JsonReader(std::string_view text) : text_(text) {}

  bool Sees(char c) {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() && text_[at_] == c;
  }
  bool AtEnd() { return !Sees('\0') && at_ == text_.size(); }
  bool AfterLastComma() {
    if (!Sees('}') && !Sees(']')) return false;
    const size_t before = text_.substr(0, at_).find_last_not_of(" \t\r\n");
    return before != std::string_view::npos && text_[before] == ',';
  }
  size_t Line() const {
    return static_cast<size_t>(std::count(text_.begin(), text_.begin() + at_, '\n')) + 1;
  }

  template <typename ReadItem>
  bool Array(ReadItem read_item) {
    return List('[', ']', read_item);
  }

  template <typename ReadValue>
  bool Object(ReadValue read_value) {
    std::string key;
    return List('{', '}', [&] { return String(&key) && Take(':') && read_value(key); });
  }

  bool String(std::string* out) {
    out->clear();
    if (!Take('"')) return false;
    while (at_ < text_.size() && static_cast<uint8_t>(text_[at_]) >= ' ') {
      const char c = text_[at_++];
      if (c == '"') return true;
      if (c != '\\') {
        *out += c;
      } else if (!Escape(out)) {
        return false;
      }
    }
    return false;
  }

  bool Skip(int depth_left = 32) {
    std::string ignored;
    if (depth_left == 0) return false;
    if (Sees('"')) return String(&ignored);
    if (Sees('[')) return Array([&] { return Skip(depth_left - 1); });
    if (Sees('{')) return Object([&](const std::string&) { return Skip(depth_left - 1); });
    const size_t start =
        std::exchange(at_, std::min(text_.find_first_not_of("+-.0123456789Eaeflnrstu", at_), text_.size()));
    return at_ != start;
  }

 private:
  bool Take(char c) { return Sees(c) && ++at_ != 0; }

  template <typename ReadItem>
  bool List(char open, char close, ReadItem read_item) {
    if (!Take(open)) return false;
    if (Take(close)) return true;
    do {
      if (!read_item()) return false;
    } while (Take(','));
    return Take(close);
  }

  // The XXXX of a \uXXXX.
  bool CodeUnit(uint32_t* unit) {
    if (text_.size() - at_ < 4) return false;
    const char* const digits = text_.data() + std::exchange(at_, at_ + 4);
    return std::from_chars(digits, digits + 4, *unit, 16).ptr == digits + 4;
  }

  bool Escape(std::string* out) {
    if (at_ == text_.size()) return false;
    const char letter = text_[at_++];
    const size_t simple = std::string_view("\"\\/bfnrt").find(letter);
    if (simple != std::string_view::npos) {
      *out += "\"\\/\b\f\n\r\t"[simple];
      return true;
    }
    uint32_t code = 0;
    if (letter != 'u' || !CodeUnit(&code) || code >> 10 == 0xdc00 >> 10) return false;
    if (code >> 10 == 0xd800 >> 10) {
      uint32_t low = 0;
      if (text_.substr(at_, 2) != "\\u") return false;
      at_ += 2;
      if (!CodeUnit(&low) || low >> 10 != 0xdc00 >> 10) return false;
      code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    constexpr uint32_t kLeadBytes[] = {0, 0xc0, 0xe0, 0xf0};
    int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out += static_cast<char>(kLeadBytes[trailing] | code >> 6 * trailing);
    while (trailing-- > 0) *out += static_cast<char>(0x80 | (code >> 6 * trailing & 0x3f));
    return true;
  }

  std::string_view text_;
  size_t at_ = 0;
};

class GuidTable {
 public:
  struct Row {
    std::string file;
    std::string path;
    std::string type;  // Empty: any.
    std::vector<std::string> names;
    bool named_by_file = false;

    bool Is(std::string_view wanted) const { return type.empty() || wanted.empty() || type == wanted; }
  };

  bool Empty() const { return rows_.empty(); }

  const Row* Find(const Guid& guid) const {
    const auto found = rows_.find(guid);
    return found != rows_.end() ? &found->second : nullptr;
  }

  // By path, else by name.
  Status Find(std::string_view text, std::string_view type, Guid* guid) const {
    const std::string key = Folded(text);
    Status result = Status::kNotFound;
    for (auto [at, end] = keys_.equal_range(key); at != end; ++at) {
      const Row& row = *Find(at->second);
      if (!row.Is(type)) {
        if (result == Status::kNotFound) result = Status::kWrongType;
        continue;
      }
      const bool second = result == Status::kAmbiguous || (result == Status::kOk && *guid != at->second);
      result = second ? Status::kAmbiguous : Status::kOk;
      *guid = at->second;
      if (row.path == key) return Status::kOk;
    }
    return result;
  }

  // A row with no path gets its path and name from its file.
  void Set(const Guid& guid, Row row) {
    Erase(guid);
    constexpr std::string_view kRoot = "assets/";
    const bool from_file = row.named_by_file = row.path.empty();
    row.path = Folded(from_file ? row.file : row.path);
    if (from_file && row.path.compare(0, kRoot.size(), kRoot) == 0) row.path.erase(0, kRoot.size());
    if (row.names.empty()) {
      const size_t dot = row.path.find_last_of("./");
      row.names.push_back(
          row.path.substr(0, dot != std::string::npos && row.path[dot] == '.' ? dot : row.path.size()));
    }
    keys_.emplace(row.path, guid);
    for (std::string& name : row.names) keys_.emplace(name = Folded(name), guid);
    rows_.emplace(guid, std::move(row));
  }

  // A row keeps what the table said of its path, names and type.
  void SetFile(const Guid& guid, const std::string& file) {
    const Row* const old = Find(guid);
    Row row = old != nullptr && !old->named_by_file ? *old : Row{};
    row.file = file;
    if (old != nullptr) row.type = old->type;
    Set(guid, std::move(row));
  }

  void Erase(const Guid& guid) {
    const Row* const row = Find(guid);
    if (row == nullptr) return;
    const auto erase_key = [&](const std::string& key) {
      for (auto [at, end] = keys_.equal_range(key); at != end;)
        at = at->second == guid ? keys_.erase(at) : ++at;
    };
    erase_key(row->path);
    std::for_each(row->names.begin(), row->names.end(), erase_key);
    rows_.erase(guid);
  }

  // Returns what is wrong, or nothing.
  std::string Parse(std::string_view text) {
    if (text.substr(0, 2).find_first_of(std::string_view("\0\xff", 2)) != std::string_view::npos) {
      return "it is UTF-16 or UTF-32; save it as UTF-8";
    }
    if (text.substr(0, 3) == "\xef\xbb\xbf") text.remove_prefix(3);
    JsonReader json(text);
    const bool parsed = json.Object([&](const std::string& guid) {
      Row row;
      if (!(json.Sees('"') ? json.String(&row.file) : ParseRow(json, &row)) || row.file.empty()) return false;
      Set(KeyOf(guid), std::move(row));
      return true;
    });
    if (parsed && json.AtEnd()) return "";
    const char* const cause = json.Sees('/')          ? " has a comment"
                              : json.AfterLastComma() ? " follows a trailing comma"
                                                      : R"( is not JSON of the form {"GUID": "file", ...})";
    return "line " + std::to_string(json.Line()) + cause;
  }

 private:
  static bool ParseRow(JsonReader& json, Row* row) {
    return json.Object([&](const std::string& key) {
      if (key == "file") return json.String(&row->file);
      if (key == "path") return json.String(&row->path);
      if (key == "type") return json.String(&row->type);
      if (key == "names") return json.Array([&] { return json.String(&row->names.emplace_back()); });
      return json.Skip();
    });
  }

  GuidMap<Row> rows_;
  std::unordered_multimap<std::string, Guid> keys_;  // Folded paths and names.
};

// ---- Mounts

// Where a build lies: in memory, or else in a folder, whose table may have been given apart.
struct Origin {
  std::string root;
  const MemoryFile* files = nullptr;
  size_t file_count = 0;
  MemoryFile table{};
  FileProvider* provider = nullptr;

  bool IsFolder(const std::string& path) const {
    return files == nullptr && table.data == nullptr && JoinPath(root, "") == JoinPath(path, "");
  }
};

class Mount {
 public:
  explicit Mount(Origin where) : origin(std::move(where)) {}

  Status Open() {
    FileName culprit;
    Status status = OpenArchive(&culprit);
    if (status == Status::kIoError && origin.table.data == nullptr && origin.files == nullptr &&
        std::strcmp(culprit.text, format::kTableFile) == 0 &&
        !OpenFile(origin.provider, JoinPath(origin.root, culprit.text))) {
      status = Status::kNotFound;
    }
    return Log(status, "open", JoinPath(origin.root, culprit.text));
  }

  const Origin origin;
  Archive archive;

 private:
  Status OpenArchive(FileName* culprit) {
    if (origin.files != nullptr) return archive.Open(origin.files, origin.file_count, culprit);
#if ASSETC_OS
    if (origin.provider == nullptr && origin.table.data == nullptr)
      return archive.Open(origin.root.c_str(), culprit);
#endif
    const auto read = [](void* mount, const char* name, uint64_t offset, void* buffer, size_t size) {
      return static_cast<Mount*>(mount)->Read(name, offset, buffer, size);
    };
    return archive.Open(read, this, culprit);
  }

  bool Read(std::string_view name, uint64_t offset, void* buffer, size_t size) {
    const bool is_table = name == format::kTableFile;
    if (is_table && origin.table.data != nullptr) {
      if (offset > origin.table.size || size > origin.table.size - offset) return false;
      std::memcpy(buffer, static_cast<const uint8_t*>(origin.table.data) + offset, size);
      return true;
    }
    Handle& handle = is_table ? table_ : name == format::kIndexFile ? index_ : pack_;
    if (handle.file == nullptr || handle.name != name) {
      handle.file.reset();
      handle.name = name;
      handle.file = OpenFile(origin.provider, JoinPath(origin.root, handle.name));
    }
    return handle.file != nullptr && handle.file->Read(offset, buffer, size);
  }

  // A device can keep few files open: the two tables, and the pack that was read last.
  struct Handle {
    std::string name;
    std::unique_ptr<FileProvider::File> file;
  };
  Handle table_;
  Handle index_;
  Handle pack_;
};

// Where an asset's bytes are: in a mount, which this keeps open, or else in a loose file.
struct Place {
  Entry entry;
  std::shared_ptr<Mount> mount;
  size_t rank = 0;  // Of the mount.
  std::string file;

  // Changes with the bytes of a packed asset, and with the path of a loose one.
  uint64_t Version() const {
    return mount != nullptr ? entry.content : format::Checksum(file.data(), file.size());
  }

  // Calls use(const Description&).
  template <typename Use>
  Status Describe(Use use) const {
    std::string buffer;
    Description description;
    Status status = Status::kOk;
    while ((status = mount->archive.Describe(entry, &description, buffer.data(), buffer.size())) ==
           Status::kBufferTooSmall) {
      buffer.resize(std::max<size_t>(buffer.size() * 2, 128));
    }
    if (status == Status::kOk) use(description);
    return status;
  }
};

class Mounts {
 public:
  bool Empty() const { return layers_.empty(); }

  std::vector<Origin> Origins() const {
    std::vector<Origin> origins;
    for (const Layer& layer : layers_) origins.push_back(layer.mount->origin);
    return origins;
  }

  bool SameBuilds(const Mounts& other) const {
    return std::equal(layers_.begin(), layers_.end(), other.layers_.begin(), other.layers_.end(),
                      [](const Layer& a, const Layer& b) { return a.Own().BuildId() == b.Own().BuildId(); });
  }

  Status Add(const Origin& origin) {
    const auto mount = std::make_shared<Mount>(origin);
    const Status status = mount->Open();
    if (status != Status::kOk) return status;
    Archive& archive = mount->archive;
    if (archive.IsPatch()) {
      const auto base = std::find_if(layers_.rbegin(), layers_.rend(), [&](const Layer& layer) {
        return archive.ApplyTo(*layer.head) == Status::kOk;
      });
      if (base == layers_.rend()) {
        return Log(Status::kWrongBase, "mount", origin.root,
                   "it patches the build " + TextOf(archive.BaseId()));
      }
      MoveHead(base->head, &archive);
    }
    layers_.push_back({mount, &archive});
    return Status::kOk;
  }

  // Removes the layer and the patches that rest on it.
  void Remove(size_t rank) {
    const Archive* const head = layers_[rank].head;
    const auto in_chain = [head](const Layer& layer) { return layer.head == head; };
    const auto first = layers_.begin() + static_cast<ptrdiff_t>(rank);
    const auto below = std::find_if(std::make_reverse_iterator(first), layers_.rend(), in_chain);
    const Archive* const new_head = below != layers_.rend() ? &below->Own() : nullptr;
    layers_.erase(std::remove_if(first, layers_.end(), in_chain), layers_.end());
    MoveHead(head, new_head);
  }

  Status Find(const Guid& guid, std::string_view type, Place* place) const {
    const Status status =
        Search(place, [&](const Archive& archive, Entry* entry) { return archive.Find(guid, entry); });
    return status == Status::kOk ? place->mount->archive.CheckType(place->entry, type) : status;
  }

  // By path, else by name.
  Status Find(std::string_view text, std::string_view type, Place* place) const {
    return Search(place, [&](const Archive& archive, Entry* entry) {
      Status by_path = archive.Find(text, entry);
      if (by_path == Status::kOk) by_path = archive.CheckType(*entry, type);
      if (!IsAbsence(by_path)) return by_path;
      const Status by_name = archive.Find(text, type, entry);
      return by_name == Status::kNotFound ? by_path : by_name;
    });
  }

  Status FindPath(std::string_view path, Place* place) const {
    return Search(place, [&](const Archive& archive, Entry* entry) { return archive.Find(path, entry); });
  }

  bool IsTop(const Place& place) const { return place.rank + 1 == layers_.size(); }

 private:
  struct Layer {
    std::shared_ptr<Mount> mount;
    const Archive* head;  // The last patch over it, or its own archive. That knows what patches took away.

    const Archive& Own() const { return mount->archive; }
  };

  void MoveHead(const Archive* from, const Archive* to) {
    for (Layer& layer : layers_) layer.head = layer.head == from ? to : layer.head;
  }

  template <typename Ask>
  Status Search(Place* place, Ask ask) const {
    Status result = Status::kNotFound;
    for (size_t rank = layers_.size(); rank-- > 0;) {
      const Layer& layer = layers_[rank];
      const Status status = ask(*layer.head, &place->entry);
      // What a patch's base answers counts at the base's own rank, under the mounts between the two.
      if (status == Status::kOk && place->entry.archive != &layer.Own()) continue;
      if (status == Status::kAmbiguous && layer.Own().IsPatch()) continue;
      if (status == Status::kOk) {
        place->mount = layer.mount;
        place->rank = rank;
      }
      if (!IsAbsence(status)) return status;
      if (status == Status::kWrongType) result = status;
    }
    return result;
  }

  std::vector<Layer> layers_;
};

// ---- Loaded assets and cached bytes

struct Loaded {
  void* asset = nullptr;
  LoaderPtr loader;
  AssetDeleter deleter = nullptr;  // From Load<T>.
  uint64_t version = 0;            // Place::Version, or zero if it came from the caller's memory.

  void Free() const {
    if (loader->unload) return loader->unload(asset);
    for (const AssetDeleter known : {loader->from_memory.deleter, loader->from_path.deleter, deleter}) {
      if (known != nullptr) return known(asset);
    }
    ::operator delete(asset);
  }
};

struct CachedBytes {
  std::shared_ptr<Buffer<uint8_t>> buffer;  // A loader that is running shares it.
  std::string type;
  uint64_t version = 0;
};

struct Bytes {
  const uint8_t* data = nullptr;
  size_t size = 0;
};

// While a loader runs on this thread, ReadWholeFile gives these bytes for this path.
struct Served {
  std::string_view path;
  Bytes bytes;
};
ASSETC_PER_THREAD const Served* served = nullptr;

// Gives a variable its value back at the end of a scope, even if a loader throws.
template <typename T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), old_(std::exchange(variable, value)) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = old_; }

 private:
  T& variable_;
  T old_;
};

// Gets room for a file's bytes. Null if there is none.
using Allocator = std::function<uint8_t*(size_t size)>;

Allocator Into(Buffer<uint8_t>& buffer, Memory::Region region) {
  return [&buffer, region](size_t size) { return buffer.Allocate(size, region) ? buffer.data() : nullptr; };
}

// fill(bytes, size) is called only if there is something to fill.
template <typename Fill>
Status AllocateAndFill(const Allocator& allocate, uint64_t size, std::string_view subject, Fill fill) {
  if (size == 0) return Status::kOk;
  uint8_t* const bytes = size <= PTRDIFF_MAX ? allocate(static_cast<size_t>(size)) : nullptr;
  if (bytes == nullptr)
    return Log(Status::kOutOfMemory, "read", subject, "it needs " + std::to_string(size) + " bytes");
  return Log(fill(bytes, static_cast<size_t>(size)), "read", subject);
}

Status ReadLooseFile(const std::string& path, const Allocator& allocate) {
  const auto file = OpenFile(TheSettings().provider, path);
  if (file == nullptr) return Log(Status::kIoError, "open", path);
  return AllocateAndFill(allocate, file->Size(), path, [&](uint8_t* bytes, size_t size) {
    return file->Read(0, bytes, size) ? Status::kOk : Status::kIoError;
  });
}

Status CopyBytes(Bytes source, std::string_view subject, const Allocator& allocate) {
  return AllocateAndFill(allocate, source.size, subject, [&](uint8_t* bytes, size_t size) {
    std::memcpy(bytes, source.data, size);
    return Status::kOk;
  });
}

}  // namespace

// ---- The manager's internals

struct AssetManager::State {
  // One call of a loader. They nest when an asset loads those that it refers to.
  struct Request {
    std::string_view subject;  // As the caller named it.
    std::string_view type;
    bool cache = false;
    AssetDeleter deleter = nullptr;
    LoaderPtr loader{};
    Guid guid{};
    const Request* outer = nullptr;
  };

  // The managers that are alive, for virtual paths to find theirs. A spin lock needs no operating system.
  class Registry {
   public:
    Registry() {
      while (busy_.test_and_set(std::memory_order_acquire)) continue;
    }
    Registry(const Registry&) = delete;
    Registry& operator=(const Registry&) = delete;
    ~Registry() { busy_.clear(std::memory_order_release); }

    void Add(State* state) {
      state->serial = ++serials_;
      state->next = std::exchange(first_, state);
    }
    // The link that points at the manager, or else the null one at the end.
    State*& Find(uint32_t serial) {
      State** link = &first_;
      while (*link != nullptr && (*link)->serial != serial) link = &(*link)->next;
      return *link;
    }

   private:
    static inline std::atomic_flag busy_ = ATOMIC_FLAG_INIT;
    static inline State* first_ = nullptr;
    static inline uint32_t serials_ = 0;
  };

  explicit State(AssetManager& owner) : manager(owner) { Registry().Add(this); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    Registry registry;
    registry.Find(serial) = next;
  }

  bool Succeeds(Status result) { return (status = result) == Status::kOk; }

  std::nullptr_t Fail(Status cause, const Request& request, std::string_view detail = {}) {
    status = Log(cause, request.type.empty() ? "load" : "load the " + std::string(request.type),
                 request.subject, detail);
    return nullptr;
  }

  // ---- Finding

  Status Find(const Guid& guid, std::string_view type, Place* place) const {
    const GuidTable::Row* const row = table.Find(guid);
    if (row == nullptr) return mounts.Find(guid, type, place);
    *place = {};
    place->entry.guid = guid;
    place->file = JoinPath(directory, row->file);
    return row->Is(type) ? Status::kOk : Status::kWrongType;
  }

  Status Find(std::string_view text, std::string_view type, Place* place) const {
    Guid guid;
    if (ParseGuid(text, &guid)) {
      const Status by_guid = Find(guid, type, place);
      if (by_guid != Status::kNotFound) return by_guid;
    }
    Status loose = Status::kNotFound;
    if (!table.Empty()) {
      guid = KeyOf(text);
      loose = table.Find(guid) != nullptr ? Status::kOk : table.Find(text, type, &guid);
      if (!IsAbsence(loose)) return loose == Status::kOk ? Find(guid, type, place) : loose;
    }
    const Status packed = mounts.Find(text, type, place);
    if (packed != Status::kOk) return packed == Status::kNotFound ? loose : packed;
    // A later mount may have the same GUID under another name.
    return mounts.IsTop(*place) && table.Empty() ? packed : Find(Guid(place->entry.guid), type, place);
  }

  // What the log adds to the cause of a failed search for `text`.
  std::string Explain(Status cause, std::string_view text) const {
    if (!manager.ready_) return "no build is mounted";
    if (cause != Status::kWrongType) return "";
    Place place;
    const Status untyped = Find(text, "", &place);
    if (untyped == Status::kAmbiguous) return "several assets of other types have that name";
    if (untyped != Status::kOk) return "";
    if (place.mount == nullptr) return "its type is " + table.Find(place.entry.guid)->type;
    std::string detail;
    place.Describe([&](const Description& asset) { detail.append("its type is ").append(asset.type); });
    return detail;
  }

  std::string VirtualPath(const Guid& guid) const {
    return std::string(kVirtualPrefix) + std::to_string(serial) + '/' + TextOf(guid) + '/';
  }

  std::string PathOf(const Place& place) const {
    if (place.mount == nullptr) return place.file;
    std::string path = VirtualPath(place.entry.guid);
    place.Describe([&](const Description& asset) { path += asset.file; });
    return path;
  }

  // `guid` is the one in the path, and counts only while the path still ends in that asset's file.
  Status FindVirtual(const std::string& path, const Guid& guid, Place* place) const {
    const std::string_view file =
        std::string_view(path).substr(std::min(VirtualPath(guid).size(), path.size()));
    const Status by_guid = mounts.Find(guid, "", place);
    if (by_guid != Status::kOk && by_guid != Status::kNotFound) return by_guid;
    if (by_guid == Status::kNotFound || PathOf(*place) != path) {
      const Status by_path = mounts.FindPath(Resolved(file), place);
      if (by_path != Status::kOk) return by_path;
    }
    return Find(Guid(place->entry.guid), "", place);
  }

  // ---- Reading

  // Null where the thread has a workspace of its own.
  Workspace* WorkspaceFor([[maybe_unused]] const Archive& archive) {
#if ASSETC_OS
    return nullptr;
#else
    if (archive.WorkspaceSize() > workspace_memory.size()) {
      workspace_memory.Allocate(archive.WorkspaceSize(), region);
      workspace = {workspace_memory.data(), workspace_memory.size()};
    }
    return &workspace;
#endif
  }

  Status Read(const Place& place, std::string_view subject, const Allocator& allocate) {
    if (place.mount == nullptr) return ReadLooseFile(place.file, allocate);
    const Archive& archive = place.mount->archive;
    return AllocateAndFill(allocate, place.entry.size, subject, [&](uint8_t* bytes, size_t size) {
      return archive.Read(place.entry, bytes, size, WorkspaceFor(archive));
    });
  }

  // The cached bytes, or else a fresh copy. Null on failure.
  std::shared_ptr<Buffer<uint8_t>> GetBytes(const Place& place, const Request& request, bool keep) {
    const auto cached = bytes.find(place.entry.guid);
    if (cached != bytes.end() && cached->second.version == place.Version()) return cached->second.buffer;
    auto buffer = std::make_shared<Buffer<uint8_t>>();
    if (!Succeeds(Read(place, request.subject, Into(*buffer, region)))) return nullptr;
    if (keep) bytes[place.entry.guid] = {buffer, std::string(request.type), place.Version()};
    return buffer;
  }

  static Status ReadAnyFile(const std::string& path, const Allocator& allocate) {
    if (served != nullptr && served->path == path) return CopyBytes(served->bytes, path, allocate);
    if (path.compare(0, kVirtualPrefix.size(), kVirtualPrefix) != 0) return ReadLooseFile(path, allocate);
    uint32_t serial = 0;
    const char* const end = path.data() + path.size();
    const char* const slash = std::from_chars(path.data() + kVirtualPrefix.size(), end, serial).ptr;
    State* const state = Registry().Find(serial);
    Guid guid;
    if (state == nullptr || end - slash <= 36 || !ParseGuid({slash + 1, 36}, &guid)) {
      return Log(Status::kNotFound, "read", path);
    }
    Place place;
    const Status found = state->FindVirtual(path, guid, &place);
    if (found != Status::kOk) return Log(found, "read", path);
    const auto cached = state->bytes.find(place.entry.guid);
    if (cached == state->bytes.end() || cached->second.version != place.Version())
      return state->Read(place, path, allocate);
    return CopyBytes({cached->second.buffer->data(), cached->second.buffer->size()}, path, allocate);
  }

  // ---- Loading

  // Gives the cached asset, or else what make() returns, which reports its own failure.
  template <typename Make>
  void* LoadWith(Request& request, uint64_t version, Make make) {
    request.loader = FindLoader(request.type);
    if (request.loader == nullptr) return Fail(Status::kNoLoader, request);
    status = Status::kOk;
    if (Loaded* const cached = request.loader->cacheable ? FindCached(request) : nullptr) {
      if (request.deleter != nullptr) cached->deleter = request.deleter;
      return cached->asset;
    }
    for (const Request* outer = running; outer != nullptr; outer = outer->outer) {
      if (outer->guid != request.guid || outer->type != request.type) continue;
      return Fail(Status::kLoaderFailed, request, "it is being loaded; refer to it through an AssetRef");
    }
    request.outer = running;
    const ScopedValue<const Request*> scope(running, &request);
    const Loaded loaded{make(), request.loader, request.deleter, version};
    if (loaded.asset == nullptr) return nullptr;
    if (request.loader->cacheable) {
      cache[request.loader->type][request.guid] = loaded;
      bytes.erase(request.guid);
    } else {
      tracked[loaded.asset] = loaded;
    }
    status = Status::kOk;
    return loaded.asset;
  }

  Loaded* FindCached(const Request& request) {
    const auto assets = cache.find(request.type);
    if (assets == cache.end()) return nullptr;
    const auto found = assets->second.find(request.guid);
    return found != assets->second.end() ? &found->second : nullptr;
  }

  void* Checked(void* asset, const Request& request) {
    return asset != nullptr ? asset : Fail(Status::kLoaderFailed, request);
  }

  // make_path() is the path to give a loader that takes no bytes.
  template <typename MakePath>
  void* MakeFromBytes(const Request& request, Bytes source, MakePath make_path) {
    const Loader& loader = *request.loader;
    if (loader.from_memory.call) return Checked(loader.from_memory.call(source.data, source.size), request);
    const std::string path = make_path();
    const Served file{path, source};
    const ScopedValue<const Served*> scope(served, &file);
    return Checked(loader.from_path.call(path.c_str()), request);
  }

  void* MakeFromPlace(const Request& request, const Place& place) {
    const Loader& loader = *request.loader;
    const bool keep = request.cache && !loader.cacheable;
    const auto path = [&] { return PathOf(place); };
    if (!keep && bytes.count(request.guid) == 0) {
      if (place.mount == nullptr && loader.from_path.call)
        return Checked(loader.from_path.call(place.file.c_str()), request);
      const void* view = nullptr;
      if (place.mount != nullptr && place.mount->archive.View(place.entry, &view) == Status::kOk) {
        return MakeFromBytes(
            request, {static_cast<const uint8_t*>(view), static_cast<size_t>(place.entry.size)}, path);
      }
    }
    const auto buffer = GetBytes(place, request, keep);
    return buffer != nullptr ? MakeFromBytes(request, {buffer->data(), buffer->size()}, path) : nullptr;
  }

  void* Load(Request& request, const Place& place) {
    request.guid = place.entry.guid;
    return LoadWith(request, place.Version(), [&] { return MakeFromPlace(request, place); });
  }

  // ---- Preloading

  struct Wanted {
    Place place;
    std::string path;
    std::string type;
  };

  // The root and all that it leads to, nearest first. note(Status) hears of each failure, after it is logged.
  template <typename Note>
  std::vector<Wanted> Closure(const Place& root, Note note) const {
    std::vector<Wanted> wanted{{root, {}, {}}};
    std::unordered_set<Guid, GuidHash> seen{root.entry.guid};
    for (size_t at = 0; at < wanted.size(); ++at) {
      const Place place = wanted[at].place;
      if (place.mount == nullptr) {
        wanted[at].path = place.file;
        wanted[at].type = table.Find(place.entry.guid)->type;
        continue;
      }
      Status listed = place.Describe([&](const Description& asset) {
        wanted[at].path = asset.path;
        wanted[at].type = asset.type;
      });
      if (listed == Status::kOk) {
        listed = place.mount->archive.ForEachDependency(place.entry, [&](const Dependency& link) {
          if (!seen.insert(link.guid).second) return;
          Place target;
          const Status found = Find(link.guid, "", &target);
          if (found == Status::kOk) return wanted.push_back({std::move(target), {}, {}});
          note(Log(found, "preload", TextOf(link.guid), "it is needed by " + wanted[at].path));
        });
      }
      if (listed != Status::kOk) note(Log(listed, "list the dependencies of", TextOf(place.entry.guid)));
    }
    return wanted;
  }

  Status Preload(const Place& root) {
    Status first_failure = Status::kOk;
    const auto note = [&](Status failure) {
      first_failure = first_failure == Status::kOk ? failure : first_failure;
    };
    const std::vector<Wanted> wanted = Closure(root, note);
    const auto order = [](const Wanted* item) {
      return std::tie(item->place.rank, item->place.entry.pack, item->place.entry.offset);
    };
    std::vector<const Wanted*> to_read(wanted.size());
    std::iota(to_read.begin(), to_read.end(), wanted.data());
    std::sort(to_read.begin(), to_read.end(),
              [&](const Wanted* a, const Wanted* b) { return order(a) < order(b); });

    // All reads come first, since a loader may load what its asset refers to, in any order.
    std::vector<const Wanted*> to_load;
    for (const Wanted* item : to_read) {
      Request request{item->path, item->type};
      request.guid = item->place.entry.guid;
      if (FindCached(request) != nullptr) continue;
      const LoaderPtr loader = FindLoader(item->type);
      if (GetBytes(item->place, request, true) == nullptr) {
        note(status);
      } else if (loader != nullptr && loader->cacheable) {
        to_load.push_back(item);
      }
    }
    // The farthest first, or such loaders would nest as deep as a chain of references is long.
    std::sort(to_load.begin(), to_load.end(), std::greater<>());
    for (const Wanted* item : to_load) {
      Request request{item->path, item->type};
      if (Load(request, item->place) == nullptr) note(status);
    }
    return first_failure;
  }

  // ---- Forgetting

  // Takes out of the cache the assets and bytes for which stale(type, guid, version) holds.
  template <typename Stale>
  std::vector<Loaded> Evict(Stale stale) {
    std::vector<Loaded> evicted;
    for (auto& [type, assets] : cache) {
      for (auto at = assets.begin(); at != assets.end();) {
        const bool gone = stale(type, at->first, at->second.version);
        if (gone) evicted.push_back(std::move(at->second));
        at = gone ? assets.erase(at) : std::next(at);
      }
    }
    for (auto at = bytes.begin(); at != bytes.end();) {
      at = stale(at->second.type, at->first, at->second.version) ? bytes.erase(at) : std::next(at);
    }
    return evicted;
  }

  std::vector<Loaded> EvictChanged() {
    return Evict([this](std::string_view type, const Guid& guid, uint64_t version) {
      Place place;
      return version != 0 && (Find(guid, type, &place) != Status::kOk || place.Version() != version);
    });
  }

  // Adds the cached asset to `evicted`, if there is one.
  void EvictOne(GuidMap<Loaded>& assets, const Guid& guid, std::vector<Loaded>* evicted) {
    if (auto node = assets.extract(guid)) evicted->push_back(std::move(node.mapped()));
  }

  // The assets have left the cache already, since an unloader may call the manager.
  void Free(const std::vector<Loaded>& assets) {
    for (const Loaded& loaded : assets) {
      manager.AdvanceEpoch();
      loaded.Free();
    }
    manager.AdvanceEpoch();
  }

  // For assets that may still be in use.
  void Retire(const std::vector<Loaded>& assets) {
    for (const Loaded& loaded : assets) tracked[loaded.asset] = loaded;
  }

  // Forgets the asset under every type, and returns whether it was cached.
  bool Retire(const Guid& guid) {
    std::vector<Loaded> evicted;
    for (auto& [type, assets] : cache) EvictOne(assets, guid, &evicted);
    Retire(evicted);
    bytes.erase(guid);
    return !evicted.empty();
  }

  // ---- Mounting

  void SourcesChanged() {
    manager.ready_ = !directory.empty() || !mounts.Empty() || waiting_table.data != nullptr;
    Retire(EvictChanged());
    manager.AdvanceEpoch();
  }

  static Status OpenAll(const std::vector<Origin>& origins, Mounts* opened) {
    for (const Origin& origin : origins) {
      const Status added = opened->Add(origin);
      if (added != Status::kOk) return added;
    }
    return Status::kOk;
  }

  // Adds the build, or puts it in the place of the mounted one for which same(origin) holds.
  template <typename Same>
  bool MountInPlaceOf(const Origin& origin, Same same) {
    std::vector<Origin> origins = mounts.Origins();
    const auto old = std::find_if(origins.begin(), origins.end(), same);
    if (old == origins.end()) return Succeeds(mounts.Add(origin));
    *old = origin;
    Mounts opened;
    if (!Succeeds(OpenAll(origins, &opened))) return false;
    mounts = std::move(opened);
    return true;
  }

  bool MountTable(const MemoryFile& bytes_of_table) {
    return MountInPlaceOf({directory, nullptr, 0, bytes_of_table, TheSettings().provider},
                          [](const Origin& origin) { return origin.table.data != nullptr; });
  }

  AssetManager& manager;
  uint32_t serial = 0;
  State* next = nullptr;
  Status status = Status::kOk;
  Memory::Region region;
#if !ASSETC_OS
  Buffer<uint8_t> workspace_memory;
  Workspace workspace;
#endif

  Mounts mounts;
  MemoryFile waiting_table;  // One that was given before its folder was known.
  GuidTable table;
  std::string directory;
  std::string chosen_directory;  // By SetCacheDirectory, as opposed to that of the last root or table.
  std::string looked_up;

  std::map<std::string, GuidMap<Loaded>, std::less<>> cache;  // By type.
  GuidMap<CachedBytes> bytes;
  std::unordered_map<void*, Loaded> tracked;  // Non-cacheable assets, and those dropped from the cache.
  const Request* running = nullptr;
};

// ---- The public calls

AssetManager::AssetManager() : state_(std::make_unique<State>(*this)) {}

AssetManager::~AssetManager() { UnloadAll(); }

AssetManager* AssetManager::MakeSingleton() {
  singleton_ = new AssetManager;
  singleton_->epoch_ += TheSettings().singleton_epoch;
  return singleton_;
}

void AssetManager::Shutdown() {
  if (singleton_ == nullptr) return;
  singleton_->UnloadAll();  // While unloaders can still reach it through Get().
  TheSettings().singleton_epoch = singleton_->epoch_;
  delete std::exchange(singleton_, nullptr);
}

void AssetManager::RegisterLoader(const char* type_name, AssetLoadFn loader, AssetUnloadFn unloader,
                                  AssetMemLoadFn mem_loader, bool cacheable) {
  const std::string type(OrEmpty(type_name));
  if (type.empty() || (!loader.call && !mem_loader.call)) {
    Log(Status::kNoLoader, "register the type", type, "it needs a name and at least one loader");
    return;
  }
  TheSettings().loaders[type] = std::make_shared<Loader>(
      Loader{type, std::move(loader), std::move(unloader), std::move(mem_loader), cacheable});
}

bool AssetManager::HasLoader(const char* type_name) { return FindLoader(OrEmpty(type_name)) != nullptr; }

bool AssetManager::IsTypeCacheable(const char* type_name) const {
  const LoaderPtr loader = FindLoader(OrEmpty(type_name));
  return loader == nullptr || loader->cacheable;
}

void* AssetManager::LoadAs(const char* path, const char* type_name, bool cache, AssetDeleter deleter) {
  State::Request request{OrEmpty(path), OrEmpty(type_name), cache, deleter};
  Place place;
  const Status found = state_->Find(request.subject, request.type, &place);
  if (found == Status::kOk) return state_->Load(request, place);
  // What LoadFromMemory made is in the cache alone.
  request.guid = KeyOf(request.subject);
  const Loaded* const cached = found == Status::kNotFound ? state_->FindCached(request) : nullptr;
  if (cached != nullptr) return state_->LoadWith(request, 0, [] { return nullptr; });
  return state_->Fail(found, request, state_->Explain(found, request.subject));
}

void* AssetManager::LoadByGuidAndType(const std::string& guid, const char* type_name, bool cache) {
  return LoadAs(guid.c_str(), type_name, cache, nullptr);
}

void* AssetManager::LoadFromMemory(const std::string& guid, const char* type_name, const uint8_t* data,
                                   size_t size) {
  State::Request request{guid, OrEmpty(type_name)};
  request.guid = KeyOf(guid);
  return state_->LoadWith(request, 0, [&] {
    return state_->MakeFromBytes(request, {data, size}, [&] { return state_->VirtualPath(request.guid); });
  });
}

Status AssetManager::Preload(const char* path, const char* type_name) {
  const std::string_view subject = OrEmpty(path);
  Place root;
  const Status found = state_->Find(subject, OrEmpty(type_name), &root);
  if (found == Status::kOk) return state_->status = state_->Preload(root);
  return state_->status = Log(found, "preload", subject, state_->Explain(found, subject));
}

bool AssetManager::InLoader() const { return state_->running != nullptr; }

Status AssetManager::LastStatus() const { return state_->status; }

void AssetManager::UnloadAll() {
  // Or assets whose destructors use their references to each other would load each other for ever.
  const ScopedValue<bool> scope(unloading_, true);
  // One at a time, since an unloader may release or load other assets.
  for (DropCache(); !state_->tracked.empty(); DropCache()) {
    while (!state_->tracked.empty()) {
      state_->Free({state_->tracked.extract(state_->tracked.begin()).mapped()});
    }
  }
  AdvanceEpoch();
}

void AssetManager::InvalidateAsset(const char* type_name, const std::string& guid) {
  Place place;
  const bool found = state_->Find(guid, OrEmpty(type_name), &place) == Status::kOk;
  const Guid key = found ? place.entry.guid : KeyOf(guid);
  std::vector<Loaded> evicted;
  const auto assets = state_->cache.find(OrEmpty(type_name));
  if (assets != state_->cache.end()) state_->EvictOne(assets->second, key, &evicted);
  state_->bytes.erase(key);
  state_->Free(evicted);
}

void AssetManager::ClearCache(const char* type_name) {
  // Preloaded bytes of a loose file may have no type, and then serve any.
  state_->Free(state_->Evict([&](std::string_view type, const Guid&, uint64_t) {
    return type.empty() || type == OrEmpty(type_name);
  }));
}

void AssetManager::DropCache() {
  state_->Retire(state_->Evict([](std::string_view, const Guid&, uint64_t) { return true; }));
}

void AssetManager::ReleaseAssetTracking(const char* type_name, void* asset) {
  const auto found = state_->tracked.find(asset);
  if (found != state_->tracked.end() && found->second.loader->type == OrEmpty(type_name))
    state_->tracked.erase(found);
}

bool AssetManager::LoadAssetRoot(const char* root) {
  const std::string folder(OrEmpty(root));
  const auto same = [&](const Origin& origin) { return origin.IsFolder(folder); };
  if (!state_->MountInPlaceOf({folder, nullptr, 0, {}, TheSettings().provider}, same)) return false;
  if (state_->table.Empty()) state_->directory = folder;
  state_->SourcesChanged();
  return true;
}

bool AssetManager::MountMemory(const MemoryFile* files, size_t count) {
  if (files == nullptr) return state_->Succeeds(Log(Status::kNotFound, "open", format::kTableFile));
  if (!state_->Succeeds(state_->mounts.Add({"", files, count}))) return false;
  state_->SourcesChanged();
  return true;
}

bool AssetManager::LoadAssetLookupTable(const uint8_t* data, size_t size) {
  format::Header header;
  if (data != nullptr && size >= sizeof header) std::memcpy(&header, data, sizeof header);
  const bool is_table = header.magic == format::kTableMagic;
  if (!is_table || header.check != format::HeaderCheck(header) || header.tables[0].size != size ||
      header.version != format::kVersion) {
    const Status cause =
        is_table && header.version > format::kVersion ? Status::kNewerFormat : Status::kCorrupt;
    return state_->Succeeds(Log(cause, "open", format::kTableFile));
  }
  const MemoryFile table{format::kTableFile, data, size};
  if (!state_->directory.empty() && !state_->MountTable(table)) return false;
  state_->waiting_table = state_->directory.empty() ? table : MemoryFile{};
  state_->SourcesChanged();
  return state_->Succeeds(Status::kOk);
}

bool AssetManager::Unmount(const char* root) {
  const std::string folder(OrEmpty(root));
  const std::vector<Origin> origins = state_->mounts.Origins();
  for (size_t rank = 0; rank < origins.size(); ++rank) {
    if (!origins[rank].IsFolder(folder)) continue;
    state_->mounts.Remove(rank);
    state_->SourcesChanged();
    return state_->Succeeds(Status::kOk);
  }
  return state_->Succeeds(Log(Status::kNotFound, "unmount", folder));
}

Status AssetManager::Reload(size_t* invalidated) {
  if (invalidated != nullptr) *invalidated = 0;
  Mounts opened;
  if (!state_->Succeeds(State::OpenAll(state_->mounts.Origins(), &opened))) return state_->status;
  const bool same = opened.SameBuilds(state_->mounts);
  state_->mounts = std::move(opened);
  if (same) return Status::kOk;
  const std::vector<Loaded> changed = state_->EvictChanged();
  if (invalidated != nullptr) *invalidated = changed.size();
  state_->Free(changed);
  return Status::kOk;
}

bool AssetManager::LoadGuidTable(const std::string& path) {
  Buffer<uint8_t> text;
  if (!state_->Succeeds(State::ReadAnyFile(path, Into(text, state_->region)))) return false;
  GuidTable table;
  const std::string fault = table.Parse({reinterpret_cast<const char*>(text.data()), text.size()});
  if (!fault.empty()) return state_->Succeeds(Log(Status::kCorrupt, "read", path, fault));
  state_->table = std::move(table);
  state_->directory = state_->chosen_directory;
  if (state_->directory.empty()) {
    const size_t slash = path.find_last_of("/\\");
    state_->directory = slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
  }
  state_->SourcesChanged();
  return true;
}

void AssetManager::RegisterGuid(const std::string& guid, const std::string& path) {
  const Guid key = KeyOf(guid);
  const GuidTable::Row* const old = state_->table.Find(key);
  if (old != nullptr && old->file == path) return;
  state_->table.SetFile(key, path);
  if (state_->Retire(key)) AdvanceEpoch();
}

void AssetManager::RemoveGuid(const std::string& guid) {
  const Guid key = KeyOf(guid);
  state_->Retire(key);
  state_->table.Erase(key);
  AdvanceEpoch();
}

void AssetManager::SetCacheDirectory(const std::string& dir) {
  state_->chosen_directory = dir;
  if (dir == state_->directory) return;
  state_->directory = dir;
  if (state_->waiting_table.data != nullptr && state_->MountTable(state_->waiting_table))
    state_->waiting_table = {};
  state_->SourcesChanged();
}

const std::string& AssetManager::GetCacheDirectory() const { return state_->directory; }

const std::string& AssetManager::LookupPath(const std::string& guid) const {
  Place place;
  return state_->looked_up =
             state_->Find(KeyOf(guid), "", &place) == Status::kOk ? state_->PathOf(place) : "";
}

bool AssetManager::ReadWholeFile(const std::string& path, std::vector<uint8_t>& out) {
  out.clear();
  const Status status = State::ReadAnyFile(path, [&out](size_t size) {
    out.resize(size);
    return out.data();
  });
  if (status != Status::kOk) out.clear();
  return status == Status::kOk;
}

bool AssetManager::ReadWholeFile(const std::string& path, Buffer<uint8_t>& out, Memory::Region region) {
  out = {};
  const Status status = State::ReadAnyFile(path, Into(out, region));
  if (status != Status::kOk) out = {};
  return status == Status::kOk;
}

void AssetManager::SetFileProvider(FileProvider* provider) { TheSettings().provider = provider; }

void AssetManager::SetLogHook(LogHook hook) { TheSettings().log = std::move(hook); }

void AssetManager::SetMemoryRegion(Memory::Region region) { state_->region = region; }

}  // namespace assetc

#undef ASSETC_PER_THREAD
