// One run of a program for a job: its environment, and the folder that it writes its products to.
#pragma once

#include <assetc/builder.h>

#include <string>

#include "base/file.h"
#include "base/hash.h"
#include "base/process_calls.h"
#include "project/project.h"

namespace assetc::tool {

// An empty, private folder whose path is the same on every machine, because tools write their output's path
// into it. Another assetc that wants the same one waits its turn.
class StableFolder {
 public:
  static constexpr std::string_view kPrefix = "/tmp/assetc-job-";

  explicit StableFolder(const Hash& key);
  StableFolder(const StableFolder&) = delete;
  StableFolder& operator=(const StableFolder&) = delete;
  ~StableFolder();

  // Empty if /tmp is closed to this user, or the name is another user's.
  const std::string& Path() const { return path_; }

 private:
  std::string path_;
  File lock_;
};

// `scratch` is an empty folder for its home, its temporary files and what it prints. A program that
// cannot start has no output file.
sdk::ProgramResult RunProgram(const sdk::Program& program, const Project& project, const std::string& scratch,
                              AccessObserver observer);

}  // namespace assetc::tool
