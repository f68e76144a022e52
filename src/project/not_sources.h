// What lies among the sources and is not one: litter, output, secrets, and stand-ins for absent files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"

namespace assetc::tool {

// Dot files, and what editors, merges and file managers leave behind.
bool IsLitter(std::string_view name);
bool IsConfigName(std::string_view name);

// What a cache has in its CACHEDIR.TAG, which backup programs know too.
inline constexpr const char* kCacheTag = "Signature: 8a477f597d28d172789f06886806bc55\n";

// The name of a file in each folder that `assetc extract` has made.
inline constexpr std::string_view kExtractionMark = ".assetc-extracted";

// Tells from the names in a folder whether it is a build, a patch, an extraction, a cache or a CMake build
// folder.
class OutputMarks {
 public:
  void See(std::string_view name);
  bool IsOutput() const { return other_ || (table_ && index_); }

 private:
  bool table_ = false;
  bool index_ = false;
  bool other_ = false;
};

// Whether this run would write a platform's build there.
bool IsOwnFolder(const Project& project, std::string_view real_path);
// The names in a folder of the project's output that look like sources: assets, and folders that are no
// builds.
std::vector<std::string> StrangersIn(const Project& project, const std::string& folder);

// Whether a file is one of the config's plugins. `real` may be empty unless it is a link.
bool IsPlugin(const Project& project, const std::string& folder, std::string_view name,
              std::string_view real);

// Every report starts with the first, and all that `assetc header` writes with the second.
inline constexpr std::string_view kReportMark = "<!doctype html><!-- Written by assetc report. -->";
inline constexpr std::string_view kGeneratedCppMark = "// Written by `assetc header`. Do not edit.\n";
// Whether a file that starts like this is a trace, a report or C++ that assetc wrote.
bool IsOwnOutput(std::string_view head);

bool IsKeystoreName(std::string_view name);
// These take a whole file, or at least its first kMaxStandInBytes, and look no further.
inline constexpr size_t kMaxStandInBytes = size_t{64} << 10;
bool HoldsPrivateKey(std::string_view bytes);
bool IsLfsPointer(std::string_view bytes);
inline constexpr std::string_view kLfsFault =
    "this is a Git LFS pointer, not the file itself; run 'git lfs pull' to fetch it";

}  // namespace assetc::tool
