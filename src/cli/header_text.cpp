#include "cli/header_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "base/error.h"
#include "base/flat_index.h"
#include "base/hash.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

constexpr bool IsDecimalDigit(char c) { return c >= '0' && c <= '9'; }

// Any bytes as a string literal in printable ASCII. An octal escape takes at most three digits, where a
// hexadecimal one would swallow the text after it.
std::string CppLiteral(std::string_view bytes) {
  std::string text = "\"";
  text.reserve(bytes.size() * 4 + 2);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    // A question mark could start a trigraph.
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
      text += bytes[i];
      continue;
    }
    const bool padded = i + 1 < bytes.size() && IsDecimalDigit(bytes[i + 1]);
    text += '\\';
    if (padded || byte >= 0100) text += static_cast<char>('0' + (byte >> 6));
    if (padded || byte >= 010) text += static_cast<char>('0' + ((byte >> 3) & 7));
    text += static_cast<char>('0' + (byte & 7));
  }
  text += '"';
  return text;
}

// "Textures/old-rock_1_2.png" gives kTexturesOldRock1_2Png. An underscore stands only before a digit.
std::string PlainIdentifier(std::string_view path) {
  std::string name = "k";
  bool starts_word = true;
  for (const char c : path) {
    const bool lower = c >= 'a' && c <= 'z';
    if (static_cast<unsigned char>(c) >= 0x80) {
      name += fmt::format("{:02X}", static_cast<unsigned char>(c));
      starts_word = true;
    } else if (lower || (c >= 'A' && c <= 'Z') || IsDecimalDigit(c)) {
      if (starts_word && IsDecimalDigit(c) && IsDecimalDigit(name.back())) name += '_';
      name += starts_word && lower ? static_cast<char>(c - ('a' - 'A')) : c;
      starts_word = false;
    } else {
      starts_word = true;
    }
  }
  return name;
}

// No asset keeps a name that two share, so a new asset can never take over code that meant an old one.
std::vector<std::string> UniqueIdentifiers(const std::vector<BuiltAsset>& assets) {
  std::vector<std::string> names;
  names.reserve(assets.size());
  for (const BuiltAsset& asset : assets) names.push_back(PlainIdentifier(asset.path));
  for (const size_t digits : {size_t{6}, size_t{32}}) {
    FlatIndex by_name(names.size());
    std::vector<bool> shared(names.size());
    for (uint32_t i = 0; i < names.size(); ++i) {
      const uint32_t first =
          by_name.Insert(HashShort(names[i]), i, [&](uint32_t other) { return names[other] == names[i]; });
      if (first != i) shared[first] = shared[i] = true;
    }
    for (size_t i = 0; i < names.size(); ++i) {
      if (shared[i]) names[i] += "_x" + HashBytes(assets[i].path).Hex().substr(0, digits);
    }
  }
  return names;
}

// A compiler reads one string literal many times faster than a list of numbers.
void WriteByteArray(std::string_view name, const File& file, const ByteSink& sink) {
  constexpr size_t kBytesPerLine = 2048;
  sink(fmt::format("\nalignas({}) const char {}[] ASSETC_EMBED_ATTRIBUTES =", format::kAlignment, name));
  file.ReadInto([&](std::string_view piece) {
    for (size_t start = 0; start < piece.size(); start += kBytesPerLine) {
      sink("\n" + CppLiteral(piece.substr(start, kBytesPerLine)));
    }
  });
  sink(";\n");
}

}  // namespace

void WriteIdHeader(const BuildReader& build, std::string_view name_space, const ByteSink& sink) {
  if (build.Runtime().IsPatch()) {
    throw Error(fmt::format("'{}' is a patch, which lists only some assets; give the build that it leads to",
                            build.Folder()));
  }
  sink(kGeneratedCppMark);
  sink(fmt::format(R"(#pragma once

#include <assetc/archive.h>

namespace {} {{

struct Id {{
  ::assetc::Guid guid;
  const char* path;
  const char* type;

  constexpr operator const ::assetc::Guid&() const {{ return guid; }}
}};

// Defined in the file that `assetc header --embed` writes.
::assetc::Status OpenEmbedded(::assetc::Archive* archive);

)",
                   name_space));
  const std::vector<BuiltAsset> assets = build.List();
  const std::vector<std::string> names = UniqueIdentifiers(assets);
  for (size_t i = 0; i < assets.size(); ++i) {
    sink(fmt::format("inline constexpr Id {} = {{{{{{{}}}}}, {}, {}}};\n", names[i],
                     fmt::join(assets[i].guid.bytes, ","), CppLiteral(assets[i].path),
                     CppLiteral(assets[i].type)));
  }
  sink(fmt::format("\n}}  // namespace {}\n", name_space));
}

void WriteEmbeddedBuild(const BuildReader& build, std::string_view name_space, const ByteSink& sink) {
  sink(kGeneratedCppMark);
  sink(fmt::format(R"(#include <assetc/archive.h>

// Define this to place the bytes, as in __attribute__((section(".qspi"))).
#ifndef ASSETC_EMBED_ATTRIBUTES
#define ASSETC_EMBED_ATTRIBUTES
#endif
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif

namespace {} {{
namespace {{
)",
                   name_space));
  std::vector<std::string> files = build.PackNames();
  files.insert(files.begin(), {format::kTableFile, format::kIndexFile});
  std::string listing;
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string array = fmt::format("embedded_{}", i);
    WriteByteArray(array, File::OpenToRead(build.Folder() + "/" + files[i]), sink);
    listing += fmt::format("    {{{0}, {1}, sizeof {1} - 1}},\n", CppLiteral(files[i]), array);
  }
  sink(fmt::format(R"(
constexpr ::assetc::MemoryFile embedded_files[] = {{
{0}}};

}}  // namespace

::assetc::Status OpenEmbedded(::assetc::Archive* archive);
::assetc::Status OpenEmbedded(::assetc::Archive* archive) {{ return archive->Open(embedded_files, {1}); }}

}}  // namespace {2}
)",
                   listing, files.size(), name_space));
}

}  // namespace assetc::tool
