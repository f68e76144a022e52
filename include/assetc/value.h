// A JSON-shaped tree. Settings reach a builder in this form, whether they came from TOML or a sidecar.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace assetc::sdk {

class Value {
 public:
  using Array = std::vector<Value>;
  using Object = std::vector<std::pair<std::string, Value>>;  // In the order written.
  // uint64_t holds only the integers that int64_t cannot.
  using Variant = std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string, Array, Object>;

  Value() = default;
  explicit Value(Variant data) : data_(std::move(data)) {}

  bool IsNull() const { return data_.index() == 0; }

  // The value if it is a T, else null.
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&data_);
  }
  template <typename T>
  T* As() {
    return std::get_if<T>(&data_);
  }
  const Variant& Data() const { return data_; }

  // An object's member. Null if there is none, or if this is no object.
  const Value& operator[](std::string_view key) const {
    static const Value kNull;
    if (const auto* members = As<Object>()) {
      for (const auto& [name, value] : *members) {
        if (name == key) return value;
      }
    }
    return kNull;
  }

  // The elements or members. Empty for any other kind of value.
  const Array& Items() const { return OrEmpty<Array>(); }
  const Object& Members() const { return OrEmpty<Object>(); }
  const std::string& Text() const { return OrEmpty<std::string>(); }

  bool operator==(const Value& other) const { return data_ == other.data_; }

 private:
  template <typename T>
  const T& OrEmpty() const {
    static const T kEmpty;
    const T* value = As<T>();
    return value != nullptr ? *value : kEmpty;
  }

  Variant data_;
};

}  // namespace assetc::sdk
