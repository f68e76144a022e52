// The cache folder: its lock, its layout and its size. All of it is disposable.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "cache/store.h"

namespace assetc::tool {

class Cache {
 public:
  using Usage = Store::Usage;

  // Holds the lock until it is destroyed. It writes only in a subfolder of its own, so `folder` may be in
  // use.
  Cache(const std::string& folder, const std::string& project_folder, std::function<void()> on_wait);

  // Lets others use the cache for a while. Nothing may be called in between.
  void Release();
  void Acquire();
  bool Held() const { return lock_.Descriptor() >= 0; }

  static bool Exists(const std::string& folder);

  const std::string& Folder() const { return folder_; }
  Store& GetStore();
  // Where this project keeps a journal or a receipt.
  std::string StatePath(std::string_view name) const;
  // A new, empty folder. The next run removes any that is left.
  std::string MakeTempFolder() const;

  Usage Measure();
  bool Exceeds(uint64_t limit);
  void Shrink(uint64_t limit);

 private:
  uint64_t StateBytes() const;

  std::string folder_;
  std::string project_;
  std::function<void()> on_wait_;
  File lock_;
  std::mutex mutex_;
  std::atomic<bool> opened_ = false;
  std::optional<Store> store_;
};

// Names this boot of the machine. After another, what was written just before it may never have reached the
// disk.
uint64_t BootId();

}  // namespace assetc::tool
