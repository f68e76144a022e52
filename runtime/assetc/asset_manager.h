// Typed, cached loading on top of archive.h: from builds, patches and mods, or from an editor's loose files.
// It is C++17, with no exceptions or RTTI.
//
// One thread at a time uses a manager and the virtual paths that it gives out. Loaders, the file provider and
// the log hook belong to the whole program: set them before other threads use a manager.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "archive.h"

namespace assetc {

namespace Memory {

// An allocator, such as one for external RAM. `allocate` returns null if it has no room.
struct Region {
  void* (*allocate)(void* context, size_t size) = [](void*, size_t size) { return std::malloc(size); };
  void (*free)(void* context, void* memory) = [](void*, void* memory) { std::free(memory); };
  void* context = nullptr;
};

}  // namespace Memory

// An array in a region, whose allocation can fail without ending the program.
template <typename T>
class Buffer {
  static_assert(std::is_trivial_v<T>);

 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { Swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).Swap(*this);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) region_.free(region_.context, data_);
  }

  // Frees what it held. The new elements are not initialized. On failure it is empty.
  bool Allocate(size_t count, Memory::Region region = {}) {
    *this = {};
    if (count == 0 || count > SIZE_MAX / sizeof(T)) return count == 0;
    region_ = region;
    data_ = static_cast<T*>(region.allocate(region.context, count * sizeof(T)));
    size_ = data_ != nullptr ? count : 0;
    return data_ != nullptr;
  }

  T* data() const { return data_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](size_t index) const { return data_[index]; }

 private:
  void Swap(Buffer& other) {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(region_, other.region_);
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  Memory::Region region_;
};

// Where files come from.
class FileProvider {
 public:
  class File {
   public:
    virtual ~File() = default;
    virtual uint64_t Size() = 0;
    // Whether it read all `size` bytes.
    virtual bool Read(uint64_t offset, void* buffer, size_t size) = 0;
  };

  virtual ~FileProvider() = default;
  // Null if the file cannot be opened.
  virtual std::unique_ptr<File> Open(const std::string& path) = 0;
};

using AssetDeleter = void (*)(void* asset);

namespace detail {

// A type that only its unloader may destroy, such as a C library's handle, has no deleter.
template <typename T, size_t = sizeof(T), typename = decltype(delete std::declval<T*>())>
constexpr AssetDeleter DeleterOf(int) {
  if constexpr (std::is_abstract_v<T> && !std::has_virtual_destructor_v<T>) {
    return nullptr;
  } else {
    return [](void* asset) { delete static_cast<T*>(asset); };
  }
}
template <typename T>
constexpr AssetDeleter DeleterOf(long) {
  return nullptr;
}

inline std::string TextOf(const Guid& guid) {
  char text[37];
  FormatGuid(guid, text);
  return text;
}

}  // namespace detail

// Any function that returns a new asset, or null on failure. If it returns a T* rather than a void*, that
// also tells how to delete the asset.
template <typename... Arguments>
struct LoadFunction {
  LoadFunction(std::nullptr_t = nullptr) {}
  template <typename Function, typename Result = std::invoke_result_t<Function&, Arguments...>>
  LoadFunction(Function function) : call(std::move(function)) {
    using Asset = std::remove_pointer_t<Result>;
    if constexpr (std::is_class_v<Asset>) deleter = detail::DeleterOf<Asset>(0);
  }

  std::function<void*(Arguments...)> call;
  AssetDeleter deleter = nullptr;
};

// The path is a real file's or, for a packed asset, a virtual one. AssetManager::ReadWholeFile reads both.
using AssetLoadFn = LoadFunction<const char*>;
// The bytes are valid only during the call.
using AssetMemLoadFn = LoadFunction<const uint8_t*, size_t>;
using AssetUnloadFn = std::function<void(void* asset)>;
using LogHook = std::function<void(Status cause, const char* message)>;

// What the built-in, non-cacheable loader of scenes gives: the compiled MessagePack.
struct Scene {
  static constexpr const char* kAssetTypeName = "Scene";
  std::vector<uint8_t> bytes;
};

// Each failure goes to the log hook, and leaves its cause in LastStatus(). A loader or unloader may call the
// manager.
class AssetManager {
 public:
  AssetManager();
  AssetManager(const AssetManager&) = delete;
  AssetManager& operator=(const AssetManager&) = delete;
  ~AssetManager();  // Frees every loaded asset.

  // A manager for the whole program, made on first use.
  static AssetManager* Get() { return singleton_ != nullptr ? singleton_ : MakeSingleton(); }
  // Frees that manager and its assets. Loaders stay registered.
  static void Shutdown();

  // ---- Loaders

  // Either loader may be null. A cacheable type is loaded once and shared; any other gives a fresh instance
  // each time. With no `unloader` an asset is deleted, as the type that its loader returns or that Load<T>
  // names.
  static void RegisterLoader(const char* type_name, AssetLoadFn loader, AssetUnloadFn unloader = nullptr,
                             AssetMemLoadFn mem_loader = nullptr, bool cacheable = true);
  static bool HasLoader(const char* type_name);
  // False only for a type that is registered as non-cacheable.
  bool IsTypeCacheable(const char* type_name) const;

  // ---- Loading. Each call gives null on failure. With `cache`, a non-cacheable asset's bytes stay in RAM.

  // Takes a name ("scenes/Demo"), a path or a GUID. The asset's type must be T::kAssetTypeName.
  template <typename T>
  T* Load(const char* path, bool cache = false) {
    return static_cast<T*>(LoadAs(path, T::kAssetTypeName, cache, detail::DeleterOf<T>(0)));
  }
  // Takes a dependency's GUID, or an id from `assetc header`.
  template <typename T>
  T* Load(const Guid& guid, bool cache = false) {
    return Load<T>(detail::TextOf(guid).c_str(), cache);
  }
  void* LoadByGuidAndType(const std::string& guid, const char* type_name, bool cache = false);
  // `guid` is only the cache key, and may be any text.
  void* LoadFromMemory(const std::string& guid, const char* type_name, const uint8_t* data, size_t size);
  // Reads an asset and all that it depends on, in pack order. Those of cacheable types are loaded, and the
  // bytes of the others are cached. It goes on past a failure, and returns the first.
  Status Preload(const char* path, const char* type_name = "");
  Status LastStatus() const;

  // ---- Freeing

  // Frees every asset that is tracked: cached, dropped or non-cacheable.
  void UnloadAll();
  // These two free cached assets and bytes, so that the next load reads them again. As in Load, a name or
  // path serves for the GUID.
  void InvalidateAsset(const char* type_name, const std::string& guid);
  void ClearCache(const char* type_name);
  // Forgets the cache and leaves the epoch alone. The assets live until UnloadAll.
  void DropCache();
  // Hands a non-cacheable or dropped asset over to the caller, who must then free it.
  void ReleaseAssetTracking(const char* type_name, void* asset);

  // Goes up whenever an asset is freed or replaced, and whenever the mounts change.
  uint64_t GetEpoch() const noexcept { return epoch_; }
  // Makes every AssetRef resolve again.
  void AdvanceEpoch() noexcept { ++epoch_; }

  // ---- Builds. The last mount that has an asset wins. A patch needs its base to be mounted before it.
  // Assets that a change of mounts replaces are dropped from the cache, but live until UnloadAll.

  // Mounts the build in the folder `root`, and makes that the cache directory unless an editor's table is in
  // use. A root that is mounted already keeps its place.
  bool LoadAssetRoot(const char* root);
  // Mounts a build in memory. The array and the bytes must outlive the mount.
  bool MountMemory(const MemoryFile* files, size_t count);
  // Mounts the build in the cache directory with these bytes as its asset_table.bin, in place of any table
  // given before. They must outlive the mount. The cache directory may be set later.
  bool LoadAssetLookupTable(const uint8_t* data, size_t size);
  // Takes the root's patches with it.
  bool Unmount(const char* root);
  // Opens each root again, and frees the cached assets whose bytes changed or vanished. On failure the builds
  // that were mounted stay so.
  Status Reload(size_t* invalidated = nullptr);
  // True once a cache directory is set or a build is mounted.
  bool IsReady() const { return ready_; }

  // ---- The editor's loose files. They win over every mount.

  // Replaces the table with a JSON file's, as `assetc extract --by-guid` writes it or as {"GUID": "file"}.
  // Its files start at the folder that SetCacheDirectory gave, or else at its own.
  bool LoadGuidTable(const std::string& path);
  // `path` is absolute or starts at the cache directory. Call AdvanceEpoch if an AssetRef has looked for it
  // in vain.
  void RegisterGuid(const std::string& guid, const std::string& path);
  void RemoveGuid(const std::string& guid);
  void SetCacheDirectory(const std::string& dir);
  const std::string& GetCacheDirectory() const;
  // A path that ReadWholeFile reads, or "" for an unknown GUID. It is valid until the next call.
  const std::string& LookupPath(const std::string& guid) const;

  // ---- Files and memory

  // On failure `out` is empty.
  static bool ReadWholeFile(const std::string& path, std::vector<uint8_t>& out);
  static bool ReadWholeFile(const std::string& path, Buffer<uint8_t>& out, Memory::Region region);
  // The provider must outlive its use. Null restores the default, which maps builds and reads other files by
  // stdio.
  static void SetFileProvider(FileProvider* provider);
  // The default prints to stderr. Null is silent.
  static void SetLogHook(LogHook hook);
  // Where this manager puts the bytes that it decodes and caches.
  void SetMemoryRegion(Memory::Region region);

 private:
  struct State;
  template <typename T>
  friend struct AssetRef;

  static AssetManager* MakeSingleton();
  bool InLoader() const;
  void* LoadAs(const char* path, const char* type_name, bool cache, AssetDeleter deleter);

  static inline AssetManager* singleton_ = nullptr;
  uint64_t epoch_ = 1;
  bool ready_ = false;
  bool unloading_ = false;
  std::unique_ptr<State> state_;
};

// A reference that loads its asset on first use, and again only when the manager's epoch has changed. So a
// missing asset is looked for once an epoch, not once a frame.
template <typename T>
struct AssetRef {
  AssetRef() = default;
  // Takes a GUID, a name or a path. With no manager it uses AssetManager::Get().
  explicit AssetRef(std::string asset, AssetManager* owner = nullptr)
      : guid(std::move(asset)), manager(owner) {}
  explicit AssetRef(const Guid& asset, AssetManager* owner = nullptr)
      : AssetRef(detail::TextOf(asset), owner) {}

  void Set(std::string asset) { *this = AssetRef(std::move(asset), manager); }

  // Null if it is empty, the manager is not ready or is unloading everything, or the load failed.
  T* Get() const {
    AssetManager* const source = manager != nullptr ? manager : AssetManager::Get();
    if (cachedEpoch == source->GetEpoch()) return ptr;
    ptr = nullptr;
    if (guid.empty() || !source->IsReady() || source->unloading_) return nullptr;
    ptr = source->Load<T>(guid.c_str());
    // Inside a loader, the asset may be one that is still being made.
    if (ptr != nullptr || !source->InLoader()) cachedEpoch = source->GetEpoch();
    return ptr;
  }
  T* operator->() const { return Get(); }
  explicit operator bool() const { return Get() != nullptr; }

  std::string guid;  // Change it through Set.
  AssetManager* manager = nullptr;
  mutable T* ptr = nullptr;
  mutable uint64_t cachedEpoch = 0;
};

}  // namespace assetc
