#include "project/path.h"

#include <algorithm>

#include "base/text.h"

namespace assetc::tool {

std::string CleanPath(std::string_view path) {
  std::string clean;
  clean.reserve(path.size());
  size_t fixed = 0;  // The length of the leading .. parts, which nothing removes.
  while (!path.empty()) {
    const auto* const slash = std::ranges::find_if(path, [](char c) { return c == '/' || c == '\\'; });
    const std::string_view part(path.begin(), slash);
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (part.empty() || part == ".") continue;
    if (part == ".." && clean.size() > fixed) {
      const size_t last = clean.rfind('/');
      clean.resize(last == std::string::npos ? 0 : last);
      continue;
    }
    if (!clean.empty()) clean += '/';
    clean += part;
    if (part == "..") fixed = clean.size();
  }
  return IsAscii(clean) ? clean : ToNfc(clean).value_or(clean);
}

std::string ResolvePath(std::string_view path, std::string_view source) {
  const size_t dots = path.find_first_not_of('.');
  const bool relative = (dots == 1 || dots == 2) && (path[dots] == '/' || path[dots] == '\\');
  return relative ? CleanPath(std::string(FolderOf(source)).append(path)) : CleanPath(path);
}

std::string_view FileNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view FolderOf(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

std::string_view ExtensionOf(std::string_view path) {
  for (size_t at = path.size(); at-- > 1 && path[at] != '/';) {
    if (path[at] == '.' && path[at - 1] != '/') return path.substr(at);
  }
  return {};
}

std::string_view WithoutExtension(std::string_view path) {
  return path.substr(0, path.size() - ExtensionOf(path).size());
}

bool IsWithin(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

int CompareFolded(std::string_view a, std::string_view b) {
  const size_t common = std::min(a.size(), b.size());
  for (size_t i = 0; i < common; ++i) {
    if (a[i] == b[i]) continue;
    const int difference =
        static_cast<unsigned char>(FoldCase(a[i])) - static_cast<unsigned char>(FoldCase(b[i]));
    if (difference != 0) return difference;
  }
  return static_cast<int>(a.size() > common) - static_cast<int>(b.size() > common);
}

Hash FoldedHash(std::string_view text) {
  constexpr size_t kRun = 16;
  char folded[16 * kRun];
  if (text.size() > sizeof folded) return HashBytes(FoldCase(text));
  std::ranges::copy(text, folded);
  std::fill(folded + text.size(), folded + (text.size() + kRun - 1) / kRun * kRun, '\0');
  // Runs of a fixed length, which compilers turn into vector code.
  for (size_t start = 0; start < text.size(); start += kRun) {
    for (size_t i = 0; i < kRun; ++i) folded[start + i] = FoldCase(folded[start + i]);
  }
  return HashBytes({folded, text.size()});
}

Guid DefaultGuid(const Hash& path_id) {
  Guid guid{};
  for (size_t i = 0; i < 8; ++i) {
    guid.bytes[i] = static_cast<uint8_t>(path_id.high >> (56 - 8 * i));
    guid.bytes[8 + i] = static_cast<uint8_t>(path_id.low >> (56 - 8 * i));
  }
  return guid;
}

uint64_t HashOf(const Guid& guid) { return HashShort(BytesOf(guid)); }

}  // namespace assetc::tool
