#include "builders/font/font_settings.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include "builders/common/settings.h"

namespace assetc::builders {
namespace {

constexpr int64_t kLastCodePoint = 0x10ffff;
constexpr int64_t kMaxFontSize = 1024;

// Control characters are left out, so that a list may be broken into lines.
std::set<char32_t> PrintableCodePoints(std::string_view text) {
  std::set<char32_t> codes;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                     static_cast<utf8proc_ssize_t>(text.size()), &code);
    if (code >= ' ') codes.insert(static_cast<char32_t>(code));
    text.remove_prefix(length > 0 ? static_cast<size_t>(length) : 1);
  }
  return codes;
}

}  // namespace

std::optional<FontSettings> ReadFontSettings(sdk::Context& context) {
  const sdk::Value& deki = context.Settings("fontSettings");
  const sdk::Value merged = Overlay(context.Settings("font"), deki);
  Settings table(context, deki.IsNull() ? "font" : "fontSettings", merged);
  FontSettings settings;
  for (const int64_t size : table.Ints("sizes", 1, kMaxFontSize).value_or(std::vector<int64_t>())) {
    settings.sizes.insert(static_cast<uint32_t>(size));
  }
  settings.first = static_cast<char32_t>(table.Int("firstChar", 0, kLastCodePoint).value_or(settings.first));
  settings.last = static_cast<char32_t>(table.Int("lastChar", 0, kLastCodePoint).value_or(settings.last));
  if (settings.first > settings.last) {
    table.Fail("firstChar", fmt::format("is {}, which is past lastChar, {}", uint32_t{settings.first},
                                        uint32_t{settings.last}));
  }
  settings.listed = PrintableCodePoints(table.Text("chars").value_or(""));
  settings.hinting =
      table.Choice<Hinting>("hinting", {"none", "light", "normal", "mono"}).value_or(settings.hinting);
  settings.padding = static_cast<uint32_t>(table.Int("padding", 0, 64).value_or(settings.padding));
  settings.decorated = table.Text("decoration").value_or("none") != "none";
  table.Ignore({"oversample", "outlineSize", "shadowDx", "shadowDy"});
  return table.Finish() ? std::optional(std::move(settings)) : std::nullopt;
}

}  // namespace assetc::builders
