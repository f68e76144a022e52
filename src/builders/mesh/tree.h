// Reading and editing the JSON of a glTF. It stays a plain tree, so what this builder does not know survives.
#pragma once

#include <assetc/value.h>

#include <concepts>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace assetc::builders::mesh {

using sdk::Value;

// Converts from what a Value can hold, so that trees can be written as literals. Inline, the variant's code
// would be compiled again at each of them.
struct Literal : Value {
  Literal(Value value);
  Literal(std::string text);
  Literal(const char* text);
  Literal(bool flag);
  Literal(double number);
  Literal(int64_t number);
  Literal(std::integral auto number) : Literal(static_cast<int64_t>(number)) {}
  Literal(const Literal& other);
  ~Literal();
};

Value MakeObject(std::initializer_list<std::pair<std::string_view, Literal>> members);
Value MakeArray(std::initializer_list<Literal> items);

// These make the member if it is absent. Adding a member moves the others.
Value& Member(Value& object, std::string_view key);
void Set(Value& object, std::string_view key, Literal value);
Value::Array& List(Value& object, std::string_view key);
// Returns the index of the new item.
size_t Append(Value& object, std::string_view key, Literal item);
// Returns the member, or null.
Value Take(Value& object, std::string_view key);

// Nothing unless the value is a whole number that is not negative.
std::optional<size_t> AsIndex(const Value& value);

// Calls `visit` with each value that a pattern such as "meshes/*/name" reaches, and with its place, such as
// "meshes[2].name". `*` is each item of a list and `?` each member of an object. Throws where the tree has
// another shape.
using Visitor = std::function<void(const Value& value, const std::string& place)>;
void Visit(const Value& root, std::string_view pattern, const Visitor& visit);

}  // namespace assetc::builders::mesh
