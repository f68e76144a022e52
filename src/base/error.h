// The tool's one error style. A fault in an asset is a Diagnostic, so that a run can report them all;
// anything that stops an operation is one of these exceptions.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace assetc::tool {

// Exit code 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A wrong call: exit code 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// A failed system call. Its cause lies in the machine, so it is never cached as a job's result.
class SystemError : public Error {
 public:
  // "cannot ACTION 'PATH': REASON", with the reason from errno.
  SystemError(std::string_view action, std::string_view path);
  int Code() const { return code_; }

 private:
  SystemError(std::string_view action, std::string_view path, int code);
  int code_;
};

// For a step whose failure only costs a later run time.
template <typename Step>
void Optionally(Step step) {
  try {
    step();
  } catch (const SystemError&) {
    return;
  }
}

// Ctrl-C or SIGTERM: exit code 130. It is no std::exception, so that no builder takes it for its own fault.
struct Interrupted {};

// Makes SIGINT and SIGTERM set the flag below. A second signal ends the process at once.
void CatchInterrupts();
bool InterruptRequested();
void ThrowIfInterrupted();

}  // namespace assetc::tool
