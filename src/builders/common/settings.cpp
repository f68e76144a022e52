#include "builders/common/settings.h"

#include <assetc/suggest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace assetc::builders {
namespace {

std::string ShowSetting(const sdk::Value& value) {
  if (const auto* text = value.As<std::string>()) return fmt::format("'{}'", *text);
  if (const auto* flag = value.As<bool>()) return *flag ? "true" : "false";
  if (const auto* number = value.As<int64_t>()) return std::to_string(*number);
  if (const auto* number = value.As<uint64_t>()) return std::to_string(*number);
  if (const auto* number = value.As<double>()) return fmt::format("{}", *number);
  if (value.IsNull()) return "null";
  return value.As<sdk::Value::Array>() != nullptr ? "a list" : "a table";
}

std::string JoinChoices(const std::vector<std::string_view>& words) {
  std::string list;
  for (const std::string_view word : words) list += fmt::format("{}{}", list.empty() ? "" : ", ", word);
  return list;
}

template <typename T>
std::optional<T> SettingAs(const sdk::Value& value) {
  const T* typed = value.As<T>();
  return typed != nullptr ? std::optional(*typed) : std::nullopt;
}

std::optional<double> NumberWithin(const sdk::Value& value, double min, double max) {
  std::optional<double> number = SettingAs<double>(value);
  if (const auto* whole = value.As<int64_t>()) number = static_cast<double>(*whole);
  return number && *number >= min && *number <= max ? number : std::nullopt;
}

}  // namespace

std::optional<int64_t> WholeNumber(const sdk::Value& value, int64_t min, int64_t max) {
  std::optional<int64_t> number = SettingAs<int64_t>(value);
  const auto* real = value.As<double>();
  if (real != nullptr && std::abs(*real) <= 0x1p53 && *real == std::trunc(*real)) {
    number = static_cast<int64_t>(*real);
  }
  return number && *number >= min && *number <= max ? number : std::nullopt;
}

sdk::Value Overlay(const sdk::Value& base, const sdk::Value& over) {
  for (const sdk::Value* value : {&base, &over}) {
    if (!value->IsNull() && value->As<sdk::Value::Object>() == nullptr) return *value;
  }
  sdk::Value::Object members = over.Members();
  for (const auto& member : base.Members()) {
    if (over[member.first].IsNull()) members.push_back(member);
  }
  return sdk::Value(std::move(members));
}

Settings::Settings(sdk::Context& context, std::string_view section)
    : Settings(context, std::string(section), context.Settings(section)) {}

Settings::Settings(sdk::Context& context, std::string name, const sdk::Value& table)
    : context_(context), name_(std::move(name)), table_(table) {
  if (table_.IsNull() || table_.As<sdk::Value::Object>() != nullptr) return;
  context_.Error({}, fmt::format("{} must be a table of settings, not {}", name_, ShowSetting(table_)));
  ok_ = false;
}

const sdk::Value& Settings::Raw(std::string_view key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.push_back(key);
  return table_[key];
}

template <typename T, typename Convert, typename Describe>
std::optional<T> Settings::One(std::string_view key, Convert convert, Describe expected) {
  const sdk::Value& value = Raw(key);
  if (value.IsNull()) return std::nullopt;
  std::optional<T> result = convert(value);
  if (!result) Fail(key, fmt::format("must be {}, not {}", expected(), ShowSetting(value)));
  return result;
}

template <typename T, typename Convert, typename Describe>
std::optional<std::vector<T>> Settings::Many(std::string_view key, Convert convert, Describe expected) {
  const sdk::Value& value = Raw(key);
  if (value.IsNull()) return std::nullopt;
  const bool is_list = value.As<sdk::Value::Array>() != nullptr;
  std::vector<T> list;
  for (const sdk::Value& item : is_list ? std::span(value.Items()) : std::span(&value, 1)) {
    std::optional<T> result = convert(item);
    if (!result) {
      Fail(key, fmt::format("must be a list of {}, and {} is not one", expected(), ShowSetting(item)));
      return std::nullopt;
    }
    list.push_back(std::move(*result));
  }
  return list;
}

std::optional<bool> Settings::Bool(std::string_view key) {
  return One<bool>(key, SettingAs<bool>, [] { return "true or false"; });
}

std::optional<int64_t> Settings::Int(std::string_view key, int64_t min, int64_t max) {
  return One<int64_t>(
      key, [&](const sdk::Value& value) { return WholeNumber(value, min, max); },
      [&] { return fmt::format("a whole number from {} to {}", min, max); });
}

std::optional<double> Settings::Number(std::string_view key, double min, double max) {
  return One<double>(
      key, [&](const sdk::Value& value) { return NumberWithin(value, min, max); },
      [&] { return fmt::format("a number from {} to {}", min, max); });
}

std::optional<std::string> Settings::Text(std::string_view key) {
  return One<std::string>(key, SettingAs<std::string>, [] { return "a string"; });
}

std::optional<size_t> Settings::ChoiceIndex(std::string_view key,
                                            const std::vector<std::string_view>& choices) {
  const sdk::Value& value = Raw(key);
  if (value.IsNull()) return std::nullopt;
  const std::string word = sdk::FoldCase(value.Text());
  for (size_t index = 0; index < choices.size(); ++index) {
    if (sdk::FoldCase(choices[index]) == word) return index;
  }
  Fail(key, fmt::format("must be one of {}, not {}{}", JoinChoices(choices), ShowSetting(value),
                        sdk::DidYouMean(word, choices)));
  return std::nullopt;
}

std::optional<std::string_view> Settings::Choice(std::string_view key,
                                                 const std::vector<std::string_view>& choices) {
  const std::optional<size_t> index = ChoiceIndex(key, choices);
  return index ? std::optional(choices[*index]) : std::nullopt;
}

std::optional<std::vector<int64_t>> Settings::Ints(std::string_view key, int64_t min, int64_t max) {
  return Many<int64_t>(
      key, [&](const sdk::Value& value) { return WholeNumber(value, min, max); },
      [&] { return fmt::format("whole numbers from {} to {}", min, max); });
}

std::optional<std::vector<double>> Settings::Numbers(std::string_view key, double min, double max) {
  return Many<double>(
      key, [&](const sdk::Value& value) { return NumberWithin(value, min, max); },
      [&] { return fmt::format("numbers from {} to {}", min, max); });
}

std::optional<std::vector<std::string>> Settings::Texts(std::string_view key) {
  return Many<std::string>(key, SettingAs<std::string>, [] { return "strings"; });
}

void Settings::Require(std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (Raw(key).IsNull()) Fail(key, "is missing");
  }
}

void Settings::Ignore(std::initializer_list<std::string_view> keys) { ignored_.insert(ignored_.end(), keys); }

void Settings::Fail(std::string_view key, std::string_view problem) {
  context_.Error({}, fmt::format("{}.{} {}", name_, key, problem));
  ok_ = false;
}

bool Settings::Finish() {
  for (const auto& [key, value] : table_.Members()) {
    if (std::ranges::count(known_, key) + std::ranges::count(ignored_, key) > 0) continue;
    const std::string suggestion = sdk::DidYouMean(key, known_);
    Fail(key, "is not a setting" + (suggestion.empty() ? "; there are " + JoinChoices(known_) : suggestion));
  }
  return ok_;
}

}  // namespace assetc::builders
