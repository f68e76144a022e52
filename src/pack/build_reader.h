// A build or patch as the commands see it: the runtime's Archive, with each failure thrown as an Error that
// says which file or asset it concerns.
#pragma once

#include <assetc/archive.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace assetc::tool {

// The texts last as long as the reader.
struct BuiltAsset : Entry, Description {
  std::vector<std::string_view> second_paths;
  std::vector<std::string_view> second_names;
};

// Many threads may use it at once.
class BuildReader {
 public:
  explicit BuildReader(std::string folder);

  const Archive& Runtime() const { return archive_; }
  const std::string& Folder() const { return folder_; }
  std::string Platform() const;

  // By path. A patch's removals are among them only on request.
  std::vector<BuiltAsset> List(bool with_removed = false) const;
  // Takes a path, a name, a file or a GUID, as a person types it.
  BuiltAsset Resolve(std::string_view asked) const;
  std::vector<Dependency> Dependencies(const Entry& entry) const;
  std::vector<std::string> PackNames() const;
  // In bounded memory. The sink sees only bytes that passed their checksum.
  void Stream(const BuiltAsset& asset, const ByteSink& sink) const;

 private:
  BuiltAsset Describe(const Entry& entry) const;
  void CheckTables(Status status) const;

  std::string folder_;
  Archive archive_;
};

}  // namespace assetc::tool
