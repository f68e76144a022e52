#include "base/error.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace assetc::tool {
namespace {

std::atomic<bool> interrupt_flag{false};

void OnInterrupt(int /*signal*/) {
  if (interrupt_flag.exchange(true)) _exit(130);
}

}  // namespace

SystemError::SystemError(std::string_view action, std::string_view path) : SystemError(action, path, errno) {}

SystemError::SystemError(std::string_view action, std::string_view path, int code)
    : Error("cannot " + std::string(action) + " '" + std::string(path) +
            "': " + std::generic_category().message(code)),
      code_(code) {}

void CatchInterrupts() {
  // No SA_RESTART: a wait for a lock or a child must wake up.
  struct sigaction action {};
  action.sa_handler = OnInterrupt;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A file size limit then fails the write, as a full disk does.
  action.sa_handler = SIG_IGN;
  sigaction(SIGXFSZ, &action, nullptr);
}

bool InterruptRequested() { return interrupt_flag.load(std::memory_order_relaxed); }

void ThrowIfInterrupted() {
  if (InterruptRequested()) throw Interrupted{};
}

}  // namespace assetc::tool
