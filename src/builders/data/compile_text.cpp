#include <simdjson.h>

#include <span>

#include "builders/common/text.h"
#include "builders/data/compile_json.h"
#include "builders/data/json_pieces.h"

namespace assetc::builders {
namespace {

static_assert(simdjson::SIMDJSON_PADDING <= sdk::kReadPadding);

// What a thread keeps from file to file, so that a small file allocates only its product.
struct JsonWorkspace {
  simdjson::dom::parser parser;
  MessagePackWriter out;
  std::vector<std::string_view> keys;  // Of each object that is open.
};

// Parsing takes several times a text's size in memory, so a text above this size is parsed piece by piece.
constexpr size_t kLargestWholeJson = size_t{4} << 20;
constexpr size_t kJsonPieceBytes = size_t{64} << 10;

// The text must be padded.
bool ParseWith(simdjson::dom::parser& parser, std::string_view json, simdjson::dom::element& root) {
  // Newer releases of simdjson would skip a byte order mark that is out of place.
  if (sdk::WithoutBom(json).size() != json.size()) return false;
  const simdjson::error_code error = parser.parse(json.data(), json.size(), false).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  return error == simdjson::SUCCESS;
}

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

// The directive that a key is but for its letter case or a final s, if its value suits that directive.
std::string_view DirectiveMeant(std::string_view key, simdjson::dom::element value) {
  const auto singular = [](std::string_view word) {
    return word.substr(0, word.size() - (HasExtension(word, "s") ? 1 : 0));
  };
  for (const std::string_view directive : {kAssetKey, kExtendsKey, kPlatformsKey}) {
    const bool suits = directive == kPlatformsKey ? value.is_object() : value.is_string();
    if (suits && key != directive && EqualFolded(singular(Trim(key)), singular(directive))) return directive;
  }
  return {};
}

struct JsonTextWalker {
  DataWriter writer;
  MessagePackWriter& out;
  std::vector<std::string_view>& keys;
  bool needs_tree = false;
  bool too_deep = false;
  std::map<std::string, std::string_view> misspelt{};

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
      keys.push_back(member.key);
      WalkKey(member, place);
      Walk(member.value, place.Member(member.key));
    }
    needs_tree |= size > 1 && HasDuplicateKey(std::span(keys).subspan(first_key));
    keys.resize(first_key);
  }

  [[gnu::always_inline]] void WalkKey(simdjson::dom::key_value_pair member, DataPlace place) {
    if (member.key.starts_with('$')) NoteDirective(member);
    writer.String(member.key, place);
  }

  void NoteDirective(simdjson::dom::key_value_pair member) {
    if (member.key == kAssetKey) writer.MalformedAsset();
    needs_tree |= member.key == kExtendsKey || member.key == kPlatformsKey;
    if (const std::string_view meant = DirectiveMeant(member.key, member.value); !meant.empty())
      misspelt.emplace(member.key, meant);
  }
};

// Walks a large array or object. Each run of its items is put in brackets and parsed as a text of its own.
class PieceWalker {
 public:
  PieceWalker(simdjson::dom::parser& parser, JsonTextWalker& walker, std::string_view json)
      : parser_(parser), walker_(walker), rest_(json) {}

  // False if the text is not JSON.
  bool Walk() {
    SkipBlanks();
    if ((!rest_.starts_with('{') && !rest_.starts_with('[')) || !WalkContainer({})) return false;
    SkipBlanks();
    return rest_.empty();
  }

  const std::string& Type() const { return type_; }

 private:
  struct Container {
    bool object;
    DataPlace place;
    size_t count = 0;
    std::vector<size_t> key_hashes{};
  };

  void SkipBlanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool WalkContainer(DataPlace place) {
    Container container{rest_[0] == '{', place};
    rest_.remove_prefix(1);
    if (place.depth == sdk::kMaxNesting) return false;
    const size_t start = walker_.out.Size();
    const char close = container.object ? '}' : ']';
    SkipBlanks();
    for (bool more = !Take(close); more;) {
      if (!WalkSomeItems(container)) return false;
      SkipBlanks();
      more = !Take(close);
      if (more && !Take(',')) return false;
    }
    walker_.out.InsertHeader(start, container.object, container.count);
    // Keys that only share a hash, and a reference that is mostly blanks, come out right from the tree too.
    std::vector<size_t>& hashes = container.key_hashes;
    std::ranges::sort(hashes);
    walker_.needs_tree |= std::ranges::adjacent_find(hashes) != hashes.end() ||
                          (hashes.size() == 1 && hashes[0] == std::hash<std::string_view>()(kAssetKey));
    return true;
  }

  // One at least.
  bool WalkSomeItems(Container& container) {
    // Only a long string makes a piece grow.
    for (size_t size = kJsonPieceBytes;; size *= 2) {
      const std::string_view piece = rest_.substr(0, size);
      if (const size_t end = EndOfWholeItems(piece); end != std::string_view::npos)
        return WalkRun(container, end);
      if (const size_t inner = StartOfInnerContainer(piece); inner != std::string_view::npos)
        return WalkLargeItem(container, inner);
      if (size >= rest_.size()) return false;
    }
  }

  // Takes `size` bytes, and parses them and `ending` as all that the container holds.
  bool Parse(const Container& container, size_t size, std::string_view ending,
             simdjson::dom::element& parsed) {
    text_.reserve(size + ending.size() + 2 + simdjson::SIMDJSON_PADDING);
    text_.assign(container.object ? "{" : "[").append(rest_.substr(0, size)).append(ending);
    text_.append(container.object ? "}" : "]").append(simdjson::SIMDJSON_PADDING, ' ');
    rest_.remove_prefix(size);
    return ParseWith(parser_, {text_.data(), text_.size() - simdjson::SIMDJSON_PADDING}, parsed);
  }

  void WalkKey(Container& container, simdjson::dom::key_value_pair member) {
    container.key_hashes.push_back(std::hash<std::string_view>()(member.key));
    walker_.WalkKey(member, container.place);
    if (container.place.depth == 0 && member.key == "type" && member.value.is_string())
      type_ = member.value.get_string().value_unsafe();
  }

  bool WalkRun(Container& container, size_t size) {
    simdjson::dom::element run;
    if (!Parse(container, size, "", run)) return false;
    const size_t before = container.count;
    if (container.object) {
      const simdjson::dom::object members = run.get_object().value_unsafe();
      for (const simdjson::dom::key_value_pair member : members) {
        WalkKey(container, member);
        walker_.Walk(member.value, container.place.Member(member.key));
        ++container.count;
      }
    } else {
      const simdjson::dom::array items = run.get_array().value_unsafe();
      for (const simdjson::dom::element item : items) {
        walker_.Walk(item, container.place.Item());
        ++container.count;
      }
    }
    return container.count > before;
  }

  // What leads up to the item's bracket is parsed with an empty array in the item's place.
  bool WalkLargeItem(Container& container, size_t bracket) {
    simdjson::dom::element lead;
    if (!Parse(container, bracket, "[]", lead)) return false;
    ++container.count;
    if (!container.object) return WalkContainer(container.place.Item());
    const simdjson::dom::key_value_pair member = *lead.get_object().value_unsafe().begin();
    WalkKey(container, member);
    const std::string key(member.key);
    return WalkContainer(container.place.Member(key));
  }

  simdjson::dom::parser& parser_;
  JsonTextWalker& walker_;
  std::string_view rest_;
  std::string text_;
  std::string type_;
};

}  // namespace

std::optional<CompiledText> CompileJsonText(sdk::Context& context) {
  const std::string_view json = sdk::WithoutBom(context.Source());
  thread_local JsonWorkspace workspace;
  // A fault or an exception may have cut the last file short.
  workspace.out.Take();
  workspace.keys.clear();
  JsonTextWalker walker{DataWriter(context, workspace.out), workspace.out, workspace.keys};
  const auto finish = [&](std::string_view type) -> std::optional<CompiledText> {
    if (walker.too_deep) return std::nullopt;
    return CompiledText{walker.writer.Finish(type, json), walker.needs_tree, std::move(walker.misspelt)};
  };

  // A long string leaves this parser large, so it is not kept.
  std::optional<simdjson::dom::parser> own;
  simdjson::dom::parser& parser = json.size() > kLargestWholeJson ? own.emplace() : workspace.parser;
  if (own && (Trim(json).starts_with('{') || Trim(json).starts_with('['))) {
    workspace.out.Reserve(json.size());
    PieceWalker pieces(parser, walker, json);
    if (pieces.Walk()) return finish(pieces.Type());
    workspace.out.Take();
    return std::nullopt;
  }
  simdjson::dom::element root;
  if (json.empty() || !ParseWith(parser, json, root)) return std::nullopt;
  walker.Walk(root, {});
  std::string_view type;
  return finish(root["type"].get(type) == simdjson::SUCCESS ? type : "");
}

}  // namespace assetc::builders
