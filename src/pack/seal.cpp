#include "pack/seal.h"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"

namespace assetc::tool {
namespace {

constexpr std::string_view kWriterDigest =
#include "writer_digest.inc"
    ;

// The index has the checksum of every other file.
Hash SealOf(std::string_view pack_index) { return KeyHasher().Add(PackVersion()).Add(pack_index).Finish(); }

}  // namespace

std::string PackVersion() {
  return fmt::format("writer {}, zstd {}, lz4 {}", kWriterDigest, ZSTD_versionString(), LZ4_versionString());
}

bool HasSeal(const std::string& file, std::string_view pack_index) {
  bool sealed = false;
  if (!file.empty()) Optionally([&] { sealed = ReadFile(file).starts_with(BytesOf(SealOf(pack_index))); });
  return sealed;
}

void WriteSeal(const std::string& file, std::string_view pack_index) {
  if (!file.empty()) Optionally([&] { File::OpenToUpdate(file).Write(BytesOf(SealOf(pack_index))); });
}

}  // namespace assetc::tool
