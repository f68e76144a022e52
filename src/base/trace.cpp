#include "base/trace.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace assetc::tool {
namespace {

constexpr std::string_view kTraceStart =
    R"({"traceEvents":[{"ph":"M","pid":1,"cat":"","name":"process_name","args":{"name":"assetc"}})";

std::string trace_path;
std::atomic<bool> tracing{false};
std::mutex trace_mutex;
std::string trace_events;

int64_t SteadyNs() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

bool IsTrace(std::string_view head) { return head.starts_with(kTraceStart); }

bool IsTraceFile(const std::string& path) {
  char head[kTraceStart.size()];
  size_t size = 0;
  if (StampOf(path)) Optionally([&] { size = File::OpenToRead(path).ReadAt(0, head, sizeof head); });
  return IsTrace({head, size});
}

void StartTrace(const std::string& path) {
  const std::optional<Stamp> stamp = StampOf(path);
  const bool vacant = stamp ? stamp->size == 0 : access(path.c_str(), F_OK) != 0;
  if (!vacant && !IsTraceFile(path)) {
    throw UsageError("--trace would replace '" + path + "', which is not a trace that assetc wrote");
  }
  trace_path = RealPath(path);
  tracing = true;
}

void WriteTrace() {
  if (!tracing) return;
  const std::lock_guard lock(trace_mutex);
  MakeFolders(trace_path.substr(0, trace_path.rfind('/') + 1));
  WriteFileAtomically(trace_path, std::string(kTraceStart) + trace_events + "\n]}\n");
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
  trace_events.append(",\n").append(event);
}

}  // namespace assetc::tool
