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
  // Each Java process has a file there, and looks at those of the others, whatever TMPDIR says.
  if (path.starts_with("/tmp/hsperfdata_")) return true;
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

void ProgramReads::SetSource(const std::string& path) { source_ = InProject(project_, path); }

bool ProgramReads::IsScratch(std::string_view path) const {
  return IsWithin(path, cache_) || (!output_folder_.empty() && IsWithin(path, output_folder_));
}

std::string ProgramReads::PastOwnPlaces(std::string path, bool follow_last) const {
  constexpr int kMaxLinks = 40;  // As in the kernel.
  std::string reached;
  bool entered = false;
  std::error_code error;
  for (int links = 0; !path.empty();) {
    const std::string part = path.substr(0, path.find('/', 1));
    path.erase(0, part.size());
    if (part == "/" || part == "/.") continue;
    if (part == "/.." && entered && !reached.ends_with(part) &&
        std::filesystem::is_directory(std::filesystem::symlink_status(reached, error))) {
      reached.resize(reached.rfind('/'));
      continue;
    }
    reached += part;
    if (!IsScratch(reached) && !replaced_.contains(reached)) continue;
    entered = true;
    const std::string target = std::filesystem::read_symlink(reached, error);
    if (target.empty() || (path.empty() && !follow_last) || ++links > kMaxLinks) continue;
    reached.resize(target.starts_with('/') ? 0 : reached.size() - part.size());
    path.insert(0, "/" + target);
  }
  return reached.empty() ? "/" : reached;
}

bool ProgramReads::IsExcluded(std::string_view path) const {
  return DescribesMachine(path) || IsBytecodeCache(path) || IsScratch(path) || path == source_;
}

void ProgramReads::See(const Access& access) {
  using Kind = Access::Kind;
  if (access.kind == Kind::kUnseen) return NoteUnseen(access.path);
  if (access.kind == Kind::kListen) listens_ = true;
  if (access.kind == Kind::kConnect && access.path.empty() && !listens_) NoteUnseen("talks to a server");
  if (access.path.empty()) return;
  const bool writes = access.kind == Kind::kReplace || access.kind == Kind::kUpdate;
  // Removing or renaming a link leaves its target alone.
  const std::string path = PastOwnPlaces(access.path, !writes);
  if (IsExcluded(path)) return;
  if (access.kind == Kind::kConnect) return Connect(path);

  const std::string subject = PortablePath(project_, path);
  if (access.kind == Kind::kList) return Note(Question::kProjectFolder, subject, true);
  if (access.kind == Kind::kReplace) replaced_.insert(path);
  if (writes) {
    written_.insert(subject);
    return;
  }
  // Resolving a path passes through the folders above, which each checkout has under other names.
  if (replaced_.contains(path) || IsWithin(project_.folder, path) || IsWithin(cache_, path)) return;
  Note(Question::kProjectFile, subject, access.kind == Kind::kRead);
  // The next build may have another PATH to search.
  if (IsInFolderOfPath(path)) Note(Question::kProgram, std::string(FileNameOf(path)), false);
}

// A server that the job did not start, such as Docker's, reads files for it where nobody watches.
void ProgramReads::Connect(const std::string& socket) {
  if (std::error_code absent; !replaced_.contains(socket) && std::filesystem::is_socket(socket, absent))
    NoteUnseen(fmt::format("talks to the server at '{}'", PortablePath(project_, socket)));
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
