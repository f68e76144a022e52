// The loader gives the right bytes from every kind of storage, and an error or the right bytes from damaged
// files.
#include <assetc/archive.h>

#include <algorithm>
#include <thread>

#include "pack/extract_build.h"
#include "support/catch.h"
#include "support/sample_build.h"

namespace assetc::test {
namespace {

using Way = HeldBuild::Way;

constexpr tool::PackSettings kZstdSample{Codec::kZstd, false};
constexpr tool::PackSettings kMcuSample{Codec::kLz4, true};
constexpr tool::PackSettings kPlainSample{Codec::kNone, true};

struct Sample {
  explicit Sample(tool::PackSettings settings = kZstdSample, Way way = Way::kFolder) {
    FillSample(project, settings);
    project.Write(box.Path("out"));
    held.emplace(box.Path("out"));
    REQUIRE(held->Open(archive, way) == Status::kOk);
  }

  Entry Get(int id) const {
    Entry entry;
    REQUIRE(archive.Find(FakeGuid(id), &entry) == Status::kOk);
    return entry;
  }

  Sandbox box;
  FakeProject project;
  std::optional<HeldBuild> held;
  Archive archive;
};

std::string JoinedReports(const Archive& archive) {
  std::string text;
  for (const std::string& report : SampleReports(archive)) text += report + "\n";
  return text;
}

template <typename Record>
Record RecordIn(const std::string& file, size_t at) {
  Record record;
  std::memcpy(static_cast<void*>(&record), file.data() + at, sizeof record);
  return record;
}

TEST_CASE("GUIDs parse in either case, and a sub-asset's follows Deki's rule") {
  Guid parent;
  REQUIRE(ParseGuid("7A963CFA-e272-4073-82f6-d2b88ec4049a", &parent));
  CHECK(tool::GuidText(parent) == "7a963cfa-e272-4073-82f6-d2b88ec4049a");
  CHECK(tool::GuidText(SubAssetGuid(parent, "0")) == "54e46a05-e05a-ef41-f276-fd7c7df2c34f");
  for (const char* text :
       {"", "7a963cfa-e272-4073-82f6-d2b88ec4049", "7a963cfa-e272-4073-82f6-d2b88ec4049g",
        "7a963cfae-272-4073-82f6-d2b88ec4049a", "\027a963cfa-e272-4073-82f6-d2b88ec4049a"}) {
    CHECK_FALSE(ParseGuid(text, &parent));
  }
}

TEST_CASE("paths match across ASCII case and slashes, and across no other bytes") {
  const auto fold = [](int c) { return c == '\\' ? '/' : c >= 'A' && c <= 'Z' ? c + 32 : c; };
  const auto path = [](int c, size_t at) { return std::string("0123456789").insert(at, 1, char(c)); };
  const size_t at = GENERATE(as<size_t>(), 0, 7, 10);
  const Sandbox box;
  FakeProject project;
  for (int c = 0; c < 256; ++c) project.assets[fold(c)] = {path(fold(c), at), std::to_string(fold(c))};
  project.Write(box.Path("out"));
  Archive archive;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);
  for (int c = 0; c < 256; ++c) CHECK(BytesIn(archive, path(c, at)) == std::to_string(fold(c)));
}

TEST_CASE("assets and their ranges read back with every codec, from a folder, memory and a callback") {
  Sample sample(GENERATE(as<tool::PackSettings>(), kZstdSample, kMcuSample, kPlainSample),
                GENERATE(Way::kFolder, Way::kMemory, Way::kCallback));
  const Archive& archive = sample.archive;
  std::vector<char> memory(archive.WorkspaceSize() + 1);
  Workspace workspace(memory.data() + 1, memory.size() - 1);
  std::mt19937_64 random(1);
  for (const auto& [id, asset] : sample.project.assets) {
    CAPTURE(asset.path);
    CHECK((BytesIn(archive, asset.path) == asset.bytes));
    const Entry entry = sample.Get(id);
    for (int round = 0; round < (id == kLong ? 30 : 1); ++round) {
      const size_t offset = round == 1 ? archive.BlockSize() : random() % (entry.size + 1);
      std::vector<char> range(random() % (entry.size - offset + 1));
      REQUIRE(archive.ReadRange(entry, offset, range.data(), range.size(), &workspace) == Status::kOk);
      CHECK((std::string(range.begin(), range.end()) == asset.bytes.substr(offset, range.size())));
    }
  }
  char byte = 0;
  CHECK(archive.Read(sample.Get(kSword), &byte, 1) == Status::kBufferTooSmall);
  CHECK(archive.ReadRange(sample.Get(kSword), 300, &byte, 1) == Status::kOutOfRange);
  CHECK(archive.ReadRange(sample.Get(kSword), UINT64_MAX, &byte, 1) == Status::kOutOfRange);
}

TEST_CASE("a name finds the one asset of its type, and otherwise says why not") {
  const Sample sample;
  const auto find = [&](const char* name, const char* type) {
    Entry entry;
    const Status status = sample.archive.Find(name, type, &entry);
    return status == Status::kOk ? std::to_string(entry.guid.bytes[0]) : StatusName(status);
  };
  CHECK(find("data\\sword", "Weapon") == std::to_string(kSword));
  CHECK(find("excalibur", "") == std::to_string(kSword));
  CHECK(find("H\xc3\xa9ro#3", "Sprite") == std::to_string(kFrame));
  CHECK(find("Textures/rock", "Sound") == std::to_string(kRockOgg));
  CHECK(find("Textures/rock", "Texture") == "ambiguous");
  CHECK(find("Textures/rock", "Mesh") == "wrong type");
  CHECK(find("Data/Sword", "weapon") == "wrong type");
  CHECK(find("Data/Sword.asset", "Weapon") == "not found");
  CHECK(BytesIn(sample.archive, "Data/Sword") == "not found");
  CHECK(BytesIn(sample.archive, "") == "not found");
  CHECK(BytesIn(Archive(), "empty") == "not open");
}

TEST_CASE("a key that shares its bucket and tag with an asset's does not find that asset") {
  Sample sample(kZstdSample, Way::kMemory);
  std::vector<char>& table = sample.held->files.at(format::kTableFile);
  const auto header = RecordIn<format::Header>({table.begin(), table.end()}, 0);
  // Every slot is made to lead from the absent path, which is as long as the real one, to the real record.
  const uint32_t slot = format::MakeSlot(format::PathKey("noise.bim"), sample.Get(kNoise).record,
                                         format::TargetMask(uint32_t(table.size())));
  auto* const slots = reinterpret_cast<uint32_t*>(&table[format::SlotsAt(header.counts)]);
  std::fill_n(slots, header.counts.slots, slot);
  auto* const buckets = reinterpret_cast<format::Bucket*>(&table[format::kBodyAt]);
  for (uint32_t n = 0; n < header.counts.buckets; ++n) {
    buckets[n].check = format::BucketCheck(n, {reinterpret_cast<char*>(slots + buckets[n].first_slot),
                                               reinterpret_cast<char*>(slots + buckets[n + 1].first_slot)});
  }
  CHECK(BytesIn(sample.archive, "noise.bim") == "not found");
}

TEST_CASE("an asset that is stored as it is can be viewed in place, aligned and checked") {
  Sample sample(kMcuSample);
  const void* data = nullptr;
  REQUIRE(sample.archive.View(sample.Get(kNoise), &data) == Status::kOk);
  CHECK(reinterpret_cast<uintptr_t>(data) % 16 == 0);
  CHECK((std::string_view(static_cast<const char*>(data), 4200) == sample.project.assets[kNoise].bytes));
  CHECK(sample.archive.View(sample.Get(kLong), &data) == Status::kNotViewable);

  REQUIRE(sample.held->Open(sample.archive, Way::kMemory) == Status::kOk);
  REQUIRE(sample.archive.View(sample.Get(kNoise), &data) == Status::kOk);
  const_cast<char*>(static_cast<const char*>(data))[4199] ^= 1;
  CHECK(sample.archive.View(sample.Get(kNoise), &data) == Status::kCorrupt);
  sample.archive.SetChecksums(false);
  CHECK(sample.archive.View(sample.Get(kNoise), &data) == Status::kOk);
}

TEST_CASE("LZ4 needs no workspace from memory, nor through a callback if the buffer has a margin") {
  const Way way = GENERATE(Way::kMemory, Way::kCallback);
  Sample sample(kMcuSample, way);
  Workspace none;
  for (const auto& [id, asset] : sample.project.assets) {
    std::vector<char> buffer(asset.bytes.size() +
                             (way == Way::kCallback ? sample.archive.InPlaceMargin() : 0));
    REQUIRE(sample.archive.Read(sample.Get(id), buffer.data(), buffer.size(), &none) == Status::kOk);
    CHECK(std::equal(asset.bytes.begin(), asset.bytes.end(), buffer.begin()));
  }
  char byte = 0;
  CHECK(sample.archive.ReadRange(sample.Get(kLong), 1, &byte, 1, &none) == Status::kOutOfMemory);
}

TEST_CASE("one workspace serves several archives in turn, and one that is too small is refused") {
  Sample samples[] = {Sample(kZstdSample, Way::kCallback), Sample(kZstdSample, Way::kMemory),
                      Sample(kMcuSample, Way::kCallback)};
  std::vector<char> memory(samples[0].archive.WorkspaceSize());
  Workspace workspace(memory.data(), memory.size());
  std::mt19937_64 random(2);
  for (int round = 0; round < 60; ++round) {
    Sample& sample = samples[random() % 3];
    const int id = random() % 3 == 0 ? kLong : kFirstNote;
    std::string bytes(500, '\0');
    REQUIRE(sample.archive.ReadRange(sample.Get(id), 9, bytes.data(), 500, &workspace) == Status::kOk);
    REQUIRE((bytes == sample.project.assets[id].bytes.substr(9, 500)));
  }
  Workspace small(memory.data(), memory.size() - 1);
  CHECK(samples[0].archive.ReadRange(samples[0].Get(kFirstNote), 0, memory.data(), 1, &small) ==
        Status::kOutOfMemory);
}

TEST_CASE("many threads read one archive at once") {
  const Sample sample;
  const std::vector<std::string> expected = SampleReports(sample.archive);
  std::atomic<int> right = 0;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int round = 0; round < 10; ++round) right += SampleReports(sample.archive) == expected;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 40);
}

TEST_CASE("opening names the file that is missing, newer or from another build") {
  Sample sample;
  const auto open = [&] {
    FileName culprit;
    const Status status = sample.archive.Open(sample.box.Path("out").c_str(), &culprit);
    CHECK_FALSE(sample.archive.IsOpen());
    return std::string(culprit.text) + ": " + StatusName(status);
  };
  const std::string pack = tool::BuildReader(sample.box.Path("out")).PackNames()[0];
  sample.box.Remove("out/" + pack);
  CHECK(open() == pack + ": I/O error");

  sample.project.assets[kRockOgg].bytes[0] ^= 1;
  sample.project.Write(sample.box.Path("other"));
  sample.box.Write("out/pack_index.bin", sample.box.Read("other/pack_index.bin"));
  CHECK(open() == "pack_index.bin: corrupt");

  std::string table = sample.box.Read("out/asset_table.bin");
  table[offsetof(format::Header, version)] = 2;
  sample.box.Write("out/asset_table.bin", table);
  CHECK(open() == "asset_table.bin: newer format");
  sample.box.Remove("out/asset_table.bin");
  CHECK(open() == "asset_table.bin: not found");
}

TEST_CASE("a later writer's additions are skipped, and its new codec is named as the cause") {
  Sample sample(kZstdSample, Way::kMemory);
  const std::vector<std::string> expected = SampleReports(sample.archive);
  const auto reopen = [&](auto edit) {
    for (const char* name : {format::kTableFile, format::kIndexFile}) {
      auto& header = *reinterpret_cast<format::Header*>(sample.held->files.at(name).data());
      edit(header);
      header.check = format::HeaderCheck(header);
    }
    return sample.held->Open(sample.archive, Way::kMemory);
  };
  std::vector<char>& index = sample.held->files.at(format::kIndexFile);
  index.resize(index.size() + 100, 'x');
  REQUIRE(reopen([&](format::Header& header) {
            header.reserved[0] = 1;
            header.tables[1].size = index.size();
          }) == Status::kOk);
  CHECK(SampleReports(sample.archive) == expected);
  CHECK(reopen([](format::Header& header) { header.codec = 257; }) == Status::kMissingCodec);
}

TEST_CASE("every truncation of every file is refused at open") {
  Sample sample(GENERATE(as<tool::PackSettings>(), kZstdSample, kMcuSample));
  size_t opened = 0;
  for (auto& [name, bytes] : sample.held->files) {
    const std::vector<char> whole = bytes;
    for (size_t size = 0; size < whole.size(); ++size) {
      bytes = std::vector<char>(whole.data(), whole.data() + size);
      for (const Way way : {Way::kMemory, Way::kCallback})
        opened += sample.held->Open(sample.archive, way) == Status::kOk;
    }
    bytes = whole;
  }
  CHECK(opened == 0);
}

TEST_CASE("a flipped byte gives an error or the right answer, and VerifyFile always finds it") {
  const bool every_table_byte = GENERATE(true, false);
  Sample sample(every_table_byte ? kMcuSample : kZstdSample);
  Archive& archive = sample.archive;
  const std::vector<std::string> expected = SampleReports(archive);
  std::mt19937_64 random(3);
  for (auto& [name, bytes] : sample.held->files) {
    const size_t gap = every_table_byte && !name.ends_with(".pack") ? 1 : bytes.size() / 100 + 1;
    for (size_t at = 0; at < bytes.size(); at += 1 + random() % gap) {
      const auto flip = char(random() % 2 == 0 ? 1 << random() % 8 : 1 + random() % 255);
      bytes[at] ^= flip;
      if (sample.held->Open(archive, random() % 4 == 0 ? Way::kCallback : Way::kMemory) == Status::kOk) {
        const std::vector<std::string> reports = SampleReports(archive);
        for (size_t i = 0; i < reports.size(); ++i) {
          if (reports[i] == expected[i] || reports[i] == "corrupt" || reports[i] == "I/O error") continue;
          FAIL(name << " at " << at << ": " << reports[i] << " in place of " << expected[i]);
        }
        FileName culprit;
        for (uint32_t file = 0; file < archive.FileCount(); ++file) archive.VerifyFile(file, &culprit);
        REQUIRE(culprit.text == name);
      }
      bytes[at] ^= flip;
    }
  }
}

TEST_CASE("an asset that starts beyond 4 GiB and is longer than that reads back") {
  // The writer's build of one short asset is stretched by hand, so that the pack can be a sparse file.
  constexpr uint64_t k4GiB = uint64_t{1} << 32;
  constexpr format::Place kPlace{k4GiB + 16, k4GiB + 4, k4GiB + 4};
  const Sandbox box;
  FakeProject project;
  project.assets[1] = {"big", std::string(70'000, 'x')};
  project.Write(box.Path("out"));
  std::string table = box.Read("out/asset_table.bin");
  const std::string index = box.Read("out/pack_index.bin");
  const auto header = RecordIn<format::Header>(index, 0);
  const uint32_t at = format::AssetsAt(header.counts);
  auto asset = RecordIn<format::Asset>(table, at);
  auto pack = RecordIn<PackInfo>(index, sizeof header);
  asset.content = 123;

  const std::string zeros(header.block_size, '\0');
  const uint64_t checksum = format::Checksum(zeros.data(), zeros.size());
  const uint64_t count = k4GiB / header.block_size;
  std::string end = "tail";
  for (uint64_t n = 0; n < count; ++n)
    end += tool::BytesOf(format::Block{(n + 1) * header.block_size, format::BlockCheck(n, 123, checksum)});
  end +=
      tool::BytesOf(format::Block{kPlace.size, format::BlockCheck(count, 123, format::Checksum("tail", 4))});
  tool::File::OpenToUpdate(box.Path("out/") + pack.name.text).WriteAt(kPlace.offset + k4GiB, end);

  pack.size = kPlace.offset + k4GiB + end.size();
  pack.check = format::PackCheck(0, pack);
  table.replace(at + asset.PlaceAt(), sizeof kPlace, tool::BytesOf(kPlace));
  asset.check =
      format::AssetCheck(at, asset, table.substr(at + sizeof asset, asset.CheckedSize() - sizeof asset));
  box.Write("out/asset_table.bin", table.replace(at, sizeof asset, tool::BytesOf(asset)));
  box.Write("out/pack_index.bin", std::string(tool::BytesOf(header)).append(tool::BytesOf(pack)));

  Archive archive;
  Entry entry;
  REQUIRE(archive.Open(box.Path("out").c_str()) == Status::kOk);
  REQUIRE(archive.Find("big", &entry) == Status::kOk);
  CHECK(entry.size == kPlace.size);
  std::string bytes(6, 'x');
  CHECK(archive.ReadRange(entry, k4GiB - 2, bytes.data(), 6) == Status::kOk);
  CHECK(bytes == std::string("\0\0tail", 6));
}

TEST_CASE("a build whose files would leave the folder or collide is not extracted") {
  const Sandbox box;
  FakeProject project;
  project.assets[1] = {"a.png", "converted", "Texture", ".ktx2"};
  project.assets[2] = {GENERATE(as<std::string>(), "../out", "b/../../out", "/", "b//c", "a.png.ktx2"),
                       "bytes"};
  project.Write(box.Path("build"));
  tool::ThreadPool pool(1);
  const tool::BuildReader build(box.Path("build"));
  CHECK_THROWS(tool::ExtractBuild(build, {box.Path("loose")}, pool));
  CHECK_FALSE((box.Exists("loose") || box.Exists("out")));
  CHECK(tool::ExtractBuild(build, {box.Path("loose"), true}, pool).assets == 2);
}

TEST_CASE("the frozen builds of format 1 still read") {
  const std::string frozen = SourcePath("tests/data/format1/");
  const Way way = GENERATE(Way::kFolder, Way::kCallback);
  HeldBuild builds[] = {HeldBuild(frozen + "zstd"), HeldBuild(frozen + "lz4"), HeldBuild(frozen + "patch")};
  Archive archives[3];
  for (size_t at = 0; at < 3; ++at) {
    REQUIRE(builds[at].Open(archives[at], way) == Status::kOk);
    char platform[65];
    CHECK(archives[at].GetPlatform(platform) == Status::kOk);
    CHECK(std::string(platform) == (at == 0 ? "generic" : "mcu"));
    for (uint32_t file = 0; file < archives[at].FileCount(); ++file)
      CHECK(archives[at].VerifyFile(file) == Status::kOk);
  }
  CHECK(archives[2].ApplyTo(archives[0]) == Status::kWrongBase);
  REQUIRE(archives[2].ApplyTo(archives[1]) == Status::kOk);
  CHECK(JoinedReports(archives[0]) == tool::ReadFile(frozen + "zstd.txt"));
  CHECK(JoinedReports(archives[1]) == tool::ReadFile(frozen + "lz4.txt"));
  CHECK(JoinedReports(archives[2]) == tool::ReadFile(frozen + "patch.txt"));
}

TEST_CASE("a frozen build of format 1 reads on both sides of the sizes at which the format changes") {
  Archive archive;
  REQUIRE(archive.Open(SourcePath("tests/data/format1/sizes").c_str()) == Status::kOk);
  PackInfo pack;
  REQUIRE(archive.PackAt(0, &pack) == Status::kOk);
  CHECK(pack.dictionary_size > 0);
  for (const size_t size : {1000, 16384, 16385, 65535, 65536}) {
    CAPTURE(size);
    std::string expected;
    for (size_t at = 0; at < size; ++at) {
      const size_t place = at % 997;
      expected += static_cast<char>('a' + place * place * place % 997 % 26);
    }
    Entry entry;
    REQUIRE(archive.Find(std::to_string(size) + ".txt", &entry) == Status::kOk);
    std::string bytes(entry.size, '\0');
    REQUIRE(archive.Read(entry, bytes.data(), bytes.size()) == Status::kOk);
    CHECK((bytes == expected));
  }
}

}  // namespace
}  // namespace assetc::test
