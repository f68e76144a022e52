// Runs another program so that nothing it starts outlives the call, or this process.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/process_calls.h"

namespace assetc::tool {

struct ProcessRequest {
  std::string program;  // Absolute, or from `folder`.
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // NAME=VALUE. It gets no other.
  std::string folder;
  const File& out;
  const File& err;
  std::chrono::seconds timeout;
  AccessObserver observer{};  // If set, the program is traced. It is called on another thread.
};

struct ProcessEnd {
  enum class By { kExit, kSignal, kTimeout };

  By by;
  int code;  // The exit code or the signal.
};

// Throws Interrupted, or a SystemError if the program cannot start.
ProcessEnd RunProcess(ProcessRequest request);

// Replaces this process with a new run of the same command line.
[[noreturn]] void RestartProcess();

}  // namespace assetc::tool
