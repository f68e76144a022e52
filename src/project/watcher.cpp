#include "project/watcher.h"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/error.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

using std::chrono::milliseconds;

// How long events must pause before a burst counts as over: for one save, for many files, and for a file that
// a program still has open.
constexpr milliseconds kPauseAfterSave{2};
constexpr milliseconds kPauseAfterMany{50};
constexpr milliseconds kPauseWhileOpen{250};
constexpr milliseconds kLongestBurst{3000};
constexpr size_t kEventsOfOneSave = 24;
constexpr size_t kEventsWorthAScan = 4096;
// The rest between two scans, as a multiple of the time that one takes: while events seem to work, and not.
constexpr int kRestWithEvents = 100;
constexpr int kRestWithoutEvents = 5;
constexpr milliseconds kLeastRestWithEvents{1000};

void FindLinkFolders(uint32_t root, const Folder& folder,
                     std::set<std::pair<uint32_t, std::string>>& places) {
  if (folder.has_links) places.emplace(root, folder.path);
  for (const Folder& inner : folder.folders) FindLinkFolders(root, inner, places);
}

}  // namespace

Watcher::Watcher(const Project& project, ThreadPool& pool)
    : project_(project), pool_(pool), events_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK), "file events") {}

void Watcher::Add(uint32_t root, const Folder& folder) {
  const int watch =
      inotify_add_watch(events_.Descriptor(), folder.real.c_str(),
                        IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB |
                            IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR | IN_EXCL_UNLINK);
  // As when the user's limit of watches or of instances is reached. Listing it reports these other failures.
  if (watch < 0 && errno != ENOENT && errno != ENOTDIR && errno != EACCES) deaf_ = true;
  const std::lock_guard lock(mutex_);
  if (watch >= 0) places_[watch].emplace(root, folder.path);
}

Listing Watcher::TimedScan() {
  const auto start = scanned_at_ = std::chrono::steady_clock::now();
  Listing listing = Scan(project_, pool_, hook_);
  scanned_at_ = std::chrono::steady_clock::now();
  scan_took_ = scanned_at_ - start;
  return listing;
}

const Listing& Watcher::ScanAll() {
  // The kernel keeps watching a folder that was moved out of the sources, and counts it against the limit.
  const auto before = std::exchange(places_, {});
  listing_ = TimedScan();
  for (const auto& [watch, places] : before) {
    if (!places_.contains(watch)) inotify_rm_watch(events_.Descriptor(), watch);
  }
  return listing_;
}

bool Watcher::ScanIfDue() {
  const auto rest =
      deaf_ ? scan_took_ * kRestWithoutEvents : scan_took_ * kRestWithEvents + kLeastRestWithEvents;
  if (std::chrono::steady_clock::now() < scanned_at_ + rest) return false;
  try {
    // The old listing stays if it can, since the last build points into it.
    Listing listing = TimedScan();
    if (std::ranges::equal(RenewDigests(), listing.roots, {}, {}, &Folder::digest)) return false;
    listing_ = std::move(listing);
  } catch (const Error&) {
    return false;  // A folder went meanwhile, or cannot be read.
  }
  if (pollfd ready{events_.Descriptor(), POLLIN, 0}; poll(&ready, 1, 0) == 0) deaf_ = true;
  return true;
}

bool Watcher::ReadEvents(milliseconds patience, Burst& burst) {
  pollfd ready{events_.Descriptor(), POLLIN, 0};
  const int count = poll(&ready, 1, static_cast<int>(patience.count()));
  ThrowIfInterrupted();
  alignas(inotify_event) char buffer[size_t{32} << 10];
  const ssize_t size = count > 0 ? read(ready.fd, buffer, sizeof buffer) : 0;
  for (const char* at = buffer; at < buffer + std::max<ssize_t>(size, 0);) {
    const auto& event = *reinterpret_cast<const inotify_event*>(at);
    at += sizeof event + event.len;
    const std::string name = event.len > 0 ? event.name : "";
    burst.lost = burst.lost || (event.mask & (IN_Q_OVERFLOW | IN_UNMOUNT)) != 0;
    const auto found = places_.find(event.wd);
    if (found == places_.end()) continue;
    burst.any = true;
    if (IsLitter(name)) continue;
    ++burst.count;
    for (const Place& place : found->second) {
      if (name.empty()) {
        burst.root_gone = burst.root_gone || (place.second.empty() && (event.mask & IN_ATTRIB) == 0);
      } else {
        ((event.mask & IN_ISDIR) != 0 ? burst.folders : burst.files)[place].insert(name);
      }
    }
    if ((event.mask & (IN_MODIFY | IN_CREATE)) != 0 && (event.mask & IN_ISDIR) == 0) {
      burst.open_files.emplace(event.wd, name);
    } else if ((event.mask & IN_ATTRIB) == 0) {
      burst.open_files.erase({event.wd, name});
    }
    const std::pair file(event.wd, name);
    if ((event.mask & (IN_CREATE | IN_MOVED_TO)) != 0 && burst.went.erase(file) == 0) burst.came.insert(file);
    if ((event.mask & (IN_DELETE | IN_MOVED_FROM)) != 0 && burst.came.erase(file) == 0)
      burst.went.insert(file);
    if ((event.mask & IN_IGNORED) != 0) places_.erase(found);
  }
  return size > 0;
}

Folder* Watcher::Find(const Place& place) {
  Folder* folder = &listing_.roots[place.first];
  while (folder->path != place.second) {
    const auto inner = std::ranges::find_if(
        folder->folders, [&](const Folder& at) { return place.second.starts_with(at.path); });
    if (inner == folder->folders.end()) return nullptr;
    folder = &*inner;
  }
  return folder;
}

std::set<Watcher::Place> Watcher::TakeEdits(Burst& burst, std::vector<Edit>& edits) {
  std::set<Place> others;
  for (const auto& [place, names] : burst.folders) others.insert(place);
  for (const auto& [place, names] : burst.files) {
    Folder* folder = Find(place);
    if (folder == nullptr) continue;
    std::set<std::string, std::less<>> unlisted(names.begin(), names.end());
    struct stat status {};
    const auto exists = [&](const std::string& name) {
      return lstat((folder->real + "/" + name).c_str(), &status) == 0;
    };
    for (Folder::Entry& entry : folder->files) {
      const auto named = unlisted.find(folder->NameOf(entry));
      if (named == unlisted.end()) continue;
      if (exists(*named) && S_ISREG(status.st_mode)) {
        entry.stamp = Stamp::Of(status);
        burst.lost = burst.lost || status.st_nlink > 1;
        edits.push_back({place.first, folder->path + *named, entry.stamp});
      } else {
        others.insert(place);
      }
      unlisted.erase(named);
    }
    // A name that came and went is an editor's temporary file, unless it was one that the listing leaves out.
    const bool leaves_out = !folder->diagnostics.empty() || folder->files.empty();
    if (!unlisted.empty() && (leaves_out || std::ranges::any_of(unlisted, exists))) others.insert(place);
  }
  return others;
}

std::vector<uint64_t> Watcher::RenewDigests() {
  Rescan(listing_, project_, pool_, hook_);
  std::vector<uint64_t> digests;
  for (const Folder& root : listing_.roots) digests.push_back(root.digest);
  return digests;
}

// Whether that changed the listing.
bool Watcher::Relist(const std::set<Place>& places, const Burst& burst) {
  const std::vector<uint64_t> before = RenewDigests();
  for (const Place& place : places) {
    Folder* folder = Find(place);
    if (folder == nullptr) continue;
    folder->listed = false;
    const auto replaced = burst.folders.find(place);
    if (replaced == burst.folders.end()) continue;
    for (const std::string& name : replaced->second) {
      std::erase_if(folder->folders,
                    [&](const Folder& inner) { return inner.path == folder->path + name + "/"; });
    }
  }
  return RenewDigests() != before;
}

Watcher::Changes Watcher::Wait(milliseconds patience) {
  Burst burst;
  if (!ReadEvents(patience, burst)) return {.other = ScanIfDue()};
  const auto deadline = std::chrono::steady_clock::now() + kLongestBurst;
  const auto pause = [&] {
    if (!burst.open_files.empty()) return kPauseWhileOpen;
    // Vim and Emacs move a file away before they write it anew.
    const bool one_save = burst.count <= kEventsOfOneSave && burst.folders.empty() && burst.went.empty();
    return one_save ? kPauseAfterSave : kPauseAfterMany;
  };
  while (ReadEvents(pause(), burst) && std::chrono::steady_clock::now() < deadline) continue;

  Changes changes{.root_gone = burst.root_gone};
  // There is no listing yet if the first scan failed.
  burst.lost = burst.lost || burst.count > kEventsWorthAScan || listing_.roots.empty();
  std::set<Place> places = burst.lost ? std::set<Place>() : TakeEdits(burst, changes.edits);
  if (burst.lost) {
    ScanAll();
    changes.other = true;
    return changes;
  }
  // What a link leads to changes with no event in the link's own folder.
  for (uint32_t root = 0; root < listing_.roots.size() && burst.any; ++root)
    FindLinkFolders(root, listing_.roots[root], places);
  changes.other = !places.empty() && Relist(places, burst);
  return changes;
}

}  // namespace assetc::tool
