// Turns what a job's programs did to files into the questions that its result rests on.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/process_calls.h"
#include "build/outside.h"

namespace assetc::tool {

class ProgramReads {
 public:
  struct Summary {
    std::vector<Draft::Observed> observations;
    std::set<Outside::Key> restless;  // What was written or has changed, and is no observation.
    std::string changed;              // A path that is no longer as it was read, if there is one.
    std::string unseen;  // Why the observations cannot be whole, in words to follow the program's name.
  };

  // `cache` is the folder that holds the job's temporary ones.
  ProgramReads(const Project& project, Outside& outside, const std::string& cache)
      : project_(project), outside_(outside), cache_(cache) {}

  // Leaves out the file that the job's key covers.
  void SetSource(const std::string& path);
  void SetOutputFolder(const std::string& folder) { output_folder_ = folder; }
  // The cache and the output folder.
  bool IsScratch(std::string_view path) const;
  // Where an absolute path leads once it has left the job's own folders and links, which do not outlast it.
  // Other links stay, since they may lead elsewhere next time.
  std::string PastOwnPlaces(std::string path, bool follow_last) const;
  // Looks at the path while the program waits, so the answer is the one that the program gets.
  void See(const Access& access);
  // For when the programs have ended.
  Summary Summarize();

 private:
  struct Seen {
    Hash answer;
    uint64_t token = 0;
    bool read = false;  // And not just probed.
  };

  bool IsExcluded(std::string_view path) const;
  void Connect(const std::string& socket);
  void Note(Question question, const std::string& subject, bool read);
  void NoteUnseen(std::string why);

  const Project& project_;
  Outside& outside_;
  const std::string& cache_;
  std::string source_;
  std::string output_folder_;
  std::map<Outside::Key, Seen> seen_;
  std::set<std::string> written_;
  std::set<std::string> replaced_;  // Absolute. From then on they hold only what the job put there.
  bool listens_ = false;
  std::string unseen_;
};

}  // namespace assetc::tool
