// Times the runtime beside libzip, LMDB, PhysFS and loose files, which all hold the same assets, and prints
// the median seconds of each operation as JSON.
#include <assetc/asset_manager.h>
#include <fcntl.h>
#include <lmdb.h>
#include <physfs.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <random>
#include <stdexcept>

namespace {
size_t allocations = 0;
}

// These count what opening takes from the heap.
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* malloc(size_t size) { return ++allocations, __libc_malloc(size); }
void* calloc(size_t count, size_t size) { return ++allocations, __libc_calloc(count, size); }
}

namespace {

using assetc::Status;

constexpr size_t kSmallAsset = 4096;

struct Item {
  std::string path;
  std::string name;
  std::string type;
  size_t size = 0;
};

struct Contender {
  std::string name;
  size_t count;  // Of operations in one run.
  std::function<void()> run;
  std::vector<double> seconds{};
};

void Require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(what);
}

void Time(Contender& contender) {
  const auto start = std::chrono::steady_clock::now();
  contender.run();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  contender.seconds.push_back(elapsed.count() / static_cast<double>(contender.count));
}

// For PhysFS, which is too slow to repeat, and moves what it has found to the front of its lists.
void TimeOnce(Contender contender) {
  Time(contender);
  std::printf("\"%s\": %g,\n", contender.name.c_str(), contender.seconds[0]);
}

// They take turns. Each timed run follows an untimed one, so that none starts in the caches of another.
void Compare(std::vector<Contender> contenders, int runs) {
  for (int round = 0; round < runs; ++round) {
    for (Contender& contender : contenders) {
      contender.run();
      Time(contender);
    }
  }
  for (Contender& contender : contenders) {
    std::sort(contender.seconds.begin(), contender.seconds.end());
    std::printf("\"%s\": %g,\n", contender.name.c_str(), contender.seconds[contender.seconds.size() / 2]);
  }
}

// `operation` returns whether it got what it asked for.
template <typename Operation>
Contender ForEach(const char* name, const std::vector<Item>& items, Operation operation) {
  return {name, items.size(), [=, &items] {
            for (const Item& item : items) Require(operation(item), name);
          }};
}

// The assets that are one file each, in random order.
std::vector<Item> ListItems(const assetc::Archive& archive) {
  std::vector<Item> listed;
  for (uint32_t index = 0; index < archive.Count(); ++index) {
    assetc::Entry entry;
    assetc::Description asset;
    Require(archive.At(index, &entry) == Status::kOk && archive.Describe(entry, &asset) == Status::kOk,
            "list");
    if (asset.file != asset.path) continue;
    listed.push_back({std::string(asset.path), std::string(asset.name), std::string(asset.type), entry.size});
  }
  std::shuffle(listed.begin(), listed.end(), std::mt19937_64(1));
  return {listed.begin(), listed.end()};  // A copy, so that reading the keys in turn misses no cache.
}

MDB_val ValueOf(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }

// Leaves a read transaction open.
MDB_txn* FillLmdb(const char* folder, const assetc::Archive& archive, std::vector<Item> items,
                  MDB_dbi* table) {
  MDB_env* environment = nullptr;
  MDB_txn* transaction = nullptr;
  Require(mdb_env_create(&environment) == 0 && mdb_env_set_mapsize(environment, size_t{1} << 36) == 0 &&
              mdb_env_open(environment, folder, MDB_NOSYNC, 0644) == 0 &&
              mdb_txn_begin(environment, nullptr, 0, &transaction) == 0 &&
              mdb_dbi_open(transaction, nullptr, 0, table) == 0,
          "open LMDB");
  std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.path < b.path; });
  for (const Item& item : items) {
    assetc::Entry entry;
    MDB_val key = ValueOf(item.path);
    MDB_val value{item.size, nullptr};
    Require(mdb_put(transaction, *table, &key, &value, MDB_APPEND | MDB_RESERVE) == 0 &&
                archive.Find(item.path, &entry) == Status::kOk &&
                archive.Read(entry, value.mv_data, item.size) == Status::kOk,
            "fill LMDB");
  }
  Require(
      mdb_txn_commit(transaction) == 0 && mdb_txn_begin(environment, nullptr, MDB_RDONLY, &transaction) == 0,
      "commit");
  return transaction;
}

void CompareOpening(const char* build, const char* zip, int runs) {
  const auto open_ours = [build] { Require(assetc::Archive().Open(build) == Status::kOk, "open the build"); };
  const size_t before = allocations;
  open_ours();
  std::printf("\"open allocations\": %zu,\n", allocations - before);
  Compare({{"open assetc", 1, open_ours},
           {"open libzip", 1, [zip] { zip_discard(zip_open(zip, ZIP_RDONLY, nullptr)); }}},
          runs);
  TimeOnce({"open PhysFS", 1,
            [zip] { Require(PHYSFS_init(nullptr) != 0 && PHYSFS_mount(zip, nullptr, 0) != 0, "mount"); }});
}

void CompareReading(const assetc::Archive& archive, const std::vector<Item>& items, char** paths, int runs) {
  std::vector<Item> small;
  std::copy_if(items.begin(), items.end(), std::back_inserter(small),
               [](const Item& item) { return item.size <= kSmallAsset; });
  const int loose = open(paths[0], O_RDONLY | O_DIRECTORY);
  zip_t* const zip = zip_open(paths[1], ZIP_RDONLY, nullptr);
  Require(loose >= 0 && zip != nullptr && !small.empty(), "open the peers");
  const auto few = static_cast<ptrdiff_t>(small.size() / 10 + 1);
  const std::vector<Item> first_few(small.begin(), small.begin() + few);
  const std::vector<Item> last_few(small.end() - few, small.end());
  MDB_dbi table = 0;
  MDB_txn* const lmdb = FillLmdb(paths[2], archive, items, &table);
  assetc::Entry entry;
  MDB_val value{};
  char buffer[kSmallAsset + 1];  // The byte more makes libzip reach the end, where it checks the CRC.

  const auto find_ours = [&](const Item& item) { return archive.Find(item.path, &entry) == Status::kOk; };
  const auto find_lmdb = [&](const Item& item) {
    MDB_val key = ValueOf(item.path);
    return mdb_get(lmdb, table, &key, &value) == 0;
  };
  Compare({ForEach("find assetc", items, find_ours), ForEach("find LMDB", items, find_lmdb),
           ForEach("find libzip", items,
                   [&](const Item& item) { return zip_name_locate(zip, item.path.c_str(), 0) >= 0; })},
          runs);
  TimeOnce(ForEach("find PhysFS", first_few,
                   [](const Item& item) { return PHYSFS_exists(item.path.c_str()) != 0; }));

  const auto read_ours = [&](const Item& item) {
    return find_ours(item) && archive.Read(entry, buffer, sizeof buffer) == Status::kOk &&
           entry.size == item.size;
  };
  const auto read_lmdb = [&](const Item& item) {
    return find_lmdb(item) && value.mv_size == item.size &&
           std::memcpy(buffer, value.mv_data, item.size) != nullptr;
  };
  const auto read_loose = [&](const Item& item) {
    const int file = openat(loose, item.path.c_str(), O_RDONLY);
    const ssize_t size = read(file, buffer, sizeof buffer);
    return close(file) == 0 && static_cast<size_t>(size) == item.size;
  };
  const auto read_zip = [&](const Item& item) {
    zip_file_t* const file = zip_fopen(zip, item.path.c_str(), 0);
    return file != nullptr && static_cast<size_t>(zip_fread(file, buffer, sizeof buffer)) == item.size &&
           zip_fclose(file) == 0;
  };
  const auto read_physfs = [&](const Item& item) {
    PHYSFS_File* const file = PHYSFS_openRead(item.path.c_str());
    return file != nullptr &&
           static_cast<size_t>(PHYSFS_readBytes(file, buffer, sizeof buffer)) == item.size &&
           PHYSFS_close(file) != 0;
  };
  Compare({ForEach("read assetc", small, read_ours), ForEach("read loose files", small, read_loose),
           ForEach("read LMDB", small, read_lmdb), ForEach("read libzip", small, read_zip)},
          runs);
  TimeOnce(ForEach("read PhysFS", last_few, read_physfs));
}

struct Definition {
  static constexpr const char* kAssetTypeName = "Definition";
  size_t size;
};

void TimeManager(const char* build, std::vector<Item> items, int runs) {
  std::erase_if(items, [](const Item& item) { return item.type != Definition::kAssetTypeName; });
  Require(!items.empty(), "find definitions");
  assetc::AssetManager::RegisterLoader(Definition::kAssetTypeName, nullptr, nullptr,
                                       [](const uint8_t*, size_t size) { return new Definition{size}; });
  assetc::AssetManager manager;
  Require(manager.LoadAssetRoot(build), "mount the build");
  std::vector<assetc::AssetRef<Definition>> refs;
  for (const Item& item : items) refs.emplace_back(item.name, &manager);

  const Contender cached = ForEach("Load, cached", items, [&](const Item& item) {
    return manager.Load<Definition>(item.name.c_str()) != nullptr;
  });
  const auto load_and_free = [&] {
    cached.run();
    manager.UnloadAll();
  };
  const auto get_all = [&] {
    for (const auto& ref : refs) Require(ref.Get() != nullptr, "resolve a reference");
  };
  Compare({{"Load and free", items.size(), load_and_free}, cached, {"AssetRef::Get", refs.size(), get_all}},
          runs);
}

}  // namespace

int main(int argc, char** argv) try {
  Require(argc == 6, "run: usage: runtime_bench RUNS BUILD LOOSE ZIP LMDB_FOLDER");
  const int runs = std::stoi(argv[1]);
  std::printf("{\n");
  CompareOpening(argv[2], argv[4], runs);
  assetc::Archive archive;
  Require(archive.Open(argv[2]) == Status::kOk, "open the build");
  const std::vector<Item> items = ListItems(archive);
  CompareReading(archive, items, argv + 3, runs);
  TimeManager(argv[2], items, runs);
  std::printf("\"assets\": %zu}\n", items.size());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "runtime_bench: failed to %s\n", error.what());
  return 1;
}
