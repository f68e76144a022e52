// What builders learn that the scan does not see, such as an ignored file. A build with nothing to do has to
// check each of these facts again.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "build/file_memo.h"
#include "graph/record.h"
#include "project/any_case.h"
#include "project/project.h"

namespace assetc::tool {

class Outside {
 public:
  struct Fact {
    Hash answer{};
    std::string file{};  // The file that it is about, if there is one.
    Stamp stamp{};
    bool forbidden = false;  // The path leaves the project and its source roots.
    // For a glob, whose `stamp` then stands for them all.
    std::vector<std::pair<std::string, Stamp>> matches{};
    int64_t asked_ns = 0;

    // Changes whenever the answer may have, and takes no read of the file.
    uint64_t Token() const { return file.empty() ? answer.low : HashShort(file, stamp.digest); }
  };
  using Facts = std::map<std::pair<Question, std::string>, Fact>;

  // With no memo, facts about files get only their tokens.
  Outside(const Project& project, FileMemo* memo) : project_(project), memo_(memo) {}

  // The same for the whole run. Any thread may call it.
  const Fact& Ask(Question question, std::string_view subject);
  // Looks again, for a question about what a program can see.
  bool StillHolds(Question question, std::string_view subject);
  const Facts& Asked() const { return facts_; }

 private:
  Fact Find(Question question, std::string_view subject);
  Fact FindFile(std::string_view path);
  Fact FindMatches(std::string_view pattern) const;
  Hash HashContent(const Fact& fact);
  Hash HashFile(const std::string& file, const Stamp& stamp);

  const Project& project_;
  FileMemo* memo_;
  std::mutex mutex_;
  AnyCaseFinder finder_;
  Facts facts_;
};

}  // namespace assetc::tool
