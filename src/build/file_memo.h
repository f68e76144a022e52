// What is known of files' content, for as long as they keep their stamps. It only ever saves reading.
#pragma once

#include <optional>
#include <string_view>

#include "cache/cache.h"
#include "cache/journal.h"

namespace assetc::tool {

class FileMemo {
 public:
  struct Known {
    Hash content;
    std::string_view extra;  // Whatever was remembered with it.
    bool current;            // False: this is what the file held under an earlier stamp.
  };

  // `scan_time_ns` is no later than any stamp that it will be given was taken.
  FileMemo(const Cache& cache, int64_t scan_time_ns, ThreadPool& pool);

  // Threads may work at once on different files.
  std::optional<Known> Recall(const Hash& file, const Stamp& stamp);
  void Remember(const Hash& file, const Stamp& stamp, const Hash& content, std::string_view extra = {});
  void Save(bool complete) { journal_.Save(complete); }

 private:
  Journal journal_;
  int64_t scan_time_ns_;
};

}  // namespace assetc::tool
