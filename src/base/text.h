// Small operations on text: case, escaping for output, sizes, and "did you mean".
#pragma once

#include <assetc/archive.h>
#include <assetc/suggest.h>
#include <assetc/text.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::tool {

using sdk::DidYouMean;
using sdk::EqualFolded;
using sdk::FoldCase;
using sdk::NearestWord;
using sdk::Trim;

bool IsAscii(std::string_view text);
// Nothing if `text` is not UTF-8.
std::optional<std::string> ToNfc(std::string_view text);

// For a terminal or a log: control characters and invalid UTF-8 become \xNN.
std::string Printable(std::string_view text);
void AppendPrintable(std::string& out, std::string_view text);
// A JSON string, quotes included. Invalid UTF-8 becomes U+FFFD.
std::string JsonString(std::string_view text);
void AppendJsonString(std::string& out, std::string_view text);

std::string GuidText(const Guid& guid);
// "1.5 MiB"
std::string FormatBytes(uint64_t bytes);
// "8 MiB", "1.5GB" or "4096". Nothing for any other text.
std::optional<uint64_t> ParseBytes(std::string_view text);
void AppendNumber(std::string& out, uint64_t number);
// "1,200"
std::string FormatCount(uint64_t count);
// "1 asset", "1,200 assets"
std::string Counted(uint64_t count, std::string_view noun);

}  // namespace assetc::tool
