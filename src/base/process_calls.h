// The system calls by which a process reaches files: a seccomp filter that stops it at each, and what a
// stopped call is about to do.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

namespace assetc::tool {

struct Access {
  enum class Kind {
    kProbe,    // It learns whether the path exists, and what it is.
    kRead,     // It may read or run the file.
    kList,     // It reads the names in the folder.
    kUpdate,   // It may write to the file, in which the old bytes can live on.
    kReplace,  // Nothing of what is there now will be left.
    kListen,   // It serves a socket. There is no path.
    kConnect,  // To a socket in the file system or, with no path, to any other.
    kUnseen,   // It gets at files in a way that cannot be followed. `path` has words that say how.
  };

  Kind kind;
  std::string path{};  // Absolute, with no empty or . part. Links and .. parts are as the process wrote them.
};
// Called before the access takes place, while the process waits.
using AccessObserver = std::function<void(const Access&)>;

// The instructions of the filter. Empty if libseccomp cannot make it.
std::string_view AccessFilter();

// For a thread that this thread traces, and that the filter has stopped.
void ReportCall(pid_t thread, const AccessObserver& observer);
// For one that has just started a program, for which the kernel opened files by itself.
void ReportProgram(pid_t thread, const AccessObserver& observer);

}  // namespace assetc::tool
