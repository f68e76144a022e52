#include "base/process_calls.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>

#include "base/file.h"

namespace assetc::tool {
namespace {

enum class Effect {
  kProbe,
  kOpen,     // Its flags follow the path.
  kOpenHow,  // A pointer to its flags does.
  kRun,
  kList,
  kCreate,  // Fails if the path exists.
  kReplace,
  kUpdate,
  kLink,  // These have a second path, right after the first.
  kMove,
  kMoveUnlessTold,  // Flags follow, which can keep what is at the second path.
  kBind,
  kListen,
  kConnect,
  kOtherView,
};

struct WatchedCall {
  const char* name;
  Effect effect;
  bool at = false;     // A folder's descriptor comes before each path.
  unsigned first = 0;  // The argument at which the path, or that descriptor, stands.
};

// A name that an architecture lacks costs nothing there.
constexpr WatchedCall kWatchedCalls[] = {{"open", Effect::kOpen},
                                         {"openat", Effect::kOpen, true},
                                         {"openat2", Effect::kOpenHow, true},
                                         {"execve", Effect::kRun},
                                         {"execveat", Effect::kRun, true},
                                         {"stat", Effect::kProbe},
                                         {"stat64", Effect::kProbe},
                                         {"lstat", Effect::kProbe},
                                         {"lstat64", Effect::kProbe},
                                         {"newfstatat", Effect::kProbe, true},
                                         {"fstatat64", Effect::kProbe, true},
                                         {"statx", Effect::kProbe, true},
                                         {"access", Effect::kProbe},
                                         {"faccessat", Effect::kProbe, true},
                                         {"faccessat2", Effect::kProbe, true},
                                         {"readlink", Effect::kProbe},
                                         {"readlinkat", Effect::kProbe, true},
                                         {"chdir", Effect::kProbe},
                                         {"getdents", Effect::kList},
                                         {"getdents64", Effect::kList},
                                         {"mkdir", Effect::kCreate},
                                         {"mkdirat", Effect::kCreate, true},
                                         {"mknod", Effect::kCreate},
                                         {"mknodat", Effect::kCreate, true},
                                         {"symlink", Effect::kCreate, false, 1},
                                         {"symlinkat", Effect::kCreate, true, 1},
                                         {"creat", Effect::kReplace},
                                         {"rmdir", Effect::kReplace},
                                         {"unlink", Effect::kReplace},
                                         {"unlinkat", Effect::kReplace, true},
                                         {"truncate", Effect::kUpdate},
                                         {"truncate64", Effect::kUpdate},
                                         {"link", Effect::kLink},
                                         {"linkat", Effect::kLink, true},
                                         {"rename", Effect::kMove},
                                         {"renameat", Effect::kMove, true},
                                         {"renameat2", Effect::kMoveUnlessTold, true},
                                         {"bind", Effect::kBind},
                                         {"listen", Effect::kListen},
                                         {"connect", Effect::kConnect},
                                         {"chroot", Effect::kOtherView},
                                         {"pivot_root", Effect::kOtherView},
                                         {"mount", Effect::kOtherView},
                                         {"move_mount", Effect::kOtherView},
                                         {"setns", Effect::kOtherView},
                                         {"open_by_handle_at", Effect::kOtherView}};

// It passes the tracer each call's place in the table, and the place past its end for a foreign architecture.
std::string CompileAccessFilter() {
  const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
  if (!filter) return "";
  constexpr auto kCount = static_cast<uint32_t>(std::size(kWatchedCalls));
  bool made = seccomp_attr_set(filter.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRACE(kCount)) == 0;
  if (seccomp_arch_native() == SCMP_ARCH_X86_64) seccomp_arch_add(filter.get(), SCMP_ARCH_X86);
  const auto add = [&](const char* name, uint32_t action) {
    made = made && seccomp_rule_add(filter.get(), action, seccomp_syscall_resolve_name(name), 0) == 0;
  };
  for (uint32_t i = 0; i < kCount; ++i) add(kWatchedCalls[i].name, SCMP_ACT_TRACE(i));
  // A ring opens files with no call to stop at. Programs do without, as they must in most containers.
  add("io_uring_setup", SCMP_ACT_ERRNO(ENOSYS));
  const File program(memfd_create("filter", MFD_CLOEXEC), "the seccomp filter");
  return made && seccomp_export_bpf(filter.get(), program.Descriptor()) == 0 ? program.ReadAll() : "";
}

// Appends the parts of `path` that lead somewhere.
void AppendParts(std::string& to, std::string_view path) {
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    if (!part.empty() && part != ".") to.append(to.ends_with('/') ? "" : "/").append(part);
    path.remove_prefix(std::min(part.size() + 1, path.size()));
  }
}

class StoppedCall {
 public:
  StoppedCall(pid_t thread, const AccessObserver& observer) : thread_(thread), observer_(observer) {}

  void Report() {
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread_, sizeof info_, &info_) < 0) {
      if (errno != ESRCH) Tell(Kind::kUnseen, "cannot be traced on a kernel older than Linux 5.3");
      return;
    }
    if (info_.seccomp.ret_data >= std::size(kWatchedCalls))
      return Tell(Kind::kUnseen, "cannot be traced, being made for another kind of processor");
    const WatchedCall& call = kWatchedCalls[info_.seccomp.ret_data];
    next_ = call.first;
    Report(call.effect, call.at);
    // A thread that was killed meanwhile never makes its call.
    if (hidden_ && ptrace(PTRACE_GET_SYSCALL_INFO, thread_, sizeof info_, &info_) >= 0)
      Tell(Kind::kUnseen, "cannot be traced, since its memory or its folder in /proc is closed");
  }

 private:
  using Kind = Access::Kind;

  void Report(Effect effect, bool at) {
    switch (effect) {
      case Effect::kProbe:
        return Tell(Kind::kProbe, TakePath(at));
      case Effect::kOpen:
      case Effect::kOpenHow: {
        const std::string path = TakePath(at);
        return Open(path, effect == Effect::kOpen ? Take() : Peek(Take()));
      }
      case Effect::kRun:
        return Run(TakePath(at));
      case Effect::kList:
        return Tell(Kind::kList, PathOfDescriptor(Take()));
      case Effect::kCreate:
        return Create(TakePath(at));
      case Effect::kReplace:
        return Tell(Kind::kReplace, TakePath(at));
      case Effect::kUpdate:
        return Tell(Kind::kUpdate, TakePath(at));
      case Effect::kLink: {
        // The file gets a new stamp, and can be written by its other name.
        const std::string from = TakePath(at);
        Tell(Kind::kRead, from);
        Tell(Kind::kUpdate, from);
        return Create(TakePath(at));
      }
      case Effect::kMove:
      case Effect::kMoveUnlessTold: {
        const std::string from = TakePath(at);
        const std::string to = TakePath(at);
        Tell(Kind::kRead, from);
        Tell(Kind::kUpdate, from);
        return effect == Effect::kMoveUnlessTold && Take() != 0 ? Create(to) : Tell(Kind::kReplace, to);
      }
      case Effect::kListen:
        return observer_({Kind::kListen});
      case Effect::kBind:
        return Create(SocketPath().value_or(""));
      case Effect::kConnect:
        if (std::optional<std::string> path = SocketPath()) observer_({Kind::kConnect, *std::move(path)});
        return;
      case Effect::kOtherView:
        return Tell(Kind::kUnseen, "makes its own view of the file system");
    }
  }

  void Tell(Kind kind, const std::string& path) const {
    if (!path.empty()) observer_({kind, path});
  }

  void Create(const std::string& path) const {
    struct stat status {};
    Tell(lstat(path.c_str(), &status) == 0 ? Kind::kProbe : Kind::kReplace, path);
  }

  void Open(const std::string& path, uint64_t flags) const {
    if ((flags & (O_PATH | O_DIRECTORY)) != 0) return Tell(Kind::kProbe, path);
    if ((flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) return Create(path);
    // A file that is read-only, as Perforce leaves them, stays as it is.
    if ((flags & O_TRUNC) != 0)
      return access(path.c_str(), W_OK) == 0 ? Tell(Kind::kReplace, path) : Create(path);
    if ((flags & O_ACCMODE) != O_WRONLY) Tell(Kind::kRead, path);
    if ((flags & O_ACCMODE) != O_RDONLY) Tell(Kind::kUpdate, path);
  }

  // The kernel follows #! lines, as far as this.
  void Run(std::string path) {
    for (int depth = 0; depth < 6 && !path.empty(); ++depth) {
      Tell(Kind::kRead, path);
      std::string line(256, '\0');
      if (StampOf(path)) std::ifstream(path).read(line.data(), 255);
      if (!line.starts_with("#!")) return;
      line.erase(0, line.find_first_not_of(" \t", 2));
      path = Absolute(line.substr(0, std::strcspn(line.c_str(), " \t\n")), AT_FDCWD);
    }
  }

  // Empty for a socket that is not in the file system. Nothing if no other process can be behind it.
  std::optional<std::string> SocketPath() {
    // 32-bit x86 has one call for all that concerns sockets, with the arguments in memory.
    constexpr uint64_t kSocketCall = 102;
    const bool packed = info_.arch == SCMP_ARCH_X86 && info_.seccomp.nr == kSocketCall;
    const uint64_t arguments = packed ? Peek(info_.seccomp.args[1] + 4) : 0;
    const uint64_t address = packed ? arguments & UINT32_MAX : info_.seccomp.args[1];
    const auto size = static_cast<uint32_t>(packed ? arguments >> 32 : info_.seccomp.args[2]);
    const auto family = static_cast<sa_family_t>(Peek(address));
    if (family == AF_UNSPEC || family == AF_NETLINK) return std::nullopt;
    constexpr size_t kName = offsetof(sockaddr_un, sun_path);
    const std::string name = family == AF_UNIX ? PeekText(address + kName, size - kName) : "";
    return Absolute(name, AT_FDCWD);
  }

  uint64_t Take() { return info_.seccomp.args[next_++]; }

  // Empty for a call on a descriptor alone, whose file has been reported.
  std::string TakePath(bool at) {
    const int folder = at ? static_cast<int>(Take()) : AT_FDCWD;
    return Absolute(PeekText(Take(), PATH_MAX), folder);
  }

  std::string Absolute(std::string_view path, int folder) {
    if (path.empty()) return "";
    std::string absolute = path[0] == '/' ? "/" : PathOfDescriptor(static_cast<uint64_t>(folder));
    if (absolute.empty()) return "";
    AppendParts(absolute, path);
    // These links mean another thing to this process.
    for (const std::string_view own : {"/proc/self/cwd", "/proc/self/fd/", "/dev/fd/"}) {
      const size_t end = absolute.starts_with(own) ? absolute.find('/', own.size()) : std::string::npos;
      if (end == std::string::npos) continue;
      return Absolute(absolute.substr(end + 1),
                      own.ends_with('/') ? std::atoi(&absolute[own.size()]) : AT_FDCWD);
    }
    return absolute;
  }

  // Empty for a pipe, and for a descriptor that is not open.
  std::string PathOfDescriptor(uint64_t argument) {
    const auto descriptor = static_cast<int>(argument);
    const std::string link = descriptor == AT_FDCWD ? "cwd" : fmt::format("fd/{}", descriptor);
    std::error_code error;
    std::string path = std::filesystem::read_symlink(fmt::format("/proc/{}/{}", thread_, link), error);
    if (error && (descriptor == AT_FDCWD || error.value() != ENOENT)) hidden_ = true;
    if (error && descriptor != AT_FDCWD) PathOfDescriptor(static_cast<uint64_t>(AT_FDCWD));
    return path.starts_with('/') ? path : "";
  }

  // process_vm_readv would be no quicker for a path, and some containers that allow ptrace forbid it.
  uint64_t Peek(uint64_t address) {
    errno = 0;
    const long word = ptrace(PTRACE_PEEKDATA, thread_, address, nullptr);
    hidden_ = hidden_ || errno != 0;
    return errno == 0 ? static_cast<uint64_t>(word) : 0;
  }

  // In aligned words, none of which reaches into the next page.
  std::string PeekText(uint64_t address, size_t limit) {
    std::string text;
    while (address != 0 && text.size() < limit) {
      const uint64_t word = Peek(address - address % sizeof(long));
      for (size_t at = address % sizeof(long); at < sizeof(long) && text.size() < limit; ++at, ++address) {
        const auto byte = static_cast<char>(word >> (8 * at));
        if (byte == 0) return text;
        text += byte;
      }
    }
    return text;
  }

  const pid_t thread_;
  const AccessObserver& observer_;
  __ptrace_syscall_info info_{};
  unsigned next_ = 0;
  bool hidden_ = false;
};

}  // namespace

std::string_view AccessFilter() {
  static const std::string kFilter = CompileAccessFilter();
  return kFilter;
}

void ReportCall(pid_t thread, const AccessObserver& observer) { StoppedCall(thread, observer).Report(); }

void ReportProgram(pid_t thread, const AccessObserver& observer) {
  std::ifstream maps(fmt::format("/proc/{}/maps", thread));
  for (std::string line; std::getline(maps, line);) {
    if (const size_t path = line.find('/'); path != std::string::npos)
      observer({Access::Kind::kRead, line.substr(path)});
  }
}

}  // namespace assetc::tool
