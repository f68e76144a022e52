#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "builders/common/symbols.h"
#include "builders/common/text.h"
#include "builders/data/builders.h"
#include "builders/data/message_pack.h"
#include "builders/scan/scanners.h"

namespace assetc::builders {
namespace {

using By = sdk::Reference::By;

// Adds the references of one line.
class ListLine {
 public:
  ListLine(std::vector<sdk::Reference>& references, sdk::Position position)
      : references_(references), position_(position) {}

  // Each call after the first is a further place to look.
  void Try(By by, std::string_view target, std::string_view scope = {}) {
    references_.push_back({.by = by,
                           .target = std::string(target),
                           .need = sdk::Reference::Need::kListed,
                           .position = position_,
                           .scope = std::string(scope),
                           .fallback = std::exchange(started_, true)});
  }

 private:
  std::vector<sdk::Reference>& references_;
  sdk::Position position_;
  bool started_ = false;
};

void AddAssetListLine(std::string_view text, ListLine line) {
  constexpr std::string_view kExtension = ".asset";
  if (text.find_first_of("*?") != std::string_view::npos) return line.Try(By::kWildcard, text);
  const std::string name(HasExtension(text, kExtension) ? text.substr(0, text.size() - kExtension.size())
                                                        : text);
  // The first place is the one that a message names, so it is what the line most looks like.
  if (name.find_first_of("/\\.") != std::string::npos) line.Try(By::kPath, text);
  line.Try(By::kName, name, "Definition");
  line.Try(By::kPath, text);
  line.Try(By::kFileName, name + std::string(kExtension));
  line.Try(By::kName, text);
  // Braces may also be part of a name.
  if (text.find('{') != std::string_view::npos) line.Try(By::kWildcard, text);
}

struct WorldKind {
  std::string_view name;
  enum : uint8_t { kPrimaryFile, kScriptName, kFile, kPlants } means;
  std::string_view detail{};  // The extension that the value leaves out, or the scope of the name.
};

constexpr WorldKind kWorldKinds[] = {{"Mesh", WorldKind::kPrimaryFile},
                                     {"Sound", WorldKind::kPrimaryFile},
                                     {"Movie", WorldKind::kPrimaryFile},
                                     {"SpeedWind", WorldKind::kPrimaryFile},
                                     {"SpeedTree", WorldKind::kPrimaryFile, ".tre"},
                                     {"Mosaic", WorldKind::kPrimaryFile, ".mmf"},
                                     {"Material", WorldKind::kScriptName, kMaterialScope},
                                     {"ParticleEffect", WorldKind::kScriptName, kParticleSystemScope},
                                     {"Texture", WorldKind::kFile},
                                     {"PlantType", WorldKind::kPlants}};

// Returns what is wrong with the line, if anything.
std::string AddWorldLine(std::string_view text, ListLine line) {
  const size_t colon = text.find(':');
  const std::string_view name = Trim(text.substr(0, colon));
  const std::string_view value = colon == std::string_view::npos ? "" : Trim(text.substr(colon + 1));
  const auto* kind = std::ranges::find_if(kWorldKinds, [&](auto& k) { return EqualFolded(k.name, name); });
  const bool known = kind != std::end(kWorldKinds);
  if (value.empty() && !(known && kind->means == WorldKind::kPlants)) {
    return "expected Kind:value, such as Mesh:barrel.mesh";
  }
  if (!known) {
    std::vector<std::string_view> names;
    for (const WorldKind& other : kWorldKinds) names.push_back(other.name);
    return fmt::format("unknown kind '{}'{}", name, sdk::DidYouMean(name, names));
  }
  switch (kind->means) {
    case WorldKind::kPrimaryFile: {
      std::string file(FileNameOf(value));
      if (!HasExtension(file, kind->detail)) file += kind->detail;
      line.Try(By::kSymbol, file, kPrimaryFileScope);
      line.Try(By::kFileName, file);
      break;
    }
    case WorldKind::kScriptName:
      line.Try(By::kSymbol, value, kind->detail);
      break;
    case WorldKind::kFile:
      line.Try(FolderOf(value).empty() ? By::kFileName : By::kPath, value);
      if (!FolderOf(value).empty()) line.Try(By::kPath, fmt::format("Textures/{}", value));
      break;
    case WorldKind::kPlants:
      line.Try(By::kSymbol, "Plant Type", kDefinitionTypeScope);
      break;
  }
  return {};
}

// A script's definition may list files that the script does not name, so it ships with the script. A
// reference cannot lead from a name to its script and on to that script's definition, so the scripts are read
// here.
void AddScriptDefinitions(sdk::Context& context, std::vector<sdk::Reference>& references,
                          std::string_view scope, std::string_view pattern, Scan (*scan)(std::string_view)) {
  std::unordered_map<std::string, sdk::Position> listed;
  for (const sdk::Reference& reference : references) {
    if (reference.scope == scope) listed.emplace(sdk::FoldCase(reference.target), reference.position);
  }
  if (listed.empty()) return;
  for (const std::string& path : context.Glob(pattern)) {
    for (const sdk::Symbol& symbol : scan(context.Read(path).value_or("")).symbols) {
      const auto line = listed.find(sdk::FoldCase(symbol.name));
      if (line == listed.end() || symbol.scope != scope) continue;
      references.push_back({.by = By::kSymbol,
                            .target = std::string(FileNameOf(path)),
                            .need = sdk::Reference::Need::kOptional,
                            .position = line->second,
                            .scope = kPrimaryFileScope});
      break;
    }
  }
}

class ListBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return {"list", "1", {"*.assetlist", "*.worldassets"}}; }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (!CheckTextSize(context)) return;
    const bool world = HasExtension(context.SourcePath(), ".worldassets");
    std::string decoded;
    const std::string_view text = DecodeText(context.Source(), decoded);
    sdk::PositionFinder positions(text);
    sdk::Product product{.type = "AssetList"};
    std::vector<std::string_view> entries;
    std::unordered_set<std::string_view> seen;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view entry = WithoutHashComment(TakeLine(rest));
      if (entry.empty() || !seen.insert(entry).second) continue;
      const sdk::Position position = positions.At(static_cast<size_t>(entry.data() - text.data()));
      if (!IsUtf8(entry) || entry.find('\0') != std::string_view::npos) {
        return context.Error(position,
                             "this line is not UTF-8; the file has another encoding, so save it as UTF-8");
      }
      if (sdk::StartsWithMergeMarker(entry)) {
        context.Error(position, "merge marker; resolve the conflict");
      } else if (!world) {
        AddAssetListLine(entry, {product.references, position});
      } else if (std::string problem = AddWorldLine(entry, {product.references, position});
                 !problem.empty()) {
        context.Error(position, std::move(problem));
      }
      entries.push_back(entry);
    }
    AddScriptDefinitions(context, product.references, kMaterialScope, "**/*.material", ScanOgreScript);
    AddScriptDefinitions(context, product.references, kParticleSystemScope, "**/*.particle",
                         ScanOgreParticles);
    MessagePackWriter out;
    out.Array(entries.size());
    for (const std::string_view entry : entries) out.String(entry);
    product.bytes = out.Take();
    context.AddProduct(std::move(product));
  }
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeListBuilder() { return std::make_unique<ListBuilder>(); }

}  // namespace assetc::builders
