#include "cli/generated_file.h"

#include <assetc/archive.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

namespace assetc::tool {

void WriteGeneratedFile(const std::string& path, std::string_view command, std::string_view mark,
                        const std::function<void(const ByteSink&)>& write) {
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode))
    throw Error(fmt::format("'{}' is not a file; leave out -o to print", path));
  if (exists && status.st_size > 0) {
    const Mapping old(File::OpenToRead(path), Mapping::Access::kRead);
    std::string_view rest = old.Bytes();
    // Without its line end, which a checkout may have turned into CRLF.
    if (!rest.starts_with(Trim(mark))) {
      throw Error(
          fmt::format("'{}' was not written by 'assetc {}'; remove it or give another -o", path, command));
    }
    bool same = true;
    write([&](std::string_view piece) {
      same = same && rest.starts_with(piece);
      if (same) rest.remove_prefix(piece.size());
    });
    if (same && rest.empty()) return;
  }
  const std::string real = RealPath(path);
  const std::string folder = real.substr(0, real.rfind('/') + 1);
  if (StampOf(folder + format::kTableFile)) {
    throw Error(
        fmt::format("'{}' is inside a build, where it would stop the next one; give another -o", path));
  }
  MakeFolders(folder);
  AtomicFile file(real);
  write([&](std::string_view piece) { file.Write(piece); });
  file.Commit();
}

}  // namespace assetc::tool
