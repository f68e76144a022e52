// AssetManager and AssetRef, on real builds, patches and loose files.
#include <assetc/asset_manager.h>

#include <algorithm>
#include <thread>

#include "pack/extract_build.h"
#include "pack/patch.h"
#include "support/catch.h"
#include "support/sample_build.h"

namespace assetc::test {
namespace {

// An asset of any type: its bytes, and a count of the instances alive.
struct Text {
  explicit Text(std::string_view text) : bytes(text) { ++alive; }
  Text(const Text&) = delete;
  ~Text() { --alive; }

  static constexpr const char* kAssetTypeName = "Text";
  static inline std::atomic<int> alive = 0;
  std::string bytes;
};

struct Level : Text {
  using Text::Text;
  static constexpr const char* kAssetTypeName = "Level";
};

template <typename T>
T* FromMemory(const uint8_t* data, size_t size) {
  return new T({reinterpret_cast<const char*>(data), size});
}

Text* TextFromPath(const char* path) {
  std::vector<uint8_t> bytes;
  return AssetManager::ReadWholeFile(path, bytes) ? FromMemory<Text>(bytes.data(), bytes.size()) : nullptr;
}

// Serves real files, and notes each read of one that is no table.
struct NotingProvider : FileProvider {
  struct NotingFile : File {
    NotingFile(NotingProvider& owner, tool::File opened) : provider(owner), file(std::move(opened)) {}
    uint64_t Size() override { return file.GetStamp().size; }
    bool Read(uint64_t offset, void* buffer, size_t size) override {
      if (!file.Path().ends_with(".bin")) provider.reads.emplace_back(file.Path(), offset);
      return file.ReadAt(offset, static_cast<char*>(buffer), size) == size;
    }

    NotingProvider& provider;
    tool::File file;
  };

  std::unique_ptr<File> Open(const std::string& path) override {
    std::optional<tool::File> file = tool::File::TryOpenToRead(path);
    return file ? std::make_unique<NotingFile>(*this, std::move(*file)) : nullptr;
  }

  std::vector<std::pair<std::string, uint64_t>> reads;
};

struct Game {
  Game() {
    project.assets[1] = {"texts/a.txt", "A", "Text"};
    project.assets[2] = {"texts/b.txt", std::string(500, 'B'), "Text"};
    project.assets[3] = {"levels/one.level", "ONE", "Level"};
    project.assets[4] = {"texts/a.scene", "\x80", "Scene"};
    AssetManager::RegisterLoader("Text", nullptr, nullptr, FromMemory<Text>);
    AssetManager::RegisterLoader("Level", nullptr, nullptr, FromMemory<Level>, false);
    AssetManager::SetLogHook([this](Status, const char* message) { log.emplace_back(message); });
  }

  ~Game() {
    manager.UnloadAll();
    CHECK(Text::alive == 0);
    AssetManager::SetLogHook(nullptr);
    AssetManager::SetFileProvider(nullptr);
  }

  std::string Publish(const char* name = "game") {
    project.Write(box.Path(name));
    return box.Path(name);
  }

  void Mount(const char* name = "game") { REQUIRE(manager.LoadAssetRoot(Publish(name).c_str())); }

  // From the build `base` to the project as it is now, which is published as NAME-full.
  std::string Patch(const std::string& base, const std::string& name) {
    tool::ThreadPool pool(1);
    const tool::OpenedBuild old_build(box.Path(base));
    tool::OpenedBuild new_build(Publish((name + "-full").c_str()));
    tool::WritePatch(
        old_build, new_build, tool::DiffBuilds(old_build, new_build), box.Path(name), [] {}, pool);
    return box.Path(name);
  }

  // The bytes, or the cause of the failure.
  std::string TextOf(const char* name) {
    const Text* text = manager.Load<Text>(name);
    return text != nullptr ? text->bytes : StatusName(manager.LastStatus());
  }

  static std::string Id(int id) { return tool::GuidText(FakeGuid(id)); }

  Sandbox box;
  FakeProject project;
  NotingProvider provider;
  std::vector<std::string> log;
  AssetManager manager;
};

TEST_CASE_METHOD(Game,
                 "a cacheable asset is shared, by name, path or GUID, and the type is part of the key") {
  CHECK_FALSE(manager.IsReady());
  Mount();
  CHECK(manager.IsReady());
  const Text* text = manager.Load<Text>("texts/a");
  REQUIRE(text != nullptr);
  CHECK(text->bytes == "A");
  CHECK(manager.Load<Text>("TEXTS\\a.txt") == text);
  CHECK(manager.LoadByGuidAndType(Id(1), "Text") == text);
  CHECK(manager.Load<Text>(FakeGuid(1)) == text);
  CHECK(AssetRef<Text>(FakeGuid(1), &manager).Get() == text);
  CHECK(manager.Load<Scene>("texts/a")->bytes == std::vector<uint8_t>{0x80});
  CHECK(manager.Load<Scene>("texts/a") != manager.Load<Scene>("texts/a"));
  CHECK((AssetManager::HasLoader("Scene") && !AssetManager::HasLoader("Unknown")));
  CHECK((!manager.IsTypeCacheable("Scene") && manager.IsTypeCacheable("Unknown")));
  CHECK(log.empty());
}

TEST_CASE_METHOD(Game, "a load as the wrong type names the asset's own type") {
  if (GENERATE(true, false)) {
    Mount();
  } else {
    tool::ThreadPool pool(1);
    tool::ExtractBuild(tool::BuildReader(Publish()), {box.Path("loose"), true}, pool);
    REQUIRE(manager.LoadGuidTable(box.Path("loose/guid_table.json")));
  }
  for (const std::string& asked : Args{"levels/one", "levels/one.level", Id(3)}) {
    CHECK(TextOf(asked.c_str()) == "wrong type");
    CHECK(log.back() == "cannot load the Text '" + asked + "': wrong type (its type is Level)");
  }
  CHECK(manager.Preload("levels/one", "Text") == Status::kWrongType);
  CHECK(log.back() == "cannot preload 'levels/one': wrong type (its type is Level)");
  CHECK(manager.Load<Level>("texts/a") == nullptr);
  CHECK_CONTAINS(log.back(), "wrong type (several assets of other types have that name)");
}

TEST_CASE_METHOD(Game, "each failure has a named cause and one line in the log") {
  project.assets[5] = {"texts/b.md", "other", "Text"};
  project.assets[6] = {"odd", "", "Odd"};
  Mount();
  CHECK(TextOf("texts/c") == "not found");
  CHECK(log == Args{"cannot load the Text 'texts/c': not found"});
  CHECK(TextOf("texts/b") == "ambiguous");
  CHECK(TextOf("levels/one") == "wrong type");
  CHECK(TextOf(Id(3).c_str()) == "wrong type");
  CHECK(manager.LoadByGuidAndType(Id(6), "Odd") == nullptr);
  CHECK(manager.LastStatus() == Status::kNoLoader);
  manager.SetMemoryRegion({[](void*, size_t) -> void* { return nullptr; }});
  CHECK(TextOf("texts/b.txt") == "out of memory");
  CHECK_CONTAINS(log.back(), "500 bytes");
  AssetManager::RegisterLoader("Text", [](const char*) -> void* { return nullptr; });
  CHECK(TextOf("texts/a") == "loader failed");
  CHECK_FALSE(manager.LoadAssetRoot(box.Path("absent").c_str()));
  CHECK(manager.LastStatus() == Status::kNotFound);
  CHECK(log.size() == 8);
}

TEST_CASE_METHOD(Game, "a loader that takes only a path gets a virtual one that ReadWholeFile serves") {
  AssetManager::RegisterLoader("Text", TextFromPath);
  Mount();
  CHECK(TextOf("texts/b") == std::string(500, 'B'));
  const std::string path = manager.LookupPath(Id(3));
  CHECK(path.ends_with("levels/one.level"));
  CHECK(manager.LookupPath(Id(9)).empty());
  const uint8_t bytes[] = {'h', 'i'};
  auto* made = static_cast<Text*>(manager.LoadFromMemory("any key", "Text", bytes, 2));
  CHECK(made->bytes == "hi");
  CHECK(manager.LoadByGuidAndType("any key", "Text") == made);

  int live_blocks = 0;
  const Memory::Region region{
      [](void* count, size_t size) { return ++*static_cast<int*>(count), std::malloc(size); },
      [](void* count, void* memory) { --*static_cast<int*>(count), std::free(memory); }, &live_blocks};
  Buffer<uint8_t> buffer;
  REQUIRE(AssetManager::ReadWholeFile(path, buffer, region));
  CHECK(std::string(buffer.begin(), buffer.end()) == "ONE");
  CHECK(live_blocks == 1);
  for (const std::string& bad : {box.Path("absent"), box.Path(), std::string("assetc://0/x")}) {
    CHECK_FALSE(AssetManager::ReadWholeFile(bad, buffer, region));
    CHECK((buffer.empty() && live_blocks == 0));
  }
}

TEST_CASE_METHOD(Game, "a non-cacheable asset is fresh each time, and with cache its bytes skip the disk") {
  AssetManager::SetFileProvider(&provider);
  Mount();
  const auto reads_for = [&](bool cache) {
    provider.reads.clear();
    CHECK(manager.Load<Level>("levels/one", cache)->bytes == "ONE");
    return provider.reads.size();
  };
  CHECK(reads_for(false) == 1);
  CHECK(reads_for(true) == 1);
  CHECK(reads_for(true) == 0);
  manager.ClearCache("Level");
  CHECK(reads_for(true) == 1);
  CHECK(Text::alive == 4);

  const std::unique_ptr<Level> taken(manager.Load<Level>("levels/one"));
  manager.ReleaseAssetTracking("Level", taken.get());
  manager.UnloadAll();
  CHECK(Text::alive == 1);
}

TEST_CASE_METHOD(Game, "invalidating frees and advances the epoch, and dropping the cache does neither") {
  int unloads = 0;
  AssetManager::RegisterLoader("Text", TextFromPath,
                               [&](void* text) { ++unloads, delete static_cast<Text*>(text); });
  Mount();
  const auto load_both = [&] {
    manager.Load<Text>("texts/a");
    manager.Load<Text>("texts/b");
    return manager.GetEpoch();
  };
  uint64_t epoch = load_both();
  manager.InvalidateAsset("Text", Id(1));
  CHECK((unloads == 1 && manager.GetEpoch() > epoch));
  epoch = load_both();
  manager.ClearCache("Text");
  CHECK((unloads == 3 && manager.GetEpoch() > epoch));
  epoch = load_both();
  const Text* old = manager.Load<Text>("texts/a");
  manager.DropCache();
  CHECK(manager.Load<Text>("texts/a") != old);
  CHECK((unloads == 3 && manager.GetEpoch() == epoch && old->bytes == "A"));
  manager.UnloadAll();
  CHECK(unloads == 6);
}

TEST_CASE_METHOD(Game, "a loader may load other assets, and a cycle fails instead of recursing") {
  AssetManager::RegisterLoader("Text", nullptr, nullptr, [this](const uint8_t* data, size_t) {
    return new Text(*data == 'A' ? "A, " + TextOf("texts/b") : "B, " + TextOf("texts/a"));
  });
  Mount();
  CHECK(TextOf("texts/a") == "A, B, loader failed");
  CHECK(manager.LastStatus() == Status::kOk);
}

TEST_CASE_METHOD(Game, "an AssetRef waits until the manager is ready, and looks once an epoch") {
  const AssetRef<Text> a(Id(1), &manager);
  const AssetRef<Text> missing("texts/new", &manager);
  CHECK((a.Get() == nullptr && log.empty()));
  Mount();
  CHECK(a->bytes == "A");
  for (int frame = 0; frame < 5; ++frame) CHECK_FALSE(missing);
  CHECK(log.size() == 1);

  box.Write("game-editor/texts/new.txt", "NEW");
  manager.SetCacheDirectory(box.Path("game-editor"));
  CHECK_FALSE(missing);
  manager.RegisterGuid(Id(9), "texts/new.txt");
  CHECK_FALSE(missing);
  manager.AdvanceEpoch();
  CHECK(missing->bytes == "NEW");
  manager.RemoveGuid(Id(9));
  CHECK_FALSE(missing);
  manager.UnloadAll();
  CHECK(a->bytes == "A");
}

TEST_CASE_METHOD(Game, "an AssetRef outlives a shutdown of the singleton") {
  const AssetRef<Text> ref("texts/a");
  for (const char* bytes : {"first", "second"}) {
    project.assets[1].bytes = bytes;
    REQUIRE(AssetManager::Get()->LoadAssetRoot(Publish().c_str()));
    CHECK(ref->bytes == bytes);
    AssetManager::Shutdown();
    CHECK(Text::alive == 0);
  }
}

TEST_CASE_METHOD(Game, "the last mount wins, and damage in it never uncovers an older asset") {
  Mount();
  const Text* old = manager.Load<Text>("texts/a");
  project.assets = {{1, {"texts/a.txt", "MODDED", "Text"}}, {2, {"moved/b.txt", "MOVED", "Text"}}};
  Mount("mod");
  CHECK(TextOf("texts/a") == "MODDED");
  CHECK(TextOf("texts/b") == "MOVED");
  CHECK(old->bytes == "A");
  CHECK(manager.Load<Level>("levels/one") != nullptr);
  REQUIRE(manager.Unmount(box.Path("mod/").c_str()));
  CHECK(TextOf("texts/a") == "A");

  HeldBuild mod(box.Path("mod"));
  std::ranges::replace(mod.files["asset_table.bin"], 'x', 'y');
  const std::vector<MemoryFile>& files = mod.List();
  if (manager.MountMemory(files.data(), files.size())) TextOf("texts/a");
  CHECK(manager.LastStatus() == Status::kCorrupt);
}

TEST_CASE_METHOD(Game, "patches chain over their base, and what they remove or rename vanishes") {
  Mount();
  const auto base_assets = project.assets;
  project.assets = {{3, {"levels/one.level", "DLC", "Level"}}};
  Mount("dlc");
  project.assets = base_assets;
  project.assets.erase(2);
  project.assets[1].path = "texts/renamed.txt";
  const std::string first = Patch("game", "first");
  project.assets[1].bytes = "A2";
  const std::string second = Patch("first-full", "second");

  CHECK_FALSE(manager.LoadAssetRoot(second.c_str()));
  CHECK(manager.LastStatus() == Status::kWrongBase);
  REQUIRE((manager.LoadAssetRoot(first.c_str()) && manager.LoadAssetRoot(second.c_str())));
  CHECK(TextOf("texts/renamed") == "A2");
  CHECK(TextOf("texts/a.txt") == "not found");
  CHECK(TextOf("texts/b") == "not found");
  CHECK(TextOf(Id(2).c_str()) == "not found");
  CHECK(manager.Load<Level>("levels/one")->bytes == "DLC");
  REQUIRE(manager.Unmount(first.c_str()));
  CHECK(TextOf("texts/a") == "A");
  CHECK(TextOf("texts/renamed") == "not found");
}

TEST_CASE_METHOD(Game, "Reload frees only what changed, and a failed one keeps the old build") {
  Mount();
  const AssetRef<Text> a("texts/a", &manager);
  const Text* b = manager.Load<Text>("texts/b");
  CHECK(a->bytes == "A");
  const uint64_t epoch = manager.GetEpoch();
  CHECK((manager.Reload() == Status::kOk && manager.GetEpoch() == epoch));

  project.assets[1].bytes = "A2";
  project.assets[3].bytes = "TWO";
  Publish();
  CHECK(manager.Load<Level>("levels/one", true)->bytes == "ONE");
  size_t invalidated = 0;
  REQUIRE(manager.Reload(&invalidated) == Status::kOk);
  CHECK(invalidated == 1);
  CHECK(a->bytes == "A2");
  CHECK(manager.Load<Text>("texts/b") == b);
  CHECK(manager.Load<Level>("levels/one", true)->bytes == "TWO");

  box.Remove("game/pack_index.bin");
  CHECK(manager.Reload() == Status::kIoError);
  manager.UnloadAll();
  CHECK(a->bytes == "A2");
}

TEST_CASE_METHOD(Game, "Preload reads an asset and all that it needs once, in pack order") {
  project.settings.codec = Codec::kLz4;
  for (int id = 10; id < 30; ++id) {
    project.assets[id] = {"chain/" + std::to_string(id), "link " + std::to_string(id), "Text"};
    project.assets[id].links = {{id == 29 ? 3 : id + 1, 0}};
  }
  project.assets[3].links = {{10, 0}};
  AssetManager::SetFileProvider(&provider);
  Mount();
  provider.reads.clear();
  REQUIRE(manager.Preload("levels/one") == Status::kOk);
  CHECK(Text::alive == 20);
  CHECK(manager.Load<Level>("levels/one")->bytes == "ONE");
  CHECK(TextOf("chain/29") == "link 29");
  CHECK(provider.reads.size() == 21);
  const auto goes_back = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second >= b.second;
  };
  CHECK((std::ranges::adjacent_find(provider.reads, goes_back) == provider.reads.end()));
}

TEST_CASE_METHOD(Game, "a lookup table in memory works with its folder set before or after") {
  const std::string folder = Publish();
  const std::string table = box.Read("game/asset_table.bin");
  const auto* bytes = reinterpret_cast<const uint8_t*>(table.data());
  box.Remove("game/asset_table.bin");
  CHECK_FALSE(manager.LoadAssetLookupTable(bytes, table.size() - 1));
  if (GENERATE(true, false)) manager.SetCacheDirectory(folder);
  REQUIRE(manager.LoadAssetLookupTable(bytes, table.size()));
  CHECK(manager.IsReady());
  manager.SetCacheDirectory(folder);
  CHECK(TextOf("texts/b") == std::string(500, 'B'));
}

TEST_CASE_METHOD(Game, "the editor mode loads what extract --by-guid wrote") {
  project.assets[1].second_name = "Al\"pha";
  project.assets[1].second_path = "old/a.txt";
  tool::ThreadPool pool(1);
  tool::ExtractBuild(tool::BuildReader(Publish()), {box.Path("loose"), true}, pool);
  AssetManager::RegisterLoader("Text", [](const char* path) { return new Text(tool::ReadFile(path)); });
  REQUIRE(manager.LoadGuidTable(box.Path("loose/guid_table.json")));
  CHECK(manager.LookupPath(Id(1)) == box.Path("loose/") + Id(1));
  CHECK(TextOf("texts/a") == "A");
  CHECK(TextOf("al\"pha") == "A");
  CHECK(TextOf("old/a.txt") == "A");
  CHECK(TextOf("levels/one") == "wrong type");
  CHECK(manager.Load<Scene>("texts/a") != nullptr);
  box.Write("loose/" + Id(1), "EDITED");
  manager.InvalidateAsset("Text", Id(1));
  CHECK(TextOf("texts/a.txt") == "EDITED");
  box.Remove("loose/" + Id(3));
  CHECK(manager.Load<Level>("levels/one") == nullptr);
  CHECK(manager.LastStatus() == Status::kIoError);
}

TEST_CASE_METHOD(Game, "a GUID table may be typed by hand, and a broken one changes nothing") {
  box.Write("assets/\xc3\xa9\xf0\x9f\x98\x80.txt", "HAND");
  box.Write("table.json", "\xef\xbb\xbf{\r\n \"key\" : \"assets\\/\\u00e9\\ud83d\\ude00.txt\"\r\n}\r\n");
  REQUIRE(manager.LoadGuidTable(box.Path("table.json")));
  const std::pair<std::string, const char*> broken[] = {
      {"{\n\"a\": \"b\",\n}", "line 3 follows a trailing comma"},
      {"// x\n{}", "a comment"},
      {"", "line 1"},
      {"{\"a\": \"\\ud83d\"}", "line 1"},
      {"{} {}", "line 1"},
      {{"\xff\xfe{\0}\0", 6}, "UTF-16"}};
  for (const auto& [text, cause] : broken) {
    box.Write("table.json", text);
    CHECK_FALSE(manager.LoadGuidTable(box.Path("table.json")));
    CHECK_CONTAINS(log.back(), cause);
  }
  CHECK(TextOf("\xc3\xa9\xf0\x9f\x98\x80") == "HAND");
  CHECK(manager.LoadByGuidAndType("key", "Text") != nullptr);
}

TEST_CASE_METHOD(Game, "a path derived from a virtual one reads the neighbour that it names") {
  project.assets[1].extension = ".bin";
  Mount();
  const std::string path = manager.LookupPath(Id(1));
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const auto read = [](const std::string& file) {
    std::vector<uint8_t> bytes;
    return AssetManager::ReadWholeFile(file, bytes) ? std::string(bytes.begin(), bytes.end()) : "failed";
  };
  CHECK(read(path) == "A");
  CHECK(read(folder + "./B.txt") == std::string(500, 'B'));
  CHECK(read(folder + "..\\levels/one.level") == "ONE");
  for (const std::string& absent : {path + ".meta", folder + "b", folder, folder + "../../texts/b.txt"})
    CHECK(read(absent) == "failed");
}

TEST_CASE_METHOD(Game, "a GUID table's files start at its own folder, unless one was chosen") {
  Mount();
  for (const std::string folder : {"first", "second", "chosen"}) {
    box.Write(folder + "/table.json", "{\"" + Id(1) + "\": \"a\"}");
    box.Write(folder + "/a", folder);
    if (folder == "chosen") manager.SetCacheDirectory(box.Path(folder));
    REQUIRE(manager.LoadGuidTable(box.Path((folder == "chosen" ? "first" : folder) + "/table.json")));
    CHECK(TextOf("texts/a") == folder);
  }
}

TEST_CASE_METHOD(Game, "RegisterGuid replaces a cached asset, and keeps the names that the table gave") {
  Mount();
  box.Write("edit/table.json", "{\"" + Id(9) + R"(": {"file": "old", "path": "texts/new.txt"}})");
  box.Write("edit/old", "OLD");
  box.Write("edit/edited", "EDITED");
  REQUIRE(manager.LoadGuidTable(box.Path("edit/table.json")));
  for (const auto& [id, name] : {std::pair(1, "texts/a"), std::pair(9, "texts/new")}) {
    const AssetRef<Text> ref(name, &manager);
    const Text* const old = ref.Get();
    REQUIRE(old != nullptr);
    manager.RegisterGuid(Id(id), "edited");
    CHECK(TextOf(name) == "EDITED");
    CHECK((ref.Get() == manager.Load<Text>(name) && old->bytes != "EDITED"));
  }
}

TEST_CASE_METHOD(Game, "an edited file is read again after it is invalidated by name, or its type cleared") {
  manager.SetCacheDirectory(box.Path());
  manager.RegisterGuid(Id(1), "a.txt");
  box.Write("a.txt", "1");
  CHECK(TextOf("a") == "1");
  box.Write("a.txt", "2");
  manager.InvalidateAsset("Text", "a");
  CHECK(TextOf("a") == "2");

  REQUIRE(manager.Preload("a") == Status::kOk);
  box.Write("a.txt", "3");
  manager.ClearCache("Text");
  CHECK(TextOf("a") == "3");
}

TEST_CASE_METHOD(Game, "assets may use their references to each other while they are made and freed") {
  struct Linked : Text {
    Linked(const char* name, AssetManager* owner) : Text(name), other(name, owner) { other.Get(); }
    AssetRef<Text> other;
  };
  int unloads = 0;
  AssetManager::RegisterLoader(
      "Text", nullptr,
      [&](void* asset) {
        const std::unique_ptr<Linked> linked(static_cast<Linked*>(asset));
        if (++unloads < 10) linked->other.Get();
      },
      [this](const uint8_t* data, size_t) {
        return new Linked(*data == 'A' ? "texts/b" : "texts/a", &manager);
      });
  Mount();
  auto* const a = static_cast<Linked*>(manager.Load<Text>("texts/a"));
  CHECK(static_cast<Linked*>(a->other.Get())->other.Get() == a);
  manager.UnloadAll();
  CHECK(unloads == 2);
}

TEST_CASE_METHOD(Game, "Preload of a chain does not nest loaders that load what they refer to") {
  for (int id = 10; id < 200; ++id) {
    project.assets[id] = {std::to_string(id), id == 199 ? "texts/a" : std::to_string(id + 1), "Text"};
    project.assets[id].links = {{id == 199 ? 1 : id + 1, 0}};
  }
  int depth = 0;
  int deepest = 0;
  AssetManager::RegisterLoader("Text", nullptr, nullptr, [&](const uint8_t* data, size_t size) {
    Text* const text = FromMemory<Text>(data, size);
    deepest = std::max(deepest, ++depth);
    if (text->bytes != "A") manager.Load<Text>(text->bytes.c_str());
    --depth;
    return text;
  });
  Mount();
  REQUIRE(manager.Preload("10") == Status::kOk);
  CHECK((Text::alive == 191 && deepest == 1));
}

TEST_CASE_METHOD(Game, "a loader may return a handle that only its unloader can free") {
  struct Opaque;
  class Counted {
    ~Counted() = default;
  };
  int handle = 0;
  const auto unload = [](void* asset) { ++*static_cast<int*>(asset); };
  AssetManager::RegisterLoader(
      "Text", [&](const char*) { return reinterpret_cast<Opaque*>(&handle); }, unload);
  Mount();
  CHECK(manager.LoadByGuidAndType(Id(1), "Text") == &handle);
  manager.UnloadAll();
  AssetManager::RegisterLoader(
      "Text", [&](const char*) { return reinterpret_cast<Counted*>(&handle); }, unload);
  CHECK(manager.LoadByGuidAndType(Id(1), "Text") == &handle);
  manager.UnloadAll();
  CHECK(handle == 2);
}

TEST_CASE_METHOD(Game, "managers on different threads are independent") {
  AssetManager::RegisterLoader("Text", TextFromPath);
  const std::string folder = Publish();
  std::atomic<int> right = 0;
  const auto work = [&] {
    for (int round = 0; round < 20; ++round) {
      AssetManager own;
      std::vector<uint8_t> bytes;
      right += own.LoadAssetRoot(folder.c_str()) && own.Load<Text>("texts/b") != nullptr &&
               AssetManager::ReadWholeFile(own.LookupPath(Id(2)), bytes) && bytes.size() == 500;
    }
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(right == 40);
}

}  // namespace
}  // namespace assetc::test
