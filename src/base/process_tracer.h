// Follows a child, and all that it starts, with ptrace. A seccomp filter stops them only at the calls that
// reach files, so all else runs at full speed.
//
// Seccomp's user notification would need no tracer, but it lets a signal fail a stat or an open with EINTR,
// which no program expects.
#pragma once

#include <sys/types.h>

#include <exception>
#include <thread>

#include "base/file.h"
#include "base/process_calls.h"

namespace assetc::tool {

class Tracer {
 public:
  // Whether a seccomp filter on this process answers an attempt to trace by killing, as systemd's do.
  static bool IsFatal();

  // The observer is called on a thread of this object's. Where the kernel refuses, the child runs untraced,
  // and the observer gets one kUnseen.
  explicit Tracer(const AccessObserver& observer);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  // The child must have ended or been killed. It is not reaped. All that it started is killed.
  ~Tracer() { Join(); }

  // For the child to call, last before its exec. It makes only system calls.
  void Enter() const;
  // As the destructor, but throws what the observer threw.
  void Finish();

 private:
  void Trace();
  void Follow(pid_t child) const;
  void Join();

  const AccessObserver& observer_;
  const std::string_view filter_ = AccessFilter();
  File own_end_;
  File child_end_;
  std::exception_ptr thrown_;
  std::thread thread_;
};

}  // namespace assetc::tool
