// Files and folders through POSIX calls. Each failure throws a SystemError that names the path.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct stat;

namespace assetc::tool {

// Receives a stream piece by piece. A piece is valid only during the call.
using ByteSink = std::function<void(std::string_view)>;

// What the file system says of a file without reading it.
struct Stamp {
  uint64_t digest = 0;  // Of the size, inode, mtime and ctime. No program can restore a ctime.
  uint64_t size = 0;
  int64_t changed_ns = 0;

  static Stamp Of(const struct stat& status);
  // Whether any write after `time_ns` must give another stamp. One in the same clock tick need not.
  bool SettledAt(int64_t time_ns) const;
};

// Nothing unless `path` is, or links to, a regular file.
std::optional<Stamp> StampOf(const std::string& path);
int64_t WallClockNs();

class File {
 public:
  File() = default;
  File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  static File OpenToRead(const std::string& path);
  // Nothing if there is no such file.
  static std::optional<File> TryOpenToRead(const std::string& path);
  static File Create(const std::string& path);  // Empties a file that exists.
  static File OpenToUpdate(const std::string& path);

  // Fewer than `size` bytes only at the end of the file.
  size_t ReadAt(uint64_t offset, char* buffer, size_t size) const;
  // False unless the file has just `size` bytes. The buffer needs room for one more.
  bool ReadExactly(char* buffer, size_t size) const;
  std::string ReadAll() const;
  // Streams the file in bounded memory, and stops on an interrupt.
  void ReadInto(const ByteSink& sink) const;
  void Write(std::string_view bytes);
  void WriteAt(uint64_t offset, std::string_view bytes) const;
  Stamp GetStamp() const;
  // Takes the exclusive lock that lasts until the file is closed. Calls `on_wait` first if it must wait.
  void Lock(const std::function<void()>& on_wait) const;
  // Reports the errors that a network file system holds back until now. The destructor cannot.
  void Close();

  int Descriptor() const { return descriptor_; }
  const std::string& Path() const { return path_; }

 private:
  int descriptor_ = -1;
  std::string path_;
};

// A whole file in memory. Only for files that are replaced by rename or guarded by a lock.
class Mapping {
 public:
  enum class Access { kRead, kReadAllOfIt, kWrite };

  Mapping() = default;
  Mapping(const File& file, Access access);
  // Writable zeros with no file behind them.
  static Mapping Zeros(size_t size);
  Mapping(Mapping&& other) noexcept;
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  std::string_view Bytes() const { return {data_, size_}; }
  char* Data() const { return data_; }

 private:
  char* data_ = nullptr;
  size_t size_ = 0;
};

// A buffered file that appears at its path only on Commit, and leaves nothing behind otherwise.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void Write(std::string_view bytes);
  void Commit() { CommitAs(path_); }
  // For a name that is known only at the end. It must be on the same file system.
  void CommitAs(const std::string& path);

 private:
  std::string path_;
  File file_;
  std::string buffer_;
  bool committed_ = false;
};

std::string ReadFile(const std::string& path);
void WriteFileAtomically(const std::string& path, std::string_view bytes);

bool IsFolder(const std::string& path);
// The names in it, sorted. None if it cannot be listed.
std::vector<std::string> ListFolder(const std::string& path);
void MakeFolders(const std::string& path);
// Does not follow links, and ignores failures: for clearing up.
void RemoveTree(const std::string& path);
// Absolute, with the links resolved in the part that exists, and with no final slash.
std::string RealPath(const std::string& path);
// The way from the absolute `base` to the absolute `path`. "." if they are the same.
std::string RelativePath(const std::string& path, const std::string& base);

}  // namespace assetc::tool
