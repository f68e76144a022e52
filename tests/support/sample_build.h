// A small build that uses every part of the format, and ways to open one and ask it everything.
#pragma once

#include <cstring>

#include "pack/block_encoder.h"
#include "pack/build_reader.h"
#include "support/fake_project.h"
#include "support/sandbox.h"

namespace assetc::test {

enum SampleId { kSword = 1, kRockPng, kRockJpg, kRockOgg, kFrame, kEmpty, kTwin, kLong, kNoise, kFirstNote };

inline void FillSample(FakeProject& project, tool::PackSettings settings) {
  std::mt19937_64 random(7);
  const size_t block = tool::BlockSizeOf(settings);
  project.settings = settings;
  auto& assets = project.assets;
  assets[kSword] = {"Data/Sword.asset", RandomText(random, 300), "Weapon"};
  assets[kSword].links = {{kRockPng, 0}, {kFrame, 0x8000000000000001}};
  assets[kSword].second_name = "Excalibur";
  assets[kRockPng] = {"Textures/rock.png", RandomBytes(random, 100), "Texture", ".ktx2"};
  assets[kRockPng].second_path = "Old/stone.png";
  assets[kRockJpg] = {"Textures/rock.jpg", RandomBytes(random, 50), "Texture"};
  assets[kRockOgg] = {"Textures/rock.ogg", RandomBytes(random, 7), "Sound"};
  assets[kFrame] = {"H\xc3\xa9ro.png#3", "frame", "Sprite", "", 1};
  assets[kFrame].links = {{kSword, 0}};
  assets[kEmpty] = {"empty", ""};
  assets[kTwin] = {"Data/twin.asset", assets[kSword].bytes, "Weapon"};
  // Two compressed blocks, and a last one that is stored as it is.
  assets[kLong] = {"Long/a path that is longer than a piece of a table/story.txt", ""};
  for (const std::string page = RandomText(random, 333); assets[kLong].bytes.size() < block * 2;)
    assets[kLong].bytes += page;
  assets[kLong].bytes.resize(block * 2);
  assets[kLong].bytes += RandomBytes(random, 40);
  assets[kNoise] = {"noise.bin", RandomBytes(random, 4200)};
  // Enough text for zstd to get a dictionary.
  const std::string common = RandomBytes(random, 200);
  for (int note = 0; note < 18; ++note) {
    assets[kFirstNote + note] = {"n/" + std::to_string(note),
                                 common + RandomText(random, 40) + std::string(900, '.')};
  }
}

// A build's files in memory, each in an allocation of its exact size, so that ASan sees a read past the end.
class HeldBuild {
 public:
  enum class Way { kFolder, kMemory, kCallback };

  explicit HeldBuild(const std::string& folder) : folder_(folder) {
    std::vector<std::string> names = tool::BuildReader(folder).PackNames();
    names.insert(names.end(), {format::kIndexFile, format::kTableFile});
    for (const std::string& name : names) {
      const std::string bytes = tool::ReadFile(folder + "/" + name);
      files[name].assign(bytes.begin(), bytes.end());
    }
  }

  const std::vector<MemoryFile>& List() {
    list_.clear();
    for (const auto& [name, bytes] : files) list_.push_back({name.c_str(), bytes.data(), bytes.size()});
    return list_;
  }

  Status Open(Archive& archive, Way way, FileName* culprit = nullptr) {
    List();
    if (way == Way::kFolder) return archive.Open(folder_.c_str(), culprit);
    return way == Way::kMemory ? archive.Open(list_.data(), list_.size(), culprit)
                               : archive.Open(Read, &list_, culprit);
  }

  std::map<std::string, std::vector<char>> files;

 private:
  static bool Read(void* list, const char* name, uint64_t offset, void* buffer, size_t size) {
    for (const MemoryFile& file : *static_cast<std::vector<MemoryFile>*>(list)) {
      if (std::strcmp(file.name, name) != 0) continue;
      if (offset > file.size || size > file.size - offset) return false;
      std::memcpy(buffer, static_cast<const char*>(file.data) + offset, size);
      return true;
    }
    return false;
  }

  std::string folder_;
  std::vector<MemoryFile> list_;
};

// One line with all that can be learnt of an asset, or else the status of the first call that fails.
inline std::string Report(const Archive& archive, Status status, const Entry& entry) {
  char buffer[200];
  Description text;
  std::string links;
  const auto add_link = [&](const Dependency& link) {
    links += " " + tool::GuidText(link.guid) + "/" + std::to_string(link.flags);
  };
  if (status == Status::kOk) status = archive.Describe(entry, &text, buffer, sizeof buffer);
  if (status == Status::kOk) status = archive.ForEachDependency(entry, add_link);
  if (status != Status::kOk) return StatusName(status);
  const auto bytes = std::make_unique_for_overwrite<char[]>(entry.size);
  status = archive.Read(entry, bytes.get(), entry.size);
  if (status != Status::kOk) return StatusName(status);
  std::string line = tool::GuidText(entry.guid);
  for (const std::string_view part : {text.path, text.name, text.file, text.type})
    line.append("|").append(part);
  return line + "|" + std::to_string(entry.size) + "|" + tool::HashBytes({bytes.get(), entry.size}).Hex() +
         links;
}

// The reports for lookups of each kind in the sample, including those that must fail.
inline std::vector<std::string> SampleReports(const Archive& archive) {
  std::vector<std::string> reports;
  Entry entry;
  for (const char* path :
       {"Data/Sword.asset", "old\\STONE.png", "Textures/rock.jpg", "empty", "noise.bin", "absent"}) {
    reports.push_back(Report(archive, archive.Find(path, &entry), entry));
  }
  const std::pair<const char*, const char*> names[] = {
      {"Excalibur", "Weapon"},   {"Textures/rock", "Texture"}, {"Textures/rock", "Sound"},
      {"Textures/rock", "Mesh"}, {"H\xc3\xa9ro#3", ""},        {"n/17", "File"}};
  for (const auto& [name, type] : names)
    reports.push_back(Report(archive, archive.Find(name, type, &entry), entry));
  for (const int id : {int{kTwin}, int{kLong}, int{kFirstNote}, 99}) {
    reports.push_back(Report(archive, archive.Find(FakeGuid(id), &entry), entry));
  }
  return reports;
}

}  // namespace assetc::test
