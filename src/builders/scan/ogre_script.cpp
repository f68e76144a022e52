#include <fmt/core.h>

#include <charconv>
#include <unordered_map>

#include "builders/common/symbols.h"
#include "builders/scan/findings.h"
#include "builders/scan/ogre_syntax.h"

namespace assetc::builders {
namespace {

using OgreWords = std::span<const std::string_view>;

constexpr const char* kSamplerScope = "sampler";
constexpr const char* kSharedParametersScope = "parameter set";
constexpr unsigned kMaxAnimationFrames = 4096;

bool IsImageName(std::string_view name) {
  constexpr std::string_view kExtensions[] = {".png",  ".dds", ".jpg", ".jpeg", ".tga",
                                              ".bmp",  ".gif", ".tif", ".tiff", ".ktx",
                                              ".astc", ".pkm", ".pvr", ".hdr",  ".exr"};
  return std::ranges::any_of(kExtensions, [&](auto extension) { return HasExtension(name, extension); });
}

// ("sky.jpg", "up") gives "sky_up.jpg".
std::string WithNameSuffix(std::string_view name, std::string_view suffix) {
  const size_t dot = std::min(name.rfind('.'), name.size());
  return fmt::format("{}_{}{}", name.substr(0, dot), suffix, name.substr(dot));
}

// The scope of the name that a block of this kind declares. Empty if other files cannot use that name.
std::string_view ScopeOfBlock(std::string_view kind) {
  if (EqualFolded(kind, "material")) return kMaterialScope;
  if (EqualFolded(kind, "particle_system")) return kParticleSystemScope;
  if (HasExtension(kind, "_program")) return kProgramScope;
  if (kind == "sampler") return kSamplerScope;
  return kind == "shared_params" ? kSharedParametersScope : "";
}

class OgreScriptScanner {
 public:
  OgreScriptScanner(std::string_view text, bool particles)
      : text_(text), positions_(text), particles_(particles) {}

  Scan Run() {
    const OgreSyntax syntax(text_);
    for (const OgreStatement& statement : syntax.Statements()) {
      const OgreWords words = statement.words;
      if (words.size() > 2 && words[0] == "set") variables_[words[1]].values.push_back(Unquoted(words[2]));
    }
    std::string_view marker;
    for (const OgreStatement& statement : syntax.Statements()) {
      if (marker.empty() && statement.words[0] == "<<<<<<<") marker = statement.words[0];
      if (!statement.opens_block || !ReadHeader(statement)) ReadStatement(statement);
    }
    for (const OgreStatement& statement : syntax.Statements()) {
      const OgreWords words = statement.words;
      if (words.size() > 2 && words[0] == "set" && variables_[words[1]].uses.empty())
        Guess(Unquoted(words[2]));
    }
    if (!is_ogre_) return {};
    if (!marker.empty()) found_.Warn(At(marker), "merge marker; resolve the conflict");
    return found_.Finish();
  }

 private:
  struct Variable {
    std::vector<std::string_view> values;
    std::vector<std::string_view> uses;  // The statements that were read with each value.
  };

  sdk::Position At(std::string_view word) {
    return positions_.At(static_cast<size_t>(word.data() - text_.data()));
  }

  // `[abstract] KIND NAME [: PARENT]`. False if the block declares nothing.
  bool ReadHeader(const OgreStatement& statement) {
    OgreWords words = statement.words.subspan(statement.words.size() > 1 && statement.words[0] == "abstract");
    std::string_view scope = ScopeOfBlock(words[0]);
    // Materials are read at any depth, so that one missing brace does not hide all that follow.
    if (!statement.block.empty() && (particles_ || scope != kMaterialScope)) return false;
    is_ogre_ |= words.size() < statement.words.size();
    if (!scope.empty()) {
      words = words.subspan(1);
    } else if (particles_) {
      scope = kParticleSystemScope;
    }
    if (scope.empty() || words.empty()) return false;
    is_ogre_ = true;

    // Older scripts have names with blanks and no quotes.
    const std::string_view header = TextOf(words);
    const size_t colon = header.find(':', header.starts_with('"') ? words[0].size() : 0);
    const std::string_view name = Trim(header.substr(0, colon));
    found_.Declare(scope, Unquoted(scope == kProgramScope ? name.substr(0, words[0].size()) : name));
    if (colon != std::string_view::npos) AddName(scope, Trim(header.substr(colon + 1)));
    return true;
  }

  // Reads the statement, or if its first argument is a variable, reads it once with each of its values.
  void ReadStatement(const OgreStatement& statement) {
    const std::string_view keyword = statement.words[0];
    const OgreWords arguments = statement.words.subspan(1);
    if (arguments.empty() || arguments[0] == "=" || keyword == "set") return;
    if (!arguments[0].starts_with('$')) return ReadProperty(statement.block, keyword, arguments);
    Variable& variable = variables_[arguments[0]];
    if (std::ranges::find(variable.uses, keyword) != variable.uses.end() || variable.uses.size() > 16) return;
    variable.uses.push_back(keyword);
    for (const std::string_view value : variable.values) {
      std::vector<std::string_view> expanded = SplitOgreWords(value);
      // A name is the whole value. A texture's name may be followed by more arguments.
      if (HasExtension(keyword, "texture")) {
        const OgreWords more = arguments.subspan(1, std::min<size_t>(arguments.size() - 1, 16));
        expanded.insert(expanded.end(), more.begin(), more.end());
      }
      if (!expanded.empty()) ReadProperty(statement.block, keyword, expanded);
    }
  }

  void ReadProperty(std::string_view block, std::string_view keyword, OgreWords arguments) {
    const auto is = [&](std::string_view word) { return EqualFolded(keyword, word); };
    if (EqualFolded(block, "texture_unit")) {
      if (is("texture")) ReadTexture(arguments);
      if (is("cubic_texture")) ReadCubicTexture(arguments);
      if (is("anim_texture")) ReadAnimatedTexture(arguments);
      if (is("sampler_ref")) AddName(kSamplerScope, arguments[0]);
    } else if (HasExtension(block, "_program")) {
      if (is("source")) AddFile(arguments[0]);
      if (is("delegate") || is("attach")) {
        for (const std::string_view name : arguments) AddName(kProgramScope, name);
      }
    } else if (block == "rtshader_system") {
      for (const std::string_view word : arguments) {
        if (IsImageName(Unquoted(word))) AddFile(word);
      }
    } else if (block.empty() && is("import") && arguments.size() > 2 && arguments.end()[-2] == "from") {
      is_ogre_ = true;
      AddFile(arguments.back());
    } else if ((block == "texture_source" && is("filename")) || (block == "affector" && is("image"))) {
      AddFile(arguments[0]);
    } else if (HasExtension(keyword, "_program_ref")) {
      AddName(kProgramScope, arguments[0].substr(0, arguments[0].find(':')));
    } else if (is("shadow_caster_material") || is("shadow_receiver_material") ||
               (particles_ && is("material"))) {
      AddName(kMaterialScope, TextOf(arguments));
    } else if (is("set_texture_alias") && arguments.size() > 1) {
      ReadTexture(arguments.subspan(1));
    }
    if (is("shared_params_ref")) AddName(kSharedParametersScope, arguments[0]);
  }

  void ReadTexture(OgreWords arguments) {
    if (std::ranges::find(arguments, "cubic") != arguments.end()) return AddCubeMap(arguments[0], true);
    AddFile(arguments[0]);
  }

  // `cubic_texture BASE MODE`, or six files and the mode.
  void ReadCubicTexture(OgreWords arguments) {
    if (arguments.size() < 6) return AddCubeMap(arguments[0], !EqualFolded(arguments.back(), "separateUV"));
    for (const std::string_view file : arguments.first(6)) AddFile(file);
  }

  void AddCubeMap(std::string_view word, bool combined) {
    const std::string_view name = Unquoted(word);
    if (name.find('.') == std::string_view::npos) return AddFile(word);
    // These formats can hold all six faces. Older engines look for a file for each face all the same.
    const bool one_file = combined && (HasExtension(name, ".dds") || HasExtension(name, ".ktx"));
    if (one_file && found_.AddResource(name, At(word))) {
      found_.OrElse(Findings::By::kFileName, WithNameSuffix(FileNameOf(name), "fr"));
    }
    for (const std::string_view face : {"fr", "bk", "lf", "rt", "up", "dn"}) {
      found_.AddResource(WithNameSuffix(name, face), At(word),
                         one_file ? Findings::Need::kOptional : Findings::Need::kDiscovered);
    }
  }

  // `anim_texture BASE COUNT DURATION`, or the files and the duration.
  void ReadAnimatedTexture(OgreWords arguments) {
    uint64_t count = 0;
    const std::string_view second = arguments.size() == 3 ? arguments[1] : "x";
    const char* end = second.data() + second.size();
    if (std::from_chars(second.data(), end, count).ptr != end) {
      for (const std::string_view file : arguments.first(arguments.size() - 1)) AddFile(file);
    } else if (count > kMaxAnimationFrames) {
      found_.Warn(At(second), fmt::format("the animation has more than the limit of {} frames, so its files "
                                          "are not looked for",
                                          kMaxAnimationFrames));
    } else {
      for (uint64_t frame = 0; frame < count; ++frame) {
        found_.AddResource(WithNameSuffix(Unquoted(arguments[0]), std::to_string(frame)), At(arguments[0]));
      }
    }
  }

  // The value of a variable that a parent in another file uses, so that only its look says what it is.
  void Guess(std::string_view value) {
    const std::vector<std::string_view> words = SplitOgreWords(value);
    for (const std::string_view word : words) {
      if (IsImageName(word)) AddFile(word);
    }
    if (words.size() != 1 || IsImageName(words[0]) || words[0].find_first_of("0123456789-.$") == 0) return;
    found_.AddResource(words[0], At(words[0]), Findings::Need::kOptional);
    for (const char* scope : {kProgramScope, kMaterialScope}) {
      found_.Add(Findings::By::kSymbol, words[0], At(words[0]), Findings::Need::kOptional, scope);
    }
  }

  void AddFile(std::string_view word) {
    const std::string_view name = Unquoted(word);
    if (name.starts_with('$') || name.find("://") != std::string_view::npos) return;
    // A texture with no extension is nearly always one that the game makes as it runs.
    const bool is_file = name.find('.') != std::string_view::npos;
    found_.AddResource(name, At(word), is_file ? Findings::Need::kDiscovered : Findings::Need::kOptional);
  }

  void AddName(std::string_view scope, std::string_view word) {
    if (!word.empty() && word[0] != '$') found_.AddOgreName(scope, Unquoted(word), At(word));
  }

  std::string_view text_;
  sdk::PositionFinder positions_;
  bool particles_;
  bool is_ogre_ = false;
  std::unordered_map<std::string_view, Variable> variables_;
  Findings found_;
};

}  // namespace

Scan ScanOgreScript(std::string_view bytes) {
  std::string decoded;
  return OgreScriptScanner(DecodeText(bytes, decoded), false).Run();
}

Scan ScanOgreParticles(std::string_view bytes) {
  std::string decoded;
  return OgreScriptScanner(DecodeText(bytes, decoded), true).Run();
}

}  // namespace assetc::builders
