#include "project/settings.h"

#include <algorithm>

#include "base/text.h"

namespace assetc::tool {
namespace {

Value SidecarValue(const Source& source, std::string_view name) {
  const std::string_view json = source.sidecar != nullptr ? source.sidecar->Section(name) : "";
  Diagnostics none;
  return json.empty() ? Value() : ParseJson(json, none).value_or(Value());
}

// Objects merge key by key. Any other value replaces.
void Overlay(Value& base, const Value& over) {
  auto* members = base.As<Value::Object>();
  if (members == nullptr || over.As<Value::Object>() == nullptr) {
    base = over;
    return;
  }
  for (const auto& [key, value] : over.Members()) {
    const auto found = std::ranges::find(*members, key, &Value::Object::value_type::first);
    Overlay(found != members->end() ? found->second : members->emplace_back(key, Value()).second, value);
  }
}

}  // namespace

Settings::Settings(const Project& project, const Platform& platform) : project_(project) {
  const auto names_platform = [&](const Placed& name) {
    return EqualFolded(name.text, platform.name) || platform.HasTag(name.text);
  };
  for (const Rule& rule : project.config.rules)
    applies_.push_back(rule.platforms.empty() || std::ranges::any_of(rule.platforms, names_platform));
}

template <typename Visit>
void Settings::ForEachRule(const Source& source, Visit visit) const {
  if (applies_.empty()) return;
  thread_local std::vector<uint32_t> matching;
  project_.config.ruled.Match(source.path, matching);
  for (const uint32_t rule : matching) {
    if (applies_[rule]) visit(project_.config.rules[rule]);
  }
}

Treatment Settings::TreatmentOf(const Source& source) const {
  Treatment treatment;
  ForEachRule(source, [&](const Rule& rule) {
    if (rule.builder) treatment.builder = rule.builder->text;
    if (rule.type) treatment.type = *rule.type;
    if (rule.ship) treatment.ship = *rule.ship;
  });
  if (source.sidecar != nullptr) {
    if (const Value builder = SidecarValue(source, "builder"); !builder.IsNull())
      treatment.builder = builder.Text();
    if (const Value type = SidecarValue(source, "type"); !type.IsNull()) treatment.type = type.Text();
    if (const std::string_view ship = source.sidecar->Section("ship"); !ship.empty())
      treatment.ship = ship == "true";
  }
  if (!project_.source_roots[source.root].only_file.empty()) treatment.ship = false;
  return treatment;
}

template <typename Visit>
void Settings::ForEachSection(const Source& source, std::string_view name, Visit visit) const {
  ForEachRule(source, [&](const Rule& rule) {
    for (const Rule::Section& section : rule.sections) {
      if (section.name.text == name) visit(section);
    }
  });
}

Value Settings::Section(const Source& source, std::string_view name) const {
  Value merged;
  ForEachSection(source, name, [&](const Rule::Section& section) { Overlay(merged, section.value); });
  if (const Value own = SidecarValue(source, name); !own.IsNull()) Overlay(merged, own);
  return merged;
}

Hash Settings::SectionHash(const Source& source, std::string_view name) const {
  KeyHasher hasher;
  ForEachSection(source, name, [&](const Rule::Section& section) { hasher.Add(section.hash); });
  if (source.sidecar != nullptr && !source.sidecar->Section(name).empty())
    hasher.Add(source.sidecar->Section(name));
  return hasher.Finish();
}

std::string_view TypeByExtension(std::string_view path) {
  static constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {"Texture", ".png.jpg.jpeg.tga.bmp.dds.ktx.ktx2.gif.webp.tif.tiff.hdr.exr.astc.pvr."},
      {"Mesh", ".mesh.gltf.glb.obj.fbx.dae."},
      {"Material", ".material.mtl."},
      {"Sound", ".ogg.oga.wav.flac.mp3.opus.aif.aiff."},
      {"Font", ".ttf.otf.ttc.otc.fnt."},
      {"Shader", ".glsl.vert.frag.geom.comp.tesc.tese.hlsl.cg.spv.program."},
      {"Script", ".lua.py.js."},
      {"Skeleton", ".skeleton."},
      {"Particle", ".particle."},
      {"Physics", ".physics."},
      {"Movie", ".mp4.webm.ogv.wmv.avi.mov.mkv."}};
  const std::string needle = FoldCase(ExtensionOf(path)) + ".";
  if (needle.size() == 1) return "File";
  for (const auto& [type, extensions] : kTypes) {
    if (extensions.find(needle) != std::string_view::npos) return type;
  }
  return "File";
}

}  // namespace assetc::tool
