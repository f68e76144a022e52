#include <set>

#include "builders/mesh/mtl.h"
#include "builders/mesh/obj_parser.h"
#include "builders/scan/scanners.h"

namespace assetc::builders::mesh {
namespace {

std::set<std::string_view> UsedMaterials(std::string_view text) {
  constexpr std::string_view kKeyword = "usemtl";
  std::set<std::string_view> names;
  for (size_t at = 0; (at = text.find(kKeyword)) != std::string_view::npos;) {
    text.remove_prefix(at + kKeyword.size());
    names.insert(WithoutRemark(TakeLine(text)));
  }
  return names;
}

// `path` starts at the source root, and the result at the source's folder.
std::string FromSourceFolder(const sdk::Context& context, std::string_view path) {
  std::string_view folder = FolderOf(context.SourcePath());
  for (size_t step = 0;
       (step = folder.find('/') + 1) != 0 && EqualFolded(folder.substr(0, step), path.substr(0, step));) {
    folder.remove_prefix(step);
    path.remove_prefix(step);
  }
  std::string relative;
  for (const char c : folder) relative += c == '/' ? "../" : "";
  return relative.append(path);
}

// The file that a scanner found in a file of `folder`. That and the result start at the source's folder.
std::string Locate(sdk::Context& context, std::string_view folder, const sdk::Reference& reference) {
  std::string path = context.Resolve(std::string("./").append(folder).append(reference.target));
  if (reference.by == sdk::Reference::By::kFileName) {
    const std::vector<std::string> found = context.Glob("**/" + reference.target);
    const auto is_beside = [&](const std::string& other) { return EqualFolded(other, path); };
    if (!found.empty() && std::ranges::none_of(found, is_beside)) path = found.front();
  }
  return FromSourceFolder(context, path);
}

}  // namespace

MtlLibraries ReadMtlLibraries(sdk::Context& context, std::string_view obj_text) {
  MtlLibraries libraries;
  std::set<std::string_view> wanted = UsedMaterials(obj_text);
  for (sdk::Reference& reference : ScanObj(obj_text).references) {
    const std::string path = Locate(context, "", reference);
    const std::optional<std::string_view> bytes = context.Read("./" + path);
    if (!bytes) {
      libraries.missing.push_back(std::move(reference));
      continue;
    }
    libraries.files.push_back({.target = "./" + path, .position = reference.position});

    std::string decoded;
    Mtl* material = nullptr;
    for (std::string_view rest = DecodeText(*bytes, decoded); !rest.empty();) {
      const std::string_view line = WithoutRemark(TakeLine(rest));
      std::string_view value = line;
      const std::string_view keyword = TakeWavefrontWord(value);
      if (keyword == "newmtl") {
        // The first of a name wins, as the format has it.
        material = wanted.erase(value) > 0 ? &libraries.materials[std::string(value)] : nullptr;
        if (material != nullptr) material->position = reference.position;
      } else if (material != nullptr && !keyword.empty()) {
        const Scan scan = ScanMtl(line);
        const std::string image =
            scan.references.empty() ? "" : Locate(context, FolderOf(path), scan.references[0]);
        material->statements.push_back({AsUtf8(keyword), AsUtf8(value), AsUtf8(image)});
      }
    }
  }
  return libraries;
}

}  // namespace assetc::builders::mesh
