#include "project/not_sources.h"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "base/file.h"
#include "base/text.h"
#include "base/trace.h"
#include "project/settings.h"

namespace assetc::tool {
namespace {

template <size_t kCount>
bool IsAnyOf(std::string_view text, const std::string_view (&choices)[kCount]) {
  return std::ranges::any_of(choices, [&](std::string_view choice) {
    return choice.size() == text.size() && EqualFolded(choice, text);
  });
}

bool IsBuildFolder(const std::string& path) {
  OutputMarks marks;
  for (const std::string& name : ListFolder(path)) marks.See(name);
  return marks.IsOutput();
}

// Whether the text after a PEM header goes on with a key, and is not just a mention of the header.
bool GoesOnWithKey(std::string_view text) {
  constexpr size_t kKeyRun = 40;
  size_t run = 0;
  for (const char c : text.substr(0, 256)) {
    run = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '+' || c == '/' ? run + 1 : 0;
    if (run == kKeyRun) return true;
  }
  return false;
}

// A DER sequence that spans the file and opens with version 0 or 1, as PKCS #1, PKCS #8 and SEC 1 keys do.
bool IsDerKey(std::string_view bytes) {
  if (bytes.size() < 48 || bytes[0] != 0x30) return false;
  const auto byte = [&](size_t at) { return size_t{static_cast<unsigned char>(bytes[at])}; };
  const size_t header = byte(1) == 0x82 ? 4 : byte(1) == 0x81 ? 3 : 2;
  const size_t length = header == 4 ? byte(2) << 8 | byte(3) : byte(header - 1);
  return header + length == bytes.size() && byte(header) == 2 && byte(header + 1) == 1 &&
         byte(header + 2) <= 1;
}

}  // namespace

bool IsLitter(std::string_view name) {
  static constexpr std::string_view kNames[] = {"Thumbs.db", "ehthumbs.db", "desktop.ini",
                                                "__MACOSX",  "__pycache__", "Icon\r"};
  static constexpr std::string_view kExtensions[] = {".swp", ".swo", ".bak",    ".orig",
                                                     ".rej", ".tmp", ".blend1", ".blend2"};
  return name.starts_with('.') || name.ends_with('~') || name.starts_with("~$") ||
         (name.starts_with('#') && name.ends_with('#')) || IsAnyOf(name, kNames) ||
         IsAnyOf(ExtensionOf(name), kExtensions);
}

bool IsConfigName(std::string_view name) {
  return name.size() == kConfigName.size() && EqualFolded(name, kConfigName);
}

void OutputMarks::See(std::string_view name) {
  table_ = table_ || name == "asset_table.bin";
  index_ = index_ || name == "pack_index.bin";
  other_ = other_ || name == "CMakeCache.txt" || name == "CACHEDIR.TAG" || name == kExtractionMark;
}

bool IsOwnFolder(const Project& project, std::string_view real_path) {
  return IsWithin(real_path, project.output) && FolderOf(real_path).size() == project.output.size() + 1 &&
         std::ranges::count(project.config.platforms, FileNameOf(real_path), &Platform::name) > 0;
}

std::vector<std::string> StrangersIn(const Project& project, const std::string& folder) {
  static constexpr std::string_view kData[] = {".json", ".asset", ".scene", ".anim", ".prefab"};
  if (IsBuildFolder(folder)) return {};
  std::vector<std::string> names = ListFolder(folder);
  std::erase_if(names, [&](const std::string& name) {
    const std::string path = folder + "/" + name;
    if (IsLitter(name)) return true;
    if (IsFolder(path)) return IsOwnFolder(project, path) || IsBuildFolder(path);
    // Reports, headers and logs belong beside the builds.
    const bool asset = TypeByExtension(name) != "File" || IsAnyOf(ExtensionOf(name), kData);
    return !asset || path == project.trace || IsTraceFile(path);
  });
  return names;
}

bool IsPlugin(const Project& project, const std::string& folder, std::string_view name,
              std::string_view real) {
  return std::ranges::any_of(project.plugin_files, [&](const std::string& file) {
    return file == real || (file.ends_with(name) && file == folder + "/" + std::string(name));
  });
}

bool IsOwnOutput(std::string_view head) {
  // A checkout or an editor may have changed the line end and added a byte order mark.
  const std::string_view text = sdk::WithoutBom(head);
  return IsTrace(text) || text.starts_with(kReportMark) || text.starts_with(Trim(kGeneratedCppMark));
}

bool IsKeystoreName(std::string_view name) {
  static constexpr std::string_view kExtensions[] = {".jks", ".keystore", ".bks", ".jceks", ".p12", ".kdbx"};
  return IsAnyOf(ExtensionOf(name), kExtensions);
}

bool HoldsPrivateKey(std::string_view bytes) {
  bytes = bytes.substr(0, kMaxStandInBytes);
  // As PowerShell's > writes it.
  std::string narrowed;
  if (sdk::HasUtf16Bom(bytes)) {
    std::ranges::remove_copy(bytes.substr(2), std::back_inserter(narrowed), '\0');
    bytes = narrowed;
  }
  // JKS and JCEKS, which are often saved with no extension.
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xfe\xed\xfe\xed\0\0\0"sv) || bytes.starts_with("\xce\xce\xce\xce\0\0\0\2"sv))
    return true;
  // PKCS #12 is told by its content, because .pfx is also an extension of particle and shader effects.
  const bool pkcs12 =
      bytes.starts_with("\x30\x80\x02\x01\x03") ||
      (bytes.starts_with("\x30\x82") && bytes.size() > 7 && bytes.substr(4, 3) == "\x02\x01\x03");
  if (pkcs12 || IsDerKey(bytes) || bytes.starts_with("PuTTY-User-Key-File-")) return true;
  constexpr std::string_view kBegin = "-----BEGIN ";
  for (size_t at = 0; (at = bytes.find(kBegin, at)) != std::string_view::npos; at += kBegin.size()) {
    const std::string_view label = bytes.substr(at + kBegin.size(), 32);
    if (label.substr(0, label.find('-')).find("PRIVATE KEY") != std::string_view::npos &&
        GoesOnWithKey(bytes.substr(at))) {
      return true;
    }
  }
  return false;
}

bool IsLfsPointer(std::string_view bytes) {
  return bytes.size() < 1024 && bytes.starts_with("version https://") &&
         bytes.find("\noid sha256:") != std::string_view::npos;
}

}  // namespace assetc::tool
