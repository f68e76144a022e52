// A mesh is a tree of chunks, each an id and a length. Exporters have often written wrong lengths, and OGRE
// does not rely on them, so this too steps over a chunk by its content. Read that way, the tree is a flat
// sequence: a chunk's own fields are followed by its first child.
#include <fmt/core.h>

#include "builders/common/symbols.h"
#include "builders/scan/findings.h"

namespace assetc::builders {
namespace {

constexpr std::string_view kMeshSignature = "[MeshSerializer_v";

enum MeshChunk : uint16_t {
  kMesh = 0x3000,
  kSubmesh = 0x4000,
  kSubmeshOperation = 0x4010,
  kSubmeshBoneAssignment = 0x4100,
  kSubmeshTextureAlias = 0x4200,
  kGeometry = 0x5000,
  kVertexDeclaration = 0x5100,  // Normals, before 1.30.
  kVertexElement = 0x5110,
  kVertexBuffer = 0x5200,  // Colours, before 1.30.
  kVertexBufferData = 0x5210,
  kOldTextureCoordinates = 0x5300,
  kSkeletonLink = 0x6000,
  kBoneAssignment = 0x7000,
  kLodLevels = 0x8000,
  kLodUsage = 0x8100,
  kLodManual = 0x8110,
  kLodGenerated = 0x8120,
  kBounds = 0x9000,
};

// What each version changed, of the parts that are read here.
enum class MeshLayout : uint8_t { kFixedVertices, kVertexBuffers, kLodStrategies, kMixedLods };

constexpr std::pair<std::string_view, MeshLayout> kMeshVersions[] = {
    {"1.10]", MeshLayout::kFixedVertices}, {"1.20]", MeshLayout::kFixedVertices},
    {"1.30]", MeshLayout::kVertexBuffers}, {"1.40]", MeshLayout::kVertexBuffers},
    {"1.41]", MeshLayout::kLodStrategies}, {"1.8]", MeshLayout::kLodStrategies},
    {"1.100]", MeshLayout::kMixedLods}};

class OgreMeshScanner {
 public:
  explicit OgreMeshScanner(std::string_view bytes)
      : size_(bytes.size()), rest_(bytes.substr(2)), big_endian_(bytes[0] != 0) {}

  Scan Run() {
    const std::string_view header = Line();
    const std::string_view version = header.substr(std::min(kMeshSignature.size(), header.size()));
    const auto* known = std::ranges::find_if(kMeshVersions, [&](auto& row) { return row.first == version; });
    if (known == std::end(kMeshVersions)) {
      found_.Warn({}, fmt::format("references are found in OGRE meshes of versions 1.10 to 1.100, not in {}",
                                  header.substr(0, 40)));
      return found_.Finish();
    }
    layout_ = known->second;
    size_t start = 0;
    do {
      start = size_ - rest_.size();
      ReadChunk();
    } while (intact_ && !rest_.empty());
    if (!intact_ && !trusted_a_length_) {
      found_.Warn({}, fmt::format("the OGRE mesh is cut short or damaged in the chunk at byte {}", start));
    }
    return found_.Finish();
  }

 private:
  // Past the end, each of these three gives nothing and clears `intact_`.
  std::string_view Take(uint64_t count) {
    intact_ = intact_ && count <= rest_.size();
    const std::string_view taken = rest_.substr(0, intact_ ? count : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  uint64_t Number(size_t size) {
    const std::string_view bytes = Take(size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size(); ++i) {
      number = number << 8 | static_cast<unsigned char>(bytes[big_endian_ ? i : size - 1 - i]);
    }
    return number;
  }
  std::string_view Line() {
    const std::string_view line = Take(rest_.find('\n'));
    Take(1);
    return Trim(line);
  }

  void SkipIndices() {
    const uint64_t count = Number(4);
    Take(count * (Number(1) != 0 ? 4 : 2));
  }

  void ReadChunk() {
    const uint64_t id = Number(2);
    const uint64_t length = Number(4);
    if (ReadGeometryChunk(id) || ReadLodChunk(id)) return;
    switch (id) {
      case kMesh:
        Take(1);
        break;
      case kSubmesh:
        found_.AddOgreName(kMaterialScope, Line(), {});
        Take(1);
        SkipIndices();
        ++submeshes_;
        break;
      case kSubmeshOperation:
        Take(2);
        break;
      case kSubmeshBoneAssignment:
      case kBoneAssignment:
        Take(10);
        break;
      case kSubmeshTextureAlias:
        Line();
        [[fallthrough]];
      case kSkeletonLink:
        found_.AddResource(Line(), {});
        break;
      case kBounds:
        Take(28);
        break;
      default:
        // Names, edge lists and animations come last and refer to nothing. If one of their lengths is wrong,
        // what follows only looks damaged.
        trusted_a_length_ |= id > kBounds;
        Take(length - 6);
    }
  }

  bool ReadGeometryChunk(uint64_t id) {
    const bool fixed = layout_ == MeshLayout::kFixedVertices;
    if (id == kGeometry) vertices_ = Number(4);
    if (id == kGeometry || id == kVertexDeclaration) {
      Take(fixed ? vertices_ * 12 : 0);
    } else if (id == kVertexBuffer && fixed) {
      Take(vertices_ * 4);
    } else if (id == kVertexBuffer) {
      Take(2);
      vertex_size_ = Number(2);
    } else if (id == kVertexElement) {
      Take(10);
    } else if (id == kVertexBufferData) {
      Take(vertices_ * vertex_size_);
    } else if (id == kOldTextureCoordinates) {
      Take(vertices_ * Number(2) * 4);
    } else {
      return false;
    }
    return true;
  }

  bool ReadLodChunk(uint64_t id) {
    const bool mixed = layout_ == MeshLayout::kMixedLods;
    if (id == kLodLevels) {
      if (layout_ >= MeshLayout::kLodStrategies) Line();
      Take(mixed ? 2 : 3);
    } else if (id == kLodUsage) {
      Take(4);
    } else if (id == kLodManual) {
      Take(mixed ? 4 : 0);
      found_.AddResource(Line(), {});
    } else if (id == kLodGenerated && mixed) {
      SkipMixedLod();
    } else if (id == kLodGenerated) {
      SkipIndices();
    } else {
      return false;
    }
    return true;
  }

  void SkipMixedLod() {
    Take(4);
    for (size_t i = 0; i < submeshes_ && intact_; ++i) {
      Take(8);
      if (Number(4) != UINT32_MAX) continue;  // It shares the indices of another level.
      const uint64_t index_size = Number(1) != 0 ? 4 : 2;
      Take(Number(4) * index_size);
    }
  }

  size_t size_;
  std::string_view rest_;
  bool big_endian_;
  MeshLayout layout_ = MeshLayout::kFixedVertices;
  bool intact_ = true;
  bool trusted_a_length_ = false;
  size_t submeshes_ = 0;
  uint64_t vertices_ = 0;
  uint64_t vertex_size_ = 0;
  Findings found_;
};

}  // namespace

uint64_t OgreMeshScanSize(std::string_view head) {
  using std::string_view_literals::operator""sv;
  const bool has_id = head.starts_with("\0\x10"sv) || head.starts_with("\x10\0"sv);
  return has_id && head.substr(2).starts_with(kMeshSignature) ? kScanWholeFile : 0;
}

Scan ScanOgreMesh(std::string_view bytes) {
  return OgreMeshScanSize(bytes) == 0 ? Scan() : OgreMeshScanner(bytes).Run();
}

}  // namespace assetc::builders
