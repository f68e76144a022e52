// A timeline of the run, in the Trace Event format that Perfetto opens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assetc::tool {

// Spans cost next to nothing until this is called.
void StartTrace();
void WriteTrace(const std::string& path);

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
