// A MessagePack map, put together field by field.
#pragma once

#include <assetc/value.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::builders {

class Record {
 public:
  Record& Int(std::string key, int64_t number) { return Add(std::move(key), number); }
  Record& Float(std::string key, double number) { return Add(std::move(key), number); }
  Record& Text(std::string key, std::string text) { return Add(std::move(key), std::move(text)); }
  Record& List(std::string key, sdk::Value::Array items) { return Add(std::move(key), std::move(items)); }

  // To be an item of another record's list.
  sdk::Value ToValue() const { return sdk::Value(fields_); }
  std::string Pack() const;

 private:
  Record& Add(std::string key, sdk::Value::Variant value);

  sdk::Value::Object fields_;
};

// What `assetc extract` adds to the name of a sub-asset that is a record.
inline constexpr const char* kRecordExtension = ".msgpack";

}  // namespace assetc::builders
