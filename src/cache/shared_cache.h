// Moves the results of jobs between the local store and a Remote, many at a time. Whatever goes wrong there
// only means that a job is not found or not sent. Any thread may call it.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <span>

#include "cache/remote.h"
#include "cache/store.h"

namespace assetc::tool {

struct SharedCounts {
  uint64_t fetched = 0;
  uint64_t sent = 0;
};

class SharedCache {
 public:
  struct Wanted {
    Hash key;
    const JobRecord* declared;
    Content source;
    Answerer answer;
    uint64_t microseconds;
    bool found = false;  // The store now has its result and products.
  };
  struct Offered {
    Hash key;
    const Record* result;
    bool ran;  // It was made just now, so whatever the remote has under its names is replaced.
  };

  SharedCache(const RemoteAddress& address, bool writes, unsigned threads);

  bool Reads() const { return !ways_[kIn].given_up; }
  bool Writes() const { return writes_ && !ways_[kOut].given_up; }

  void Fetch(std::span<Wanted> jobs, Store& store);
  // Products go first, so that no reader finds a result before them.
  void Send(std::span<const Offered> jobs, Store& store);

  // At the end of a build: what it did, and its one warning. A later build tries a failed remote again.
  SharedCounts EndBuild(Diagnostics& diagnostics);

 private:
  enum Way { kIn, kOut };
  struct Health {
    std::atomic<bool> given_up = false;
    int faults = 0;  // Weighed against the transfers that went well.
  };
  class Mirror;

  bool Run(Way way, std::vector<Transfer>& transfers);
  void Note(Way way, Transfer::End end, const std::string& fault);
  Transfer GetEntry(Way way, const Hash& key, uint64_t worth, Mirror& mirror);
  std::vector<std::string> FetchResults(std::span<Wanted> jobs);
  std::set<Hash> SendProducts(const std::vector<Offered>& jobs, std::set<Hash> present, Store& store);

  const std::string shown_;
  const bool writes_;
  const std::unique_ptr<Remote> remote_;
  Health ways_[2];

  std::mutex mutex_;
  std::string fault_;
  std::chrono::steady_clock::time_point given_up_at_;
  std::set<Hash> there_;  // The results that were fetched or sent.
  SharedCounts counts_;
};

}  // namespace assetc::tool
