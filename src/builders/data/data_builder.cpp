#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "builders/common/text.h"
#include "builders/data/builders.h"
#include "builders/data/compile_json.h"
#include "builders/data/layers.h"
#include "builders/data/sniff.h"

namespace assetc::builders {
namespace {

std::string DataTypeByExtension(std::string_view path) {
  if (HasExtension(path, ".scene")) return "Scene";
  if (HasExtension(path, ".anim")) return "Animation";
  return HasExtension(path, ".prefab") ? "Prefab" : "Data";
}

// A tree has no positions, so each reference takes that of its target in the source as `written`. One that
// is not there came from a base, and points at "$extends".
void BorrowPositions(CompiledData& merged, const CompiledData& written, std::string_view json) {
  const sdk::Position inherited = PositionOfKey(json, kExtendsKey);
  std::unordered_map<std::string_view, sdk::Position> positions;
  for (const sdk::Reference& reference : written.references) {
    positions.emplace(reference.target, reference.position);
  }
  // Repeats would now have one position, and so the same message.
  std::unordered_set<std::string> seen;
  std::erase_if(merged.references, [&](const sdk::Reference& reference) {
    return !seen.insert(reference.target + static_cast<char>(reference.need) + reference.scope).second;
  });
  for (sdk::Reference& reference : merged.references) {
    const auto own = positions.find(reference.target);
    reference.position = own != positions.end() ? own->second : inherited;
  }
  if (merged.malformed_assets.empty()) return;
  merged.malformed_assets = written.malformed_assets;
  if (merged.malformed_assets.empty()) merged.malformed_assets.push_back(inherited);
}

std::optional<CompiledData> CompileData(sdk::PlanContext& context) {
  std::optional<CompiledText> text = CompileJsonText(context);
  if (text) {
    for (const auto& [key, meant] : text->misspelt) {
      context.Warning(PositionOfKey(context.Source(), key),
                      fmt::format(R"("{}" is kept as an ordinary key; did you mean "{}"?)", key, meant));
    }
    if (!text->needs_tree) return std::move(text->data);
    std::string().swap(text->data.bytes);
  }
  const std::optional<sdk::Value> tree = MergeLayers(context);  // Also what explains invalid JSON.
  if (!tree) return std::nullopt;
  CompiledData merged = CompileJsonTree(context, *tree);
  BorrowPositions(merged, text ? std::move(text->data) : CompiledData(), context.Source());
  return merged;
}

class DataBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override {
    return {"data", "1", {"*.json", "*.asset", "*.scene", "*.anim", "*.prefab", "*.dpack"}};
  }

  void CreateJobs(sdk::PlanContext& context) const override {
    const std::string_view path = context.SourcePath();
    if (!HasExtension(path, ".json") && OpeningCharacter(context) != '{') {
      // No engine writes an empty file of these kinds, but a failed save does.
      if (context.SourceSize() < 16 && Trim(sdk::WithoutBom(context.Source())).empty()) {
        context.Warning({}, "the file is empty, so it is copied and not compiled");
      }
      return context.Decline();
    }
    if (!CheckTextSize(context)) return;
    std::optional<CompiledData> data = CompileData(context);
    if (!data) return;
    for (const sdk::Position position : data->malformed_assets) {
      context.Error(position, R"(a reference is {"$asset": "PATH"}, with a path and no other key)");
    }
    context.AddProduct({.type = data->type.empty() ? DataTypeByExtension(path) : std::move(data->type),
                        .references = std::move(data->references),
                        .declares_pack = HasExtension(path, ".dpack"),
                        .bytes = std::move(data->bytes)});
  }
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeDataBuilder() { return std::make_unique<DataBuilder>(); }

}  // namespace assetc::builders
