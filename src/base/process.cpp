#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>

#include "base/error.h"

namespace assetc::tool {
namespace {

std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// With `group` 0 it leads a new one.
pid_t Spawn(ProcessRequest& request, const File& in, pid_t group) {
  const std::vector<char*> arguments = PointersTo(request.arguments);
  const std::vector<char*> environment = PointersTo(request.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.Descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, request.out.Descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, request.err.Descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, request.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = 0;
  const int code =
      posix_spawn(&pid, request.program.c_str(), &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = code;
  if (code != 0) throw SystemError("run", request.arguments[0]);
  return pid;
}

// A process group that ends with this object. Its leader only waits for a pipe to close and then kills the
// group, which covers the case that this process is killed and runs no destructor.
class ProcessGroup {
 public:
  explicit ProcessGroup(const ProcessRequest& request) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw SystemError("run", request.arguments[0]);
    const File read_end(ends[0], "pipe");
    write_end_ = File(ends[1], "pipe");
    ProcessRequest leader{
        "/bin/sh", {"sh", "-c", "read -r line; kill -s KILL 0"}, {}, "/", request.out, request.err, {}};
    leader_ = Spawn(leader, read_end, 0);
  }
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() {
    kill(-leader_, SIGKILL);
    for (const pid_t pid : {member_, leader_}) {
      if (pid == 0) continue;
      // It may have left the group, as `timeout` does to lead its own.
      kill(-pid, SIGKILL);
      kill(pid, SIGKILL);
      while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) continue;
    }
  }

  ProcessEnd Run(ProcessRequest& request) {
    const auto deadline = std::chrono::steady_clock::now() + request.timeout;
    member_ = Spawn(request, File::OpenToRead("/dev/null"), leader_);
    // On a kernel without this call, poll just waits out its time.
    const File ended(static_cast<int>(syscall(SYS_pidfd_open, member_, 0)), request.program);
    for (;;) {
      ThrowIfInterrupted();
      // The destructor reaps it, so that its id still stands for it there.
      siginfo_t end{};
      if (waitid(P_PID, static_cast<id_t>(member_), &end, WEXITED | WNOHANG | WNOWAIT) != 0) {
        member_ = 0;
        throw SystemError("wait for", request.arguments[0]);
      }
      if (end.si_pid != 0)
        return {end.si_code == CLD_EXITED ? ProcessEnd::By::kExit : ProcessEnd::By::kSignal, end.si_status};
      if (std::chrono::steady_clock::now() >= deadline) return {ProcessEnd::By::kTimeout, 0};
      pollfd event{ended.Descriptor(), POLLIN, 0};
      poll(&event, 1, 20);
    }
  }

 private:
  File write_end_;
  pid_t leader_ = 0;
  pid_t member_ = 0;
};

}  // namespace

ProcessEnd RunProcess(ProcessRequest request) {
  // If whoever started this process ignores that signal, the kernel would discard the exit code.
  (void)std::signal(SIGCHLD, SIG_DFL);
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
