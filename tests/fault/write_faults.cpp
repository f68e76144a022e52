// A library for LD_PRELOAD that numbers the calls which change the file system, and sabotages one.
//
//   FAULT_STEP=N    the call, counted from 1. "fault injected" on stderr shows that the program got that far.
//   FAULT=kill      SIGKILL; a write gets half done first
//   FAULT=interrupt SIGINT
//   FAULT=error     that call fails with EIO
//   FAULT=full      it and each later call that needs space fails with ENOSPC
//   FAULT_PLAIN_FS  the file system has no hard links and cannot swap two folders
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

enum class Space { kNeeded, kNotNeeded };

std::atomic<long> steps{0};

std::string_view Setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int Fail(int code) {
  errno = code;
  return -1;
}

// call(true) does half the work, if there is such a thing.
template <typename Call>
auto Step(Space space, Call call) -> decltype(call(false)) {
  const long past = ++steps - std::atol(Setting("FAULT_STEP").data());
  const std::string_view fault = Setting("FAULT");
  if (past == 0) {
    constexpr std::string_view kNotice = "fault injected\n";
    syscall(SYS_write, STDERR_FILENO, kNotice.data(), kNotice.size());
    if (fault == "error") return Fail(EIO);
    if (fault == "interrupt") raise(SIGINT);
    if (fault == "kill") {
      call(true);
      raise(SIGKILL);
    }
  }
  if (past >= 0 && fault == "full" && space == Space::kNeeded) return Fail(ENOSPC);
  return call(false);
}

template <typename Function, typename... Arguments>
int WholeStep(Space space, Function* function, Arguments... arguments) {
  return Step(space, [&](bool half) { return half ? 0 : function(arguments...); });
}

bool IsFile(int descriptor) {
  struct stat status {};
  return descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

int OpenStep(int folder, const char* path, int flags, va_list arguments) {
  if ((flags & O_CREAT) == 0) return REAL(openat)(folder, path, flags);
  return WholeStep(Space::kNeeded, REAL(openat), folder, path, flags, va_arg(arguments, mode_t));
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const int result = OpenStep(AT_FDCWD, path, flags, arguments);
  va_end(arguments);
  return result;
}

int openat(int folder, const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const int result = OpenStep(folder, path, flags, arguments);
  va_end(arguments);
  return result;
}

ssize_t write(int descriptor, const void* bytes, size_t size) {
  const auto call = [&](bool half) { return REAL(write)(descriptor, bytes, half ? size / 2 : size); };
  return IsFile(descriptor) ? Step(Space::kNeeded, call) : call(false);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return Step(Space::kNeeded,
              [&](bool half) { return REAL(pwrite)(descriptor, bytes, half ? size / 2 : size, offset); });
}

int ftruncate(int descriptor, off_t size) {
  return WholeStep(Space::kNotNeeded, REAL(ftruncate), descriptor, size);
}

int fallocate(int descriptor, int mode, off_t offset, off_t size) {
  return WholeStep(Space::kNeeded, REAL(fallocate), descriptor, mode, offset, size);
}

int posix_fallocate(int descriptor, off_t offset, off_t size) {
  const int result = WholeStep(Space::kNeeded, REAL(posix_fallocate), descriptor, offset, size);
  return result < 0 ? errno : result;
}

int mkdir(const char* path, mode_t mode) { return WholeStep(Space::kNeeded, REAL(mkdir), path, mode); }
int rmdir(const char* path) { return WholeStep(Space::kNotNeeded, REAL(rmdir), path); }
int unlink(const char* path) { return WholeStep(Space::kNotNeeded, REAL(unlink), path); }
int remove(const char* path) { return WholeStep(Space::kNotNeeded, REAL(remove), path); }
int rename(const char* from, const char* to) { return WholeStep(Space::kNotNeeded, REAL(rename), from, to); }

int unlinkat(int folder, const char* path, int flags) {
  return WholeStep(Space::kNotNeeded, REAL(unlinkat), folder, path, flags);
}

int link(const char* from, const char* to) {
  if (!Setting("FAULT_PLAIN_FS").empty()) return Fail(EPERM);
  return WholeStep(Space::kNeeded, REAL(link), from, to);
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  if (!Setting("FAULT_PLAIN_FS").empty()) return Fail(EINVAL);
  return WholeStep(Space::kNotNeeded, REAL(renameat2), from_folder, from, to_folder, to, flags);
}

}  // extern "C"
