#include <charconv>

#include "builders/scan/findings.h"

namespace assetc::builders {
namespace {

bool IsWavefrontNumber(std::string_view word) {
  double number = 0;
  const char* end = word.data() + word.size();
  return !word.empty() && std::from_chars(word.data(), end, number).ptr == end;
}

// Skips options such as `-bm 0.5` and `-s 1 1 1`. What remains is the file's name, which may hold blanks.
std::string_view WithoutMapOptions(std::string_view line) {
  constexpr std::string_view kWordOptions[] = {"-blendu",     "-blendv",  "-cc",   "-clamp",
                                               "-colorspace", "-imfchan", "-type", "-texres"};
  constexpr std::string_view kNumberOptions[] = {"-bm", "-boost", "-mm", "-o", "-s", "-t"};
  while (true) {
    std::string_view rest = line;
    const std::string_view option = TakeWavefrontWord(rest);
    if (std::ranges::find(kWordOptions, option) != std::end(kWordOptions)) {
      TakeWavefrontWord(rest);
      line = rest;
    } else if (std::ranges::find(kNumberOptions, option) != std::end(kNumberOptions)) {
      do {
        line = rest;
      } while (IsWavefrontNumber(TakeWavefrontWord(rest)));
    } else {
      return line;
    }
  }
}

bool NamesMap(std::string_view keyword) {
  if (EqualFolded(keyword.substr(0, 4), "map_")) return !EqualFolded(keyword, "map_aat");
  constexpr std::string_view kOthers[] = {"bump", "decal", "disp", "norm", "refl"};
  return std::ranges::any_of(kOthers, [&](std::string_view other) { return EqualFolded(keyword, other); });
}

class WavefrontScanner {
 public:
  explicit WavefrontScanner(std::string_view bytes) : text_(DecodeText(bytes, decoded_)), positions_(text_) {}

  Scan ScanModel() {
    // Nearly every line is geometry, so this searches for the keyword and does not go by lines.
    constexpr std::string_view kKeyword = "mtllib";
    for (size_t at = 0; (at = text_.find(kKeyword, at)) != std::string_view::npos; at += kKeyword.size()) {
      const size_t before = at == 0 ? std::string_view::npos : text_.find_last_not_of(" \t", at - 1);
      if (before != std::string_view::npos && text_[before] != '\n' && text_[before] != '\r') continue;
      std::string_view rest = text_.substr(at);
      std::string_view line = WithoutHashComment(TakeLine(rest));
      if (TakeWavefrontWord(line) == kKeyword) AddLibraries(line);
    }
    return found_.Finish();
  }

  Scan ScanMaterials() {
    for (std::string_view rest = text_; !rest.empty();) {
      std::string_view line = WithoutHashComment(TakeLine(rest));
      if (!NamesMap(TakeWavefrontWord(line))) continue;
      if (const std::string_view name = WithoutMapOptions(line); !IsWavefrontNumber(name)) AddFile(name);
    }
    return found_.Finish();
  }

 private:
  // Blanks separate libraries, but exporters also write them inside names. So a name runs to its ".mtl".
  void AddLibraries(std::string_view line) {
    for (std::string_view rest = line; !rest.empty();) {
      const std::string_view word = TakeWavefrontWord(rest);
      if (!rest.empty() && !HasExtension(word, ".mtl") && !HasExtension(word, ".mtl\"")) continue;
      AddFile({line.data(), word.data() + word.size()});
      line = rest;
    }
  }

  void AddFile(std::string_view name) {
    if (name.size() > 1 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
    if (name.empty()) return;
    const sdk::Position position = positions_.At(static_cast<size_t>(name.data() - text_.data()));
    // Of a path on the artist's machine, only the last part can mean anything here.
    if (name[0] == '/' || name[0] == '\\' || name.substr(1).starts_with(':')) {
      found_.Add(Findings::By::kFileName, FileNameOf(name), position);
    } else {
      found_.Add(Findings::By::kPath, std::string(name.starts_with("./") ? "" : "./").append(name), position);
    }
  }

  std::string decoded_;
  std::string_view text_;
  sdk::PositionFinder positions_;
  Findings found_;
};

}  // namespace

std::string_view TakeWavefrontWord(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = Trim(line.substr(word.size()));
  return word;
}

Scan ScanObj(std::string_view bytes) { return WavefrontScanner(bytes).ScanModel(); }
Scan ScanMtl(std::string_view bytes) { return WavefrontScanner(bytes).ScanMaterials(); }

}  // namespace assetc::builders
