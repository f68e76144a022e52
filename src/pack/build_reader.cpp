#include "pack/build_reader.h"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/memory_hints.h"
#include "base/text.h"

namespace assetc::tool {
namespace {

constexpr size_t kStreamedBytes = size_t{1} << 20;

// For someone who named OUT, or the project, in place of OUT/PLATFORM.
std::string SuggestBuildBelow(const std::string& folder) {
  std::string literal;
  for (const char c : folder) literal += c == '/' ? std::string{c} : std::string{'\\', c};
  if (!literal.ends_with('/')) literal += '/';
  for (const char* below : {"*/", "build/*/"}) {
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
    if (glob((literal + below + format::kTableFile).c_str(), 0, nullptr, &found) != 0) continue;
    const std::string_view table = found.gl_pathv[0];
    return fmt::format("; did you mean '{}'?", table.substr(0, table.rfind('/')));
  }
  return "";
}

std::string ExplainOpenFailure(const std::string& folder, Status status, const FileName& culprit) {
  const std::string file = folder + (folder.ends_with('/') ? "" : "/") + culprit.text;
  switch (status) {
    case Status::kNotFound:
      return fmt::format("'{}' holds no build: it has no {}{}", folder, culprit.text,
                         SuggestBuildBelow(folder));
    case Status::kCorrupt:
      return fmt::format("'{}' is corrupt: it is damaged, cut short or from another build", file);
    case Status::kNewerFormat:
      return fmt::format("'{}' has a newer format than version {}, which this assetc reads", file,
                         format::kVersion);
    case Status::kIoError:
      File::OpenToRead(file);  // Throws the system's reason.
      [[fallthrough]];
    default:
      return fmt::format("cannot open '{}': {}", file, StatusName(status));
  }
}

// Assets are large, so each is moved only once.
void SortByPath(std::vector<BuiltAsset>& assets) {
  std::vector<std::pair<std::string_view, size_t>> order;
  order.reserve(assets.size());
  for (const BuiltAsset& asset : assets) order.emplace_back(asset.path, order.size());
  std::ranges::stable_sort(order);
  std::vector<BuiltAsset> sorted;
  sorted.reserve(assets.size());
  for (const auto& [path, at] : order) sorted.push_back(std::move(assets[at]));
  assets = std::move(sorted);
}

bool HasName(const BuiltAsset& asset, std::string_view name) {
  const auto same = [&](std::string_view other) { return EqualFolded(other, name); };
  return same(asset.name) || std::ranges::any_of(asset.second_names, same);
}

std::string SuggestBuiltAsset(const std::vector<BuiltAsset>& assets, const std::string& asked) {
  NearestWord nearest(asked);
  std::string_view same_ending;
  // Such as a path with the source root in front, or a file name without its folder.
  const auto ends_with = [](std::string_view text, std::string_view end) {
    return text.size() > end.size() && text[text.size() - end.size() - 1] == '/' &&
           EqualFolded(text.substr(text.size() - end.size()), end);
  };
  for (const BuiltAsset& asset : assets) {
    for (const std::string_view text : {asset.path, asset.name}) {
      nearest.Consider(text);
      if (same_ending.empty() && (ends_with(asked, text) || ends_with(text, asked))) same_ending = asset.path;
    }
    for (const std::string_view text : asset.second_paths) nearest.Consider(text);
    for (const std::string_view text : asset.second_names) nearest.Consider(text);
  }
  const std::string_view best = same_ending.empty() ? nearest.Best() : same_ending;
  return best.empty() ? "" : fmt::format("; did you mean '{}'?", best);
}

}  // namespace

BuildReader::BuildReader(std::string folder) : folder_(std::move(folder)) {
  if (!IsFolder(folder_)) {
    throw UsageError(fmt::format("'{}' is not a folder; a build is a folder such as build/generic", folder_));
  }
  FileName culprit;
  const Status status = archive_.Open(folder_.c_str(), &culprit);
  if (status != Status::kOk) throw Error(ExplainOpenFailure(folder_, status, culprit));
}

void BuildReader::CheckTables(Status status) const {
  if (status == Status::kOk) return;
  FileName culprit;
  const bool found =
      archive_.VerifyFile(0, &culprit) != Status::kOk || archive_.VerifyFile(1, &culprit) != Status::kOk;
  throw Error(fmt::format("cannot read {} in '{}': {}", found ? culprit.text : "the tables", folder_,
                          StatusName(status)));
}

std::string BuildReader::Platform() const {
  char name[sizeof format::Header::platform + 1];
  CheckTables(archive_.GetPlatform(name));
  return name;
}

BuiltAsset BuildReader::Describe(const Entry& entry) const {
  BuiltAsset asset{entry, {}, {}, {}};
  CheckTables(archive_.Describe(entry, &asset));
  return asset;
}

std::vector<BuiltAsset> BuildReader::List(bool with_removed) const {
  std::vector<BuiltAsset> assets;
  assets.reserve(archive_.Count());
  Populate(assets.data(), archive_.Count() * sizeof(BuiltAsset));
  for (uint32_t index = 0; index < archive_.Count(); ++index) {
    Entry entry;
    CheckTables(archive_.At(index, &entry));
    assets.push_back(Describe(entry));
  }
  for (uint32_t index = 0; index < archive_.AliasCount(); ++index) {
    Alias alias;
    CheckTables(archive_.AliasAt(index, &alias));
    (alias.is_path ? assets[alias.index].second_paths : assets[alias.index].second_names)
        .push_back(alias.text);
  }
  std::erase_if(assets, [&](const Entry& entry) {
    return entry.state == Entry::State::kInBase || (entry.state == Entry::State::kRemoved && !with_removed);
  });
  if (!std::ranges::is_sorted(assets, {}, &BuiltAsset::path)) SortByPath(assets);
  return assets;
}

BuiltAsset BuildReader::Resolve(std::string_view asked) const {
  std::string text = ToNfc(asked).value_or(std::string(asked));
  std::ranges::replace(text, '\\', '/');
  while (text.starts_with("./")) text.erase(0, 2);

  Entry entry;
  Guid guid;
  Status status = ParseGuid(text, &guid) ? archive_.Find(guid, &entry) : Status::kNotFound;
  if (status == Status::kNotFound) status = archive_.Find(text, &entry);
  if (status == Status::kNotFound) status = archive_.Find(text, "", &entry);
  if (status == Status::kOk) return Describe(entry);
  if (status != Status::kNotFound && status != Status::kAmbiguous) CheckTables(status);

  const std::vector<BuiltAsset> assets = List();
  if (status == Status::kAmbiguous) {
    std::string message = fmt::format("the name '{}' is ambiguous; ask for one of these paths:", asked);
    for (const BuiltAsset& asset : assets) {
      if (HasName(asset, text))
        message += fmt::format("\n  {} ({})", Printable(asset.path), Printable(asset.type));
    }
    throw Error(message);
  }
  for (const BuiltAsset& asset : assets) {
    if (EqualFolded(asset.file, text)) return asset;
  }
  const size_t first = text.find_first_not_of(" \t\r\n");
  const size_t length = text.find_last_not_of(" \t\r\n") + 1 - first;
  if (first != std::string::npos && length != text.size()) return Resolve(text.substr(first, length));
  throw Error(fmt::format("the {} '{}' has no asset '{}'{}", archive_.IsPatch() ? "patch" : "build", folder_,
                          asked, SuggestBuiltAsset(assets, text)));
}

std::vector<Dependency> BuildReader::Dependencies(const Entry& entry) const {
  std::vector<Dependency> links;
  CheckTables(archive_.ForEachDependency(entry, [&](const Dependency& link) { links.push_back(link); }));
  return links;
}

std::vector<std::string> BuildReader::PackNames() const {
  std::vector<std::string> names;
  for (uint32_t index = 0; index < archive_.PackCount(); ++index) {
    PackInfo pack;
    CheckTables(archive_.PackAt(index, &pack));
    names.emplace_back(pack.name.text);
  }
  return names;
}

void BuildReader::Stream(const BuiltAsset& asset, const ByteSink& sink) const {
  const size_t step = std::min<uint64_t>(asset.size, std::max<size_t>(kStreamedBytes, archive_.BlockSize()));
  const auto buffer = std::make_unique_for_overwrite<char[]>(step);
  for (uint64_t offset = 0; offset < asset.size; offset += step) {
    ThrowIfInterrupted();
    const size_t count = std::min<uint64_t>(asset.size - offset, step);
    const Status status = archive_.ReadRange(asset, offset, buffer.get(), count);
    if (status != Status::kOk) {
      PackInfo pack;
      CheckTables(archive_.PackAt(asset.pack, &pack));
      throw Error(fmt::format("cannot read '{}' from {} in '{}': {}", asset.path, pack.name.text, folder_,
                              StatusName(status)));
    }
    sink({buffer.get(), count});
  }
}

}  // namespace assetc::tool
