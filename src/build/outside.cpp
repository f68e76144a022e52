#include "build/outside.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "build/source_reader.h"
#include "project/project_files.h"

namespace assetc::tool {
namespace {

Outside::Fact FactOfFile(std::string path) {
  // Such as /dev/stdout, which means one thing to this process and another to a tool.
  const bool special =
      path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
  const std::optional<Stamp> stamp = special ? std::nullopt : StampOf(path);
  return stamp ? Outside::Fact{.file = std::move(path), .stamp = *stamp} : Outside::Fact();
}

}  // namespace

const Outside::Fact& Outside::Ask(Question question, std::string_view subject) {
  std::pair key(question, std::string(subject));
  const std::lock_guard lock(mutex_);
  if (const auto known = facts_.find(key); known != facts_.end()) return known->second;
  const int64_t now = WallClockNs();
  Fact fact = Find(question, subject);
  fact.asked_ns = now;
  if (!fact.file.empty() && memo_ != nullptr) fact.answer = HashContent(fact);
  return facts_.emplace(std::move(key), std::move(fact)).first->second;
}

Outside::Fact Outside::Find(Question question, std::string_view subject) {
  switch (question) {
    case Question::kProjectFile:
      return FactOfFile(InProject(project_, subject));
    case Question::kProgram: {
      const std::string program = FindProgram(std::string(subject));
      return program.empty() ? Fact() : FactOfFile(InProject(project_, program));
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

bool Outside::StillHolds(Question question, std::string_view subject) {
  const Fact& known = Ask(question, subject);
  const Fact now = Find(question, subject);
  if (now.Token() != known.Token()) return false;
  if (known.file.empty() || known.stamp.SettledAt(known.asked_ns)) return true;
  const std::lock_guard lock(mutex_);
  return HashContent(now) == known.answer;
}

Hash Outside::HashContent(const Fact& fact) {
  if (fact.matches.empty()) return HashFile(fact.file, fact.stamp);
  KeyHasher hasher;
  for (const auto& [path, stamp] : fact.matches)
    hasher.Add(path).Add(HashFile(InProject(project_, path), stamp));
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
  StreamHasher hasher;
  try {
    File::OpenToRead(file).ReadInto([&](std::string_view piece) { hasher.Update(piece); });
  } catch (const SystemError& error) {
    throw Unreadable(error.what());
  }
  memo_->Remember(id, stamp, hasher.Finish());
  return hasher.Finish();
}

}  // namespace assetc::tool
