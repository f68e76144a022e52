// Reads one table of a builder's settings, with the checks that every builder needs.
#pragma once

#include <assetc/builder.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::builders {

// A getter returns nothing for a key that is absent, and also for a wrong value, which it reports as an
// error. Ask for every key that the table may hold, then call Finish:
//
//   Settings settings(context, "texture");
//   const bool mips = settings.Bool("mips").value_or(true);
//   if (!settings.Finish()) return;
//
// Keys, and the table, must outlive this object.
class Settings {
 public:
  // A section of the source's settings.
  Settings(sdk::Context& context, std::string_view section);
  // Any other table, such as one inside a list. Messages call it `name`.
  Settings(sdk::Context& context, std::string name, const sdk::Value& table);

  // The value unchecked. Null if the key is absent.
  const sdk::Value& Raw(std::string_view key);

  std::optional<bool> Bool(std::string_view key);
  std::optional<int64_t> Int(std::string_view key, int64_t min, int64_t max);
  std::optional<double> Number(std::string_view key, double min, double max);
  std::optional<std::string> Text(std::string_view key);
  // The one of `choices` that the value spells, in any letter case.
  std::optional<std::string_view> Choice(std::string_view key, const std::vector<std::string_view>& choices);
  // The same for an enum whose values are the positions of their names.
  template <typename Enum>
  std::optional<Enum> Choice(std::string_view key, const std::vector<std::string_view>& names) {
    const std::optional<size_t> index = ChoiceIndex(key, names);
    return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
  }

  // Lists. A single value counts as a list of one.
  std::optional<std::vector<int64_t>> Ints(std::string_view key, int64_t min, int64_t max);
  std::optional<std::vector<double>> Numbers(std::string_view key, double min, double max);
  std::optional<std::vector<std::string>> Texts(std::string_view key);

  // Reports each of these keys that is absent.
  void Require(std::initializer_list<std::string_view> keys);
  // Accepts keys that another tool writes and that mean nothing here.
  void Ignore(std::initializer_list<std::string_view> keys);
  // Reports "NAME.KEY PROBLEM".
  void Fail(std::string_view key, std::string_view problem);

  // Reports each key that nobody asked for, with a suggestion. True if there was no error at all.
  [[nodiscard]] bool Finish();

 private:
  std::optional<size_t> ChoiceIndex(std::string_view key, const std::vector<std::string_view>& choices);
  // `convert` gives nothing for a value that is not what `expected()` describes.
  template <typename T, typename Convert, typename Describe>
  std::optional<T> One(std::string_view key, Convert convert, Describe expected);
  template <typename T, typename Convert, typename Describe>
  std::optional<std::vector<T>> Many(std::string_view key, Convert convert, Describe expected);

  sdk::Context& context_;
  std::string name_;
  const sdk::Value& table_;
  std::vector<std::string_view> known_;
  std::vector<std::string_view> ignored_;
  bool ok_ = true;
};

// The table `base`, with each member of the table `over` added or in place of its namesake. If either is
// something else, the result is that, for Settings to report.
sdk::Value Overlay(const sdk::Value& base, const sdk::Value& over);

// The value if it is a whole number from `min` to `max`. 16.0 counts, as some tools write no integers.
std::optional<int64_t> WholeNumber(const sdk::Value& value, int64_t min, int64_t max);

}  // namespace assetc::builders
