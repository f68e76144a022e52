#include "build/program_run.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <map>
#include <thread>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "project/project_files.h"

namespace assetc::tool {
namespace {

std::vector<std::string> EnvironmentFor(const sdk::Program& program, const std::string& home) {
  std::map<std::string, std::string> variables = {{"HOME", home},
                                                  {"TMPDIR", home},
                                                  {"LC_ALL", "C.UTF-8"},
                                                  {"TZ", "UTC"},
                                                  {"SOURCE_DATE_EPOCH", "315532800"},
                                                  {"PYTHONHASHSEED", "0"},
                                                  {"PYTHONDONTWRITEBYTECODE", "1"}};
  // A tool that was built with a sanitizer would trace itself to look for leaks, and fail.
  if (program.trace) variables["LSAN_OPTIONS"] = "detect_leaks=0";
  const auto pass = [&](const std::string& name) {
    if (const char* value = std::getenv(name.c_str())) variables[name] = value;
  };
  pass("PATH");
  for (const std::string& name : program.environment) pass(name);
  std::vector<std::string> environment;
  for (const auto& [name, value] : variables) environment.push_back(name + "=" + value);
  return environment;
}

// The start and the end of a long text, where compilers and interpreters put the cause.
std::string Abridged(const File& file) {
  constexpr size_t kHalf = size_t{32} << 10;
  const uint64_t size = file.GetStamp().size;
  const auto piece = [&](uint64_t offset, size_t length) {
    std::string text(length, '\0');
    text.resize(file.ReadAt(offset, text.data(), length));
    return text;
  };
  if (size <= 2 * kHalf) return piece(0, size);
  return fmt::format("{}\n[{} left out]\n{}", piece(0, kHalf), FormatBytes(size - 2 * kHalf),
                     piece(size - kHalf, kHalf));
}

std::string DescribeEnd(const ProcessEnd& end, const sdk::Program& program) {
  switch (end.by) {
    case ProcessEnd::By::kExit:
      return end.code == 0 ? "" : fmt::format("exited with code {}", end.code);
    case ProcessEnd::By::kSignal:
      return fmt::format("was ended by signal {} ({})", end.code, strsignal(end.code));
    case ProcessEnd::By::kTimeout:
      break;
  }
  return fmt::format("was stopped at its timeout of {} s", program.timeout_seconds);
}

}  // namespace

StableFolder::StableFolder(const Hash& key) {
  const std::string path = std::string(kPrefix) + key.Hex();
  while (mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) {
    lock_ = File(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path);
    if (lock_.Descriptor() < 0 && errno == ENOENT) continue;
    struct stat status {};
    if (fstat(lock_.Descriptor(), &status) != 0 || status.st_uid != geteuid() || (status.st_mode & 077) != 0)
      return;
    // A signal would wake only one of the threads that blocked here.
    while (flock(lock_.Descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) return;
      ThrowIfInterrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    // Whoever had it before has removed it, unless they were killed.
    struct stat now {};
    if (lstat(path.c_str(), &now) != 0 || now.st_ino != status.st_ino) continue;
    for (const std::string& name : ListFolder(path)) RemoveTree(path + "/" + name);
    path_ = path;
    return;
  }
}

StableFolder::~StableFolder() {
  if (!path_.empty()) RemoveTree(path_);
}

sdk::ProgramResult RunProgram(const sdk::Program& program, const Project& project, const std::string& scratch,
                              AccessObserver observer) {
  const std::string& name = program.arguments.at(0);
  const std::string path = FindProgram(name);
  if (path.empty()) {
    const bool local = StampOf(InProject(project, name)).has_value();
    return {"is not on the PATH" + (local ? "; for the project's own file, write './" + name + "'" : "")};
  }
  const std::string home = scratch + "/home";
  MakeFolders(home);
  const File out = File::OpenToUpdate(scratch + "/stdout");
  const File err = File::OpenToUpdate(scratch + "/stderr");
  sdk::ProgramResult result{.output_file = out.Path()};
  try {
    result.failure =
        DescribeEnd(RunProcess({path, program.arguments, EnvironmentFor(program, home), project.folder, out,
                                err, std::chrono::seconds(program.timeout_seconds), std::move(observer)}),
                    program);
  } catch (const SystemError& error) {
    result.output_file.clear();
    result.failure = fmt::format("cannot be run: {}", std::generic_category().message(error.Code()));
    if (error.Code() == ENOENT && StampOf(InProject(project, path))) {
      result.failure += "; check the interpreter in its #! line, and that the line does not end in CRLF";
    }
    if (error.Code() == ENOEXEC) result.failure += "; a script needs a #! line at its very start";
  }
  std::string errors = Abridged(err);
  if (!result.failure.empty() && errors.empty()) {
    // Some tools complain on their standard output.
    if (std::string printed = Abridged(out); printed.find('\0') == std::string::npos)
      errors = std::move(printed);
  }
  for (size_t at = 0; (at = errors.find(home, at)) != std::string::npos;)
    errors.replace(at, home.size(), "~");
  result.errors = WithoutCheckout(project, std::move(errors));
  return result;
}

}  // namespace assetc::tool
