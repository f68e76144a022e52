#include "builders/shader/files.h"

#include <assetc/suggest.h>
#include <assetc/text.h>

#include <algorithm>
#include <set>

#include "builders/common/text.h"

namespace assetc::builders::shader {
namespace {

// The text with blanks in place of its comments, so that offsets stay the same.
std::string BlankComments(std::string text) {
  for (size_t at = 0; (at = text.find('/', at)) != std::string::npos;) {
    size_t end = at + 1;
    if (text[end] == '/') {
      end = std::min(text.find_first_of("\r\n", end), text.size());
    } else if (text[end] == '*') {
      end = std::min(text.find("*/", end + 1), text.size() - 2) + 2;
    } else {
      ++at;
      continue;
    }
    std::fill_n(text.begin() + static_cast<std::ptrdiff_t>(at), end - at, ' ');
    at = end;
  }
  return text;
}

void ScanDirectives(File& file) {
  const std::string code = BlankComments(file.text);
  sdk::PositionFinder positions(file.text);
  for (size_t start = 0, end = 0; (start = code.find('#', end)) != std::string::npos;) {
    end = std::min(code.find_first_of("\r\n", start), code.size());
    const std::string_view line = std::string_view(code).substr(start, end - start);
    std::string packed(line);
    std::erase_if(packed, [](char c) { return c == ' ' || c == '\t'; });

    constexpr std::string_view kStagePragma = "#pragmashader_stage(";
    if (packed.starts_with("#version")) {
      file.has_version = true;
    } else if (packed == "#pragmaonce") {
      file.once = true;
      const size_t size = line.find_last_not_of(" \t") + 1;
      file.text.replace(start, size, size, ' ');
    } else if (packed.starts_with(kStagePragma) && packed.ends_with(')')) {
      file.stage = packed.substr(kStagePragma.size(), packed.size() - kStagePragma.size() - 1);
    } else if (packed.starts_with("#include\"") || packed.starts_with("#include<")) {
      const size_t open = line.find_first_of("\"<");
      const std::string_view name = line.substr(open + 1);
      file.includes.push_back(
          {std::string(name.substr(0, name.find_first_of("\">"))), line[open] == '"', positions.At(start)});
    }
  }
}

}  // namespace

Files::Files(sdk::Context& context, const std::vector<std::string>& include_folders)
    : context_(context), root_("./"), main_(&Add(std::string(context.SourcePath()), context.Source())) {
  for (const char c : context.SourcePath()) root_ += c == '/' ? "../" : "";
  for (const std::string& folder : include_folders) folders_.push_back(context.Resolve(folder) + '/');
  folders_.emplace_back();
}

const File& Files::Add(std::string path, std::string_view bytes) {
  File& file = files_[sdk::FoldCase(path)];
  file.path = std::move(path);
  std::string decoded;
  file.text = DecodeText(bytes, decoded);
  ScanDirectives(file);
  return file;
}

const File* Files::Loaded(const std::string& path) const {
  const auto found = files_.find(sdk::FoldCase(path));
  return found != files_.end() ? &found->second : nullptr;
}

const File* Files::Load(std::string_view path) {
  const std::string spelled = std::string(root_).append(path);
  std::string resolved = context_.Resolve(spelled);
  if (const File* file = Loaded(resolved)) return file;
  const std::optional<std::string_view> bytes = context_.Read(spelled);
  return bytes ? &Add(std::move(resolved), *bytes) : nullptr;
}

const File* Files::Find(std::string_view name, bool quoted, const File& from) {
  if (quoted) {
    if (const File* file = Load(std::string(FolderOf(from.path)).append(name))) return file;
  }
  if (name.starts_with("..")) return nullptr;
  for (std::string folder : folders_) {
    if (const File* file = Load(folder.append(name))) return file;
  }
  return nullptr;
}

std::vector<Files::Included> Files::AllIncluded() {
  std::vector<Included> included;
  std::set<const File*> seen = {main_};
  for (const IncludeLine& first : main_->includes) {
    std::vector<const File*> waiting = {Find(first.name, first.quoted, *main_)};
    while (!waiting.empty()) {
      const File* file = waiting.back();
      waiting.pop_back();
      if (file == nullptr || !seen.insert(file).second) continue;
      included.push_back({file->path.starts_with("../") ? root_ + file->path : file->path, first.position});
      for (const IncludeLine& line : file->includes) waiting.push_back(Find(line.name, line.quoted, *file));
    }
  }
  return included;
}

}  // namespace assetc::builders::shader
