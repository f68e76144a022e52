// What builders learn that the scan does not see, such as an ignored file. A build with nothing to do has to
// check each of these facts again.
#pragma once

#include <map>
#include <mutex>
#include <set>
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
  struct Order {
    using is_transparent = void;
    bool operator()(const auto& a, const auto& b) const {
      return a.first != b.first ? a.first < b.first : a.second < b.second;
    }
  };
  using Key = std::pair<Question, std::string>;
  using Facts = std::map<Key, Fact, Order>;

  // With no memo, facts about files get only their tokens.
  Outside(const Project& project, FileMemo* memo) : project_(project), memo_(memo) {}

  // The same for the whole run. Any thread may call it.
  const Fact& Ask(Question question, std::string_view subject);
  // The answer as of now, for a question about what a program can see. It is not remembered as asked.
  Fact Look(Question question, std::string_view subject);
  // Whether a job's result rests on something that no fact covers.
  bool AnyUnseen() const;
  // Whether an answer may differ by now. It skips those that were overlooked: a job that runs in every build
  // changes them, and --watch would never rest.
  bool AnyChanged() const;
  void Overlook(const std::set<Key>& keys);
  const Facts& Asked() const { return facts_; }

 private:
  Fact Find(Question question, std::string_view subject);
  Fact FindFile(std::string_view path);
  Fact FindMatches(std::string_view pattern) const;
  Hash HashContent(Question question, const Fact& fact);
  Hash HashFile(const std::string& file, const Stamp& stamp);

  const Project& project_;
  FileMemo* memo_;
  const int64_t made_ns_ = WallClockNs();
  std::mutex mutex_;
  AnyCaseFinder finder_;
  Facts facts_;
  std::set<Key> overlooked_;
  std::mutex hashing_;
  std::map<std::pair<Question, uint64_t>, Hash> settled_answers_;  // By token.
};

// In bounded memory.
Hash HashOfFileAt(const std::string& path);

// How a record names a program's file: from the project folder if it may lie in the checkout, which can be
// larger than the project, so that another checkout looks at its own. Any other path stays as it is.
std::string PortablePath(const Project& project, std::string_view path);

}  // namespace assetc::tool
