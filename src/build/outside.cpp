#include "build/outside.h"

#include "base/error.h"
#include "build/source_reader.h"

namespace assetc::tool {

const Outside::Fact& Outside::Ask(Question question, std::string_view subject) {
  std::pair key(question, std::string(subject));
  const std::lock_guard lock(mutex_);
  if (const auto known = facts_.find(key); known != facts_.end()) return known->second;
  Fact fact = FindFile(subject);
  if (!fact.file.empty() && memo_ != nullptr) fact.answer = HashFile(fact);
  return facts_.emplace(std::move(key), std::move(fact)).first->second;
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

Hash Outside::HashFile(const Fact& fact) {
  const Hash id = KeyHasher().Add(fact.file).Finish();
  if (const std::optional<FileMemo::Known> known = memo_->Recall(id, fact.stamp); known && known->current) {
    return known->content;
  }
  StreamHasher hasher;
  try {
    File::OpenToRead(fact.file).ReadInto([&](std::string_view piece) { hasher.Update(piece); });
  } catch (const SystemError& error) {
    throw Unreadable(error.what());
  }
  memo_->Remember(id, fact.stamp, hasher.Finish());
  return hasher.Finish();
}

}  // namespace assetc::tool
