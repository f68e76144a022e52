// What the pack stage stores, and how little of it a change rewrites.
#include <lz4.h>
#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <set>
#include <thread>

#include "base/error.h"
#include "pack/block_encoder.h"
#include "pack/pack_name.h"
#include "pack/plan.h"
#include "support/catch.h"
#include "support/fake_project.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

// Small and large, compressible and not, empty, repeated, and on both sides of a block's end.
void AddEveryKindOfAsset(FakeProject& project) {
  std::mt19937_64 random(1);
  for (int id = 0; id < 300; ++id) {
    project.assets[id] = {"text/" + std::to_string(id) + ".txt", RandomText(random, 100 + random() % 900)};
  }
  int id = 1000;
  for (const size_t size : {0, 1, 4095, 4096, 4097, 524287, 524288, 524289, 1048576, 2'600'000}) {
    project.assets[id++] = {"noise/" + std::to_string(size) + ".bin", RandomBytes(random, size)};
    project.assets[id++] = {"prose/" + std::to_string(size) + ".bin", RandomText(random, size)};
  }
  for (const size_t size : {16384, 16385})
    project.assets[id++] = {"text/" + std::to_string(size) + ".txt", RandomText(random, size)};
  project.assets[id++] = {"half.bin", RandomBytes(random, 600'000) + RandomText(random, 600'000)};
  project.assets[id++] = {"twin.txt", project.assets[7].bytes};
}

Entry EntryFor(const Archive& archive, std::string_view path) {
  Entry entry;
  REQUIRE(archive.Find(path, &entry) == Status::kOk);
  return entry;
}

PackInfo PackFor(const Archive& archive, std::string_view path) {
  PackInfo pack;
  REQUIRE(archive.PackAt(EntryFor(archive, path).pack, &pack) == Status::kOk);
  return pack;
}

TEST_CASE("every asset reads back, and the bytes are the same for any number of threads") {
  const Sandbox box;
  FakeProject project;
  project.settings = GENERATE(tool::PackSettings{Codec::kZstd}, tool::PackSettings{Codec::kLz4},
                              tool::PackSettings{Codec::kNone}, tool::PackSettings{Codec::kLz4, true},
                              tool::PackSettings{Codec::kZstd, true});
  AddEveryKindOfAsset(project);
  const tool::PackSummary summary = project.Write(box.Path("one"), {}, 1);
  project.Write(box.Path("five"), {}, 5);
  CHECK((box.Tree("one") == box.Tree("five")));

  Archive archive;
  REQUIRE(archive.Open(box.Path("one").c_str()) == Status::kOk);
  for (const auto& [id, asset] : project.assets) {
    CAPTURE(asset.path);
    REQUIRE((BytesIn(archive, asset.path) == asset.bytes));
  }
  uint64_t bytes = 0;
  for (const auto& [name, file] : box.Tree("one")) bytes += file.size();
  CHECK(summary.bytes == bytes);
  CHECK(EntryFor(archive, "twin.txt").offset == EntryFor(archive, "text/7.txt").offset);
  for (const char* path : {"noise/4095.bin", "noise/2600000.bin"}) {
    const void* view = nullptr;
    CHECK(archive.View(EntryFor(archive, path), &view) == Status::kOk);
    CHECK(reinterpret_cast<uintptr_t>(view) % 16 == 0);
  }
  if (project.settings.codec != Codec::kNone) CHECK(EntryFor(archive, "half.bin").stored < 900'000);
}

TEST_CASE("a pack holds its assets in the manifest's order, and takes no more disk than it needs") {
  const Sandbox box;
  FakeProject project;
  std::mt19937_64 random(5);
  for (int id = 0; id < 50; ++id)
    project.assets[id] = {std::to_string(id), RandomText(random, 60'000 + 200 * size_t(id))};
  project.Write(box.Path("out"));
  Archive archive;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);
  REQUIRE(archive.PackCount() == 1);
  for (int id = 1; id < 50; ++id) {
    CHECK(EntryFor(archive, std::to_string(id)).offset > EntryFor(archive, std::to_string(id - 1)).offset);
    CHECK((BytesIn(archive, std::to_string(id)) == project.assets[id].bytes));
  }
  struct stat status {};
  REQUIRE(stat((box.Path("out/") + PackFor(archive, "0").name.text).c_str(), &status) == 0);
  CHECK(status.st_blocks * 512 < status.st_size * 2);
}

TEST_CASE(
    "a size or extension at the edge of its short field reads back, and a longer extension is refused") {
  const Sandbox box;
  FakeProject project;
  std::mt19937_64 random(6);
  project.assets[1] = {"short." + std::string(254, 'e'), RandomBytes(random, 65'535)};
  project.assets[2] = {"wide", RandomBytes(random, 65'536)};
  project.Write(box.Path("out"));
  Archive archive;
  Entry entry;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);
  for (const auto& [id, asset] : project.assets) CHECK((BytesIn(archive, asset.path) == asset.bytes));
  CHECK(archive.Find("short", "", &entry) == Status::kOk);
  project.assets[1].path += 'e';
  CHECK_THROWS(project.Write(box.Path("out")));
}

TEST_CASE("the codecs' own libraries decode the stored bytes") {
  const Sandbox box;
  FakeProject project;
  project.settings.codec = GENERATE(Codec::kZstd, Codec::kLz4);
  AddEveryKindOfAsset(project);
  project.Write(box.Path("out"));
  Archive archive;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);
  const FakeAsset& asset = project.assets[3];
  const Entry entry = EntryFor(archive, asset.path);
  const PackInfo info = PackFor(archive, asset.path);
  const std::string pack = box.Read(std::string("out/") + info.name.text);

  std::string decoded(entry.size, '\0');
  if (project.settings.codec == Codec::kZstd) {
    REQUIRE(info.dictionary_size > 0);
    ZSTD_DCtx* context = ZSTD_createDCtx();
    ZSTD_decompress_usingDict(context, decoded.data(), decoded.size(), &pack[entry.offset], entry.stored,
                              &pack[sizeof(format::PackHeader)], info.dictionary_size);
    ZSTD_freeDCtx(context);
  } else {
    LZ4_decompress_safe(&pack[entry.offset], decoded.data(), int(entry.stored), int(entry.size));
  }
  CHECK(decoded == asset.bytes);
}

TEST_CASE("only an asset of up to 16 KiB needs its pack's dictionary") {
  const Sandbox box;
  FakeProject project;
  AddEveryKindOfAsset(project);
  project.Write(box.Path("out"));
  Archive archive;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);
  const auto decodes_alone = [&](const std::string& path) {
    const Entry entry = EntryFor(archive, path);
    const PackInfo info = PackFor(archive, path);
    REQUIRE(info.dictionary_size > 0);
    const std::string pack = box.Read(std::string("out/") + info.name.text);
    std::string decoded(entry.size, '\0');
    return ZSTD_decompress(decoded.data(), decoded.size(), &pack[entry.offset], entry.stored) == entry.size &&
           tool::HashBytes(decoded).low == entry.content;
  };
  CHECK_FALSE(decodes_alone("text/16384.txt"));
  CHECK(decodes_alone("text/16385.txt"));
}

TEST_CASE("a block's stored bytes depend neither on its address nor on what its thread encoded before") {
  const tool::PackSettings settings =
      GENERATE(tool::PackSettings{Codec::kZstd}, tool::PackSettings{Codec::kLz4},
               tool::PackSettings{Codec::kLz4, true});
  std::mt19937_64 random(8);
  const tool::BlockEncoder encoder(settings, RandomText(random, 8000));
  const auto encode = [&](const std::string& bytes, size_t shift, bool whole_asset) {
    std::string buffer = std::string(shift, '.') + bytes;
    return buffer.substr(shift, encoder.Encode(std::span(buffer).subspan(shift), whole_asset));
  };
  for (size_t step = 0; step < 100; ++step) {
    const size_t size =
        std::min<size_t>(1 + random() % (size_t{2} << step % 19), tool::BlockSizeOf(settings));
    std::string bytes;
    while (bytes.size() < size) bytes += RandomText(random, random() % 300) + std::string(random() % 40, '0');
    bytes.resize(size);
    const bool whole_asset = random() % 3 != 0;
    std::string fresh;
    std::thread([&] { fresh = encode(bytes, 0, whole_asset); }).join();
    CAPTURE(step, size);
    REQUIRE((encode(bytes, step, whole_asset) == fresh));
  }
}

TEST_CASE("noise gets no dictionary, but noise that repeats or leaves a bit unused is compressed") {
  const Sandbox box;
  FakeProject project;
  std::mt19937_64 random(2);
  for (int id = 0; id < 200; ++id)
    project.assets[id] = {std::to_string(id) + ".bin", RandomBytes(random, 2000)};
  const std::string tile = RandomBytes(random, 10'007);
  project.assets[200] = {"tiled.bin", tile + tile + tile + tile + tile + tile};
  project.assets[201] = {"seven-bit.bin", tile};
  for (char& c : project.assets[201].bytes) c &= 0x7f;
  project.Write(box.Path("out"));
  Archive archive;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);
  CHECK(PackFor(archive, "0.bin").dictionary_size == 0);
  CHECK(EntryFor(archive, "tiled.bin").stored < 11'000);
  CHECK(EntryFor(archive, "seven-bit.bin").stored < 9'000);
}

TEST_CASE("the table has each asset's name, file, type, second names and dependencies") {
  const Sandbox box;
  FakeProject project;
  project.assets[1] = {"v1.2/hero.png", "a",   "Texture", ".ktx2", 0, 0, {{2, 0}, {3, 1ULL << 63}},
                       "old/hero.png",  "Hero"};
  project.assets[2] = {"v1.2/hero.png#1.5", "b", "Sprite", "", 3};
  project.assets[3] = {"v1.2/README", "c"};
  project.Write(box.Path("out"));
  Archive archive;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);

  const auto guid_of = [&](std::string_view name, std::string_view type) {
    Entry entry;
    archive.Find(name, type, &entry);
    return entry.guid;
  };
  CHECK(guid_of("v1.2/hero", "Texture") == FakeGuid(1));
  CHECK(guid_of("Hero", "Texture") == FakeGuid(1));
  CHECK(guid_of("v1.2/hero#1.5", "Sprite") == FakeGuid(2));
  CHECK(guid_of("v1.2/README", "File") == FakeGuid(3));
  const Entry hero = EntryFor(archive, "old/hero.png");
  Description description;
  REQUIRE(archive.Describe(hero, &description) == Status::kOk);
  CHECK(std::string(description.file) == "v1.2/hero.png.ktx2");
  std::vector<std::pair<Guid, uint64_t>> links;
  archive.ForEachDependency(hero, [&](const Dependency& link) { links.emplace_back(link.guid, link.flags); });
  CHECK((links == decltype(links){{FakeGuid(2), 0}, {FakeGuid(3), 1ULL << 63}}));
}

TEST_CASE("a type too long for the table is refused with the limit") {
  const Sandbox box;
  FakeProject project;
  project.assets[1] = {"a.json", "a", std::string(70'000, 't')};
  CHECK_THROWS_WITH(project.Write(box.Path("out")),
                    "a.json: the length of the type is 70000, and the limit is 65535");
  CHECK(box.Tree("").empty());
}

TEST_CASE("groups get packs of their own with safe names, and bytes that they share go to the main pack") {
  const Sandbox box;
  FakeProject project;
  project.groups = {"", "../Forêt: 1", "forest", "FOREST"};
  for (uint32_t group = 0; group < 4; ++group) {
    project.assets[int(group)] = {
        .path = std::to_string(group), .bytes = std::to_string(group), .group = group};
  }
  project.assets[4] = {.path = "shared-a", .bytes = "shared", .group = 2};
  project.assets[5] = {.path = "shared-b", .bytes = "shared", .group = 3};
  CHECK(project.Write(box.Path("out")).packs == 4);
  Archive archive;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);
  CHECK(std::string(PackFor(archive, "1").name.text).starts_with("for-t-1-"));
  CHECK(std::string(PackFor(archive, "3").name.text).starts_with("forest-"));
  CHECK(EntryFor(archive, "shared-a").pack == EntryFor(archive, "0").pack);
  CHECK(EntryFor(archive, "shared-b").pack == EntryFor(archive, "0").pack);
}

// Planning reads no bytes, so this can work on gigabytes.
TEST_CASE("one edit, addition or removal changes one pack, or two on a split or with shared bytes") {
  std::mt19937_64 random(3);
  tool::ThreadPool pool(1);
  tool::Manifest manifest;
  manifest.groups = {"", "level"};
  int next_id = 0;
  const auto set_content = [&](tool::Manifest::Asset& asset) {
    asset.content = {random(), random()};
    asset.size = random() % 200 == 0 ? 9 << 20 : random() % (random() % 4 == 0 ? 1 << 20 : 40'000);
  };
  const auto add = [&] {
    static constexpr const char* kPaths[] = {"a.png",  "a.png", "a.PNG", "a.ogg",
                                             "a.json", "a.lua", "a.txt", "a"};
    tool::Manifest::Asset& asset = manifest.assets.emplace_back();
    asset.guid = FakeGuid(next_id++);
    asset.path = kPaths[random() % (1 + random() % 8)];
    asset.group = random() % 8 == 0;
    set_content(asset);
  };
  const auto packs_now = [&] {
    std::map<std::string, tool::Hash> packs;
    const tool::PackPlan plan = tool::PlanPacks(manifest, pool);
    for (const tool::PlannedPack& pack : plan.packs) {
      tool::KeyHasher hasher;
      uint64_t bytes = 0;
      for (const tool::Member& member : plan.Members(pack)) {
        hasher.Add(member.key).Add(manifest.assets[member.asset].content);
        bytes += manifest.assets[member.asset].size;
      }
      if (bytes > 64 << 20 || !packs.emplace(pack.name, hasher.Finish()).second) FAIL(pack.name);
    }
    return packs;
  };

  while (manifest.assets.size() < 400) add();
  auto before = packs_now();
  int splits = 0;
  for (int step = 0; step < 1500; ++step) {
    const size_t chosen = random() % manifest.assets.size();
    const tool::Manifest::Asset was = manifest.assets[chosen];
    bool shared = std::ranges::count(manifest.assets, was.content, &tool::Manifest::Asset::content) > 1;
    const uint64_t action = random() % 8;
    if (action == 0) manifest.assets.erase(manifest.assets.begin() + long(chosen));
    if (action == 1) set_content(manifest.assets[chosen]);
    if (action >= 2) add(), shared = action == 2;
    if (action == 2) manifest.assets.back().content = was.content, manifest.assets.back().size = was.size;

    auto after = packs_now();
    std::set<std::string> changed;
    for (const auto& [name, hash] : after) {
      if (!before.contains(name) || before[name] != hash) changed.insert(name);
    }
    CAPTURE(step, action, changed);
    const bool split = after.size() != before.size();
    REQUIRE(changed.size() <= 1U + split + shared);
    splits += split && changed.size() == 2;
    before = std::move(after);
  }
  CHECK(splits >= 5);
}

TEST_CASE("after each random edit the folder equals a clean build") {
  const Sandbox box;
  FakeProject project;
  std::mt19937_64 random(4);
  const auto make = [&](int id) {
    const size_t size = random() % 30 == 0 ? 530'000 : random() % 1500;
    project.assets[id] = {.path = std::to_string(id) + ".txt",
                          .bytes = random() % 9 == 0 ? RandomBytes(random, size) : RandomText(random, size),
                          .group = uint32_t(id % 7 == 0)};
  };
  project.groups = {"", "level"};
  for (int id = 0; id < 150; ++id) make(id);
  std::vector<tool::OutputFile> files;
  for (int step = 0; step < 80; ++step) {
    const int id = int(random() % 170);
    const uint64_t action = random() % 12;
    if (action < 6) make(id);
    if (action == 6 || action == 7) project.assets.erase(id);
    if (action == 8) make(id), project.assets[id].bytes = project.assets.begin()->second.bytes;
    if (action == 9) project.assets.begin()->second.type += "x";
    if (action == 10 && step > 60) project.settings.codec = Codec(random() % 3);
    if (action == 11) files.clear();
    project.seal_file = step % 16 == 15 ? "" : box.Path("seal");
    files = project.Write(box.Path("out"), files).files;
    box.Remove("clean");
    project.seal_file.clear();
    project.Write(box.Path("clean"));
    CAPTURE(step, action);
    REQUIRE((box.Tree("out") == box.Tree("clean")));
  }
}

TEST_CASE("rewriting a pack reads only the edited asset and the dictionary's samples") {
  const Sandbox box;
  FakeProject project;
  std::mt19937_64 random(5);
  for (int id = 0; id < 3000; ++id)
    project.assets[id] = {std::to_string(id) + ".txt", RandomText(random, 1000)};
  project.seal_file = box.Path("seal");
  const auto files = project.Write(box.Path("out")).files;
  project.assets[42].bytes += "!";
  CHECK(project.Write(box.Path("out"), files).packs_written == 1);
  CHECK(project.reads > 1);
  CHECK(project.reads < 300);
}

// Hidden, because it takes several seconds: run the program with "[large]".
TEST_CASE("an asset of more than 4 GiB reads back", "[.][large]") {
  struct Zeros : tool::ContentSource {
    void Read(uint32_t /*asset*/, const tool::ByteSink& sink) override {
      const std::string piece(1 << 20, '\0');
      for (int i = 0; i < 4100; ++i) sink(piece);
      sink("end");
    }
  } zeros;
  const Sandbox box;
  tool::Manifest manifest;
  manifest.assets.push_back({FakeGuid(1), "film.mp4", "Movie", "", 0, 0, {1, 2}, (4100ULL << 20) + 3});
  tool::ThreadPool pool;
  tool::PackRequest request;
  request.folder = box.Path("out");
  tool::WriteBuild(manifest, zeros, request, pool);
  CHECK(tool::WriteBuild(manifest, zeros, request, pool).packs_written == 0);

  Archive archive;
  REQUIRE(archive.Open(request.folder.c_str()) == Status::kOk);
  std::string end(4, 'x');
  REQUIRE(archive.ReadRange(EntryFor(archive, "film.mp4"), manifest.assets[0].size - 4, end.data(), 4) ==
          Status::kOk);
  CHECK(end == std::string("\0end", 4));
}

}  // namespace
}  // namespace assetc::test
