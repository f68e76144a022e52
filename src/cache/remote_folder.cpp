// A shared folder. A file call on a mount whose server is gone never returns, so each batch has a thread of
// its own, which the build can leave behind.
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>
#include <mutex>
#include <thread>

#include "cache/remote.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

constexpr std::chrono::milliseconds kFolderTick{100};
constexpr int64_t kTicksOfSilence = 50;
// A network file system holds writes back until the close.
constexpr uint64_t kSlowestWrittenBytesPerTick = (128 << 10) / 10;

class FolderBatch {
 public:
  FolderBatch(std::string folder, bool create, std::span<Transfer> transfers)
      : folder_(std::move(folder)), create_(create), transfers_(transfers) {}

  void Run() {
    // Not its parents: if they are absent, a share is not mounted.
    if (create_) mkdir(folder_.c_str(), 0777);
    if (!IsFolder(folder_)) throw RemoteTrouble("is not a folder", false);
    // So that it does not ship if it lies among the sources. A folder with other files is not ours to mark.
    const bool puts =
        ForCaller([&] { return std::ranges::count(transfers_, Transfer::Verb::kPut, &Transfer::verb) > 0; });
    if (std::error_code unreadable; puts && std::filesystem::is_empty(folder_, unreadable))
      std::ofstream(folder_ + "/CACHEDIR.TAG") << kCacheTag;
    for (size_t i = 0; i < transfers_.size(); ++i) Move(ForCaller([&] { return transfers_[i]; }));
  }

  // The caller's part. It counts ticks and not time, since this process may have been stopped. After it has
  // thrown, nothing of the caller's is touched.
  void Tick() {
    const std::lock_guard lock(mutex_);
    if (--ticks_left_ > 0 && !InterruptRequested()) return;
    abandoned_ = true;
    ThrowIfInterrupted();
    throw RemoteTrouble("does not answer", false);
  }

 private:
  template <typename Step>
  std::invoke_result_t<Step> ForCaller(Step step) {
    const std::lock_guard lock(mutex_);
    if (abandoned_) throw Interrupted{};
    ticks_left_ = std::max(ticks_left_, kTicksOfSilence);
    return step();
  }

  void Move(const Transfer& transfer) {
    const std::string path = folder_ + "/" + transfer.name;
    const bool put = transfer.verb == Transfer::Verb::kPut;
    Transfer::End end = Transfer::End::kFailed;
    std::string fault = "holds damaged data";
    try {
      end = put ? Put(transfer, path) : Get(transfer, path);
    } catch (const SystemError& error) {
      // Otherwise the fault is the local cache's.
      if (std::string_view(error.what()).find(path) == std::string_view::npos) throw;
      fault =
          (put ? "cannot be written: " : "cannot be read: ") + std::generic_category().message(error.Code());
    }
    ForCaller([&] {
      ticks_left_ = kTicksOfSilence;
      transfer.done(end, fault);
    });
  }

  Transfer::End Get(const Transfer& transfer, const std::string& path) {
    const std::optional<Stamp> stamp = StampOf(path);
    if (!stamp) return Transfer::End::kAbsent;
    if (transfer.verb == Transfer::Verb::kHead) return Transfer::End::kDone;
    if (stamp->size > transfer.max_size) return Transfer::End::kFailed;
    File::OpenToRead(path).ReadInto(
        [&](std::string_view piece) { ForCaller([&] { transfer.sink(piece); }); });
    return Transfer::End::kDone;
  }

  Transfer::End Put(const Transfer& transfer, const std::string& path) {
    const std::optional<Transfer::Body> body = ForCaller(transfer.open);
    if (!body) return Transfer::End::kAbsent;
    ForCaller([&] { ticks_left_ += static_cast<int64_t>(body->Size() / kSlowestWrittenBytesPerTick); });
    AtomicFile file(path);
    file.Write(body->bytes);
    if (body->file) body->file->ReadInto([&](std::string_view piece) { file.Write(piece); });
    file.Commit();
    return Transfer::End::kDone;
  }

  const std::string folder_;
  const bool create_;
  const std::span<Transfer> transfers_;
  std::mutex mutex_;
  int64_t ticks_left_ = kTicksOfSilence;
  bool abandoned_ = false;
};

class FolderRemote : public Remote {
 public:
  FolderRemote(std::string folder, bool create) : folder_(std::move(folder)), create_(create) {}

  void Run(std::span<Transfer> transfers) override {
    const auto batch = std::make_shared<FolderBatch>(folder_, create_, transfers);
    std::packaged_task<void()> task([batch] { batch->Run(); });
    std::future<void> end = task.get_future();
    std::thread thread(std::move(task));
    try {
      while (end.wait_for(kFolderTick) != std::future_status::ready) batch->Tick();
    } catch (...) {
      thread.detach();
      throw;
    }
    thread.join();
    end.get();
  }

 private:
  std::string folder_;
  bool create_;
};

}  // namespace

std::unique_ptr<Remote> OpenFolderRemote(const std::string& folder, bool create) {
  return std::make_unique<FolderRemote>(folder, create);
}

}  // namespace assetc::tool
