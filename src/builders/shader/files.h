// A shader and the files that it includes, as text, with the directives that matter before compiling.
#pragma once

#include <assetc/builder.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::builders::shader {

struct IncludeLine {
  std::string name;
  bool quoted = false;  // Else it is in angle brackets.
  sdk::Position position;
};

struct File {
  std::string path;  // From the source root.
  std::string text;  // UTF-8, with any `#pragma once` blanked out, since glslang does not know it.
  bool once = false;
  bool has_version = false;
  std::string stage;                  // From `#pragma shader_stage(...)`.
  std::vector<IncludeLine> includes;  // Those under a false #if too.
};

class Files {
 public:
  Files(sdk::Context& context, const std::vector<std::string>& include_folders);

  const File& Main() const { return *main_; }
  // A file that was read before. Null if there is none with that path.
  const File* Loaded(const std::string& path) const;
  // A quoted name is looked for beside `from`. Any name is then looked for in the include folders and from
  // the source root. Null if it is nowhere.
  const File* Find(std::string_view name, bool quoted, const File& from);

  struct Included {
    std::string path;        // As a context takes it.
    sdk::Position position;  // Of the line in the shader that leads to it.
  };
  // Each file that the shader could include, directly or not.
  std::vector<Included> AllIncluded();

 private:
  const File& Add(std::string path, std::string_view bytes);
  const File* Load(std::string_view path);

  sdk::Context& context_;
  std::string root_;  // The source root, from the shader's folder.
  std::vector<std::string> folders_;
  std::map<std::string, File> files_;  // By folded path.
  const File* main_;
};

}  // namespace assetc::builders::shader
