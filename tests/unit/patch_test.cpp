// A build with its patches reads as the newest build does.
#include "pack/patch.h"

#include <assetc/asset_manager.h>

#include <deque>
#include <set>

#include "support/catch.h"
#include "support/fake_project.h"
#include "support/sample_build.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

constexpr int kPatchIds = 24;

struct Verse {
  static constexpr const char* kAssetTypeName = "Verse";
  std::string text;
};

// Few enough that paths move between assets, and that names become ambiguous and clear again.
std::string PatchPath(uint64_t number) {
  static constexpr const char* kEndings[] = {".png", ".jpg", ".png#0"};
  return "a" + std::to_string(number % 36 / 3) + kEndings[number % 3];
}

void EditAtRandom(FakeProject& project, std::mt19937_64& random) {
  std::set<std::string> taken;
  for (const auto& [id, asset] : project.assets) taken.insert({asset.path, asset.second_path});
  std::string free_path = PatchPath(random());
  while (taken.contains(free_path)) free_path = PatchPath(random());

  const int id = int(random() % kPatchIds);
  const uint64_t action = project.assets.contains(id) ? random() % 10 : 0;
  FakeAsset& asset = project.assets[id];
  if (action == 0) asset.path = free_path, asset.key_size = free_path.ends_with("#0");
  if (action == 1) asset.bytes = RandomText(random, random() % 8 == 0 ? 530'000 : random() % 500);
  if (action == 2) asset.bytes = project.assets.begin()->second.bytes;
  if (action == 3 || action == 0) asset.type = random() % 3 == 0 ? "File" : Verse::kAssetTypeName;
  if (action == 4) asset.extension = asset.extension.empty() ? ".ktx2" : "";
  if (action == 5) asset.links.emplace_back(random() % kPatchIds, random() % 2);
  if (action == 6) asset.second_path = asset.second_path.empty() && taken.size() < 12 ? free_path : "";
  if (action == 7) asset.second_name = "a" + std::to_string(random() % 12);
  if (action >= 8) project.assets.erase(id);
}

// All that a game can learn from one lookup.
std::string Answer(const Archive& archive, Status status, const Entry& entry) {
  if (status != Status::kOk) return StatusName(status);
  std::string bytes(entry.size, '\0');
  Description text;
  std::string links;
  const auto add_link = [&](const Dependency& link) {
    links += std::to_string(link.guid.bytes[0]) + "/" + std::to_string(link.flags) + " ";
  };
  if (archive.Read(entry, bytes.data(), bytes.size()) != Status::kOk ||
      archive.Describe(entry, &text) != Status::kOk ||
      archive.ForEachDependency(entry, add_link) != Status::kOk) {
    FAIL("an asset that was found cannot be read");
  }
  std::string answer = std::to_string(entry.guid.bytes[0]);
  for (const std::string_view part : {text.path, text.name, text.file, text.type})
    answer.append(" ").append(part);
  return answer + " " + links + tool::HashBytes(bytes).Hex();
}

std::vector<std::string> AllAnswers(const Archive& archive) {
  std::vector<std::string> answers;
  Entry entry;
  const auto add = [&](Status status) { answers.push_back(Answer(archive, status, entry)); };
  for (int id = 0; id < kPatchIds; ++id) add(archive.Find(FakeGuid(id), &entry));
  for (uint64_t number = 0; number < 36; ++number) add(archive.Find(PatchPath(number), &entry));
  for (int number = 0; number < 24; ++number) {
    const std::string name = "a" + std::to_string(number / 2) + (number % 2 == 0 ? "" : "#0");
    for (const char* type : {"", "File", Verse::kAssetTypeName}) add(archive.Find(name, type, &entry));
  }
  return answers;
}

std::vector<std::string> AllLoads(AssetManager& manager) {
  std::vector<std::string> loads;
  for (uint64_t number = 0; number < 36; ++number) {
    const Verse* verse = manager.Load<Verse>(PatchPath(number).c_str());
    loads.push_back(verse != nullptr ? tool::HashBytes(verse->text).Hex() : StatusName(manager.LastStatus()));
  }
  return loads;
}

TEST_CASE("an old build with a chain of patches reads the same as the new build") {
  const int seed = GENERATE(1, 2, 3, 4);
  const Sandbox box;
  FakeProject project;
  std::mt19937_64 random(static_cast<uint64_t>(seed));
  tool::ThreadPool pool(2);
  for (int i = 0; i < 80; ++i) EditAtRandom(project, random);
  project.Write(box.Path("build0"));
  std::deque<Archive> layers(1);
  REQUIRE(layers[0].Open(box.Path("build0").c_str()) == Status::kOk);
  AssetManager::RegisterLoader(Verse::kAssetTypeName, nullptr, nullptr, [](const uint8_t* data, size_t size) {
    return new Verse{{data, data + size}};
  });
  AssetManager::SetLogHook(nullptr);
  AssetManager game;
  REQUIRE(game.LoadAssetRoot(box.Path("build0").c_str()));

  for (int version = 1; version <= 20; ++version) {
    CAPTURE(seed, version);
    const uint64_t edits = random() % 10;
    for (uint64_t i = 0; i < edits; ++i) EditAtRandom(project, random);
    if (version % 7 == 0) project.settings.codec = Codec(random() % 3);
    const std::string build = box.Path("build" + std::to_string(version));
    const std::string patch = box.Path("patch" + std::to_string(version));
    project.Write(build);
    const tool::OpenedBuild before(box.Path("build" + std::to_string(version - 1)));
    tool::OpenedBuild after(build);
    tool::WritePatch(before, after, tool::DiffBuilds(before, after), patch, nullptr, pool);

    const Archive& base = layers.back();
    Archive& patched = layers.emplace_back();
    REQUIRE(patched.Open(patch.c_str()) == Status::kOk);
    if (layers[0].BuildId() != base.BuildId()) CHECK(patched.ApplyTo(layers[0]) == Status::kWrongBase);
    REQUIRE(patched.ApplyTo(base) == Status::kOk);
    Archive whole;
    REQUIRE(whole.Open(build.c_str()) == Status::kOk);
    REQUIRE(AllAnswers(patched) == AllAnswers(whole));
    AssetManager reinstalled;
    REQUIRE(reinstalled.LoadAssetRoot(build.c_str()));
    REQUIRE(game.LoadAssetRoot(patch.c_str()));
    REQUIRE(AllLoads(game) == AllLoads(reinstalled));
    if (edits == 0) CHECK(patched.Count() == 0);
  }
}

// The sample as build0, and then build1 and build2 with the patches that lead to them.
struct PatchedSample {
  PatchedSample() {
    FillSample(project, {Codec::kLz4, true});
    project.Write(box.Path("build0"));
    project.assets.erase(kRockJpg);
    project.assets[kSword].bytes = "a sharper sword";
    project.assets[kRockPng].second_path = "";
    Release(1);
    project.assets[kEmpty].bytes = "no longer";
    Release(2);
  }

  void Release(int version) {
    const std::string number = std::to_string(version);
    project.Write(box.Path("build" + number));
    const tool::OpenedBuild before(box.Path("build" + std::to_string(version - 1)));
    tool::OpenedBuild after(box.Path("build" + number));
    tool::ThreadPool pool(1);
    tool::WritePatch(before, after, tool::DiffBuilds(before, after), box.Path("patch" + number), {}, pool);
  }

  void Open(Archive& archive, const char* name) const {
    REQUIRE(archive.Open(box.Path(name).c_str()) == Status::kOk);
  }

  Sandbox box;
  FakeProject project;
};

TEST_CASE_METHOD(PatchedSample, "a patch does not search a base that is incomplete, closed or replaced") {
  Archive base;
  Archive first;
  Archive second;
  Open(base, "build0");
  Open(first, "patch1");
  Open(second, "patch2");
  CHECK(second.ApplyTo(first) == Status::kWrongBase);
  REQUIRE(first.ApplyTo(base) == Status::kOk);
  REQUIRE(second.ApplyTo(first) == Status::kOk);
  REQUIRE(BytesIn(second, "noise.bin") == project.assets[kNoise].bytes);

  const int change = GENERATE(0, 1, 2);
  if (change == 0) base.Close();
  if (change == 1) Open(base, "build1");
  if (change == 2) Open(first, "patch1");
  Entry entry;
  CHECK(second.Find("noise.bin", &entry) == Status::kWrongBase);
  CHECK(second.Find("noise", "", &entry) == Status::kWrongBase);
  CHECK(second.Find(FakeGuid(kNoise), &entry) == Status::kWrongBase);
}

TEST_CASE_METHOD(PatchedSample,
                 "a zeroed or erased stretch of a table never uncovers what a patch replaced") {
  Archive whole;
  Open(whole, "build1");
  const std::vector<std::string> expected = SampleReports(whole);
  HeldBuild builds[] = {HeldBuild(box.Path("build0")), HeldBuild(box.Path("patch1"))};
  std::vector<char>& table = builds[GENERATE(0, 1)].files[format::kTableFile];
  const std::vector<char> intact = table;
  const char fill = GENERATE('\0', '\xff');
  std::mt19937_64 random(5);
  int faults = 0;
  for (size_t at = format::kBodyAt; at < table.size(); at += 4) {
    std::fill_n(&table[at], std::min<size_t>(size_t{4} << random() % 5, table.size() - at), fill);
    const auto way = random() % 2 == 0 ? HeldBuild::Way::kMemory : HeldBuild::Way::kCallback;
    Archive base;
    Archive patch;
    REQUIRE((builds[0].Open(base, way) == Status::kOk && builds[1].Open(patch, way) == Status::kOk &&
             patch.ApplyTo(base) == Status::kOk));
    const std::vector<std::string> reports = SampleReports(patch);
    for (size_t i = 0; i < reports.size(); ++i) {
      if (reports[i] == expected[i]) continue;
      ++faults;
      if (reports[i] != "corrupt" && reports[i] != "I/O error")
        FAIL("at " << at << ": " << reports[i] << " in place of " << expected[i]);
    }
    table = intact;
  }
  CHECK(faults > 0);
}

}  // namespace
}  // namespace assetc::test
