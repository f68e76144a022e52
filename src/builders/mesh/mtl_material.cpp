// An MTL material in glTF's terms. What those cannot say is in extras.mtl, which has every statement.
#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "builders/common/text.h"
#include "builders/mesh/model.h"
#include "builders/mesh/mtl.h"
#include "builders/mesh/uri.h"
#include "builders/scan/scanners.h"

namespace assetc::builders::mesh {
namespace {

std::vector<double> LeadingNumbers(std::string_view words) {
  std::vector<double> numbers;
  while (!words.empty()) {
    std::string_view word = TakeWavefrontWord(words);
    if (word.starts_with('+')) word.remove_prefix(1);
    double number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(number)) break;
    numbers.push_back(number);
  }
  return numbers;
}

// What follows an option such as "-s". Empty if it is absent.
std::string_view AfterOption(std::string_view words, std::string_view option) {
  while (!words.empty() && TakeWavefrontWord(words) != option) {
  }
  return words;
}

size_t FindOrAppend(Value& json, std::string_view key, Value item) {
  const Value::Array& items = json[key].Items();
  const auto found = std::ranges::find(items, item);
  return found != items.end() ? static_cast<size_t>(found - items.begin())
                              : Append(json, key, std::move(item));
}

Value AddTexture(Value& json, const MtlStatement& map) {
  Value texture = MakeObject(
      {{"source", FindOrAppend(json, "images", MakeObject({{"uri", PercentEncoded(map.image)}}))}});
  if (AfterOption(map.value, "-clamp").starts_with("on")) {
    constexpr int kClampToEdge = 33071;
    Set(texture, "sampler",
        FindOrAppend(json, "samplers", MakeObject({{"wrapS", kClampToEdge}, {"wrapT", kClampToEdge}})));
  }
  Value use = MakeObject({{"index", FindOrAppend(json, "textures", std::move(texture))}});

  std::vector<double> offset = LeadingNumbers(AfterOption(map.value, "-o"));
  std::vector<double> scale = LeadingNumbers(AfterOption(map.value, "-s"));
  offset.resize(2, 0);
  scale.resize(2, 1);
  if (offset != std::vector<double>{0, 0} || scale != std::vector<double>{1, 1}) {
    // The vertical axis is flipped between the two formats.
    Set(Member(use, "extensions"), "KHR_texture_transform",
        MakeObject({{"offset", MakeArray({offset[0], 1 - offset[1] - scale[1]})},
                    {"scale", MakeArray({scale[0], scale[1]})}}));
    AddExtension(json, "KHR_texture_transform", false);
  }
  return use;
}

class Statements {
 public:
  Statements(std::string_view name, const Mtl& mtl) : name_(name), mtl_(mtl) {}

  const MtlStatement* Map(std::string_view keyword) const {
    const MtlStatement* statement = Find(keyword);
    return statement != nullptr && !statement->image.empty() ? statement : nullptr;
  }

  // Each from 0 to `most`. One number stands for all `count`.
  std::vector<double> Numbers(std::string_view keyword, size_t count, double fallback,
                              double most = 1) const {
    const MtlStatement* statement = Find(keyword);
    std::vector<double> numbers =
        LeadingNumbers(statement != nullptr ? std::string_view(statement->value) : "");
    if (statement != nullptr && statement->value.find(',') != std::string::npos) {
      throw std::runtime_error(fmt::format("the material '{}' has '{} {}', but MTL takes a decimal point",
                                           name_, keyword, statement->value));
    }
    numbers.resize(count, numbers.empty() ? fallback : numbers.front());
    for (double& number : numbers) number = std::clamp(number, 0.0, most);
    return numbers;
  }
  double Number(std::string_view keyword, double fallback, double most = 1) const {
    return Numbers(keyword, 1, fallback, most).front();
  }

 private:
  const MtlStatement* Find(std::string_view keyword) const {
    const MtlStatement* last = nullptr;
    for (const MtlStatement& statement : mtl_.statements) {
      if (EqualFolded(statement.keyword, keyword)) last = &statement;
    }
    return last;
  }

  std::string_view name_;
  const Mtl& mtl_;
};

}  // namespace

size_t AddMaterial(Value& json, std::string_view name, const Mtl& mtl) {
  const Statements statements(name, mtl);
  Value material = MakeObject({{"name", AsUtf8(name)}});
  // Exporters write a colour beside a map that is meant in its place, and often it is black.
  const auto color = [&](const char* keyword, double fallback, Value& owner, const char* texture_key) {
    const MtlStatement* map = statements.Map(std::string("map_") + keyword);
    if (map == nullptr) return statements.Numbers(keyword, 3, fallback);
    Set(owner, texture_key, AddTexture(json, *map));
    return std::vector<double>(3, 1);
  };

  Value surface;
  const std::vector<double> base = color("Kd", 1, surface, "baseColorTexture");
  const double alpha = statements.Number("d", 1 - statements.Number("Tr", 0));
  // The roughness whose highlight is as wide as that of a Phong exponent.
  const double exponent = statements.Number("Ns", 0, 1000);
  Set(surface, "baseColorFactor", MakeArray({base[0], base[1], base[2], alpha}));
  Set(surface, "metallicFactor", statements.Number("Pm", 0));
  Set(surface, "roughnessFactor", statements.Number("Pr", std::sqrt(std::sqrt(2 / (exponent + 2)))));
  Set(material, "pbrMetallicRoughness", std::move(surface));
  if (alpha < 1 || statements.Map("map_d") != nullptr) Set(material, "alphaMode", "BLEND");

  const std::vector<double> glow = color("Ke", 0, material, "emissiveTexture");
  if (std::ranges::max(glow) > 0) Set(material, "emissiveFactor", MakeArray({glow[0], glow[1], glow[2]}));
  if (const MtlStatement* map = statements.Map("norm"))
    Set(material, "normalTexture", AddTexture(json, *map));

  for (const MtlStatement& statement : mtl.statements) {
    Value entry = MakeArray({statement.keyword, statement.value});
    if (!statement.image.empty())
      entry.As<Value::Array>()->push_back(Literal(PercentEncoded(statement.image)));
    Append(Member(material, "extras"), "mtl", std::move(entry));
  }
  return Append(json, "materials", std::move(material));
}

bool HasTextures(const Value& material) {
  return !material["pbrMetallicRoughness"]["baseColorTexture"].IsNull() ||
         !material["emissiveTexture"].IsNull() || !material["normalTexture"].IsNull();
}

}  // namespace assetc::builders::mesh
