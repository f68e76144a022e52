#include "build/file_memo.h"

#include "build/tool_digest.h"

namespace assetc::tool {
namespace {

struct Memory {
  Hash content;
  uint64_t stamp;
  uint64_t boot;  // Set if the content may not have been on the disk yet: a power cut could undo it and keep
                  // the stamp.
};

constexpr int64_t kWritebackNs = int64_t{300} * 1'000'000'000;

}  // namespace

FileMemo::FileMemo(const Cache& cache, int64_t scan_time_ns, ThreadPool& pool)
    : journal_(cache.StatePath("files"), ToolDigest().low, pool), scan_time_ns_(scan_time_ns) {}

std::optional<FileMemo::Known> FileMemo::Recall(const Hash& file, const Stamp& stamp) {
  const std::string_view value = journal_.Find(file);
  if (value.empty()) return std::nullopt;
  const auto& memory = *reinterpret_cast<const Memory*>(value.data());
  return Known{memory.content, value.substr(sizeof memory),
               memory.stamp == stamp.digest && (memory.boot == 0 || memory.boot == BootId())};
}

void FileMemo::Remember(const Hash& file, const Stamp& stamp, const Hash& content, std::string_view extra) {
  const Memory memory{content, stamp.SettledAt(scan_time_ns_) ? stamp.digest : 0,
                      stamp.SettledAt(scan_time_ns_ - kWritebackNs) ? 0 : BootId()};
  journal_.Put(file, BytesOf(memory), extra);
}

}  // namespace assetc::tool
