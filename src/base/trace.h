// A timeline of the run, in the Trace Event format that Perfetto opens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assetc::tool {

// Spans cost next to nothing until this is called. Throws a UsageError if `path` holds anything but a trace.
void StartTrace(const std::string& path);
// Writes all that was recorded so far. Does nothing unless a trace was started.
void WriteTrace();
// Whether a file that starts like this is one that WriteTrace wrote.
bool IsTrace(std::string_view head);
bool IsTraceFile(const std::string& path);

// Records the time from its construction to its destruction. Both texts must outlive it.
class TraceSpan {
 public:
  explicit TraceSpan(std::string_view category, std::string_view name = {});
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;
  ~TraceSpan();

 private:
  std::string_view category_;
  std::string_view name_;
  int64_t start_ns_;
};

}  // namespace assetc::tool
