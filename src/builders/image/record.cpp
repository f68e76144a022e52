#include "builders/image/record.h"

#include "builders/data/message_pack.h"

namespace assetc::builders {
namespace {

void PackFields(MessagePackWriter& out, const sdk::Value::Object& fields);

void PackField(MessagePackWriter& out, const sdk::Value& value) {
  if (const auto* whole = value.As<int64_t>()) {
    out.Int(*whole);
  } else if (const auto* number = value.As<double>()) {
    out.Float(*number);
  } else if (const auto* text = value.As<std::string>()) {
    out.String(*text);
  } else if (const auto* items = value.As<sdk::Value::Array>()) {
    out.Array(items->size());
    for (const sdk::Value& item : *items) PackField(out, item);
  } else {
    PackFields(out, value.Members());
  }
}

void PackFields(MessagePackWriter& out, const sdk::Value::Object& fields) {
  out.Map(fields.size());
  for (const auto& [key, value] : fields) {
    out.String(key);
    PackField(out, value);
  }
}

}  // namespace

Record& Record::Add(std::string key, sdk::Value::Variant value) {
  fields_.emplace_back(std::move(key), sdk::Value(std::move(value)));
  return *this;
}

std::string Record::Pack() const {
  MessagePackWriter out;
  PackFields(out, fields_);
  return out.Take();
}

}  // namespace assetc::builders
