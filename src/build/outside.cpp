#include "build/outside.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <random>

#include "base/error.h"
#include "build/program_run.h"
#include "build/source_reader.h"
#include "project/not_sources.h"
#include "project/project_files.h"

namespace assetc::tool {
namespace {

// Programs resolve links, and look for further files beside what they find.
std::string PortableTarget(const Project& project, const std::string& path) {
  std::error_code dangles;
  std::string target = std::filesystem::canonical(path, dangles);
  if (dangles) target = std::filesystem::read_symlink(path, dangles);
  return PortablePath(project, target);
}

Outside::Fact FactOfPath(const Project& project, std::string path) {
  // Such as /dev/stdout, which means one thing to this process and another to a tool.
  if (path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/")) return {};
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return {};
  if (S_ISLNK(status.st_mode)) stat(path.c_str(), &status);
  if (S_ISREG(status.st_mode)) return {.file = std::move(path), .stamp = Stamp::Of(status)};
  return {.answer = KeyHasher().Add(status.st_mode & S_IFMT).Add(PortableTarget(project, path)).Finish()};
}

// What comes and goes beside a project's files, by the doing of assetc, git, Python, Finder or an editor.
bool IsPassing(const Project& project, const std::string& path) {
  const std::string_view name = FileNameOf(path);
  return name == ".git" || name == ".assetc" || name == "__pycache__" || name == ".DS_Store" ||
         name.starts_with(".#") || (name.starts_with('.') && IsLitter(name.substr(1))) ||
         IsWithin(project.output, path) || IsWithin(project.cache, path) || project.trace == path ||
         path.starts_with(StableFolder::kPrefix);
}

Outside::Fact FactOfNames(const Project& project, const std::string& folder) {
  std::error_code error;
  const std::filesystem::directory_iterator end;
  std::filesystem::directory_iterator entry(std::filesystem::canonical(folder, error), error);
  if (error) return {};
  Hash sum{1, 0};
  for (; !error && entry != end; entry.increment(error)) {
    const std::string& path = entry->path().native();
    if (IsPassing(project, path)) continue;
    std::error_code gone;
    const uint64_t kind = entry->is_symlink(gone) ? 1 : entry->is_directory(gone) ? 2 : 0;
    const Hash name = KeyHasher().Add(FileNameOf(path)).Add(kind).Finish();
    sum = {sum.low + name.low, sum.high + name.high};
  }
  return {.answer = sum};
}

}  // namespace

std::string PortablePath(const Project& project, std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  std::string_view common = project.folder;
  while (!IsWithin(path, common)) common = common.substr(0, std::max<size_t>(common.rfind('/'), 1));
  constexpr std::string_view kNoCheckouts[] = {"/",          "/home", "/opt",    "/usr",
                                               "/usr/local", "/var",  "/var/lib"};
  const bool near = std::ranges::count(kNoCheckouts, common) == 0 || project.InSources(path) ||
                    (common == project.folder && common != "/");
  return near ? RelativePath(std::string(path), project.folder) : std::string(path);
}

Hash HashOfFileAt(const std::string& path) {
  StreamHasher hasher;
  File::OpenToRead(path).ReadInto([&](std::string_view piece) { hasher.Update(piece); });
  return hasher.Finish();
}

const Outside::Fact& Outside::Ask(Question question, std::string_view subject) {
  const std::lock_guard lock(mutex_);
  if (const auto known = facts_.find(std::pair(question, subject)); known != facts_.end())
    return known->second;
  return facts_.emplace(std::pair(question, std::string(subject)), Look(question, subject)).first->second;
}

Outside::Fact Outside::Look(Question question, std::string_view subject) {
  const int64_t now = WallClockNs();
  Fact fact = Find(question, subject);
  fact.asked_ns = now;
  if (fact.file.empty() || memo_ == nullptr) return fact;
  const std::lock_guard lock(hashing_);
  const std::pair key(question, fact.Token());
  const auto known = settled_answers_.find(key);
  fact.answer = known != settled_answers_.end() ? known->second : HashContent(question, fact);
  if (fact.stamp.SettledAt(now)) settled_answers_.emplace(key, fact.answer);
  return fact;
}

bool Outside::AnyUnseen() const {
  const auto first = facts_.lower_bound(std::pair(Question::kUnseen, std::string_view()));
  return first != facts_.end() && first->first.first == Question::kUnseen;
}

bool Outside::AnyChanged() const {
  Outside now(project_, nullptr);
  return std::ranges::any_of(facts_, [&](const Facts::value_type& known) {
    const auto& [key, fact] = known;
    return !overlooked_.contains(key) && now.Look(key.first, key.second).Token() != fact.Token();
  });
}

void Outside::Overlook(const std::set<Key>& keys) {
  const std::lock_guard lock(mutex_);
  overlooked_.insert(keys.begin(), keys.end());
}

Outside::Fact Outside::Find(Question question, std::string_view subject) {
  switch (question) {
    case Question::kProjectFile:
      return FactOfPath(project_, InProject(project_, subject));
    case Question::kProjectFolder:
      return FactOfNames(project_, InProject(project_, subject));
    case Question::kProgram: {
      const std::string program = FindProgram(std::string(subject));
      return program.empty() ? Fact() : FactOfPath(project_, InProject(project_, program));
    }
    case Question::kUnseen: {
      // The token lasts as long as the process, or --watch would never rest.
      static const uint64_t kProcess = uint64_t{std::random_device()()} << 32 | std::random_device()();
      return {.answer = {kProcess, static_cast<uint64_t>(made_ns_)}};
    }
    case Question::kProjectGlob:
      return FindMatches(subject);
    case Question::kEnvironment: {
      const char* value = std::getenv(std::string(subject).c_str());
      return {.answer = value != nullptr ? HashBytes(value) : Hash()};
    }
    default:
      return FindFile(subject);
  }
}

Outside::Fact Outside::FindMatches(std::string_view pattern) const {
  Fact fact{.file = InProject(project_, pattern)};
  for (std::string& path : MatchProjectFiles(project_, pattern)) {
    const std::optional<Stamp> stamp = StampOf(InProject(project_, path));
    if (!stamp) continue;
    fact.stamp.digest += HashShort(path, stamp->digest);
    fact.stamp.changed_ns = std::max(fact.stamp.changed_ns, stamp->changed_ns);
    fact.matches.emplace_back(std::move(path), *stamp);
  }
  return fact.matches.empty() ? Fact() : fact;
}

Hash Outside::HashContent(Question question, const Fact& fact) {
  if (question == Question::kFile) return HashFile(fact.file, fact.stamp);
  KeyHasher hasher;
  for (const auto& [path, stamp] : fact.matches)
    hasher.Add(path).Add(HashFile(InProject(project_, path), stamp));
  if (question == Question::kProjectGlob) return hasher.Finish();
  // The Pythons of two virtual environments are links to one file, and differ only in their folders.
  if (question == Question::kProgram) hasher.Add(PortableTarget(project_, std::string(FolderOf(fact.file))));
  hasher.Add(PortableTarget(project_, fact.file)).Add(uint64_t{access(fact.file.c_str(), X_OK) == 0});
  try {
    hasher.Add(HashFile(fact.file, fact.stamp));
  } catch (const Unreadable&) {
    hasher.Add(fact.stamp.digest);  // The program cannot read it either, and may only have looked.
  }
  return hasher.Finish();
}

Outside::Fact Outside::FindFile(std::string_view path) {
  std::vector<std::string_view> bases;
  for (const SourceRoot& root : project_.source_roots) {
    if (root.only_file.empty()) bases.push_back(root.folder);
  }
  bases.push_back(project_.folder);
  const auto allowed = [&](std::string_view place) {
    return project_.InSources(place) || IsWithin(place, project_.folder);
  };

  bool inside = false;
  for (const std::string_view base : bases) {
    std::string wanted = std::string(base).append("/").append(path);
    if (path.starts_with("..")) wanted = "/" + CleanPath(wanted);
    if (!allowed(wanted)) continue;
    inside = true;
    const std::optional<std::string> found = finder_.Find(wanted);
    const std::optional<Stamp> stamp = found ? StampOf(*found) : std::nullopt;
    if (!stamp) continue;
    std::string real = RealPath(*found);
    if (allowed(real)) return {.file = std::move(real), .stamp = *stamp};
    inside = false;
    break;
  }
  return {.answer = {inside ? 0U : 1U, 0}, .forbidden = !inside};
}

Hash Outside::HashFile(const std::string& file, const Stamp& stamp) {
  const Hash id = KeyHasher().Add(file).Finish();
  if (const std::optional<FileMemo::Known> known = memo_->Recall(id, stamp); known && known->current) {
    return known->content;
  }
  try {
    const Hash content = HashOfFileAt(file);
    memo_->Remember(id, stamp, content);
    return content;
  } catch (const SystemError& error) {
    throw Unreadable(error.what());
  }
}

}  // namespace assetc::tool
