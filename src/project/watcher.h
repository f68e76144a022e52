// Keeps a listing up to date from file events (inotify), so that a change needs no full scan. A scan now and
// then finds what gave no event, as on a network file system.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "project/scan.h"

namespace assetc::tool {

// A file that was in the listing and still is.
struct Edit {
  uint32_t root;
  std::string path;  // As on disk.
  Stamp stamp;
};

class Watcher {
 public:
  struct Changes {
    std::vector<Edit> edits{};
    bool other = false;      // Files came or went, or events were lost.
    bool root_gone = false;  // A source root was moved or deleted.
  };

  Watcher(const Project& project, ThreadPool& pool);

  const Listing& ScanAll();
  const Listing& GetListing() const { return listing_; }
  // Waits up to `patience` for an event, then for the burst to end, and updates the listing.
  Changes Wait(std::chrono::milliseconds patience);

 private:
  using Place = std::pair<uint32_t, std::string>;  // A root, and a folder's path in it.
  struct Burst {
    std::map<Place, std::set<std::string>> files;
    std::map<Place, std::set<std::string>> folders;
    std::set<std::pair<int, std::string>> open_files;
    std::set<std::pair<int, std::string>> came;  // Names that were not there before the burst.
    std::set<std::pair<int, std::string>> went;  // And those that were, and are not now.
    size_t count = 0;
    bool any = false;  // Even for litter, which a link can lead to.
    bool lost = false;
    bool root_gone = false;
  };

  void Add(uint32_t root, const Folder& folder);
  bool ReadEvents(std::chrono::milliseconds patience, Burst& burst);
  Folder* Find(const Place& place);
  // Stamps the edited files anew. Returns the folders in which something else happened. An edit
  // of a file with hard links counts as lost events, since its other names get none.
  std::set<Place> TakeEdits(Burst& burst, std::vector<Edit>& edits);
  bool Relist(const std::set<Place>& places, const Burst& burst);
  std::vector<uint64_t> RenewDigests();
  Listing TimedScan();
  // Whether it found a change.
  bool ScanIfDue();

  const Project& project_;
  ThreadPool& pool_;
  const FolderHook hook_ = [this](uint32_t root, const Folder& folder) { Add(root, folder); };
  File events_;
  Listing listing_;
  std::atomic<bool> deaf_ = false;  // Events are known not to come for everything.
  std::chrono::steady_clock::time_point scanned_at_;
  std::chrono::steady_clock::duration scan_took_{};
  std::mutex mutex_;
  std::unordered_map<int, std::set<Place>> places_;  // Links give one folder several.
};

}  // namespace assetc::tool
