#include <simdjson.h>

#include <span>

#include "builders/common/text.h"
#include "builders/data/compile_json.h"

namespace assetc::builders {
namespace {

static_assert(simdjson::SIMDJSON_PADDING <= sdk::kReadPadding);

// What a thread keeps from file to file, so that a small file allocates only its product.
struct JsonWorkspace {
  simdjson::dom::parser parser;
  MessagePackWriter out;
  std::vector<std::string_view> keys;  // Of each object that is open.
};

// A file above this size gets a workspace of its own, whose memory is returned.
constexpr size_t kLargestKeptJson = size_t{8} << 20;

bool HasDuplicateKey(std::span<std::string_view> keys) {
  if (keys.size() > 48) {
    std::ranges::sort(keys);
    return std::ranges::adjacent_find(keys) != keys.end();
  }
  // One bit for each key spares nearly all comparisons.
  uint64_t seen = 0;
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    const size_t mix =
        key->empty() ? 0 : key->size() * 7 + static_cast<size_t>(key->front() + key->back() * 3);
    const uint64_t bit = uint64_t{1} << (mix % 64);
    if ((seen & bit) != 0 && std::find(keys.begin(), key, *key) != key) return true;
    seen |= bit;
  }
  return false;
}

// simdjson's counts stop at 2^24 - 1.
template <typename Container>
size_t ExactSize(Container container) {
  size_t size = container.size();
  if (size < 0xffffff) return size;
  size = 0;
  for (auto item = container.begin(); item != container.end(); ++item) ++size;
  return size;
}

struct JsonTextWalker {
  DataWriter writer;
  MessagePackWriter& out;
  std::vector<std::string_view>& keys;
  bool needs_tree = false;
  bool too_deep = false;

  [[gnu::always_inline]] void Walk(simdjson::dom::element element, DataPlace place) {
    using Type = simdjson::dom::element_type;
    switch (element.type()) {
      case Type::STRING:
        return writer.String(element.get_string().value_unsafe(), place);
      case Type::OBJECT:
        return WalkObject(element.get_object().value_unsafe(), place);
      case Type::ARRAY:
        return WalkArray(element.get_array().value_unsafe(), place);
      case Type::INT64:
        return out.Int(element.get_int64().value_unsafe());
      case Type::UINT64:
        return out.Unsigned(element.get_uint64().value_unsafe());
      case Type::DOUBLE:
        return out.Float(element.get_double().value_unsafe());
      case Type::BOOL:
        return out.Bool(element.get_bool().value_unsafe());
      default:
        return out.Null();
    }
  }

  [[gnu::noinline]] void WalkArray(simdjson::dom::array array, DataPlace place) {
    too_deep |= place.depth == sdk::kMaxNesting;
    out.Array(ExactSize(array));
    for (const simdjson::dom::element item : array) Walk(item, place.Item());
  }

  [[gnu::noinline]] void WalkObject(simdjson::dom::object object, DataPlace place) {
    too_deep |= place.depth == sdk::kMaxNesting;
    const size_t size = ExactSize(object);
    if (std::string_view target; size == 1 && object.begin().key() == kAssetKey &&
                                 object.begin().value().get(target) == simdjson::SUCCESS && !target.empty()) {
      return writer.Asset(target);
    }
    out.Map(size);
    const size_t first_key = keys.size();
    for (const simdjson::dom::key_value_pair member : object) {
      if (member.key.starts_with('$')) {
        if (member.key == kAssetKey) writer.MalformedAsset();
        needs_tree |= member.key == kExtendsKey || member.key == kPlatformsKey;
      }
      keys.push_back(member.key);
      writer.String(member.key, place);
      Walk(member.value, place.Member(member.key));
    }
    needs_tree |= size > 1 && HasDuplicateKey(std::span(keys).subspan(first_key));
    keys.resize(first_key);
  }
};

std::optional<CompiledText> CompileIn(JsonWorkspace& workspace, sdk::Context& context,
                                      std::string_view json) {
  simdjson::dom::element root;
  if (workspace.parser.parse(json.data(), json.size(), false).get(root) != simdjson::SUCCESS) {
    return std::nullopt;
  }
  // An exception may have cut the last file short.
  workspace.out.Take();
  workspace.keys.clear();

  JsonTextWalker walker{DataWriter(context, workspace.out), workspace.out, workspace.keys};
  walker.Walk(root, {});
  if (walker.too_deep) return std::nullopt;
  std::string_view type;
  if (root["type"].get(type) != simdjson::SUCCESS) type = {};
  return CompiledText{walker.writer.Finish(type, json), walker.needs_tree};
}

}  // namespace

std::optional<CompiledText> CompileJsonText(sdk::Context& context) {
  const std::string_view json = sdk::WithoutBom(context.Source());
  if (json.empty()) return std::nullopt;
  if (json.size() > kLargestKeptJson) {
    JsonWorkspace workspace;
    return CompileIn(workspace, context, json);
  }
  thread_local JsonWorkspace workspace;
  return CompileIn(workspace, context, json);
}

}  // namespace assetc::builders
