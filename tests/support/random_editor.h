// Makes seeded edits to a small project, of every kind that a person makes, for tests of staleness.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "support/sandbox.h"

namespace assetc::test {

// The project is the folder "game" of the sandbox. Names come from small sets, so that edits often meet.
class RandomEditor {
 public:
  RandomEditor(const Sandbox& box, unsigned seed) : box_(box), random_(seed) {
    box_.Write("game/assets/keep.txt", "kept");
    box_.Write("game/common/keep.txt", "shadowed");
    Save("assetc.toml", Config());
    for (int i = 0; i < 24; ++i) Add();
  }

  // Says what it did.
  std::string Edit() {
    history_.push_back(files_);
    const std::string path = Existing();
    switch (Below(12)) {
      case 0:
        return "add " + Add();
      case 1:
        Erase(path);
        return "delete " + path;
      case 2:
        return "rename " + path + " to " + Rename(path);
      case 3:
        return "sidecar " + Sidecar(Root() + (Below(2) == 0 ? DataName() : BlobName()));
      case 4:
        Save("assetc.toml", Config());
        return "config";
      case 5:
        Revert(history_[Below(history_.size())]);
        return "revert";
      case 6:
        Save(path, ContentFor(path));
        return "rewrite " + path;
      default:
        Tweak(path);
        return "tweak " + path;
    }
  }

  // Goes back to how it was before the last edit.
  void Undo() { Revert(history_.back()); }

 private:
  using Files = std::map<std::string, std::string>;

  size_t Below(size_t limit) { return random_() % limit; }
  std::string Digit(size_t limit = 10) { return std::to_string(Below(limit)); }
  std::string Root() { return Below(3) == 0 ? "common/" : "assets/"; }
  std::string DataName() { return "data/d" + Digit(6) + ".json"; }
  std::string BlobName() { return "art/set" + Digit(2) + "/b" + Digit(3) + ".bin"; }
  static std::string GuidNumber(size_t number) {
    return "00000000-0000-0000-0000-00000000000" + std::to_string(number);
  }

  std::string Existing() {
    std::string path;
    while (path.empty() || path == "assetc.toml") {
      if (files_.size() < 8) Add();
      path = std::next(files_.begin(), static_cast<long>(Below(files_.size())))->first;
    }
    return path;
  }

  // Mostly one that exists, so that most builds succeed.
  std::string Target() {
    const std::string path = Existing();
    return Below(40) == 0                                                             ? BlobName()
           : path.ends_with(".assetinfo") || path.find("/base/") != std::string::npos ? "keep.txt"
                                                                                      : path.substr(7);
  }

  std::string ContentFor(const std::string& path) {
    const std::string mark = "v" + Digit();
    if (path.ends_with(".assetinfo")) {
      const std::string settings = Below(3) == 0 ? R"(, "settings": {"type": "Special"})" : "";
      return R"({"guid": ")" + GuidNumber(Below(10)) + "\"" + settings + "}";
    }
    if (path.find("/base/") != std::string::npos) return R"({"inherited": ")" + mark + R"("})";
    if (path.ends_with(".json")) {
      std::string json = R"({"mark": ")" + mark + R"(", "id": ")" + GuidNumber(Below(10)) + "\"";
      if (Below(3) == 0) json += R"(, "uses": {"$asset": ")" + Target() + "\"}";
      if (Below(3) == 0) json += R"(, "$extends": "base/b0.json")";
      if (Below(4) == 0) json += R"(, "$platforms": {"tiny": {"mark": "small"}})";
      if (Below(8) == 0) json += R"(, "twice": 1, "twice": 2)";
      return json + (Below(40) == 0 ? ",}" : "}");
    }
    if (path.ends_with(".asset")) {
      return "<AssetDefinition><Name>n" + Digit() + "</Name><Description>" + mark +
             "</Description><Type>Other</Type><Files><AssetFile><TargetFile>" + Target() +
             "</TargetFile><FileType>Other</FileType></AssetFile></Files></AssetDefinition>";
    }
    if (path.ends_with(".material")) {
      return "// " + mark + "\nmaterial m" + Digit(3) + " { technique { pass { texture_unit { texture b" +
             Digit(3) + ".bin\n} } } }\n";
    }
    return mark + std::string(Below(10) == 0 ? 300'000 : Below(3), 'x');
  }

  std::string Config() {
    std::string toml =
        Below(2) == 0 ? "sources = ['assets', 'common']\n" : "sources = ['common', 'assets']\n";
    if (Below(3) == 0) toml += "ignore = ['base/**']\n";
    if (Below(3) == 0) toml += "roots = ['data/*.json', 'keep.txt']\n";
    if (Below(3) == 0) toml += "[platforms.generic]\ncompression = 'lz4'\n";
    toml += Below(2) == 0 ? "[platforms.pocket]\ntags = ['tiny']\n" : "[platforms.pocket]\n";
    if (Below(3) == 0) toml += "[[rules]]\nmatch = 'art/set0/**'\ntype = 'Sprite'\n";
    if (Below(4) == 0)
      toml += "[[rules]]\nmatch = 'data/d1.json'\nbuilder = 'copy'\nplatforms = ['pocket']\n";
    if (Below(3) == 0) toml += "[[packs]]\nname = 'level'\nroots = ['keep.txt']\n";
    return toml;
  }

  std::string Add() {
    const std::string names[] = {DataName(),
                                 DataName(),
                                 BlobName(),
                                 BlobName(),
                                 "defs/a" + Digit(3) + ".asset",
                                 "m" + Digit(2) + ".material",
                                 "base/b0.json"};
    // The first files may refer only to what is there by then.
    std::string path = Root() + names[files_.size() < 8 ? 2 + Below(2) : Below(std::size(names))];
    if (files_.size() == 1) path = "common/base/b0.json";
    Save(path, ContentFor(path));
    return path;
  }

  std::string Sidecar(const std::string& owner) {
    Save(owner + ".assetinfo", ContentFor(owner + ".assetinfo"));
    return owner;
  }

  std::string Rename(const std::string& path) {
    std::string to =
        Below(2) == 0 ? (path.starts_with("assets/") ? "common/" : "assets/") + path.substr(7) : path;
    if (to == path) to[to.rfind('/') + 1] ^= 0x20;  // Only the letter case.
    box_.Write("game/" + to, "");
    std::rename(box_.Path("game/" + path).c_str(), box_.Path("game/" + to).c_str());
    files_[to] = files_[path];
    files_.erase(path);
    return to;
  }

  // Keeps the size, the inode and the mtime.
  void Tweak(const std::string& path) {
    std::string bytes = files_[path];
    for (size_t at = 0; at + 1 < bytes.size(); ++at) {
      if (bytes[at] == 'v' && std::isdigit(bytes[at + 1]) != 0)
        bytes[at + 1] = bytes[at + 1] == '9' ? '0' : static_cast<char>(bytes[at + 1] + 1);
    }
    struct stat before {};
    stat(box_.Path("game/" + path).c_str(), &before);
    box_.Write("game/" + path, files_[path] = bytes);
    const timespec times[] = {before.st_atim, before.st_mtim};
    utimensat(AT_FDCWD, box_.Path("game/" + path).c_str(), times, 0);
  }

  // In place or, as many editors do, by renaming a new file over the old.
  void Save(const std::string& path, const std::string& bytes) {
    files_[path] = bytes;
    if (Below(2) == 0) return box_.Write("game/" + path, bytes);
    box_.Write("game/" + path + ".tmp", bytes);
    std::rename(box_.Path("game/" + path + ".tmp").c_str(), box_.Path("game/" + path).c_str());
  }

  void Erase(const std::string& path) {
    box_.Remove("game/" + path);
    files_.erase(path);
    std::remove(box_.Path("game/" + path.substr(0, path.rfind('/'))).c_str());  // If it is empty now.
  }

  void Revert(const Files& wanted) {
    for (const auto& [path, bytes] : Files(files_)) {
      if (!wanted.contains(path)) Erase(path);
    }
    for (const auto& [path, bytes] : wanted) {
      if (!files_.contains(path) || files_[path] != bytes) Save(path, bytes);
    }
  }

  const Sandbox& box_;
  std::mt19937 random_;
  Files files_;
  std::vector<Files> history_;
};

}  // namespace assetc::test
