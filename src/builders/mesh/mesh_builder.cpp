#include "builders/mesh/mesh_builder.h"

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <set>

#include "builders/common/out_of_reach.h"
#include "builders/common/settings.h"
#include "builders/mesh/glb_writer.h"
#include "builders/mesh/gltf_reader.h"
#include "builders/mesh/mtl.h"
#include "builders/mesh/obj_reader.h"
#include "builders/mesh/optimize.h"
#include "builders/mesh/uri.h"
#include "builders/scan/scanners.h"

namespace assetc::builders::mesh {
namespace {

struct Options {
  bool optimize = true;
  bool compress = false;
  std::vector<double> lods;
  double lod_error = 0;
};

std::optional<Options> ReadOptions(sdk::Context& context) {
  constexpr size_t kMostLods = 8;
  Settings settings(context, "mesh");
  Options options{settings.Bool("optimize").value_or(true), settings.Bool("compress").value_or(false),
                  settings.Numbers("lods", 0.001, 0.999).value_or(std::vector<double>()),
                  settings.Number("lod_error", 0, 1).value_or(0.05)};
  if (options.lods.size() > kMostLods || !std::ranges::is_sorted(options.lods, std::greater())) {
    settings.Fail("lods", fmt::format("must be at most {} falling ratios, as in [0.5, 0.25]", kMostLods));
  }
  return settings.Finish() ? std::optional(std::move(options)) : std::nullopt;
}

bool IsObj(const sdk::Context& context) { return HasExtension(context.SourcePath(), ".obj"); }

// These two declare what the source reads, give the product its references, and return the size of the
// geometry, roughly.
std::optional<uint64_t> PlanObj(sdk::PlanContext& context, sdk::Product& product) {
  if (TextScanSize(context.SourceHead()) == 0) throw OutOfReach("it is binary, and so no Wavefront OBJ");
  if (!CheckTextSize(context)) return std::nullopt;
  std::string decoded;
  MtlLibraries libraries = ReadMtlLibraries(context, DecodeText(context.Source(), decoded));
  for (sdk::SourceDependency& file : libraries.files) context.AddSourceDependency(std::move(file));
  product.references = std::move(libraries.missing);
  std::set<std::string_view> images;
  for (const auto& [name, material] : libraries.materials) {
    for (const MtlStatement& statement : material.statements) {
      if (statement.image.empty() || !images.insert(statement.image).second) continue;
      product.references.push_back({.target = "./" + statement.image,
                                    .need = sdk::Reference::Need::kDiscovered,
                                    .position = material.position});
    }
  }
  return context.SourceSize() * 3 / 4;
}

std::optional<uint64_t> PlanGltf(sdk::PlanContext& context, sdk::Product& product) {
  std::string_view start = context.SourceHead();
  if (GlbScanSize(start) == 0 && !CheckTextSize(context)) return std::nullopt;
  if (GlbScanSize(start) == 0 || GlbScanSize(start) + 8 > start.size()) start = context.Source();
  const std::optional<Value> json = ReadGltfJson(context, start);
  if (!json) return std::nullopt;

  uint64_t size = 0;
  std::set<std::string> buffers;
  for (const Value& buffer : (*json)["buffers"].Items()) {
    size += std::min<uint64_t>(AsIndex(buffer["byteLength"]).value_or(0), kLargestGlb);
    const std::string& uri = buffer["uri"].Text();
    if (!IsDataUri(uri)) buffers.insert({"./" + uri, "./" + PercentDecoded(uri)});
  }
  for (sdk::Reference& reference : ScanGltf(start).references) {
    if (!buffers.contains(reference.target)) {
      product.references.push_back(std::move(reference));
    } else if (!reference.fallback) {
      context.AddSourceDependency({.target = std::move(reference.target), .position = reference.position});
    }
  }
  return size;
}

std::optional<Model> Load(sdk::JobContext& context) {
  if (IsObj(context)) {
    std::string decoded;
    return LoadObj(context, DecodeText(context.Source(), decoded));
  }
  std::optional<Value> json = ReadGltfJson(context, context.Source());
  return json ? std::optional(LoadGltf(context, std::move(*json))) : std::nullopt;
}

class MeshBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override {
    return MeshKind().Info(fmt::format("2, meshoptimizer {}", MESHOPTIMIZER_VERSION));
  }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (!MeshKind().needed(context)) return context.Decline();
    const std::optional<Options> options = ReadOptions(context);
    if (!options) return;
    if (context.SourceSize() == 0) return context.Error({}, "the file is empty");
    try {
      sdk::Product product{.extension = HasExtension(context.SourcePath(), ".glb") ? "" : ".glb"};
      const std::optional<uint64_t> size =
          IsObj(context) ? PlanObj(context, product) : PlanGltf(context, product);
      if (!size) return;
      sdk::Job job;
      job.products.push_back(std::move(product));
      job.microseconds = 100 + context.SourceSize() / 1000 + *size / 50 * (1 + options->lods.size());
      job.memory_bytes = context.SourceSize() + *size * (options->lods.empty() ? 6 : 10);
      context.AddJob(std::move(job));
    } catch (const OutOfReach& reason) {
      context.Warning({}, reason.what());
      context.Decline();  // To the scanner, which copies it and finds all that it needs.
    }
  }

  void ProcessJob(sdk::JobContext& context) const override {
    const std::optional<Options> options = ReadOptions(context);
    if (!options) return;
    try {
      std::optional<Model> model = Load(context);
      if (!model) return;
      if (options->optimize) Optimize(context, *model);
      AddLods(context, *model, options->lods, options->lod_error);
      if (!context.Cancelled()) WriteGlb(context, std::move(*model), options->compress);
    } catch (const OutOfReach& reason) {  // Only parsing an OBJ shows this so late.
      context.Warning({}, reason.what());
      context.CopySource({});
      for (sdk::Reference& library : ScanObj(context.Source()).references) {
        context.AddReference({}, std::move(library));
      }
    }
  }
};

}  // namespace
}  // namespace assetc::builders::mesh

namespace assetc::builders {

std::unique_ptr<sdk::Builder> MakeMeshBuilder() { return std::make_unique<mesh::MeshBuilder>(); }

}  // namespace assetc::builders
