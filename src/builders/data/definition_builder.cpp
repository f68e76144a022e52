#include <initializer_list>

#include "builders/common/symbols.h"
#include "builders/common/text.h"
#include "builders/data/builders.h"
#include "builders/data/definition.h"
#include "builders/data/message_pack.h"
#include "builders/data/sniff.h"

namespace assetc::builders {
namespace {

using RecordFields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Opens a map with the fields that are not empty. The caller writes `more` members after them.
void WriteRecord(MessagePackWriter& out, RecordFields fields, size_t more) {
  const auto filled = std::ranges::count_if(fields, [](const auto& field) { return !field.second.empty(); });
  out.Map(static_cast<size_t>(filled) + more);
  for (const auto& [key, value] : fields) {
    if (value.empty()) continue;
    out.String(key);
    out.String(value);
  }
}

std::string PackDefinition(const sdk::Context& context, const Definition& definition) {
  MessagePackWriter out;
  WriteRecord(out,
              {{"name", definition.name},
               {"description", definition.description},
               {"category", definition.category},
               {"type", definition.type},
               {"status", definition.status},
               {"breakage", definition.breakage},
               {"properties_text", definition.properties_text}},
              definition.properties.empty() ? 1 : 2);
  out.String("files");
  out.Array(definition.files.size());
  for (const DefinitionFile& file : definition.files) {
    const std::string path = context.Resolve(file.target);
    const std::string second_path = file.new_name.empty() ? "" : context.Resolve(file.new_name);
    WriteRecord(out, {{"path", path}, {"type", file.type}, {"second_path", second_path}}, 0);
  }
  if (!definition.properties.empty()) {
    out.String("properties");
    out.Map(definition.properties.size());
    for (const auto& [name, value] : definition.properties) {
      out.String(name);
      out.String(value);
    }
  }
  return out.Take();
}

class DefinitionBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return {"definition", "1", {"*.asset"}, {"multiverse"}}; }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (OpeningCharacter(context) != '<') return context.Decline();
    if (!CheckTextSize(context)) return;
    std::optional<Definition> definition = ReadDefinition(context);
    if (!definition) return;
    CheckDefinition(context, *definition);

    sdk::Product product{.type = "Definition", .bytes = PackDefinition(context, *definition)};
    if (!definition->name.empty()) product.names.push_back(std::move(definition->name));
    // What a .worldassets list finds a definition by.
    if (!definition->files.empty()) {
      product.symbols.push_back({kPrimaryFileScope, std::string(FileNameOf(definition->files[0].target))});
    }
    if (definition->type == "Plant Type") product.symbols.push_back({kDefinitionTypeScope, definition->type});

    product.references.reserve(definition->files.size());
    for (DefinitionFile& file : definition->files) {
      using Need = sdk::Reference::Need;
      // One of Multiverse's exporters lists a Physics file whether or not it wrote one.
      product.references.push_back(
          {.target = std::move(file.target),
           .need = file.type == "Physics" ? Need::kDiscovered : Need::kDeclared,
           .position = file.position,
           .second_path = file.new_name.empty() ? "" : context.Resolve(file.new_name)});
    }
    context.AddProduct(std::move(product));
  }
};

}  // namespace

std::unique_ptr<sdk::Builder> MakeDefinitionBuilder() { return std::make_unique<DefinitionBuilder>(); }

}  // namespace assetc::builders
