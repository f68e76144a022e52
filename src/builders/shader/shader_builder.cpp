#include "builders/shader/shader_builder.h"

#include <fmt/core.h>

#include "builders/common/out_of_reach.h"
#include "builders/common/text.h"
#include "builders/shader/compiler.h"

namespace assetc::builders::shader {
namespace {

std::optional<EShLanguage> FindStage(const Options& options, const File& file) {
  if (options.stage) return options.stage;
  if (file.stage.empty()) return StageByPath(file.path);
  if (const auto stage = StageByName(file.stage)) return stage;
  throw std::runtime_error(fmt::format("#pragma shader_stage names '{}', which is not a stage", file.stage));
}

bool WantsNewerSpirv(const Message& error) {
  return error.text.find("requires SPIR-V 1.") != std::string::npos ||
         error.text.find("targeted SPIR-V version") != std::string::npos;
}

// For the oldest Vulkan that has all that the shader uses.
Compiled CompileForVulkan(Files& files, const Options& options, EShLanguage stage) {
  // Ray tracing and mesh stages, which follow compute in the enum, need SPIR-V 1.4.
  for (Target target = stage > EShLangCompute ? Target::kVulkan12 : Target::kVulkan10;;
       target = static_cast<Target>(static_cast<int>(target) + 1)) {
    Compiled compiled = Compile(files, options, stage, target);
    if (target == Target::kVulkan13 || std::ranges::none_of(compiled.errors, WantsNewerSpirv))
      return compiled;
  }
}

// GLSL that ships as text needs its includes on the device.
std::vector<sdk::Reference> IncludeReferences(Files& files) {
  std::vector<sdk::Reference> references;
  for (Files::Included& included : files.AllIncluded()) {
    references.push_back({.target = std::move(included.path),
                          .need = sdk::Reference::Need::kDiscovered,
                          .position = included.position});
  }
  return references;
}

void ReportAll(sdk::Context& context, const std::vector<Message>& messages) {
  for (const Message& message : messages) {
    context.Report(message.severity, message.position, message.text,
                   message.path == context.SourcePath() ? "" : message.path);
  }
}

bool IsTooOld(const Compiled& spirv) { return spirv.errors.front().text.starts_with("#version"); }

// glslang lacks many extensions of early OpenGL, and then takes each use of one for an error.
bool UsesUnknownExtension(const Compiled& compiled) {
  const auto says_so = [](const Message& message) {
    return message.text.find("extension not supported") != std::string::npos;
  };
  return std::ranges::any_of(compiled.errors, says_so) || std::ranges::any_of(compiled.warnings, says_so);
}

// A shader fails both for SPIR-V and as plain OpenGL. Its author wrote it for one of them, and the other's
// errors are noise. Plain OpenGL is the more lenient, except with what only Vulkan has.
const std::vector<Message>& RelevantErrors(const Compiled& spirv, const Compiled& plain) {
  const bool fails_for_both = std::ranges::all_of(plain.errors, [&](const Message& error) {
    return std::ranges::any_of(spirv.errors, [&](const Message& other) {
      return other.position.line == error.position.line && other.text == error.text;
    });
  });
  return IsTooOld(spirv) || fails_for_both ? plain.errors : spirv.errors;
}

class ShaderBuilder : public sdk::Builder {
 public:
  sdk::BuilderInfo Info() const override { return ShaderKind().Info("2, " + CompilerVersion()); }

  void CreateJobs(sdk::PlanContext& context) const override {
    if (!NeedsShaderBuilder(context)) return context.Decline();
    const std::optional<Options> options = ReadOptions(context);
    if (!options || !CheckTextSize(context)) return;
    Files files(context, options->include_folders);
    const File& file = files.Main();
    if (Trim(file.text).empty()) return context.Error({}, "the file is empty");

    if (!file.has_version || !FindStage(*options, file)) {
      const OutOfReach reason(file.has_version ? "its stage is unknown; name it as in sky.vert.glsl, or set "
                                                 "shader.stage"
                                               : "with no #version it is GLSL for an older OpenGL");
      // A .glsl without a main is there to be included.
      if (!HasExtension(file.path, ".glsl") || file.text.find("main") != std::string::npos) {
        context.Warning({}, reason.what());
      }
      return context.AddProduct(
          {.type = "Shader", .references = IncludeReferences(files), .copy_source = true});
    }

    uint64_t size = file.text.size();
    for (Files::Included& included : files.AllIncluded()) {
      size += context.Read(included.path).value_or("").size();
      context.AddSourceDependency({.target = std::move(included.path), .position = included.position});
    }
    sdk::Job job;
    job.products.push_back({.type = "Shader", .extension = ".spv"});
    job.microseconds = (500 + size / 2) * (options->optimize ? 5 : 1);
    job.memory_bytes = (uint64_t{4} << 20) + 200 * size;
    context.AddJob(std::move(job));
  }

  void ProcessJob(sdk::JobContext& context) const override {
    const std::optional<Options> options = ReadOptions(context);
    if (!options) return;
    Files files(context, options->include_folders);
    const EShLanguage stage = FindStage(*options, files.Main()).value();

    const Compiled spirv = options->target ? Compile(files, *options, stage, options->target)
                                           : CompileForVulkan(files, *options, stage);
    // Whoever names a target wants SPIR-V or an error.
    if (spirv.errors.empty() || options->target) {
      ReportAll(context, spirv.errors);
      ReportAll(context, spirv.warnings);
      return context.Write({}, spirv.spirv);
    }

    const Compiled plain = Compile(files, *options, stage, std::nullopt);
    const bool checkable = !IsTooOld(spirv) || !UsesUnknownExtension(plain);
    if (checkable && !plain.errors.empty()) return ReportAll(context, RelevantErrors(spirv, plain));
    Message why = spirv.errors.front();
    why.severity = sdk::Severity::kWarning;
    why.text = OutOfReach(fmt::format("{} is GLSL for OpenGL, and does not compile for Vulkan: {}",
                                      context.SourcePath(), why.text))
                   .what();
    ReportAll(context, {why});
    context.CopySource({});
    for (sdk::Reference& reference : IncludeReferences(files)) context.AddReference({}, std::move(reference));
  }
};

}  // namespace
}  // namespace assetc::builders::shader

namespace assetc::builders {

std::unique_ptr<sdk::Builder> MakeShaderBuilder() { return std::make_unique<shader::ShaderBuilder>(); }

}  // namespace assetc::builders
