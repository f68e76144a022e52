#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <memory>
#include <random>
#include <utility>

#include "base/error.h"
#include "base/hash.h"

namespace assetc::tool {
namespace {

constexpr int64_t kSecondNs = 1'000'000'000;
constexpr size_t kPieceBytes = size_t{256} << 10;

int64_t Nanoseconds(const timespec& time) {
  // Unsigned, because an mtime can be set to any year.
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * kSecondNs +
                              static_cast<uint64_t>(time.tv_nsec));
}

File OpenWith(const std::string& path, int flags, std::string_view action) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) throw SystemError(action, path);
  return {descriptor, path};
}

}  // namespace

Stamp Stamp::Of(const struct stat& status) {
  const int64_t changed = Nanoseconds(status.st_ctim);
  const int64_t fields[] = {status.st_size, static_cast<int64_t>(status.st_ino), Nanoseconds(status.st_mtim),
                            changed};
  return {HashShort(BytesOf(fields)), static_cast<uint64_t>(status.st_size), changed};
}

bool Stamp::SettledAt(int64_t time_ns) const {
  // The kernel's file clock lags by up to a 10 ms tick. A time in whole seconds is taken to be FAT's 2 s.
  const int64_t margin = changed_ns % kSecondNs == 0 ? 3 * kSecondNs : kSecondNs / 40;
  return changed_ns < time_ns - margin;
}

std::optional<Stamp> StampOf(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Stamp::Of(status);
}

int64_t WallClockNs() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::OpenToRead(const std::string& path) { return OpenWith(path, O_RDONLY, "read"); }

std::optional<File> File::TryOpenToRead(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) return File(descriptor, path);
  if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
  throw SystemError("read", path);
}

File File::Create(const std::string& path) { return OpenWith(path, O_WRONLY | O_CREAT | O_TRUNC, "write"); }

File File::OpenToUpdate(const std::string& path) { return OpenWith(path, O_RDWR | O_CREAT, "write"); }

size_t File::ReadAt(uint64_t offset, char* buffer, size_t size) const {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = pread(descriptor_, buffer + done, size - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw SystemError("read", path_);
    if (count > 0) done += static_cast<size_t>(count);
  }
  return done;
}

bool File::ReadExactly(char* buffer, size_t size) const {
  // One call nearly always gives the whole answer.
  return pread(descriptor_, buffer, size + 1, 0) == static_cast<ssize_t>(size) ||
         ReadAt(0, buffer, size + 1) == size;
}

std::string File::ReadAll() const {
  std::string bytes(GetStamp().size, '\0');
  bytes.resize(ReadAt(0, bytes.data(), bytes.size()));
  return bytes;
}

void File::ReadInto(const ByteSink& sink) const {
  const auto buffer = std::make_unique_for_overwrite<char[]>(kPieceBytes);
  for (uint64_t offset = 0;; offset += kPieceBytes) {
    ThrowIfInterrupted();
    const size_t count = ReadAt(offset, buffer.get(), kPieceBytes);
    if (count > 0) sink({buffer.get(), count});
    if (count < kPieceBytes) return;
  }
}

void File::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw SystemError("write", path_);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
}

void File::WriteAt(uint64_t offset, std::string_view bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) throw SystemError("write", path_);
    if (count > 0) done += static_cast<size_t>(count);
  }
}

Stamp File::GetStamp() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw SystemError("read", path_);
  return Stamp::Of(status);
}

void File::Lock(const std::function<void()>& on_wait) const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw SystemError("lock", path_);
  on_wait();
  do {
    // A signal wakes only one thread, which need not be this one, so it cannot block in flock.
    usleep(10'000);
    ThrowIfInterrupted();
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  } while (errno == EWOULDBLOCK);
  throw SystemError("lock", path_);
}

void File::Close() {
  if (close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) throw SystemError("write", path_);
}

Mapping::Mapping(const File& file, Access access) {
  const uint64_t size = file.GetStamp().size;
  if (size == 0) return;
  void* data = mmap(nullptr, size, access == Access::kWrite ? PROT_READ | PROT_WRITE : PROT_READ,
                    MAP_SHARED | (access == Access::kReadAllOfIt ? MAP_POPULATE : 0), file.Descriptor(), 0);
  if (data == MAP_FAILED) throw SystemError("map", file.Path());
  data_ = static_cast<char*>(data);
  size_ = size;
}

Mapping Mapping::Zeros(size_t size) {
  Mapping mapping;
  if (size == 0) return mapping;
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  mapping.data_ = static_cast<char*>(data);
  mapping.size_ = size;
  return mapping;
}

Mapping::Mapping(Mapping&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  // Random, because machines that share a folder can share a process id.
  thread_local std::mt19937_64 random(std::random_device{}() ^ static_cast<uint64_t>(WallClockNs()));
  const std::string temporary = path_ + "." + std::to_string(random()) + ".tmp";
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw SystemError("write", path_);
  file_ = File(descriptor, temporary);
}

AtomicFile::~AtomicFile() {
  if (!committed_) unlink(file_.Path().c_str());
}

void AtomicFile::Write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kPieceBytes) {
    file_.Write(buffer_);
    buffer_.clear();
  }
  if (bytes.size() >= kPieceBytes) {
    file_.Write(bytes);
  } else {
    buffer_.append(bytes);
  }
}

void AtomicFile::CommitAs(const std::string& path) {
  file_.Write(buffer_);
  file_.Close();
  if (rename(file_.Path().c_str(), path.c_str()) != 0) throw SystemError("write", path);
  committed_ = true;
}

std::string ReadFile(const std::string& path) { return File::OpenToRead(path).ReadAll(); }

void WriteFileAtomically(const std::string& path, std::string_view bytes) {
  AtomicFile file(path);
  file.Write(bytes);
  file.Commit();
}

bool IsFolder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::vector<std::string> ListFolder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator at(path, error), end; !error && at != end; at.increment(error)) {
    names.push_back(at->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

void MakeFolders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  errno = error.value();
  if (error) throw SystemError("make the folder", path);
}

void RemoveTree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

std::string RealPath(const std::string& path) {
  std::error_code error;
  std::string real = std::filesystem::weakly_canonical(std::filesystem::current_path() / path, error);
  errno = error.value();
  if (error) throw SystemError("find", path);
  if (real.size() > 1 && real.back() == '/') real.pop_back();
  return real;
}

std::string RelativePath(const std::string& path, const std::string& base) {
  return std::filesystem::path(path).lexically_relative(base);
}

}  // namespace assetc::tool
