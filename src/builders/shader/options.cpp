#include "builders/shader/options.h"

#include <assetc/suggest.h>
#include <fmt/core.h>

#include "builders/common/settings.h"

namespace assetc::builders::shader {
namespace {

struct StageNames {
  EShLanguage stage;
  std::string_view name;        // As glslc has it.
  std::string_view extensions;  // Each between dots.
};

constexpr StageNames kStages[] = {{EShLangVertex, "vertex", ".vert.vs.vsh.vp."},
                                  {EShLangTessControl, "tesscontrol", ".tesc."},
                                  {EShLangTessEvaluation, "tesseval", ".tese."},
                                  {EShLangGeometry, "geometry", ".geom."},
                                  {EShLangFragment, "fragment", ".frag.fs.fsh.fp."},
                                  {EShLangCompute, "compute", ".comp."},
                                  {EShLangRayGen, "raygen", ".rgen."},
                                  {EShLangIntersect, "intersect", ".rint."},
                                  {EShLangAnyHit, "anyhit", ".rahit."},
                                  {EShLangClosestHit, "closest", ".rchit."},
                                  {EShLangMiss, "miss", ".rmiss."},
                                  {EShLangCallable, "callable", ".rcall."},
                                  {EShLangTask, "task", ".task."},
                                  {EShLangMesh, "mesh", ".mesh."}};

bool IsMacroName(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(sdk::FoldCase(name), [&](char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z');
  });
}

std::optional<std::string> MacroText(const sdk::Value& value) {
  if (value.As<bool>() != nullptr) return "1";
  if (const auto* whole = value.As<int64_t>()) return std::to_string(*whole);
  if (const auto* real = value.As<double>()) {
    const std::string text = fmt::format("{}", *real);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;  // Or it would be an int.
  }
  const auto* text = value.As<std::string>();
  if (text == nullptr || text->find_first_of(std::string_view("\r\n\\\0", 4)) != std::string::npos) return {};
  return *text;
}

std::string ReadDefines(Settings& settings, std::string_view preset) {
  std::string lines = "#define ASSETC_";
  for (const char c : preset) lines += static_cast<char>(c - 'a' + 'A');
  lines += " 1\n";

  const sdk::Value& defines = settings.Raw("defines");
  if (!defines.IsNull() && defines.As<sdk::Value::Object>() == nullptr) {
    settings.Fail("defines", "must be a table, as in { LIGHTS = 4, FOG = true }");
  }
  for (const auto& [name, value] : defines.Members()) {
    const std::optional<std::string> text = MacroText(value);
    if (!IsMacroName(name)) {
      settings.Fail("defines", fmt::format("has '{}', which is not a macro name", name));
    } else if (!text) {
      settings.Fail("defines." + name, "must be true, false, a number or one line of text");
    } else if (const bool* flag = value.As<bool>(); flag == nullptr || *flag) {
      lines += fmt::format("#define {} {}\n", name, *text);
    }
  }
  return lines;
}

}  // namespace

std::optional<EShLanguage> StageByName(std::string_view name) {
  const auto* found = std::ranges::find(kStages, name, &StageNames::name);
  return found != std::end(kStages) ? std::optional(found->stage) : std::nullopt;
}

std::optional<EShLanguage> StageByPath(std::string_view path) {
  std::string name = sdk::FoldCase(path);
  if (name.ends_with(".glsl")) name.resize(name.rfind('.'));
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) return std::nullopt;
  const std::string extension = name.substr(dot) + '.';
  for (const StageNames& names : kStages) {
    if (names.extensions.find(extension) != std::string_view::npos) return names.stage;
  }
  return std::nullopt;
}

std::optional<Options> ReadOptions(sdk::Context& context) {
  std::vector<std::string_view> stage_names;
  for (const StageNames& names : kStages) stage_names.push_back(names.name);

  Settings settings(context, "shader");
  Options options;
  options.stage = StageByName(settings.Choice("stage", stage_names).value_or(""));
  options.target =
      settings.Choice<Target>("target", {"vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "opengl"});
  options.defines = ReadDefines(settings, context.Preset());
  options.include_folders = settings.Texts("include").value_or(std::vector<std::string>());
  options.optimize = settings.Bool("optimize").value_or(false);
  options.debug = settings.Bool("debug").value_or(false);
  return settings.Finish() ? std::optional(std::move(options)) : std::nullopt;
}

}  // namespace assetc::builders::shader
