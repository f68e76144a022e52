// Assets in memory, for tests that drive the pack stage without the rest of a build.
#pragma once

#include <assetc/archive.h>

#include <atomic>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "pack/write_build.h"

namespace assetc::test {

struct FakeAsset {
  std::string path;
  std::string bytes;
  std::string type = "File";
  std::string extension{};
  uint32_t key_size = 0;
  uint32_t group = 0;
  std::vector<std::pair<int, uint64_t>> links{};  // An id and flags. Those to absent assets are dropped.
  std::string second_path{};
  std::string second_name{};
};

inline Guid FakeGuid(int id) {
  Guid guid;
  tool::BytesOf(id).copy(reinterpret_cast<char*>(guid.bytes), sizeof id);
  guid.bytes[15] = 1;
  return guid;
}

inline std::string RandomBytes(std::mt19937_64& random, size_t size) {
  std::string bytes;
  while (bytes.size() < size) bytes += tool::BytesOf(random());
  return bytes.substr(0, size);
}

inline std::string RandomText(std::mt19937_64& random, size_t size) {
  static constexpr const char* kPhrases[] = {"the lantern gutters ", "under a copper moon ",
                                             "weight of wet slate ", "by the ferryman's hut ",
                                             "seven quick foxes ",   "hold the drawbridge "};
  std::string text;
  while (text.size() < size) text.append(kPhrases[random() % 6]).append(std::to_string(random() % 100));
  return text.substr(0, size);
}

class FakeProject : public tool::ContentSource {
 public:
  std::map<int, FakeAsset> assets;  // By id, which gives the GUID.
  std::vector<std::string> groups{""};
  tool::PackSettings settings;
  std::string seal_file;
  std::atomic<size_t> reads = 0;

  // It is valid until `assets` changes.
  tool::Manifest MakeManifest() {
    tool::Manifest manifest{{}, {}, {}, groups, settings};
    std::map<int, uint32_t> numbers;
    for (const auto& [id, asset] : assets) numbers.emplace(id, numbers.size());
    bytes_.clear();
    for (const auto& [id, asset] : assets) {
      const auto first_link = static_cast<uint32_t>(manifest.links.size());
      for (const auto& [target, flags] : asset.links) {
        if (numbers.contains(target)) manifest.links.push_back({numbers[target], flags});
      }
      manifest.assets.push_back({FakeGuid(id), asset.path, asset.type, asset.extension, asset.key_size,
                                 asset.group, tool::HashBytes(asset.bytes), asset.bytes.size(), first_link,
                                 static_cast<uint32_t>(manifest.links.size()) - first_link});
      if (!asset.second_path.empty()) manifest.aliases.push_back({numbers[id], true, asset.second_path});
      if (!asset.second_name.empty()) manifest.aliases.push_back({numbers[id], false, asset.second_name});
      bytes_.emplace_back(asset.bytes);
    }
    return manifest;
  }

  tool::PackSummary Write(const std::string& folder, std::vector<tool::OutputFile> trusted = {},
                          unsigned threads = 2) {
    tool::ThreadPool pool(threads);
    tool::PackRequest request;
    request.folder = folder;
    request.trusted = std::move(trusted);
    request.seal_file = seal_file;
    reads = 0;
    return tool::WriteBuild(MakeManifest(), *this, request, pool);
  }

  // Pieces of an odd size, so that they never line up with blocks.
  void Read(uint32_t asset, const tool::ByteSink& sink) override {
    constexpr size_t kPiece = 300'007;
    ++reads;
    for (size_t at = 0; at < bytes_[asset].size(); at += kPiece) sink(bytes_[asset].substr(at, kPiece));
  }

 private:
  std::vector<std::string_view> bytes_;
};

// The asset's bytes, or the name of the status if it cannot be read.
inline std::string BytesIn(const Archive& archive, std::string_view path) {
  Entry entry;
  Status status = archive.Find(path, &entry);
  std::string bytes(entry.size, '\0');
  if (status == Status::kOk) status = archive.Read(entry, bytes.data(), bytes.size());
  return status == Status::kOk ? bytes : StatusName(status);
}

}  // namespace assetc::test
