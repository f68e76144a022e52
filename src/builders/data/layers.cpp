#include "builders/data/layers.h"

#include <fmt/core.h>

#include <unordered_map>

#include "builders/common/text.h"
#include "builders/data/data_writer.h"

namespace assetc::builders {
namespace {

using sdk::Value;

// One file of the chain.
struct Layer {
  std::string path;
  std::string_view json;
  Value value;
};

std::optional<Value> TakeMember(Value& value, std::string_view key) {
  auto* members = value.As<Value::Object>();
  if (members == nullptr) return std::nullopt;
  const auto member = std::ranges::find_if(*members, [&](const auto& pair) { return pair.first == key; });
  if (member == members->end()) return std::nullopt;
  Value taken = std::move(member->second);
  members->erase(member);
  return taken;
}

class LayerMerger {
 public:
  explicit LayerMerger(sdk::PlanContext& context) : context_(context) {}

  std::optional<Value> Run() {
    if (!Load(std::string(context_.SourcePath()), context_.Source())) return std::nullopt;
    while (const std::optional<Value> base = TakeMember(layers_.back().value, kExtendsKey)) {
      if (!LoadBase(*base)) return std::nullopt;
    }
    // Reading a base is what rebuilds this file. The dependency is for `deps` to show.
    if (layers_.size() > 1) {
      context_.AddSourceDependency(
          {.target = direct_base_, .position = PositionOfKey(layers_[0].json, kExtendsKey)});
    }
    for (Layer& layer : layers_) Prepare(layer, layer.value);
    if (!ok_) return std::nullopt;

    Value merged = std::move(layers_.back().value);
    ApplyPlatforms(merged);
    for (size_t i = layers_.size() - 1; i-- > 0;) Patch(merged, std::move(layers_[i].value));
    return merged;
  }

 private:
  // The SDK takes an empty path for the source.
  std::string_view ReportPath(const Layer& layer) const {
    return &layer == layers_.data() ? std::string_view() : layer.path;
  }

  bool Fail(const Layer& layer, std::string_view key, std::string message) {
    context_.Report(sdk::Severity::kError, PositionOfKey(layer.json, key), std::move(message),
                    ReportPath(layer));
    return ok_ = false;
  }

  bool Load(std::string path, std::string_view json) {
    places_.emplace(sdk::FoldCase(path), std::ssize(layers_));
    Layer& layer = layers_.emplace_back(Layer{std::move(path), json, {}});
    std::optional<Value> value = context_.ParseJson(json, ReportPath(layer));
    if (value) layer.value = std::move(*value);
    return value.has_value();
  }

  // What `path`, as written in `layer`, must be for the context, which starts ./ and ../ at the source.
  std::string Rebase(const Layer& layer, const std::string& path) const {
    const std::string_view first = std::string_view(path).substr(0, path.find_first_of("/\\"));
    if (&layer == layers_.data() || (first != "." && first != "..")) return path;
    std::string from_source = "./";
    for (const char c : layers_.front().path) from_source += c == '/' ? "../" : "";
    from_source.append(FolderOf(layer.path)).append(path);
    std::string resolved = context_.Resolve(from_source);
    return resolved.starts_with("../") ? from_source : resolved;
  }

  bool LoadBase(const Value& name) {
    const Layer& child = layers_.back();
    if (name.Text().empty()) return Fail(child, kExtendsKey, "\"$extends\" must be the path of one file");
    if (layers_.size() > sdk::kMaxNesting) {
      return Fail(
          layers_.front(), kExtendsKey,
          fmt::format("the \"$extends\" chain is longer than the limit of {} bases", sdk::kMaxNesting));
    }
    const std::string target = IsGuidText(name.Text()) ? context_.PathOf(name.Text()).value_or(name.Text())
                                                       : Rebase(child, name.Text());
    std::string path = context_.Resolve(target);
    if (const auto known = places_.find(sdk::FoldCase(path)); known != places_.end()) {
      const auto seen = layers_.begin() + known->second;
      std::string loop;
      for (auto layer = seen; layer != layers_.end(); ++layer) loop.append(layer->path).append(" -> ");
      return Fail(layers_.front(), kExtendsKey, fmt::format("\"$extends\" cycle: {}{}", loop, seen->path));
    }
    const std::optional<std::string_view> json = context_.Read(target);
    if (!json) {
      const std::vector<std::string> nearby = context_.Glob(std::string(FolderOf(path)) + "*");
      return Fail(child, kExtendsKey,
                  fmt::format("cannot find the base '{}'{}", name.Text(),
                              sdk::DidYouMean(path, {nearby.begin(), nearby.end()})));
    }
    if (layers_.size() == 1) direct_base_ = target;
    if (!Load(std::move(path), *json)) return false;
    return layers_.back().value.As<Value::Object>() != nullptr ||
           Fail(layers_[layers_.size() - 2], kExtendsKey,
                fmt::format("the base '{}' is not a JSON object", name.Text()));
  }

  // Checks the layer's directives for every platform, and makes its relative references mean the same from
  // the source.
  void Prepare(const Layer& layer, Value& value) {
    if (auto* items = value.As<Value::Array>()) {
      for (Value& item : *items) Prepare(layer, item);
    } else if (auto* members = value.As<Value::Object>()) {
      for (auto& [key, member] : *members) {
        if (key == kAssetKey && !member.Text().empty()) member = Value(Rebase(layer, member.Text()));
        if (key == kExtendsKey) Fail(layer, key, "\"$extends\" works only at the top level of a file");
        if (key == kPlatformsKey) CheckPlatforms(layer, member);
        Prepare(layer, member);
      }
    }
  }

  void CheckPlatforms(const Layer& layer, const Value& platforms) {
    if (platforms.As<Value::Object>() == nullptr) {
      Fail(layer, kPlatformsKey, R"("$platforms" must be an object, such as {"mobile": {...}})");
    }
    for (const auto& [name, patch] : platforms.Members()) {
      if (patch.As<Value::Object>() == nullptr) {
        Fail(layer, name, fmt::format(R"("{}" in "$platforms" must be an object)", name));
      }
    }
  }

  void PatchWithPlatforms(Value& target, std::optional<Value> platforms) {
    if (!platforms) return;
    for (auto& [name, patch] : *platforms->As<Value::Object>()) {
      if (context_.HasPlatform(name) || context_.HasPlatformWithTag(name)) Patch(target, std::move(patch));
    }
  }

  // For a value that is merged over nothing, and so keeps its nulls.
  void ApplyPlatforms(Value& value) {
    if (auto* items = value.As<Value::Array>()) {
      for (Value& item : *items) ApplyPlatforms(item);
    } else if (auto* members = value.As<Value::Object>()) {
      std::optional<Value> platforms = TakeMember(value, kPlatformsKey);
      for (auto& member : *members) ApplyPlatforms(member.second);
      PatchWithPlatforms(value, std::move(platforms));
    }
  }

  // RFC 7396. The patch's own "$platforms" come after it, so that their nulls reach the target too.
  void Patch(Value& target, Value patch) {
    auto* changes = patch.As<Value::Object>();
    if (changes == nullptr) {
      target = std::move(patch);
      return ApplyPlatforms(target);
    }
    std::optional<Value> platforms = TakeMember(patch, kPlatformsKey);
    // A reference is one value: it replaces an object, and an object replaces it.
    const bool replaces = !changes->empty() && !(target[kAssetKey].IsNull() && patch[kAssetKey].IsNull());
    if (replaces || target.As<Value::Object>() == nullptr) target = Value(Value::Object());
    PatchMembers(*target.As<Value::Object>(), *changes);
    PatchWithPlatforms(target, std::move(platforms));
  }

  void PatchMembers(Value::Object& members, Value::Object& changes) {
    std::unordered_map<std::string_view, Value*> pending;
    for (auto& [key, change] : changes) pending.emplace(key, &change);
    Value::Object merged;
    const auto apply = [&](std::string key, Value value, Value& change) {
      if (change.IsNull()) return;
      Patch(value, std::move(change));
      merged.emplace_back(std::move(key), std::move(value));
    };
    for (auto& [key, value] : members) {
      if (const auto change = pending.extract(key)) {
        apply(std::move(key), std::move(value), *change.mapped());
      } else {
        merged.emplace_back(std::move(key), std::move(value));
      }
    }
    for (auto& [key, change] : changes) {
      if (pending.contains(key)) apply(key, {}, change);
    }
    members = std::move(merged);
  }

  sdk::PlanContext& context_;
  std::vector<Layer> layers_;                          // The source, then each base.
  std::unordered_map<std::string, ptrdiff_t> places_;  // Of the layers, by their folded paths.
  std::string direct_base_;
  bool ok_ = true;
};

}  // namespace

std::optional<Value> MergeLayers(sdk::PlanContext& context) { return LayerMerger(context).Run(); }

sdk::Position PositionOfKey(std::string_view json, std::string_view key) {
  const std::string quoted = fmt::format("\"{}\"", key);
  const size_t at = json.find(quoted);
  if (at == std::string_view::npos || json.find(quoted, at + 1) != std::string_view::npos) return {};
  return sdk::PositionFinder(json).At(at);
}

}  // namespace assetc::builders
