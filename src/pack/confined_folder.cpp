#include "pack/confined_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/error.h"

namespace assetc::tool {
namespace {

// Holds the checksum of what was written. Where the file system has no such attributes, no file counts as
// ours.
constexpr const char* kWrittenAttribute = "user.assetc.checksum";

std::string LastPartOf(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

}  // namespace

bool ConfinedFolder::StaysInside(std::string_view path) {
  const std::string parts = fmt::format("/{}/", path);
  const auto has = [&](std::string_view text) { return parts.find(text) != std::string::npos; };
  return !has("//") && !has("/./") && !has("/../") && !has({"\0", 1});
}

int ConfinedFolder::OpenParent(std::string_view path, bool make) {
  const std::string_view wanted = path.substr(0, path.rfind('/') + 1);
  if (wanted.empty()) return root_.Descriptor();
  if (wanted == parent_path_) return parent_.Descriptor();
  parent_path_.clear();
  int above = root_.Descriptor();
  for (size_t start = 0, end = 0; start < wanted.size(); start = end + 1) {
    end = wanted.find('/', start);
    const std::string part(wanted.substr(start, end - start));
    const std::string shown = fmt::format("{}/{}", root_.Path(), wanted.substr(0, end));
    const auto enter = [&] {
      return openat(above, part.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    };
    int descriptor = enter();
    if (descriptor < 0 && errno == ENOENT) {
      if (!make) return -1;
      if (mkdirat(above, part.c_str(), 0777) != 0 && errno != EEXIST)
        throw SystemError("make the folder", shown);
      descriptor = enter();
    }
    if (descriptor < 0 && (errno == ELOOP || errno == ENOTDIR)) {
      throw Error(fmt::format("'{}' is a link or a file, where a folder is needed", shown));
    }
    if (descriptor < 0) throw SystemError("open", shown);
    parent_ = File(descriptor, shown);
    above = descriptor;
  }
  parent_path_ = wanted;
  return above;
}

ConfinedFolder::Occupant ConfinedFolder::Inspect(std::string_view path) {
  const int parent = OpenParent(path, false);
  if (parent < 0) return {};
  const std::string name = LastPartOf(path);
  const std::string shown = fmt::format("{}/{}", root_.Path(), path);
  struct stat status {};
  if (fstatat(parent, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT) return {};
    throw SystemError("write", shown);
  }
  if (S_ISDIR(status.st_mode)) throw Error(fmt::format("'{}' is a folder, where a file is needed", shown));
  if (!S_ISREG(status.st_mode)) return {Occupant::Kind::kForeign, 0};

  const File file(openat(parent, name.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC), shown);
  if (file.Descriptor() < 0) throw SystemError("read", shown);
  StreamHasher hasher;
  file.ReadInto([&](std::string_view piece) { hasher.Update(piece); });
  const uint64_t checksum = hasher.Finish().low;
  uint64_t written = 0;
  const bool ours =
      fgetxattr(file.Descriptor(), kWrittenAttribute, &written, sizeof written) == sizeof written &&
      written == checksum;
  return {ours ? Occupant::Kind::kOurs : Occupant::Kind::kForeign, checksum};
}

void ConfinedFolder::Write(std::string_view path, bool replace, uint64_t checksum,
                           const std::function<void(const ByteSink&)>& produce) {
  const int parent = OpenParent(path, true);
  const std::string name = LastPartOf(path);
  const std::string shown = fmt::format("{}/{}", root_.Path(), path);
  const std::string created = replace ? fmt::format(".assetc-{}-{:x}.tmp", getpid(), HashShort(name)) : name;
  File file(openat(parent, created.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), shown);
  if (file.Descriptor() < 0) throw SystemError("write", shown);
  try {
    produce([&](std::string_view piece) { file.Write(piece); });
    (void)fsetxattr(file.Descriptor(), kWrittenAttribute, &checksum, sizeof checksum, 0);
    file.Close();
    if (replace && renameat(parent, created.c_str(), parent, name.c_str()) != 0)
      throw SystemError("write", shown);
  } catch (...) {
    unlinkat(parent, created.c_str(), 0);
    throw;
  }
}

}  // namespace assetc::tool
