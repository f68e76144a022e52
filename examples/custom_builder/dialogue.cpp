// Compiles dialogue scripts. A line is `include PATH`, `SPEAKER: TEXT` or `SPEAKER: TEXT | SOUND`.
// The product has three strings for each spoken line, each ending in a zero byte: speaker, text, sound's
// GUID.
#include <assetc/plugin.h>
#include <assetc/text.h>

namespace sdk = assetc::sdk;

class DialogueBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return {"dialogue", "1", {"*.dialogue"}}; }

  void CreateJobs(sdk::PlanContext& context) const override {
    sdk::Product product{.type = "Dialogue", .bytes = ""};
    Compile(context, std::string(context.SourcePath()), context.Source(), {}, product);
    context.AddProduct(std::move(product));
  }

 private:
  // `trail` has the files that led to this one. Errors do not stop it, so one build shows them all.
  static void Compile(sdk::Context& context, const std::string& path, std::string_view text,
                      std::vector<std::string> trail, sdk::Product& product) {
    const auto fail = [&](sdk::Position at, const std::string& why) {
      context.Report(sdk::Severity::kError, at, why, path);
    };
    if (sdk::HasUtf16Bom(text)) return fail({}, "the file is UTF-16; save it as UTF-8");
    trail.push_back(path);
    sdk::PositionFinder positions(text);
    for (std::string_view rest = sdk::WithoutBom(text); !rest.empty();) {
      const sdk::Position at = positions.At(text.size() - rest.size());
      const std::string_view line = sdk::TakeLine(rest);
      if (line.empty() || line.starts_with('#')) continue;
      const size_t colon = line.find(':');
      const size_t bar = std::min(line.find('|', colon), line.size());
      if (line.starts_with("include ")) {
        const std::string other = context.Resolve(sdk::Trim(line.substr(8)));
        const std::optional<std::string_view> included = context.Read(other);  // Recorded, even if absent.
        if (!included || std::ranges::count(trail, other) > 0) {
          fail(at, "'" + other + (included ? "' includes itself" : "' does not exist"));
        } else {
          Compile(context, other, *included, trail, product);
        }
      } else if (colon == std::string_view::npos) {
        fail(at, "expected 'SPEAKER: TEXT' or 'include PATH'");
      } else {
        const std::string sound(sdk::Trim(line.substr(std::min(bar + 1, line.size()))));
        if (!sound.empty())
          product.references.push_back(
              {.target = sound, .position = trail.size() == 1 ? at : sdk::Position()});
        product.bytes->append(sdk::Trim(line.substr(0, colon))).push_back('\0');
        product.bytes->append(sdk::Trim(line.substr(colon + 1, bar - colon - 1))).push_back('\0');
        product.bytes->append(sound.empty() ? "" : context.GuidOf(sound)).push_back('\0');
      }
    }
  }
};

ASSETC_PLUGIN(builders) { builders.push_back(std::make_unique<DialogueBuilder>()); }
