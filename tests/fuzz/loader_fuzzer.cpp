// Opens the input as a build and makes every call of the loader. The input is the two tables and the packs,
// each ended by <FILE>. Random bytes would all stop at the first check, so it is tried again with its checks
// made right, as a faulty writer would leave them.
#include <assetc/archive.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace assetc {
namespace {

using Bytes = std::vector<char>;  // Of the exact size, so that ASan sees a read past the end.

constexpr size_t kMostRecords = 64;
constexpr size_t kMostBytes = 300'000;

void Require(bool condition) {
  if (!condition) std::abort();
}

std::string_view Slice(const Bytes& file, uint64_t at, uint64_t size) {
  return std::string_view(file.data(), file.size()).substr(std::min<uint64_t>(at, file.size()), size);
}

// Calls edit(number, record) for as many of the array's records as the file holds.
template <typename Record, typename Edit>
void EditEach(Bytes& file, uint64_t at, uint64_t count, Edit edit) {
  for (uint32_t number = 0; number < count && at + (number + 1) * sizeof(Record) <= file.size(); ++number) {
    Record record;
    std::memcpy(&record, &file[at + number * sizeof record], sizeof record);
    edit(number, record);
    std::memcpy(&file[at + number * sizeof record], &record, sizeof record);
  }
}

template <typename Record>
Record RecordAt(Bytes& file, uint64_t array, uint64_t number = 0) {
  Record found{};
  EditEach<Record>(file, array + number * sizeof found, 1,
                   [&](uint32_t, const Record& record) { found = record; });
  return found;
}

class Build {
 public:
  explicit Build(std::string_view input) {
    constexpr std::string_view kEnd = "<FILE>";
    for (size_t end = 0; (end = input.find(kEnd)) != std::string_view::npos;
         input.remove_prefix(end + kEnd.size())) {
      parts_.emplace_back(input.begin(), input.begin() + end);
    }
    parts_.resize(std::max<size_t>(parts_.size(), 3));
  }

  void Seal() {
    using namespace format;
    Bytes& table = parts_[0];
    Bytes& index = parts_[1];
    auto header = RecordAt<Header>(table, 0);
    header.tables[0].size = table.size();
    header.tables[1].size = index.size();
    for (Bytes* file : {&table, &index}) {
      EditEach<Header>(*file, 0, 1, [&](uint32_t, Header& own) {
        own = header;
        own.magic = file == &table ? kTableMagic : kIndexMagic;
        own.check = HeaderCheck(own);
      });
    }
    const Counts& counts = header.counts;
    EditEach<PackInfo>(index, kBodyAt, counts.packs, [&](uint32_t number, PackInfo& pack) {
      pack.size = PackBytes(number, pack).size();
      pack.check = PackCheck(number, pack);
    });
    for (uint32_t number = 0; number < std::min<size_t>(counts.assets, kMostRecords); ++number) {
      const auto at = RecordAt<uint32_t>(table, RecordsAt(counts), number);
      const auto end = RecordAt<uint32_t>(table, RecordsAt(counts), number + 1);
      EditEach<Asset>(table, at, 1, [&](uint32_t, Asset& asset) {
        asset.check =
            AssetCheck(at, asset, Slice(table, at + sizeof asset, asset.CheckedSize() - sizeof asset));
        const uint32_t links = at + asset.LinksAt();
        EditEach<uint32_t>(table, links, asset.Has(Asset::kLinks) ? 1 : 0, [&](uint32_t, uint32_t& check) {
          check = LinksCheck(at, Slice(table, links + sizeof check, end - links - sizeof check));
        });
      });
    }
    EditEach<Label>(table, LabelsAt(counts), counts.labels, [&](uint32_t number, Label& label) {
      label.check = LabelCheck(LabelsAt(counts) + number * uint32_t{sizeof label}, label,
                               Slice(table, label.text, label.size));
    });
    EditEach<Bucket>(
        table, kBodyAt, std::min<size_t>(counts.buckets, kMostRecords), [&](uint32_t number, Bucket& bucket) {
          const uint32_t end = RecordAt<Bucket>(table, kBodyAt, number + 1).first_slot;
          bucket.check = BucketCheck(number, Slice(table, SlotsAt(counts) + bucket.first_slot * sizeof end,
                                                   (end - bucket.first_slot) * sizeof end));
        });
  }

  Status Open(Archive* archive, bool through_callback) {
    files_ = {{format::kTableFile, parts_[0].data(), parts_[0].size()},
              {format::kIndexFile, parts_[1].data(), parts_[1].size()}};
    const size_t count = std::min<size_t>(RecordAt<format::Header>(parts_[1], 0).counts.packs, kMostRecords);
    EditEach<PackInfo>(parts_[1], sizeof(format::Header), count, [&](uint32_t number, const PackInfo& pack) {
      names_[number].assign(pack.name.text, sizeof pack.name.text);
      files_.push_back(
          {names_[number].c_str(), PackBytes(number, pack).data(), PackBytes(number, pack).size()});
    });
    return through_callback ? archive->Open(Read, this) : archive->Open(files_.data(), files_.size());
  }

 private:
  const Bytes& PackBytes(uint32_t number, const PackInfo& pack) const {
    const auto same = std::find_if(parts_.begin() + 2, parts_.end(),
                                   [&](const Bytes& part) { return part.size() == pack.size; });
    return same != parts_.end() ? *same : parts_[2 + number % (parts_.size() - 2)];
  }

  static bool Read(void* build, const char* name, uint64_t offset, void* buffer, size_t size) {
    for (const MemoryFile& file : static_cast<Build*>(build)->files_) {
      if (std::strcmp(file.name, name) != 0) continue;
      if (offset > file.size || size > file.size - offset) return false;
      std::memcpy(buffer, static_cast<const char*>(file.data) + offset, size);
      return true;
    }
    return false;
  }

  std::vector<Bytes> parts_;
  std::string names_[kMostRecords];
  std::vector<MemoryFile> files_;
};

void ReadAsset(const Archive& archive, const Entry& entry, bool checksums, Workspace* workspace) {
  const size_t size = std::min<uint64_t>(entry.size, kMostBytes);
  Bytes whole(size + (entry.index % 2 == 0 ? archive.InPlaceMargin() : 0));
  Bytes part(size / 2);
  const bool read = archive.Read(entry, whole.data(), whole.size(), workspace) == Status::kOk;
  const bool ranged = archive.ReadRange(entry, size / 3, part.data(), part.size(), workspace) == Status::kOk;
  archive.ReadRange(entry, entry.size - part.size(), Bytes(part.size()).data(), part.size(), workspace);
  const void* view = nullptr;
  if (archive.View(entry, &view) == Status::kOk) format::Checksum(view, size);
  if (read && checksums) {
    Require(ranged && Slice(whole, size / 3, part.size()) == Slice(part, 0, part.size()));
    Require(size == 0 || entry.size > archive.BlockSize() ||
            format::Checksum(whole.data(), size) == entry.content);
  }
}

void Exercise(Build& build, bool through_callback, bool checksums) {
  Archive archive;
  if (build.Open(&archive, through_callback) != Status::kOk) return;
  archive.SetChecksums(checksums);
  Bytes memory(archive.BlockSize() <= kMostBytes && through_callback ? archive.WorkspaceSize() : 0);
  Workspace workspace(memory.data(), memory.size());
  char texts[200];
  archive.GetPlatform(texts);
  Entry entry;
  Entry found;
  for (uint32_t index = 0; index < kMostRecords; ++index) {
    Alias alias;
    archive.VerifyFile(index);
    if (archive.AliasAt(index, &alias, texts, sizeof texts) == Status::kOk) {
      archive.Find(alias.text, &found);
      archive.Find(alias.text, "", &found);
    }
    if (archive.At(index, &entry) != Status::kOk) continue;
    Description asset;
    if (archive.Describe(entry, &asset, texts, sizeof texts) == Status::kOk) {
      format::Checksum(asset.file.data(), asset.file.size());
      if (archive.Find(asset.path, &found) == Status::kOk) Require(found.state == Entry::State::kPresent);
      archive.Find(asset.name, asset.type, &found);
    }
    if (archive.Find(entry.guid, &found) == Status::kOk) Require(found.guid == entry.guid);
    archive.ForEachDependency(entry, [](const Dependency&) {});
    ReadAsset(archive, entry, checksums, memory.empty() ? nullptr : &workspace);
  }
}

}  // namespace
}  // namespace assetc

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  assetc::Build build({reinterpret_cast<const char*>(data), size});
  const uint64_t choice = assetc::format::Checksum(data, size);
  if (choice % 8 != 0) build.Seal();
  assetc::Exercise(build, (choice & 8) != 0, (choice & 16) != 0);
  return 0;
}
