#include "builders/data/compile_json.h"

namespace assetc::builders {
namespace {

struct JsonTreeWalker {
  DataWriter& writer;
  MessagePackWriter& out;
  DataPlace place;

  void Walk(const sdk::Value& value, DataPlace inner) const {
    std::visit(JsonTreeWalker{writer, out, inner}, value.Data());
  }

  void operator()(std::monostate /*null*/) const { out.Null(); }
  void operator()(bool flag) const { out.Bool(flag); }
  void operator()(int64_t number) const { out.Int(number); }
  void operator()(uint64_t number) const { out.Unsigned(number); }
  void operator()(double number) const { out.Float(number); }
  void operator()(const std::string& text) const { writer.String(text, place); }

  void operator()(const sdk::Value::Array& items) const {
    out.Array(items.size());
    for (const sdk::Value& item : items) Walk(item, place.Item());
  }

  void operator()(const sdk::Value::Object& members) const {
    if (members.size() == 1 && members[0].first == kAssetKey && !members[0].second.Text().empty()) {
      return writer.Asset(members[0].second.Text());
    }
    out.Map(members.size());
    for (const auto& [key, value] : members) {
      if (key == kAssetKey) writer.MalformedAsset();
      writer.String(key, place);
      Walk(value, place.Member(key));
    }
  }
};

}  // namespace

CompiledData CompileJsonTree(sdk::Context& context, const sdk::Value& tree) {
  MessagePackWriter out;
  DataWriter writer(context, out);
  JsonTreeWalker{writer, out, {}}.Walk(tree, {});
  return writer.Finish(tree["type"].Text(), {});
}

}  // namespace assetc::builders
