#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <optional>

#include "base/error.h"
#include "base/process_tracer.h"

namespace assetc::tool {
namespace {

std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

struct Pipe {
  explicit Pipe(int flags) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | flags) != 0) throw SystemError("make", "a pipe");
    read_end = File(ends[0], "pipe");
    write_end = File(ends[1], "pipe");
  }

  File read_end;
  File write_end;
};

// posix_spawn has no step at which a tracer could take hold, and fork would copy a large build's page tables.
class Launch {
 public:
  // With `group` 0 it leads a new one.
  Launch(ProcessRequest& request, const File& in, pid_t group, const Tracer* tracer)
      : request_(request), in_(in), group_(group), tracer_(tracer) {}

  pid_t Start() const {
    // No handler may run in the child while it shares this process's memory.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t pid = vfork();
    if (pid == 0) Become();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (pid < 0) throw SystemError("run", request_.arguments[0]);
    setpgid(pid, group_);  // Under ThreadSanitizer, vfork does not wait for the child.
    return pid;
  }

  // For when the child has ended.
  void ThrowIfFailed() const {
    int code = 0;
    if (read(fault_.read_end.Descriptor(), &code, sizeof code) <= 0) return;
    errno = code;
    throw SystemError("run", request_.arguments[0]);
  }

 private:
  // It makes only system calls.
  [[noreturn]] void Become() const {
    struct sigaction usual {};
    usual.sa_handler = SIG_DFL;
    for (int signal = 1; signal < NSIG; ++signal) sigaction(signal, &usual, nullptr);
    // Until the exec it holds the pipe of the group's leader open.
    if (group_ != 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
    const auto attach = [](const File& file, int number) {
      return (file.Descriptor() == number ? fcntl(number, F_SETFD, 0) : dup2(file.Descriptor(), number)) >= 0;
    };
    if (setpgid(0, group_) == 0 && attach(in_, STDIN_FILENO) && attach(request_.out, STDOUT_FILENO) &&
        attach(request_.err, STDERR_FILENO) && chdir(request_.folder.c_str()) == 0) {
      // Such as libcurl's sockets, which it opens without that flag.
      syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
      if (tracer_ != nullptr) tracer_->Enter();
      sigset_t none;
      sigemptyset(&none);
      sigprocmask(SIG_SETMASK, &none, nullptr);
      execve(request_.program.c_str(), arguments_.data(), environment_.data());
    }
    const int code = errno;
    _exit(write(fault_.write_end.Descriptor(), &code, sizeof code) > 0 ? 127 : 126);
  }

  ProcessRequest& request_;
  const File& in_;
  const pid_t group_;
  const Tracer* const tracer_;
  const std::vector<char*> arguments_ = PointersTo(request_.arguments);
  const std::vector<char*> environment_ = PointersTo(request_.environment);
  const Pipe fault_{O_NONBLOCK};
};

// A process group that ends with this object. Its leader only waits for a pipe to close and then kills the
// group, which covers the case that this process is killed and runs no destructor.
class ProcessGroup {
 public:
  explicit ProcessGroup(const ProcessRequest& request) {
    ProcessRequest leader{
        "/bin/sh", {"sh", "-c", "read -r line; kill -s KILL 0"}, {}, "/", request.out, request.err, {}};
    leader_ = Launch(leader, lifeline_.read_end, 0, nullptr).Start();
  }
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() {
    for (const pid_t pid : {member_, leader_}) {
      if (pid == 0) continue;
      // The member may have left the group, as `timeout` does to lead its own.
      kill(-pid, SIGKILL);
      kill(pid, SIGKILL);
    }
    tracer_.reset();
    for (const pid_t pid : {member_, leader_}) {
      while (pid != 0 && waitpid(pid, nullptr, 0) < 0 && errno == EINTR) continue;
    }
  }

  ProcessEnd Run(ProcessRequest& request) {
    const File nothing = File::OpenToRead("/dev/null");
    const Launch launch(request, nothing, leader_,
                        request.observer ? &tracer_.emplace(request.observer) : nullptr);
    member_ = launch.Start();
    const ProcessEnd end = Wait(request);
    if (end.by == ProcessEnd::By::kTimeout) kill(member_, SIGKILL);
    if (tracer_) tracer_->Finish();
    launch.ThrowIfFailed();
    return end;
  }

 private:
  ProcessEnd Wait(const ProcessRequest& request) {
    const auto deadline = std::chrono::steady_clock::now() + request.timeout;
    // On a kernel without this call, poll just waits out its time.
    const File ended(static_cast<int>(syscall(SYS_pidfd_open, member_, 0)), request.program);
    for (;;) {
      ThrowIfInterrupted();
      // The destructor reaps it, so that its id still stands for it there. The tracer's stops show here too.
      siginfo_t end{};
      if (waitid(P_PID, static_cast<id_t>(member_), &end, WEXITED | WNOHANG | WNOWAIT) != 0) {
        member_ = 0;
        throw SystemError("wait for", request.arguments[0]);
      }
      if (end.si_code == CLD_EXITED) return {ProcessEnd::By::kExit, end.si_status};
      if (end.si_code == CLD_KILLED || end.si_code == CLD_DUMPED)
        return {ProcessEnd::By::kSignal, end.si_status};
      if (std::chrono::steady_clock::now() >= deadline) return {ProcessEnd::By::kTimeout, 0};
      pollfd event{ended.Descriptor(), POLLIN, 0};
      poll(&event, 1, 20);
    }
  }

  const Pipe lifeline_{0};
  std::optional<Tracer> tracer_;
  pid_t leader_ = 0;
  pid_t member_ = 0;
};

}  // namespace

ProcessEnd RunProcess(ProcessRequest request) {
  // If whoever started this process ignores that signal, the kernel would discard the exit code.
  (void)std::signal(SIGCHLD, SIG_DFL);
  if (request.observer && Tracer::IsFatal()) {
    request.observer({Access::Kind::kUnseen, "cannot be traced here (a seccomp filter forbids it)"});
    request.observer = nullptr;
  }
  return ProcessGroup(request).Run(request);
}

void RestartProcess() {
  std::ifstream command_line("/proc/self/cmdline");
  std::vector<std::string> arguments;
  for (std::string argument; std::getline(command_line, argument, '\0');) arguments.push_back(argument);
  ThrowIfInterrupted();
  execv(RealPath("/proc/self/exe").c_str(), PointersTo(arguments).data());
  throw SystemError("restart", "assetc");
}

}  // namespace assetc::tool
