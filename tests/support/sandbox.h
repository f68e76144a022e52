// A temporary folder in which a test writes real files and runs real programs.
#pragma once

#include <assetc/value.h>
#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::test {

using Args = std::vector<std::string>;

struct Outcome {
  int code = 0;  // 128 + the signal, if one ended it.
  std::string out;
  std::string err;

  sdk::Value Json() const;  // Of `out`. Throws if that is not JSON.
};

// A program that is still running. It is killed if nobody waits for it.
class Child {
 public:
  Child(pid_t pid, std::string log) : pid_(pid), log_(std::move(log)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void Signal(int signal) const;
  std::string OutSoFar() const;
  std::string ErrSoFar() const;
  Outcome Wait();

 private:
  pid_t pid_;
  std::string log_;
};

class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::string Path(std::string_view relative = "") const;
  void Write(std::string_view path, std::string_view bytes) const;  // Makes the folders too.
  std::string Read(std::string_view path) const;
  bool Exists(std::string_view path) const;
  void Remove(std::string_view path) const;
  // Every file under `folder`, by its path from there.
  std::map<std::string, std::string> Tree(std::string_view folder) const;

  // These run in the sandbox, with `environment` (NAME=VALUE) added.
  Child Start(const Args& command, const Args& environment = {}) const;
  Outcome Run(const Args& command, const Args& environment = {}) const;
  Outcome Assetc(Args arguments, const Args& environment = {}) const;
  // Runs `assetc build --json ARGUMENTS`, throws unless that succeeds, and returns its report.
  sdk::Value Build(Args arguments = {}) const;

 private:
  std::string root_;
  mutable int runs_ = 0;
};

std::string AssetcBinary();
// A path in the repository.
std::string SourcePath(std::string_view relative);
// A folder of public test data beside the repository. If it is absent this says so, and the test should
// return.
std::optional<std::string> SharedData(std::string_view name);

// Polls until the condition holds, and gives up after half a minute.
bool Eventually(const std::function<bool()>& condition);

// Throws unless the value is an integer.
int64_t Int(const sdk::Value& value);

}  // namespace assetc::test
