#include "pack/output_folder.h"

#include <assetc/archive.h>
#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/trace.h"
#include "pack/pack_name.h"

namespace assetc::tool {
namespace {

bool IsTableName(std::string_view name) { return name == format::kTableFile || name == format::kIndexFile; }

bool HasTableMagic(const std::string& path) {
  uint64_t magic = 0;
  File::OpenToRead(path).ReadAt(0, reinterpret_cast<char*>(&magic), sizeof magic);
  // A power cut can leave a file empty or full of zeros.
  return magic == 0 || magic == format::kTableMagic || magic == format::kIndexMagic;
}

std::string ParentOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// Hidden, so that no scan takes it for sources and no `OUT/*` ships it.
std::string SiblingOf(const std::string& path, std::string_view role) {
  return fmt::format("{}.{}.assetc-{}", ParentOf(path), path.substr(path.rfind('/') + 1), role);
}

File LockParent(const std::string& path, const std::function<void()>& on_wait) {
  MakeFolders(ParentOf(path));
  File parent = File::OpenToRead(ParentOf(path));
  parent.Lock(on_wait ? on_wait : [] {});
  return parent;
}

// False if there is nothing at `path`. Throws if there is something else.
bool IsReplaceableFolder(const std::string& path) {
  struct statx status {};
  if (statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_TYPE, &status) != 0) {
    if (errno == ENOENT) return false;
    throw SystemError("read", path);
  }
  if (!S_ISDIR(status.stx_mode)) {
    throw Error(fmt::format("cannot write to '{}': it is {}", path,
                            S_ISLNK(status.stx_mode) ? "a link to nothing" : "not a folder"));
  }
  if ((status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
    throw Error(fmt::format(
        "cannot write to '{}': a mount point cannot be replaced in one step; mount the folder above it",
        path));
  }
  return true;
}

[[noreturn]] void RefuseForeign(const std::string& folder, const std::vector<std::string>& names) {
  const std::string more = names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
  throw Error(
      fmt::format("'{}' holds '{}'{}, which assetc did not write; move {} away or choose another output",
                  folder, *std::ranges::min_element(names), more, more.empty() ? "it" : "them"));
}

}  // namespace

OutputFolder::OutputFolder(const std::string& path, const std::vector<OutputFile>& trusted,
                           const std::function<void()>& on_wait)
    : path_(RealPath(path)),
      staging_(SiblingOf(path_, "new")),
      retired_(SiblingOf(path_, "old")),
      lock_(LockParent(path_, on_wait)) {
  if (!IsReplaceableFolder(path_) && IsFolder(retired_)) (void)rename(retired_.c_str(), path_.c_str());
  Discard(staging_);
  Discard(retired_);
  found_ = ListPublished();

  // Other tools name their tables as we do. Ours, even when damaged, lie beside something that is ours.
  const auto is_ours = [&](const auto& file) {
    return !IsTableName(file.first) || HasTableMagic(PathOf(file.first));
  };
  if (!found_.empty() && std::ranges::none_of(found_, is_ours)) {
    RefuseForeign(path_, {found_.begin()->first});
  }
  for (const OutputFile& file : trusted) {
    const auto found = found_.find(file.name);
    if (found != found_.end()) found->second.trusted = found->second.stamp.digest == file.stamp.digest;
  }
}

bool OutputFolder::HasLeftovers(const std::string& path) {
  const std::string real = RealPath(path);
  return IsFolder(SiblingOf(real, "new")) || IsFolder(SiblingOf(real, "old"));
}

OutputFolder::~OutputFolder() { DiscardLeftovers(); }

void OutputFolder::DiscardLeftovers() {
  if (!std::exchange(staged_, false)) return;
  try {
    Discard(staging_);
    if (IsFolder(path_)) Discard(retired_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next build tries again, and reports it.
  }
}

OutputFolder::Listing OutputFolder::List(const std::string& folder, std::vector<std::string>* foreign) {
  Listing files;
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT) return files;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(descriptor < 0 ? nullptr : fdopendir(descriptor),
                                                   closedir);
  if (!stream) throw SystemError("read", folder);
  while (const dirent* entry = readdir(stream.get())) {
    const std::string name = entry->d_name;
    if (name == "." || name == "..") continue;
    struct stat status {};
    if (fstatat(descriptor, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (S_ISREG(status.st_mode) && (IsTableName(name) || IsPackName(name))) {
      files[name] = {Stamp::Of(status), status.st_ino, {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
    } else if (foreign != nullptr) {
      foreign->push_back(name);
    }
  }
  return files;
}

OutputFolder::Listing OutputFolder::ListPublished() const {
  std::vector<std::string> foreign;
  Listing files = List(path_, &foreign);
  if (!foreign.empty()) RefuseForeign(path_, foreign);
  return files;
}

void OutputFolder::Discard(const std::string& folder) {
  std::vector<std::string> foreign;
  const Listing files = List(folder, &foreign);
  // It may have the mode of a build that someone made read-only.
  if (!files.empty() && foreign.empty()) chmod(folder.c_str(), S_IRWXU);
  for (const auto& [name, file] : files) {
    const std::string path = fmt::format("{}/{}", folder, name);
    if (unlink(path.c_str()) != 0) throw SystemError("remove", path);
  }
  if (!foreign.empty()) RefuseForeign(folder, foreign);
  if (IsFolder(folder) && rmdir(folder.c_str()) != 0) throw SystemError("remove", folder);
}

std::vector<OutputFile> OutputFolder::Files() const {
  std::vector<OutputFile> files;
  for (const auto& [name, file] : found_) files.push_back({name, file.stamp});
  return files;
}

void OutputFolder::BeginStaging() {
  if (staged_) return;
  if (mkdir(staging_.c_str(), 0777) != 0) throw SystemError("make the folder", staging_);
  staged_ = true;
}

File OutputFolder::Create(std::string_view name) const { return File::Create(StagedPathOf(name)); }

void OutputFolder::Unstage(std::string_view name) const {
  const std::string path = StagedPathOf(name);
  if (unlink(path.c_str()) != 0) throw SystemError("remove", path);
}

void OutputFolder::Keep(const std::string& name) const {
  if (link(PathOf(name).c_str(), StagedPathOf(name).c_str()) == 0) return;
  File copy = Create(name);
  File::OpenToRead(PathOf(name)).ReadInto([&](std::string_view bytes) { copy.Write(bytes); });
  copy.Close();
}

std::vector<OutputFile> OutputFolder::Publish() {
  const TraceSpan span("publish");
  ThrowIfInterrupted();
  ListPublished();  // Someone may have saved a file there since the build began.
  Replace();
  DiscardLeftovers();

  // Linking and unlinking change a stamp, so stamps come last. A kept file that was written to meanwhile gets
  // one that never matches.
  const Listing before = std::exchange(found_, List(path_));
  for (auto& [name, file] : found_) {
    const auto old = before.find(name);
    if (old != before.end() && old->second.inode == file.inode && old->second.modified != file.modified) {
      file.stamp.digest = 0;
    }
  }
  return Files();
}

void OutputFolder::Replace() const {
  struct stat old {};
  if (stat(path_.c_str(), &old) != 0) {
    if (rename(staging_.c_str(), path_.c_str()) != 0) throw SystemError("write", path_);
    return;
  }
  chmod(staging_.c_str(), old.st_mode & ALLPERMS);
  const bool is_current = RealPath(".") == path_;
  if (renameat2(AT_FDCWD, staging_.c_str(), AT_FDCWD, path_.c_str(), RENAME_EXCHANGE) != 0) {
    if (errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP && errno != EXDEV)
      throw SystemError("replace", path_);
    ReplaceWithoutExchange();
  }
  // Relative paths must go on working once the old folder is gone.
  if (is_current && chdir(path_.c_str()) != 0) throw SystemError("enter", path_);
}

void OutputFolder::ReplaceWithoutExchange() const {
  if (rename(path_.c_str(), retired_.c_str()) != 0) {
    // An overlay file system cannot rename a folder that an earlier image layer made.
    if (errno != EXDEV) throw SystemError("replace", path_);
    Discard(path_);
  }
  if (rename(staging_.c_str(), path_.c_str()) == 0) return;
  const SystemError error("replace", path_);
  (void)rename(retired_.c_str(), path_.c_str());
  throw SystemError(error);
}

}  // namespace assetc::tool
