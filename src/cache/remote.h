// A place that other machines share, as files by name: a folder, or a server with GET and PUT.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/error.h"
#include "base/file.h"

namespace assetc::tool {

struct RemoteAddress {
  std::string shown;   // With no password and no query.
  std::string folder;  // Set for a file:// URL, which has none of the rest.
  std::string base;    // Ends in a slash.
  std::string query;
  std::string login;  // USER:PASSWORD
  std::string token;

  // Throws a UsageError that repeats nothing secret.
  static RemoteAddress Parse(std::string_view url, std::string_view token);
};

struct Transfer {
  enum class Verb { kGet, kHead, kPut };
  enum class End { kDone, kAbsent, kFailed };
  // What to put: the file if there is one, else the bytes.
  struct Body {
    std::string bytes{};
    std::optional<File> file{};

    uint64_t Size() const { return file ? file->GetStamp().size : bytes.size(); }
  };

  Verb verb;
  std::string name;
  uint64_t max_size = 0;                     // Of what to get.
  uint64_t worth_microseconds = UINT64_MAX;  // A longer wait than this is time lost.
  ByteSink sink{};
  std::function<std::optional<Body>()> open{};  // Called at its turn. With nothing, it ends as absent.
  std::function<void(End, const std::string& fault)> done{};
};

// Further transfers would fare no better.
class RemoteTrouble : public Error {
 public:
  RemoteTrouble(const std::string& what, bool only_this_way_holds)
      : Error(what), only_this_way(only_this_way_holds) {}
  bool only_this_way;  // Reading may work where writing does not, and the reverse.
};

class Remote {
 public:
  virtual ~Remote() = default;
  // Calls back one at a time, in any order, and only until it ends. Many threads may call it at once. Throws
  // RemoteTrouble.
  virtual void Run(std::span<Transfer> transfers) = 0;
};

std::unique_ptr<Remote> OpenFolderRemote(const std::string& folder, bool create);
// `connections` is for each thread that calls Run.
std::unique_ptr<Remote> OpenHttpRemote(const RemoteAddress& address, size_t connections);

}  // namespace assetc::tool
