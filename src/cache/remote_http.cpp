// Keeps many requests in flight on reused connections, and gives up on a server that costs more than it
// saves.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <deque>
#include <mutex>
#include <vector>

#include "cache/http_request.h"

namespace assetc::tool {
namespace {

// The seconds that may yet be spent waiting. Waiting uses them up, and progress earns them back. A timeout
// for each request would let a server that is only just fast enough hold up a large build for hours.
class Patience {
 public:
  void Waited(double seconds) {
    left_ -= seconds;
    if (left_ < 0) throw RemoteTrouble("is too slow", false);
  }
  void Moved(uint64_t bytes) { Earn(static_cast<double>(bytes) / kSlowestBytesPerSecond); }
  void Finished(const Transfer& transfer, size_t in_flight) {
    Earn(std::min(kLongestAnswer / static_cast<double>(in_flight),
                  static_cast<double>(transfer.worth_microseconds) / 1e6));
  }

 private:
  static constexpr double kMost = 3;
  static constexpr double kSlowestBytesPerSecond = 128 << 10;
  static constexpr double kLongestAnswer = 0.5;

  void Earn(double seconds) { left_ = std::min(left_ + seconds, kMost); }

  double left_ = kMost;
};

// The connections of one thread.
class Lane {
 public:
  Lane(const RemoteAddress& address, size_t width) : address_(address), width_(width) {
    if (multi_ == nullptr) throw std::bad_alloc();
    curl_.multi_setopt(multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(width));
  }
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() {
    requests_.clear();
    curl_.multi_cleanup(multi_);
  }

  void Run(std::span<Transfer> transfers) {
    while (!transfers.empty() || InFlight() > 0) {
      ThrowIfInterrupted();
      for (; !transfers.empty() && InFlight() < width_; transfers = transfers.subspan(1)) {
        if (idle_.empty()) idle_.push_back(&requests_.emplace_back(address_, multi_));
        if (idle_.back()->Start(transfers.front())) idle_.pop_back();
      }
      int running = 0;
      if (curl_.multi_perform(multi_, &running) != CURLM_OK) throw RemoteTrouble("made libcurl fail", false);
      for (HttpRequest& request : requests_) patience_.Moved(request.TakeProgress());
      if (!Collect() && InFlight() > 0) Wait();
    }
  }

 private:
  size_t InFlight() const { return requests_.size() - idle_.size(); }

  bool Collect() {
    bool any = false;
    const size_t in_flight = InFlight();
    int left = 0;
    while (const CURLMsg* message = curl_.multi_info_read(multi_, &left)) {
      any = true;
      HttpRequest& request = HttpRequest::Of(message->easy_handle);
      if (!request.Finish(message->data.result)) continue;
      patience_.Finished(request.GetTransfer(), in_flight);
      idle_.push_back(&request);
    }
    return any;
  }

  void Wait() {
    constexpr int kMilliseconds = 100;
    const auto start = std::chrono::steady_clock::now();
    curl_.multi_poll(multi_, nullptr, 0, kMilliseconds, nullptr);
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    // Any more than that was this process being stopped, which is no fault of the server.
    patience_.Waited(std::min(waited.count(), kMilliseconds / 1000.0));
  }

  const CurlLibrary& curl_ = CurlLibrary::Get();
  const RemoteAddress& address_;
  const size_t width_;
  CURLM* const multi_ = curl_.multi_init();
  std::deque<HttpRequest> requests_;
  std::vector<HttpRequest*> idle_;
  Patience patience_;
};

class HttpRemote : public Remote {
 public:
  HttpRemote(RemoteAddress address, size_t connections)
      : address_(std::move(address)), connections_(connections) {}

  void Run(std::span<Transfer> transfers) override {
    std::unique_ptr<Lane> lane = TakeLane();
    lane->Run(transfers);  // If this throws, the lane goes, and its requests with it.
    const std::lock_guard lock(mutex_);
    lanes_.push_back(std::move(lane));
  }

 private:
  std::unique_ptr<Lane> TakeLane() {
    const std::lock_guard lock(mutex_);
    if (lanes_.empty()) return std::make_unique<Lane>(address_, connections_);
    std::unique_ptr<Lane> lane = std::move(lanes_.back());
    lanes_.pop_back();
    return lane;
  }

  const RemoteAddress address_;
  const size_t connections_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace

std::unique_ptr<Remote> OpenHttpRemote(const RemoteAddress& address, size_t connections) {
  // A TLS library may write to a socket that the server has closed.
  (void)std::signal(SIGPIPE, SIG_IGN);
  return std::make_unique<HttpRemote>(address, connections);
}

}  // namespace assetc::tool
