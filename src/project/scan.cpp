#include "project/scan.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "base/error.h"
#include "base/trace.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

constexpr size_t kStatsPerTask = 512;

// The real paths of the folders that the walk is in. Only links can lead back to one.
struct Trail {
  const std::string& real;
  const Trail* outer;
};

class Walker {
 public:
  Walker(const Project& project, uint32_t root, ThreadPool& pool, int64_t time_ns, const FolderHook& hook)
      : project_(project),
        number_(root),
        root_(project.source_roots[root]),
        pool_(pool),
        time_ns_(time_ns),
        hook_(hook) {}

  void Walk(Folder& folder, const Trail* outer) const {
    const Trail trail{folder.real, outer};
    if (!folder.listed) Relist(folder, trail);
    pool_.ParallelFor(folder.folders.size(), [&](size_t i) { Walk(folder.folders[i], &trail); });
    Summarize(folder);
  }

 private:
  void Relist(Folder& folder, const Trail& trail) const {
    std::vector<Folder> before = std::move(folder.folders);
    const auto clear = [&] { folder = {.path = folder.path, .real = folder.real, .listed = true}; };
    clear();
    if (hook_) hook_(number_, folder);
    try {
      const File directory = File::OpenToRead(folder.real);
      if (!List(directory, folder, trail)) return clear();
      pool_.ParallelRanges(folder.files.size(), kStatsPerTask,
                           [&](size_t begin, size_t end) { StampFiles(directory, folder, begin, end); });
      std::erase_if(folder.files, [](const Folder::Entry& entry) { return entry.name_size == 0; });
    } catch (const SystemError& error) {
      clear();
      if (error.Code() != ENOENT) Report(folder, Severity::kError, "", error.what());
    }
    std::ranges::sort(before, {}, &Folder::path);
    for (Folder& inner : folder.folders) {
      const auto known = std::ranges::lower_bound(before, inner.path, {}, &Folder::path);
      if (known != before.end() && known->path == inner.path && known->real == inner.real)
        std::swap(inner, *known);
    }
  }

  void Report(Folder& folder, Severity severity, std::string_view name, std::string message) const {
    folder.diagnostics.push_back(
        {severity, root_.shown + folder.path + std::string(name), {}, std::move(message)});
  }

  // False if the folder turns out to hold some tool's output.
  bool List(const File& directory, Folder& folder, const Trail& trail) const {
    alignas(dirent64) thread_local char buffer[size_t{64} << 10];
    OutputMarks marks;
    for (ssize_t size = 0; (size = getdents64(directory.Descriptor(), buffer, sizeof buffer)) != 0;) {
      if (size < 0) throw SystemError("list", trail.real);
      for (ssize_t at = 0; at < size;) {
        const auto& entry = *reinterpret_cast<const dirent64*>(buffer + at);
        at += entry.d_reclen;
        const std::string_view name = entry.d_name;
        marks.See(name);
        if (!Skips(folder, trail, name, entry.d_type)) Add(folder, trail, name, entry.d_type);
      }
    }
    return folder.path.empty() || !marks.IsOutput();
  }

  bool Skips(const Folder& folder, const Trail& trail, std::string_view name, unsigned type) const {
    if (!root_.only_file.empty()) return name != root_.only_file;
    if (IsLitter(name) || (IsConfigName(name) && trail.real == project_.folder)) return true;
    // Under --watch, each write of the trace would otherwise start another build.
    if (project_.trace.ends_with(name) && project_.trace == trail.real + "/" + std::string(name)) return true;
    const GlobSet& ignored = project_.config.ignored;
    if (ignored.empty()) return false;
    thread_local std::string path;
    path.assign(folder.path).append(name);
    if (!IsAscii(path) || path.find('\\') != std::string::npos) path = CleanPath(path);
    // "raw/" rules out the folder itself, which may be unreadable, huge, or a link that leaves the sources.
    return ignored.MatchesAny(path) || (type != DT_REG && ignored.MatchesAny(path + "/") &&
                                        !StampOf(trail.real + "/" + std::string(name)));
  }

  void Add(Folder& folder, const Trail& trail, std::string_view name, unsigned type) const {
    if (trail.real.size() + 1 + name.size() >= PATH_MAX) {
      return Report(folder, Severity::kError, name,
                    "its absolute path is longer than the limit of 4,095 bytes");
    }
    std::string real;
    if (type != DT_REG) real = trail.real + "/" + std::string(name);
    struct stat status {};
    if (type == DT_UNKNOWN && lstat(real.c_str(), &status) == 0) type = IFTODT(status.st_mode);
    const auto leave_out = [&](std::string_view why) {
      Report(folder, Severity::kWarning, name, fmt::format("left out: {}", why));
    };
    if (type == DT_LNK) {
      folder.has_links = true;
      if (stat(real.c_str(), &status) != 0) return leave_out("it is a link to nothing");
      real = RealPath(real);
      if (!project_.InSources(real)) {
        return leave_out(
            "it is a link to a place outside the source roots; add that place to 'sources' to allow it");
      }
      for (const Trail* outer = &trail; outer != nullptr; outer = outer->outer) {
        if (IsWithin(outer->real, real)) return leave_out("it is a link to a folder that it is in");
      }
      type = IFTODT(status.st_mode);
      // The file may lie in a folder that the walk skips.
      if (hook_ && type == DT_REG) hook_(number_, {folder.path, std::string(FolderOf(real))});
    }
    if (type == DT_DIR) {
      if (real == project_.output || IsOwnFolder(project_, real)) return WarnOfStrangers(folder, name, real);
      folder.folders.push_back({folder.path + std::string(name) + "/", std::move(real)});
    } else if (type != DT_REG) {
      leave_out("it is neither a file nor a folder");
    } else if (IsKeystoreName(name)) {
      leave_out("it is a keystore, and secrets must not ship");
    } else if (!IsPlugin(project_, trail.real, name, real)) {
      folder.files.push_back(
          {static_cast<uint32_t>(folder.names.size()), static_cast<uint32_t>(name.size())});
      folder.names.append(name).push_back('\0');
    }
  }

  // A game can have a folder of assets that happens to be called "build".
  void WarnOfStrangers(Folder& folder, std::string_view name, const std::string& real) const {
    for (const std::string& stranger : StrangersIn(project_, real)) {
      Report(folder, Severity::kWarning, fmt::format("{}/{}", name, stranger),
             "left out: it is in the output folder; if it holds sources, choose another output with -o");
    }
  }

  static void StampFiles(const File& directory, Folder& folder, size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      Folder::Entry& entry = folder.files[i];
      struct stat status {};
      if (fstatat(directory.Descriptor(), &folder.names[entry.name_offset], &status, 0) == 0) {
        entry.stamp = Stamp::Of(status);
      } else if (errno == ENOENT) {
        entry.name_size = 0;
      } else {
        throw SystemError("read", directory.Path() + "/" + &folder.names[entry.name_offset]);
      }
    }
  }

  // A sum, so that the order of a listing does not matter.
  void Summarize(Folder& folder) const {
    uint64_t sum = 0;
    folder.file_count = folder.files.size();
    folder.settled = true;
    for (const Folder::Entry& entry : folder.files) {
      sum += HashShort(folder.NameOf(entry), entry.stamp.digest);
      folder.settled = folder.settled && entry.stamp.SettledAt(time_ns_);
    }
    for (const Diagnostic& diagnostic : folder.diagnostics)
      sum += HashShort(diagnostic.file + diagnostic.message);
    for (const Folder& inner : folder.folders) {
      sum += inner.digest;
      folder.file_count += inner.file_count;
      folder.settled = folder.settled && inner.settled;
    }
    folder.digest = sum == 0 ? 0 : HashShort(folder.path, sum);
  }

  const Project& project_;
  uint32_t number_;
  const SourceRoot& root_;
  ThreadPool& pool_;
  int64_t time_ns_;
  const FolderHook& hook_;
};

}  // namespace

Listing Scan(const Project& project, ThreadPool& pool, const FolderHook& hook) {
  Listing listing;
  for (const SourceRoot& root : project.source_roots) listing.roots.push_back({"", root.folder});
  Rescan(listing, project, pool, hook);
  return listing;
}

void Rescan(Listing& listing, const Project& project, ThreadPool& pool, const FolderHook& hook) {
  const TraceSpan span("scan");
  listing.time_ns = WallClockNs();
  pool.ParallelFor(listing.roots.size(), [&](size_t i) {
    Walker(project, static_cast<uint32_t>(i), pool, listing.time_ns, hook).Walk(listing.roots[i], nullptr);
  });
}

}  // namespace assetc::tool
