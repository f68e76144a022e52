#include "project/toml_text.h"

#include "base/text.h"
#include "project/config.h"

namespace assetc::tool {
namespace {

// Where a dotted key has too many parts, if one does. toml++ 3.3 sets no limit there, and runs out of stack.
size_t FindOverlongKey(std::string_view text) {
  unsigned dots = 0;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\n' || text[at] == ',' || text[at] == '=' || text[at] == '/') dots = 0;
    if (text[at] == '.' && text[at - 1] != '.' && ++dots == kMaxTomlNesting) return at;
  }
  return std::string_view::npos;
}

std::string ExplainTomlFault(std::string_view text, const toml::parse_error& error) {
  if (sdk::HasUtf16Bom(text) || text.find('\0') != std::string_view::npos)
    return "the file is UTF-16; save it as UTF-8";
  if (!ToNfc(text))
    return "this is not UTF-8; the file has another encoding, such as Windows-1252, so save it as UTF-8";
  std::string message(error.description());
  if (message.starts_with("Error while parsing ")) message.replace(0, 19, "invalid");
  const auto says = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  if (says("escape") || says("unicode scalar"))
    return message + "; in a path, write / or put it in single quotes";
  if (says("'<'")) return "merge marker; resolve the conflict";
  if (says("nested value depth")) return kTomlTooDeep;

  // The character at fault. Columns count characters.
  std::string_view rest = sdk::WithoutBom(text);
  for (uint32_t line = 1; line < error.source().begin.line; ++line) rest.remove_prefix(rest.find('\n') + 1);
  for (uint32_t column = 1; column < error.source().begin.column && !rest.empty(); ++column) {
    do {
      rest.remove_prefix(1);
    } while (!rest.empty() && (rest[0] & 0xc0) == 0x80);
  }
  constexpr std::pair<std::string_view, const char*> kLookAlikes[] = {
      {"\u201c", "curly quote; TOML strings are in plain quotes"},
      {"\u201d", "curly quote; TOML strings are in plain quotes"},
      {"\u201e", "curly quote; TOML strings are in plain quotes"},
      {"\u2018", "curly quote; TOML strings are in plain quotes"},
      {"\u00a0", "no-break space; write a plain one"},
      {"\u3000", "ideographic space; write a plain one"},
      {"\ufeff", "a byte order mark is allowed only at the start of the file"}};
  for (const auto& [character, cause] : kLookAlikes) {
    if (rest.starts_with(character)) return cause;
  }
  return message;
}

}  // namespace

toml::table ParseToml(std::string_view text, Diagnostics& diagnostics) {
  // TOML allows a CR only before an LF, so any other can be taken for a line end.
  std::string lines(text);
  for (size_t at = 0; (at = lines.find('\r', at)) != std::string::npos; ++at) {
    if (lines[at + 1] != '\n') lines[at] = '\n';
  }
  Diagnostic fault{Severity::kError, std::string(kConfigName), {}, kTomlTooDeep};
  try {
    const size_t overlong = FindOverlongKey(lines);
    if (overlong == std::string_view::npos) return toml::parse(lines);
    fault.position = sdk::PositionFinder(lines).At(overlong);
  } catch (const toml::parse_error& error) {
    fault.position = {error.source().begin.line, error.source().begin.column};
    fault.message = ExplainTomlFault(lines, error);
  }
  diagnostics.push_back(std::move(fault));
  return {};
}

}  // namespace assetc::tool
