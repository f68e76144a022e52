#include "base/trace.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>

#include "base/file.h"
#include "base/text.h"

namespace assetc::tool {
namespace {

std::atomic<bool> tracing{false};
std::mutex trace_mutex;
std::string trace_events;

int64_t SteadyNs() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void StartTrace() { tracing = true; }

void WriteTrace(const std::string& path) {
  const std::lock_guard lock(trace_mutex);
  WriteFileAtomically(path, "{\"traceEvents\":[\n" + trace_events + "\n]}\n");
}

TraceSpan::TraceSpan(std::string_view category, std::string_view name)
    : category_(category), name_(name.empty() ? category : name), start_ns_(tracing ? SteadyNs() : 0) {}

TraceSpan::~TraceSpan() {
  if (start_ns_ == 0) return;
  const std::string event =
      fmt::format(R"({{"ph":"X","pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f},"cat":{},"name":{}}})", gettid(),
                  static_cast<double>(start_ns_) / 1e3, static_cast<double>(SteadyNs() - start_ns_) / 1e3,
                  JsonString(category_), JsonString(name_));
  const std::lock_guard lock(trace_mutex);
  if (!trace_events.empty()) trace_events += ",\n";
  trace_events += event;
}

}  // namespace assetc::tool
