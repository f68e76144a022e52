#include "cache/cache.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

std::string OwnCacheFolder(const std::string& folder) { return folder + "/assetc-cache"; }

}  // namespace

Cache::Cache(const std::string& folder, const std::string& project_folder, std::function<void()> on_wait)
    : folder_(OwnCacheFolder(folder)),
      // Relative, so that a project that moves with its cache keeps its state.
      project_(HashBytes(RelativePath(project_folder, folder)).Hex().substr(0, 16)),
      on_wait_(std::move(on_wait)) {
  Acquire();
}

void Cache::Release() {
  opened_ = false;
  store_.reset();
  lock_ = {};
}

void Cache::Acquire() {
  if (Held()) return;
  try {
    MakeFolders(folder_);
    lock_ = File::OpenToUpdate(folder_ + "/lock");
  } catch (const SystemError& error) {
    throw Error(std::string(error.what()) + "; choose another place for the cache with --cache");
  }
  lock_.Lock(on_wait_);
  // The tag keeps it out of backups and out of any project's sources.
  for (const auto& [name, text] : {std::pair("/CACHEDIR.TAG", kCacheTag), std::pair("/.gitignore", "*\n")}) {
    if (StampOf(folder_ + name).value_or(Stamp()).size == 0) WriteFileAtomically(folder_ + name, text);
  }
  for (const char* inner : {"/state", "/objects"}) MakeFolders(folder_ + inner);
  for (const std::string& parent : {folder_ + "/", folder_ + "/state/"}) {
    for (const std::string& name : ListFolder(parent)) {
      if (name.ends_with(".tmp")) RemoveTree(parent + name);
    }
  }
}

bool Cache::Exists(const std::string& folder) { return IsFolder(OwnCacheFolder(folder)); }

Store& Cache::GetStore() {
  if (!opened_) {
    const std::lock_guard lock(mutex_);
    if (!store_) store_.emplace(folder_);
    opened_ = true;
  }
  return *store_;
}

std::string Cache::StatePath(std::string_view name) const {
  return folder_ + "/state/" + project_ + "-" + std::string(name);
}

std::string Cache::MakeTempFolder() const {
  MakeFolders(folder_ + "/jobs.tmp");
  std::string path = folder_ + "/jobs.tmp/XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw SystemError("make the folder", path);
  return path;
}

uint64_t Cache::StateBytes() const {
  uint64_t bytes = 0;
  for (const std::string& name : ListFolder(folder_ + "/state")) {
    bytes += StampOf(folder_ + "/state/" + name).value_or(Stamp()).size;
  }
  return bytes;
}

Cache::Usage Cache::Measure() {
  Usage usage = GetStore().Measure();
  usage.bytes += StateBytes();
  return usage;
}

bool Cache::Exceeds(uint64_t limit) { return GetStore().Bytes() + StateBytes() > limit; }

void Cache::Shrink(uint64_t limit) {
  // State only saves time that the store saves too, so once space is short it gets at most a third, newest
  // first.
  if (Exceeds(limit)) {
    std::vector<std::pair<Stamp, std::string>> files;
    for (const std::string& name : ListFolder(folder_ + "/state")) {
      const std::string path = folder_ + "/state/" + name;
      files.emplace_back(StampOf(path).value_or(Stamp()), path);
    }
    std::ranges::sort(files, std::greater(), [](const auto& file) { return file.first.changed_ns; });
    uint64_t total = 0;
    for (const auto& [stamp, path] : files) {
      total += stamp.size;
      if (total > limit / 3) RemoveTree(path);
    }
  }
  GetStore().Shrink(limit - std::min(limit, StateBytes()));
}

uint64_t BootId() {
  static const uint64_t kId = [] {
    char text[64];
    const std::optional<File> file = File::TryOpenToRead("/proc/sys/kernel/random/boot_id");
    return file ? HashShort({text, file->ReadAt(0, text, sizeof text)}) : 0;
  }();
  return kId;
}

}  // namespace assetc::tool
