#include "builders/mesh/tree.h"

#include <algorithm>
#include <stdexcept>

#include "builders/common/settings.h"

namespace assetc::builders::mesh {
namespace {

void VisitFrom(const Value& value, std::string_view pattern, std::string& place, const Visitor& visit) {
  if (pattern.empty()) return visit(value, place);
  const std::string_view step = pattern.substr(0, pattern.find('/'));
  pattern.remove_prefix(std::min(step.size() + 1, pattern.size()));
  const size_t length = place.size();
  if (step == "*") {
    if (value.As<Value::Array>() == nullptr) throw std::runtime_error(place + " must be a list");
    for (size_t index = 0; index < value.Items().size(); ++index) {
      VisitFrom(value.Items()[index], pattern, place.append("[").append(std::to_string(index)) += ']', visit);
      place.resize(length);
    }
    return;
  }
  if (value.As<Value::Object>() == nullptr) throw std::runtime_error(place + " must be an object");
  for (const auto& [key, member] : value.Members()) {
    if ((step != "?" && step != key) || member.IsNull()) continue;
    VisitFrom(member, pattern, place.append(length > 0 ? "." : "").append(key), visit);
    place.resize(length);
  }
}

}  // namespace

[[gnu::noinline]] Literal::Literal(Value value) : Value(std::move(value)) {}
[[gnu::noinline]] Literal::Literal(std::string text) : Value(std::move(text)) {}
[[gnu::noinline]] Literal::Literal(const char* text) : Literal(std::string(text)) {}
[[gnu::noinline]] Literal::Literal(bool flag) : Value(flag) {}
[[gnu::noinline]] Literal::Literal(double number) : Value(number) {}
[[gnu::noinline]] Literal::Literal(int64_t number) : Value(number) {}
[[gnu::noinline]] Literal::Literal(const Literal& other) = default;
[[gnu::noinline]] Literal::~Literal() = default;

Value MakeObject(std::initializer_list<std::pair<std::string_view, Literal>> members) {
  Value::Object object;
  object.reserve(members.size());
  for (const auto& [key, value] : members) object.emplace_back(key, value);
  return Value(std::move(object));
}

Value MakeArray(std::initializer_list<Literal> items) {
  return Value(Value::Array(items.begin(), items.end()));
}

Value& Member(Value& object, std::string_view key) {
  if (object.As<Value::Object>() == nullptr) object = Value(Value::Object());
  Value::Object& members = *object.As<Value::Object>();
  for (auto& [name, value] : members) {
    if (name == key) return value;
  }
  return members.emplace_back(key, Value()).second;
}

void Set(Value& object, std::string_view key, Literal value) { Member(object, key) = std::move(value); }

Value::Array& List(Value& object, std::string_view key) {
  Value& list = Member(object, key);
  if (list.As<Value::Array>() == nullptr) list = Value(Value::Array());
  return *list.As<Value::Array>();
}

size_t Append(Value& object, std::string_view key, Literal item) {
  Value::Array& items = List(object, key);
  items.push_back(std::move(item));
  return items.size() - 1;
}

Value Take(Value& object, std::string_view key) {
  auto* members = object.As<Value::Object>();
  if (members == nullptr) return {};
  const auto found = std::ranges::find(*members, key, &Value::Object::value_type::first);
  if (found == members->end()) return {};
  Value value = std::move(found->second);
  members->erase(found);
  return value;
}

std::optional<size_t> AsIndex(const Value& value) { return WholeNumber(value, 0, INT64_MAX); }

void Visit(const Value& root, std::string_view pattern, const Visitor& visit) {
  std::string place;
  VisitFrom(root, pattern, place, visit);
}

}  // namespace assetc::builders::mesh
