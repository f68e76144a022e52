// Gives the input to AssetManager as the editor's GUID table.
#include <assetc/asset_manager.h>

namespace {

struct InputFile : assetc::FileProvider::File {
  explicit InputFile(std::string_view input) : bytes(input) {}
  uint64_t Size() override { return bytes.size(); }
  bool Read(uint64_t offset, void* buffer, size_t size) override {
    return bytes.copy(static_cast<char*>(buffer), size, offset) == size;
  }

  std::string_view bytes;
};

struct InputProvider : assetc::FileProvider {
  std::unique_ptr<File> Open(const std::string&) override { return std::make_unique<InputFile>(input); }

  std::string_view input;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static InputProvider provider;
  provider.input = {reinterpret_cast<const char*>(data), size};
  assetc::AssetManager::SetFileProvider(&provider);
  assetc::AssetManager::SetLogHook([](assetc::Status, const char*) {});
  assetc::AssetManager manager;
  if (!manager.LoadGuidTable("table.json")) return 0;
  for (const char* key : {"a", "b", "scenes/demo"}) {
    manager.Load<assetc::Scene>(key, true);
    manager.RemoveGuid(key);
  }
  return 0;
}
