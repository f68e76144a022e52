#include "support/sandbox.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/json.h"

namespace assetc::test {
namespace fs = std::filesystem;

sdk::Value Outcome::Json() const {
  tool::Diagnostics diagnostics;
  std::optional<sdk::Value> value = tool::ParseJson(out, diagnostics);
  if (!value) throw tool::Error("not JSON: " + out + err);
  return *value;
}

Child::~Child() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Child::Signal(int signal) const { kill(pid_, signal); }

std::string Child::OutSoFar() const { return tool::ReadFile(log_ + ".out"); }

std::string Child::ErrSoFar() const { return tool::ReadFile(log_ + ".err"); }

Outcome Child::Wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), OutSoFar(), ErrSoFar()};
}

Sandbox::Sandbox() : root_(fs::canonical(fs::temp_directory_path()) / "assetc-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw tool::SystemError("make", root_);
  fs::create_directory(Path());
}

Sandbox::~Sandbox() { tool::RemoveTree(root_); }

std::string Sandbox::Path(std::string_view relative) const {
  return root_ + "/box" + (relative.empty() ? "" : "/") + std::string(relative);
}

void Sandbox::Write(std::string_view path, std::string_view bytes) const {
  fs::create_directories(fs::path(Path(path)).parent_path());
  tool::File::Create(Path(path)).Write(bytes);
}

std::string Sandbox::Read(std::string_view path) const { return tool::ReadFile(Path(path)); }

bool Sandbox::Exists(std::string_view path) const { return fs::exists(Path(path)); }

void Sandbox::Remove(std::string_view path) const { fs::remove_all(Path(path)); }

std::map<std::string, std::string> Sandbox::Tree(std::string_view folder) const {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(Path(folder))) {
    if (entry.is_regular_file()) {
      files[entry.path().lexically_relative(Path(folder))] = tool::ReadFile(entry.path());
    }
  }
  return files;
}

Child Sandbox::Start(const Args& command, const Args& environment) const {
  const std::string log = root_ + "/" + std::to_string(runs_++);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, Path().c_str());
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, (log + ".out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, (log + ".err").c_str(), O_WRONLY | O_CREAT, 0600);
  // Tests give the same result inside and outside a CI system.
  Args words = {"env", "-u", "GITHUB_ACTIONS"};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t pid = 0;
  errno = posix_spawnp(&pid, argv[0], &actions, nullptr, argv.data(), environ);
  if (errno != 0) throw tool::SystemError("run", command[0]);
  posix_spawn_file_actions_destroy(&actions);
  return {pid, log};
}

Outcome Sandbox::Run(const Args& command, const Args& environment) const {
  return Start(command, environment).Wait();
}

Outcome Sandbox::Assetc(Args arguments, const Args& environment) const {
  arguments.insert(arguments.begin(), AssetcBinary());
  return Run(arguments, environment);
}

sdk::Value Sandbox::Build(Args arguments) const {
  arguments.insert(arguments.begin(), {"build", "--json"});
  const Outcome outcome = Assetc(arguments);
  if (outcome.code != 0) throw tool::Error("the build failed: " + outcome.out + outcome.err);
  return outcome.Json();
}

std::string AssetcBinary() { return ASSETC_BINARY; }

std::string SourcePath(std::string_view relative) { return ASSETC_SOURCE_DIR "/" + std::string(relative); }

std::optional<std::string> SharedData(std::string_view name) {
  const std::string folder = SourcePath("../shared/data/" + std::string(name));
  if (fs::is_directory(folder)) return fs::canonical(folder);
  std::printf("skipped: %s is absent\n", folder.c_str());
  return std::nullopt;
}

bool Eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 6000; ++tries) {
    if (condition()) return true;
    usleep(5000);
  }
  return false;
}

int64_t Int(const sdk::Value& value) {
  if (const auto* number = value.As<int64_t>()) return *number;
  throw tool::Error("not an integer: " + tool::ToJson(value));
}

}  // namespace assetc::test
