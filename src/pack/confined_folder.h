// A folder whose files are reached without following a link, so that no path leads out of it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/hash.h"

namespace assetc::tool {

// One thread uses it at a time. It is quickest when the files of one folder come together.
class ConfinedFolder {
 public:
  // What lies at a path.
  struct Occupant {
    enum class Kind { kNothing, kOurs, kForeign };  // Ours: Write made it, and it has not been changed since.
    Kind kind = Kind::kNothing;
    uint64_t checksum = 0;  // format::Checksum, if it is a regular file.
  };

  explicit ConfinedFolder(const File& root) : root_(root) {}

  // Whether the path is relative, and has no empty, "." or ".." part.
  static bool StaysInside(std::string_view path);

  // Throws if the path cannot be written: it is a folder, or leads through a link or a file.
  Occupant Inspect(std::string_view path);
  // `produce` gives the bytes, whose format::Checksum is `checksum`. If it throws, the path is as it was.
  void Write(std::string_view path, bool replace, uint64_t checksum,
             const std::function<void(const ByteSink&)>& produce);

 private:
  // The descriptor of the path's folder, or -1 if that is absent and not to be made.
  int OpenParent(std::string_view path, bool make);

  const File& root_;
  std::string parent_path_;
  File parent_;
};

}  // namespace assetc::tool
