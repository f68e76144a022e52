#include "project/watcher.h"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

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

void FindLinkFolders(uint32_t root, const Folder& folder,
                     std::set<std::pair<uint32_t, std::string>>& places) {
  if (folder.has_links) places.emplace(root, folder.path);
  for (const Folder& inner : folder.folders) FindLinkFolders(root, inner, places);
}

}  // namespace

Watcher::Watcher(const Project& project, ThreadPool& pool)
    : project_(project), pool_(pool), events_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK), "file events") {
  if (events_.Descriptor() < 0) throw SystemError("watch", project.folder);
}

void Watcher::Add(uint32_t root, const Folder& folder) {
  const int watch =
      inotify_add_watch(events_.Descriptor(), folder.real.c_str(),
                        IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB |
                            IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR | IN_EXCL_UNLINK);
  if (watch < 0 && errno == ENOSPC) {
    throw Error(
        "the project has more folders than can be watched; raise the sysctl fs.inotify.max_user_watches");
  }
  // Listing it reports any other failure.
  const std::lock_guard lock(mutex_);
  if (watch >= 0) places_[watch].emplace(root, folder.path);
}

const Listing& Watcher::ScanAll() {
  places_.clear();
  return listing_ = Scan(project_, pool_, hook_);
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

// Whether that changed the listing.
bool Watcher::Relist(const std::set<Place>& places, const Burst& burst) {
  const auto digests = [&] {
    Rescan(listing_, project_, pool_, hook_);
    std::vector<uint64_t> values;
    for (const Folder& root : listing_.roots) values.push_back(root.digest);
    return values;
  };
  const std::vector<uint64_t> before = digests();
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
  return digests() != before;
}

Watcher::Changes Watcher::Wait(milliseconds patience) {
  Burst burst;
  if (!ReadEvents(patience, burst)) return {};
  const auto deadline = std::chrono::steady_clock::now() + kLongestBurst;
  const auto pause = [&] {
    if (!burst.open_files.empty()) return kPauseWhileOpen;
    return burst.count > kEventsOfOneSave || !burst.folders.empty() ? kPauseAfterMany : kPauseAfterSave;
  };
  while (ReadEvents(pause(), burst) && std::chrono::steady_clock::now() < deadline) continue;

  Changes changes{.root_gone = burst.root_gone};
  burst.lost = burst.lost || burst.count > kEventsWorthAScan;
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
