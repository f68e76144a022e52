#include "base/process_tracer.h"

#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/error.h"

namespace assetc::tool {
namespace {

void SendNumber(const File& socket, int number) {
  send(socket.Descriptor(), &number, sizeof number, MSG_NOSIGNAL);
}

// -1 if the socket was shut down.
int ReceiveNumber(const File& socket) {
  int number = -1;
  while (recv(socket.Descriptor(), &number, sizeof number, 0) < 0 && errno == EINTR) continue;
  return number;
}

}  // namespace

bool Tracer::IsFatal() {
  static const bool kFatal = [] {
    if (prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER) return false;
    // Not vfork: a kernel before 5.16 would kill all that shares the child's memory.
    const pid_t pid = fork();
    if (pid == 0) {
      prctl(PR_SET_DUMPABLE, 0);
      ptrace(PTRACE_SEIZE, getpid(), nullptr, nullptr);
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, nullptr);
      _exit(0);
    }
    int status = 0;
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
  }();
  return kFatal;
}

Tracer::Tracer(const AccessObserver& observer) : observer_(observer) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) throw SystemError("trace", "a tool");
  own_end_ = File(ends[0], "socket");
  child_end_ = File(ends[1], "socket");
  // The thread that starts the child is held until the exec, which is one of the calls that stop.
  thread_ = std::thread([this] {
    try {
      Trace();
    } catch (...) {
      thrown_ = std::current_exception();
    }
  });
}

// The child sends its id, is told whether it is traced, and says whether it has the filter.
void Tracer::Enter() const {
  SendNumber(child_end_, getpid());
  if (ReceiveNumber(child_end_) != 0) return;
  const sock_fprog program{static_cast<unsigned short>(filter_.size() / sizeof(sock_filter)),
                           reinterpret_cast<sock_filter*>(const_cast<char*>(filter_.data()))};
  // The flag keeps kernels before 5.16 from taking the tool for a sandbox, and slowing it down.
  const bool filtered =
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
  SendNumber(child_end_, filtered ? 0 : errno);
}

void Tracer::Trace() {
  const pid_t child = ReceiveNumber(own_end_);
  if (child < 0) return;
  constexpr long kOptions = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
                            PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
  const auto refused = [&](std::string_view call, int code) {
    observer_({Access::Kind::kUnseen,
               fmt::format("cannot be traced here ({}: {})", call, std::generic_category().message(code))});
  };
  const int seize_error = ptrace(PTRACE_SEIZE, child, nullptr, kOptions) == 0 ? 0 : errno;
  SendNumber(own_end_, seize_error);
  if (seize_error != 0) return refused("ptrace", seize_error);
  Follow(child);
  shutdown(child_end_.Descriptor(), SHUT_WR);
  if (const int filter_error = ReceiveNumber(own_end_); filter_error > 0) refused("seccomp", filter_error);
}

void Tracer::Follow(pid_t child) const {
  constexpr int kOwnTracees = static_cast<int>(__WALL | __WNOTHREAD);
  for (;;) {
    // Only a look at first, since the child's end is for its parent to collect.
    siginfo_t event{};
    if (waitid(P_ALL, 0, &event, WEXITED | WSTOPPED | WNOWAIT | kOwnTracees) != 0) {
      if (errno == EINTR) continue;
      throw SystemError("trace", "a tool");
    }
    const pid_t thread = event.si_pid;
    const bool ended = event.si_code != CLD_TRAPPED && event.si_code != CLD_STOPPED;
    if (ended && thread == child) return;
    event = {};
    waitid(P_PID, static_cast<id_t>(thread), &event, (ended ? WEXITED : WSTOPPED) | WNOHANG | kOwnTracees);
    if (ended || event.si_pid == 0) continue;

    const int cause = event.si_status >> 8;
    const long signal = event.si_status & 0xff;
    if (cause == PTRACE_EVENT_SECCOMP) ReportCall(thread, observer_);
    if (cause == PTRACE_EVENT_EXEC) ReportProgram(thread, observer_);
    const bool suspended = cause == PTRACE_EVENT_STOP && signal != SIGTRAP;
    ptrace(suspended ? PTRACE_LISTEN : PTRACE_CONT, thread, nullptr, cause == 0 ? signal : 0L);
  }
}

void Tracer::Join() {
  if (!thread_.joinable()) return;
  shutdown(child_end_.Descriptor(), SHUT_WR);
  thread_.join();
}

void Tracer::Finish() {
  Join();
  if (thrown_) std::rethrow_exception(thrown_);
}

}  // namespace assetc::tool
