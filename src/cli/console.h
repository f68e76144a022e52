// What a person sees on stderr: diagnostics and progress, in colour on a terminal and as plain lines in a
// log.
#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "base/diagnostic.h"
#include "build/workspace.h"

namespace assetc::tool {

class Console : public Listener {
 public:
  Console();
  ~Console() override { EndProgress(); }

  void Progress(std::string_view stage, size_t done, size_t total) override;
  void Waiting(const std::string& folder) override;
  // Removes the progress bar.
  void EndProgress();

  // Files are shown from the current folder, so that editors and terminals can follow them.
  void Print(const Diagnostics& diagnostics, const std::string& project_folder);

 private:
  using Clock = std::chrono::steady_clock;

  const bool terminal_;
  const bool colour_;
  std::mutex mutex_;
  Clock::time_point next_update_;
  bool bar_shown_ = false;
};

std::string_view SeverityName(Severity severity);
// From the current folder where that is the shorter way.
std::string ShownPath(const std::string& absolute);
// [{severity, file, line, column, message}], with each file from the project folder.
std::string DiagnosticsJson(const Diagnostics& diagnostics);

}  // namespace assetc::tool
