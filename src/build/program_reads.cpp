#include "build/program_reads.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "project/project_files.h"

namespace assetc::tool {
namespace {

// These tell which machine this is, and would keep any two from sharing a result. The libraries that the
// loader's index leads to are read in their turn.
bool DescribesMachine(std::string_view path) {
  constexpr std::string_view kPlaces[] = {"/proc",
                                          "/sys",
                                          "/dev",
                                          "/etc/ld.so.cache",
                                          "/etc/passwd",
                                          "/etc/group",
                                          "/etc/hostname",
                                          "/etc/hosts",
                                          "/etc/host.conf",
                                          "/etc/resolv.conf",
                                          "/etc/nsswitch.conf",
                                          "/etc/machine-id",
                                          "/run/nscd",
                                          "/var/run/nscd",
                                          "/run/systemd",
                                          "/var/lib/sss",
                                          "/usr/lib/locale/locale-archive"};
  return !IsWithin(path, "/dev/shm") &&
         std::ranges::any_of(kPlaces, [&](std::string_view place) { return IsWithin(path, place); });
}

// It differs between checkouts, and Python looks at the module's source before it trusts it.
bool IsBytecodeCache(std::string_view path) {
  return FileNameOf(path) == "__pycache__" || FolderOf(path).ends_with("/__pycache__/");
}

bool IsInFolderOfPath(std::string_view file) {
  const char* const variable = std::getenv("PATH");
  const std::string folders = fmt::format(":{}:", variable != nullptr ? variable : "");
  const std::string_view folder = file.substr(0, file.rfind('/'));
  return !folder.empty() && (folders.find(fmt::format(":{}:", folder)) != std::string::npos ||
                             folders.find(fmt::format(":{}/:", folder)) != std::string::npos);
}

}  // namespace

void ProgramReads::Exclude(const std::string& path) { excluded_.push_back(InProject(project_, path)); }

bool ProgramReads::IsExcluded(std::string_view path) const {
  return DescribesMachine(path) || IsBytecodeCache(path) || IsWithin(path, cache_) ||
         std::ranges::any_of(excluded_, [&](const std::string& own) { return IsWithin(path, own); });
}

void ProgramReads::See(const Access& access) {
  using Kind = Access::Kind;
  if (access.kind == Kind::kUnseen) return NoteUnseen(access.path);
  if (access.kind == Kind::kListen) listens_ = true;
  if (access.kind == Kind::kListen || IsExcluded(access.path)) return;
  if (access.kind == Kind::kConnect) return Connect(access.path);

  const std::string subject = PortablePath(project_, access.path);
  if (access.kind == Kind::kList) return Note(Question::kProjectFolder, subject, true);
  if (access.kind == Kind::kReplace) replaced_.insert(subject);
  if (access.kind == Kind::kReplace || access.kind == Kind::kUpdate) {
    written_.insert(subject);
    return;
  }
  // Resolving a path passes through the folders above, which each checkout has under other names.
  if (replaced_.contains(subject) || IsWithin(project_.folder, access.path) || IsWithin(cache_, access.path))
    return;
  Note(Question::kProjectFile, subject, access.kind == Kind::kRead);
  // The next build may have another PATH to search.
  if (IsInFolderOfPath(access.path)) Note(Question::kProgram, std::string(FileNameOf(access.path)), false);
}

// A server that the job did not start, such as Docker's, reads files for it where nobody watches.
void ProgramReads::Connect(const std::string& socket) {
  if (socket.empty()) {
    if (!listens_) NoteUnseen("talks to a server");
    return;
  }
  const std::string subject = PortablePath(project_, socket);
  if (std::error_code absent; !replaced_.contains(subject) && std::filesystem::is_socket(socket, absent))
    NoteUnseen(fmt::format("talks to the server at '{}'", subject));
}

void ProgramReads::Note(Question question, const std::string& subject, bool read) {
  const auto [at, added] = seen_.try_emplace({question, subject});
  at->second.read = at->second.read || read;
  if (!added) return;
  const Outside::Fact fact = outside_.Look(question, subject);
  at->second.answer = fact.answer;
  at->second.token = fact.Token();
}

void ProgramReads::NoteUnseen(std::string why) {
  if (unseen_.empty()) unseen_ = std::move(why);
}

ProgramReads::Summary ProgramReads::Summarize() {
  Summary summary;
  for (const std::string& path : written_) summary.restless.emplace(Question::kProjectFile, path);
  for (const auto& [key, seen] : seen_) {
    const auto& [question, subject] = key;
    const bool written = question != Question::kProgram && written_.contains(subject);
    const bool existed = seen.answer != Hash();
    // A look at what it then writes over, as cp takes.
    if (written && existed && !seen.read) continue;
    const Outside::Fact now = outside_.Look(question, subject);
    // A temporary file or folder.
    if (written && now.answer == Hash() && (!existed || question == Question::kProjectFolder)) continue;

    if (now.answer == seen.answer && (written || now.Token() == seen.token)) {
      summary.observations.push_back({question, subject, seen.answer});
      summary.restless.erase(key);
      // Earlier jobs of this build saw it otherwise, so no receipt may vouch for them all.
      if (outside_.Ask(question, subject).answer != seen.answer) outside_.Ask(Question::kUnseen, "");
    } else if (written && existed && question == Question::kProjectFile) {
      NoteUnseen(fmt::format("changes '{}', which it also reads", subject));
    } else {
      summary.changed = subject;
      summary.restless.insert(key);
    }
  }
  summary.unseen = unseen_;
  return summary;
}

}  // namespace assetc::tool
