#include "build/source_reader.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/trace.h"

namespace assetc::tool {
namespace {

constexpr size_t kMaxLoadedForHash = size_t{1} << 20;
constexpr size_t kMaxHeldFile = size_t{16} << 10;
// The room grows with the project, like all else that a build keeps for each source.
constexpr size_t kLeastRoomToHold = size_t{48} << 20;
constexpr size_t kRoomPerSource = 480;

}  // namespace

Loaded::Loaded(const File& file, uint64_t size)
    : data_(std::make_unique_for_overwrite<char[]>(size + sdk::kReadPadding)), size_(size) {
  if (!file.ReadExactly(data_.get(), size)) throw InputChanged{file.Path()};
  std::memset(data_.get() + size, 0, sdk::kReadPadding);
}

SourceReader::SourceReader(const Sources& sources, FileMemo& memo, ThreadPool& pool)
    : sources_(sources), memo_(memo), states_(sources.size()) {
  const TraceSpan span("recall hashes");
  for (const SourceRoot& root : sources.GetProject().source_roots)
    roots_.push_back(File::OpenToRead(root.folder));
  pool.ParallelRanges(sources.size(), 4096, [&](size_t begin, size_t end) {
    for (auto i = static_cast<uint32_t>(begin); i < end; ++i) {
      const std::optional<FileMemo::Known> known = memo.Recall(sources[i].id, sources[i].stamp);
      if (!known) continue;
      states_[i].hash = known->content;
      states_[i].changed = !known->current;
      states_[i].known.store(known->current, std::memory_order_relaxed);
    }
  });
}

File SourceReader::Open(uint32_t source) const {
  const Source& entry = sources_[source];
  const int descriptor =
      openat(roots_[entry.root].Descriptor(), entry.disk_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor >= 0) {
    File file(descriptor, entry.disk_path);
    // A link or a folder that is switched and switched back restores the stamp, so another file's hash must
    // not be noted under it.
    if (!states_[source].known && file.GetStamp().digest != entry.stamp.digest)
      throw InputChanged{entry.disk_path};
    return file;
  }
  if (errno == ENOENT || errno == ENOTDIR) throw InputChanged{entry.disk_path};
  throw Unreadable(std::string(SystemError("read", sources_.Shown(entry)).what()));
}

void SourceReader::Settle(uint32_t source, const Hash& hash) {
  State& state = states_[source];
  if (state.known.load(std::memory_order_acquire) && state.hash == hash) return;
  const Source& entry = sources_[source];
  const std::lock_guard lock(mutexes_[source / 256 * 7 % mutexes_.size()]);
  if (!state.known) {
    state.changed = state.hash != hash;
    state.hash = hash;
    state.known.store(true, std::memory_order_release);
    memo_.Remember(entry.id, entry.stamp, hash);
  } else if (state.hash != hash) {
    // With no stamp, so that the next attempt reads it even if its stamp has stayed.
    memo_.Remember(entry.id, {}, state.hash);
    throw InputChanged{entry.disk_path};
  }
}

Hash SourceReader::HashOf(uint32_t source, Loaded* loaded) {
  if (!states_[source].known.load(std::memory_order_acquire)) {
    if (loaded != nullptr && sources_[source].stamp.size <= kMaxLoadedForHash) {
      *loaded = Load(source);
    } else {
      Stream(source, [](std::string_view) {});
    }
  }
  return states_[source].hash;
}

Loaded SourceReader::Load(uint32_t source) {
  Loaded loaded(Open(source), sources_[source].stamp.size);
  Settle(source, HashBytes(loaded.Bytes()));
  return loaded;
}

void SourceReader::Stream(uint32_t source, const ByteSink& sink) {
  const uint64_t size = sources_[source].stamp.size;
  if (const char* held = states_[source].held) return sink({held, size});
  if (size <= kMaxLoadedForHash) return sink(Load(source).Bytes());
  StreamHasher hasher;
  uint64_t seen = 0;
  Open(source).ReadInto([&](std::string_view piece) {
    seen += piece.size();
    if (seen > size) throw InputChanged{sources_[source].disk_path};
    hasher.Update(piece);
    sink(piece);
  });
  if (seen != size) throw InputChanged{sources_[source].disk_path};
  Settle(source, hasher.Finish());
}

std::string SourceReader::Head(uint32_t source) {
  // The hash covers the whole file, so here the stamp has to vouch for the part.
  const File file = Open(source);
  std::string head(kHeadBytes + sdk::kReadPadding, '\0');
  file.ReadAt(0, head.data(), kHeadBytes);
  if (file.GetStamp().digest != sources_[source].stamp.digest) throw InputChanged{file.Path()};
  return head;
}

void SourceReader::Prefetch(std::span<const uint32_t> sources) const {
  for (const uint32_t source : sources) {
    FetchSoon(&states_[source].held);
    FetchSoon(&sources_[source].stamp.size);
  }
  for (const uint32_t source : sources) {
    if (const char* held = states_[source].held) FetchSoon(held, sources_[source].stamp.size);
  }
}

void SourceReader::Forget(uint32_t source) {
  states_[source].known = false;
  states_[source].held = nullptr;
}

void SourceReader::Hold(uint32_t source, std::string_view bytes) {
  const size_t room = std::max(kLeastRoomToHold, kRoomPerSource * states_.size());
  if (bytes.size() > kMaxHeldFile || states_[source].held != nullptr || held_bytes_ > room) return;
  held_bytes_ += bytes.size();
  states_[source].held = held_.Keep(bytes).data();
}

}  // namespace assetc::tool
