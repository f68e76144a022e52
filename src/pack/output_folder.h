// The folder that a build or patch is published in. The next one is staged beside it and swapped in whole.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/file.h"

namespace assetc::tool {

struct OutputFile {
  std::string name;
  Stamp stamp;
};

class OutputFolder {
 public:
  // Waits for other builds, and clears up after a killed one. Throws if the folder holds anything that assetc
  // did not write. `trusted` is what Publish or Files gave the last time, if that is known.
  OutputFolder(const std::string& path, const std::vector<OutputFile>& trusted,
               const std::function<void()>& on_wait);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  // Whether an earlier build left something beside the folder that the constructor would clear up.
  static bool HasLeftovers(const std::string& path);

  // The published files.
  std::string PathOf(std::string_view name) const { return path_ + "/" + std::string(name); }
  bool Holds(const std::string& name) const { return found_.contains(name); }
  bool Trusts(const std::string& name) const { return Holds(name) && found_.at(name).trusted; }
  size_t FileCount() const { return found_.size(); }
  std::vector<OutputFile> Files() const;

  void BeginStaging();
  // These three stage the files of the next build, and many threads may call them at once.
  File Create(std::string_view name) const;
  void Unstage(std::string_view name) const;
  void Keep(const std::string& name) const;  // The published file, as it is.

  // Replaces the published files with the staged ones.
  std::vector<OutputFile> Publish();

 private:
  struct Found {
    Stamp stamp;
    uint64_t inode = 0;
    std::pair<int64_t, int64_t> modified;
    bool trusted = false;
  };
  using Listing = std::map<std::string, Found>;

  static Listing List(const std::string& folder, std::vector<std::string>* foreign = nullptr);
  static void Discard(const std::string& folder);
  Listing ListPublished() const;
  std::string StagedPathOf(std::string_view name) const { return staging_ + "/" + std::string(name); }
  void DiscardLeftovers();
  void Replace() const;
  void ReplaceWithoutExchange() const;

  std::string path_;
  std::string staging_;
  std::string retired_;
  File lock_;
  bool staged_ = false;
  Listing found_;
};

}  // namespace assetc::tool
