// Walks the village through the runtime: from the first scene to its models, its items and the next scene.
#include <assetc/archive.h>
#include <msgpack.h>

#include <cstdio>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

void Check(assetc::Status status, const std::string& action) {
  if (status != assetc::Status::kOk) throw std::runtime_error(action + ": " + assetc::StatusName(status));
}

struct Asset {
  assetc::Entry entry;
  std::string path;
  std::string type;
  std::string bytes;
};

Asset Load(const assetc::Archive& archive, const assetc::Guid& guid) {
  Asset asset;
  assetc::Description description;
  Check(archive.Find(guid, &asset.entry), "cannot find an asset");
  Check(archive.Describe(asset.entry, &description), "cannot describe an asset");
  asset.path = description.path;
  asset.type = description.type;
  asset.bytes.resize(asset.entry.size);
  Check(archive.Read(asset.entry, asset.bytes.data(), asset.bytes.size()), "cannot read " + asset.path);
  return asset;
}

// Data assets are plain MessagePack, in which a reference is the text of a GUID.
class Data {
 public:
  explicit Data(Asset asset) : asset_(std::move(asset)) {
    msgpack_unpacked_init(&unpacked_);
    const auto result = msgpack_unpack_next(&unpacked_, asset_.bytes.data(), asset_.bytes.size(), nullptr);
    if (result != MSGPACK_UNPACK_SUCCESS) throw std::runtime_error(asset_.path + " is not data");
  }
  Data(const Data&) = delete;
  Data& operator=(const Data&) = delete;
  ~Data() { msgpack_unpacked_destroy(&unpacked_); }

  const msgpack_object& Root() const { return unpacked_.data; }
  const char* Path() const { return asset_.path.c_str(); }

 private:
  Asset asset_;
  msgpack_unpacked unpacked_;
};

const msgpack_object_union& As(msgpack_object_type type, const msgpack_object& value) {
  if (value.type != type) throw std::runtime_error("a value has another type than the game expects");
  return value.via;
}

std::string Text(const msgpack_object& value) {
  const msgpack_object_str& text = As(MSGPACK_OBJECT_STR, value).str;
  return {text.ptr, text.size};
}

const msgpack_object& Field(const msgpack_object& record, std::string_view key) {
  const msgpack_object_map& map = As(MSGPACK_OBJECT_MAP, record).map;
  for (const msgpack_object_kv& field : std::span(map.ptr, map.size)) {
    if (Text(field.key) == key) return field.val;
  }
  throw std::runtime_error("a record has no '" + std::string(key) + "'");
}

std::span<const msgpack_object> List(const msgpack_object& record, std::string_view key) {
  const msgpack_object_array& array = As(MSGPACK_OBJECT_ARRAY, Field(record, key)).array;
  return {array.ptr, array.size};
}

assetc::Guid Reference(const msgpack_object& value) {
  assetc::Guid guid;
  if (!assetc::ParseGuid(Text(value), &guid)) throw std::runtime_error(Text(value) + " is no reference");
  return guid;
}

// An engine would preload a model like this: the asset, and then all that it depends on.
void Preload(const assetc::Archive& archive, const assetc::Guid& guid, std::set<assetc::Guid>& loaded) {
  if (!loaded.insert(guid).second) return;
  const Asset asset = Load(archive, guid);
  std::printf("    %-10s %5zu bytes  %s\n", asset.type.c_str(), asset.bytes.size(), asset.path.c_str());
  std::vector<assetc::Guid> needed;
  const auto note = [&](const assetc::Dependency& dependency) { needed.push_back(dependency.guid); };
  Check(archive.ForEachDependency(asset.entry, note), "cannot list what " + asset.path + " needs");
  for (const assetc::Guid& next : needed) Preload(archive, next, loaded);
}

void Visit(const assetc::Archive& archive, const assetc::Guid& guid, std::set<assetc::Guid>& loaded) {
  if (!loaded.insert(guid).second) return;
  const Data scene(Load(archive, guid));
  std::printf("\n%s (%s)\n", Text(Field(scene.Root(), "title")).c_str(), scene.Path());
  for (const msgpack_object& object : List(scene.Root(), "objects")) {
    std::printf("  A model at ");
    msgpack_object_print(stdout, Field(object, "at"));
    std::printf("\n");
    Preload(archive, Reference(Field(object, "model")), loaded);
  }
  for (const msgpack_object& reference : List(scene.Root(), "items")) {
    const Data item(Load(archive, Reference(reference)));
    const auto price = As(MSGPACK_OBJECT_POSITIVE_INTEGER, Field(item.Root(), "price")).u64;
    std::printf("  %s, worth %s coins\n", Text(Field(item.Root(), "title")).c_str(),
                std::to_string(price).c_str());
    Preload(archive, Reference(Field(item.Root(), "icon")), loaded);
  }
  for (const msgpack_object& way : List(scene.Root(), "exits")) Visit(archive, Reference(way), loaded);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fprintf(stderr, "usage: village BUILD\n");
    return 2;
  }
  assetc::Archive archive;
  Check(archive.Open(argv[1]), std::string("cannot open ") + argv[1]);
  std::printf("The village has %u assets.\n", archive.Count());
  assetc::Entry start;
  Check(archive.Find("Scenes/green", "Scene", &start), "cannot find the first scene");
  std::set<assetc::Guid> loaded;
  Visit(archive, start.guid, loaded);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "village: %s\n", error.what());
  return 1;
}
