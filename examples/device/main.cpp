// Loads every asset of a build, first from flash and then from a card, compares it with the loose file, and
// holds the loader to its budgets of flash and RAM.
#include <assetc/archive.h>

#include <algorithm>
#include <cstring>

#include "host.h"

#ifndef ASSETS
#define ASSETS "assets"
#endif

extern "C" {
extern const assetc::MemoryFile kFlashFiles[];
extern const size_t kFlashFileCount;
extern const char loader_flash_start[], loader_flash_end[];
size_t StackUsedBy(void (*call)(void*), void* context);
}

namespace {

using assetc::Status;

constexpr size_t kFlashBudget = 12'000;
constexpr size_t kRamBudget = 1'000;

uint8_t buffer[1 << 20];
uint8_t expected[sizeof buffer];
uint8_t block[8 << 10];
size_t deepest_stack;

template <typename... Parts>
void Say(Parts... parts) {
  (host::Print(parts), ...);
  host::Print("\n");
}

void Require(bool condition, std::string_view what, std::string_view subject = "") {
  if (condition) return;
  Say("FAILED: ", what, " ", subject);
  host::Exit(false);
}

// Makes one call of the loader, and notes how much stack that took.
template <typename Call>
void Expect(Status wanted, std::string_view subject, Call call) {
  struct Context {
    Call& call;
    Status status;
  } context{call, Status::kOk};
  const auto run = [](void* raw) { static_cast<Context*>(raw)->status = static_cast<Context*>(raw)->call(); };
  deepest_stack = std::max(deepest_stack, StackUsedBy(run, &context));
  Require(context.status == wanted, assetc::StatusName(context.status), subject);
}

bool ReadCard(void*, const char* name, uint64_t offset, void* out, size_t size) {
  return host::ReadFile(ASSETS "/mcu", name, offset, out, size);
}

bool ReadZstdCard(void*, const char* name, uint64_t offset, void* out, size_t size) {
  return host::ReadFile(ASSETS "/generic", name, offset, out, size);
}

bool ReadWornCard(void*, const char* name, uint64_t offset, void* out, size_t size) {
  const bool read = ReadCard(nullptr, name, offset, out, size);
  if (out == buffer) buffer[size / 2] ^= 1;
  return read;
}

struct Tally {
  size_t compressed = 0;
  size_t in_blocks = 0;
  size_t dependencies = 0;
};

void CheckAsset(const assetc::Archive& archive, uint32_t index, Tally* tally) {
  assetc::Entry entry;
  assetc::Description asset;
  char texts[256];
  Expect(Status::kOk, "listing", [&] { return archive.At(index, &entry); });
  Expect(Status::kOk, "describing", [&] { return archive.Describe(entry, &asset, texts, sizeof texts); });
  Expect(Status::kOk, asset.name, [&] {
    const Status status = archive.Find(asset.name, asset.type, &entry);
    return status == Status::kAmbiguous ? Status::kOk : status;
  });
  Expect(Status::kOk, asset.path, [&] { return archive.Find(asset.path, &entry); });
  Require(entry.index == index, "found another asset for", asset.path);

  const auto size = static_cast<size_t>(entry.size);
  const size_t capacity = size + archive.InPlaceMargin();
  Require(capacity <= sizeof buffer, "no room for", asset.path);
  Require(host::ReadFile(ASSETS "/loose", asset.file, 0, expected, size), "no loose file for", asset.path);
  Expect(Status::kOk, asset.path, [&] { return archive.Read(entry, buffer, capacity); });
  Require(std::memcmp(buffer, expected, size) == 0, "wrong bytes in", asset.path);

  // A range that starts or ends inside a block needs a workspace of about one block.
  assetc::Workspace workspace(block, std::min(sizeof block, archive.WorkspaceSize()));
  Expect(Status::kOk, asset.path,
         [&] { return archive.ReadRange(entry, size / 3, buffer, size / 2, &workspace); });
  Require(std::memcmp(buffer, expected + size / 3, size / 2) == 0, "wrong range of", asset.path);

  assetc::Guid last = entry.guid;
  Expect(Status::kOk, asset.path, [&] {
    return archive.ForEachDependency(entry, [&](const assetc::Dependency& dependency) {
      last = dependency.guid;
      ++tally->dependencies;
    });
  });
  tally->compressed += entry.stored < entry.size ? 1 : 0;
  tally->in_blocks += entry.stored < entry.size && entry.size > archive.BlockSize() ? 1 : 0;
  Expect(Status::kOk, "a dependency", [&] { return archive.Find(last, &entry); });
}

void CheckBuild(const assetc::Archive& archive, std::string_view place) {
  Tally tally;
  for (uint32_t index = 0; index < archive.Count(); ++index) CheckAsset(archive, index, &tally);
  assetc::Entry entry;
  Expect(Status::kNotFound, "an absent asset", [&] { return archive.Find("no/such.file", &entry); });
  Say(place, ": ", size_t{archive.Count()}, " assets match; ", tally.compressed, " are compressed, ",
      tally.in_blocks, " of them in several blocks; ", tally.dependencies, " dependencies");
  Require(tally.in_blocks > 0 && tally.dependencies > 0, "the build leaves part of the loader untried");
}

void CheckDamageIsNoticed(assetc::Archive& archive) {
  Expect(Status::kOk, "opening the worn card", [&] { return archive.Open(ReadWornCard, nullptr); });
  assetc::Entry entry;
  for (uint32_t index = 0; archive.At(index, &entry) == Status::kOk; ++index) {
    if (entry.size == 0 || entry.stored != entry.size) continue;
    Expect(Status::kCorrupt, "a flipped bit", [&] { return archive.Read(entry, buffer, sizeof buffer); });
    return Say("worn card: a flipped bit is reported as corrupt");
  }
  Require(false, "the build has no asset that is stored as it is");
}

}  // namespace

extern "C" [[noreturn]] void Fault() {
  Say("FAILED: the processor faulted");
  host::Exit(false);
}

extern "C" [[noreturn]] void Main() {
  assetc::Archive archive;
  Expect(Status::kOk, "opening flash", [&] { return archive.Open(kFlashFiles, kFlashFileCount); });
  CheckBuild(archive, "flash");
  Expect(Status::kOk, "opening the card", [&] { return archive.Open(ReadCard, nullptr); });
  CheckBuild(archive, "card");
  const size_t margin = archive.InPlaceMargin();
  CheckDamageIsNoticed(archive);
  Expect(Status::kMissingCodec, "opening a zstd build", [&] { return archive.Open(ReadZstdCard, nullptr); });

  const size_t flash =
      reinterpret_cast<uintptr_t>(loader_flash_end) - reinterpret_cast<uintptr_t>(loader_flash_start);
  const size_t objects = sizeof archive + sizeof(assetc::Entry);
  const size_t ram = objects + deepest_stack + margin;
  Say("loader flash: ", flash, " bytes with LZ4, xxHash and library code, of ", kFlashBudget);
  Say("loader RAM: ", ram, " bytes of ", kRamBudget, ": objects ", objects, ", stack ", deepest_stack,
      ", margin of the buffer ", margin);
  Require(flash <= kFlashBudget && ram <= kRamBudget, "over budget");
  host::Exit(true);
}
