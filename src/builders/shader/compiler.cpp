#include "builders/shader/compiler.h"

#include <assetc/text.h>
#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "builders/shader/prepare.h"

namespace assetc::builders::shader {
namespace {

constexpr size_t kDeepestInclude = 64;
constexpr size_t kMostIncludes = 100'000;  // Guards end a loop, but without them a few files can fan out.

class FileIncluder : public glslang::TShader::Includer {
 public:
  explicit FileIncluder(Files& files) : files_(files), chain_{&files.Main()} {}

  IncludeResult* includeLocal(const char* name, const char* /*from*/, size_t depth) override {
    return Include(name, true, depth);
  }
  IncludeResult* includeSystem(const char* name, const char* /*from*/, size_t depth) override {
    return Include(name, false, depth);
  }
  void releaseInclude(IncludeResult* result) override { delete result; }

  // An exception must not pass through glslang, so it waits here.
  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // A result without a name is an error, and its text is the cause.
  IncludeResult* Include(const char* name, bool quoted, size_t depth) {
    chain_.resize(std::min(depth, chain_.size()));
    const File* file = nullptr;
    try {
      file = files_.Find(name, quoted, *chain_.back());
    } catch (...) {
      failure_ = std::current_exception();
    }
    if (file != nullptr && limit_.empty()) {
      if (depth > kDeepestInclude) limit_ = DescribeLoop(file);
      if (++count_ > kMostIncludes) limit_ = fmt::format("more than {} includes", kMostIncludes);
    }
    if (file == nullptr || !limit_.empty()) {
      const std::string_view cause = file == nullptr ? "cannot find the file" : std::string_view(limit_);
      return new IncludeResult("", cause.data(), cause.size(), nullptr);
    }
    chain_.push_back(file);
    const bool skipped = !seen_.insert(file).second && file->once;
    return new IncludeResult(file->path, file->text.data(), skipped ? 0 : file->text.size(), nullptr);
  }

  std::string DescribeLoop(const File* file) const {
    const auto last = std::find(chain_.rbegin(), chain_.rend(), file);
    if (last == chain_.rend()) return fmt::format("includes nest deeper than {} levels", kDeepestInclude);
    std::string loop = "includes form a loop: ";
    for (auto link = last.base() - 1; link != chain_.end(); ++link) loop.append((*link)->path).append(" -> ");
    return loop + file->path;
  }

  Files& files_;
  std::vector<const File*> chain_;  // From the shader to the file being read.
  std::set<const File*> seen_;
  size_t count_ = 0;
  std::string limit_;
  std::exception_ptr failure_;
};

// glslang gives no columns, but its messages start with the token in quotes.
uint32_t ColumnOfToken(std::string_view text, uint32_t line, std::string_view message) {
  for (size_t end = 0; line > 1 && (end = text.find('\n')) != std::string_view::npos; --line) {
    text.remove_prefix(end + 1);
  }
  text = text.substr(0, text.find('\n'));
  size_t column = std::string_view::npos;
  if (message.starts_with('\'')) column = text.find(message.substr(1, message.find('\'', 1) - 1));
  if (column == std::string_view::npos || column == 0) column = text.find_first_not_of(" \t");
  return column == std::string_view::npos ? 1 : static_cast<uint32_t>(column + 1);
}

// `entry` is "PATH:LINE: TEXT", or only the text.
Message ParseLogEntry(std::string_view entry, const Files& files) {
  Message message{.path = files.Main().path, .position = {}, .text = std::string(entry)};
  for (size_t colon = 0; (colon = entry.find(':', colon + 1)) != std::string_view::npos;) {
    uint32_t line = 0;
    const auto [end, error] = std::from_chars(entry.data() + colon + 1, entry.data() + entry.size(), line);
    const std::string_view rest = entry.substr(static_cast<size_t>(end - entry.data()));
    if (error != std::errc() || !rest.starts_with(": ")) continue;
    message.text = rest.substr(2);
    // A name that is not a file of ours comes from a #line, or is the preamble's.
    if (const File* file = files.Loaded(std::string(entry.substr(0, colon)))) {
      message.path = file->path;
      message.position = {line, ColumnOfToken(file->text, line, message.text)};
    }
    break;
  }
  if (message.text.starts_with("'' :")) message.text.erase(0, message.text.find_first_not_of(' ', 4));
  return message;
}

void ParseLog(std::string_view log, const Files& files, Compiled& compiled) {
  while (!log.empty()) {
    std::string line(sdk::TakeLine(log));
    // A message goes on indented, or with the name of an extension on each line.
    while (log.starts_with(' ') || log.starts_with("GL_")) line.append(" ").append(sdk::TakeLine(log));
    const bool is_warning = line.starts_with("WARNING: ");
    if (!is_warning && !line.starts_with("ERROR: ")) continue;
    Message message = ParseLogEntry(std::string_view(line).substr(line.find(' ') + 1), files);
    if (message.text.ends_with("No code generated.") || message.text == "compilation terminated") continue;
    if (is_warning) message.severity = sdk::Severity::kWarning;
    (is_warning ? compiled.warnings : compiled.errors).push_back(std::move(message));
  }
}

// Returns the rules that the target adds.
unsigned SetTarget(glslang::TShader& shader, Target target) {
  using namespace glslang;
  constexpr std::pair<EShTargetClientVersion, EShTargetLanguageVersion> kVersions[] = {
      {EShTargetVulkan_1_0, EShTargetSpv_1_0},
      {EShTargetVulkan_1_1, EShTargetSpv_1_3},
      {EShTargetVulkan_1_2, EShTargetSpv_1_5},
      {EShTargetVulkan_1_3, EShTargetSpv_1_6},
      {EShTargetOpenGL_450, EShTargetSpv_1_0}};
  constexpr int kDialectVersion = 100;
  const auto [client_version, spirv_version] = kVersions[static_cast<size_t>(target)];
  const EShClient client = target == Target::kOpenGl ? EShClientOpenGL : EShClientVulkan;
  shader.setEnvInput(EShSourceGlsl, shader.getStage(), client, kDialectVersion);
  shader.setEnvClient(client, client_version);
  shader.setEnvTarget(EShTargetSpv, spirv_version);
  return EShMsgSpvRules | (target == Target::kOpenGl ? EShMsgDefault : EShMsgVulkanRules);
}

void Generate(const glslang::TIntermediate& tree, const Options& options, const Files& files,
              Compiled& compiled) {
  glslang::SpvOptions spirv_options;
  spirv_options.generateDebugInfo = options.debug;
  spirv_options.disableOptimizer = !options.optimize;
  spirv_options.optimizeSize = options.optimize;  // glslang optimizes GLSL only with this.
  spirv_options.validate = true;
  spv::SpvBuildLogger logger;
  std::vector<unsigned> words;
  glslang::GlslangToSpv(tree, words, &logger, &spirv_options);
  compiled.spirv.assign(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(unsigned));

  std::string log = logger.getAllMessages();
  if (log.empty()) return;
  const bool failed = log.find("error: ") != std::string::npos || log.find("Missing") != std::string::npos;
  std::ranges::replace(log, '\n', ' ');
  log.erase(log.find_last_not_of(' ') + 1);
  (failed ? compiled.errors : compiled.warnings)
      .push_back({failed ? sdk::Severity::kError : sdk::Severity::kWarning, files.Main().path, {}, log});
}

}  // namespace

Compiled Compile(Files& files, const Options& options, EShLanguage stage, std::optional<Target> target) {
  PrepareGlslang();
  const char* text = files.Main().text.data();
  const char* name = files.Main().path.c_str();
  const int size = static_cast<int>(files.Main().text.size());
  const std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n" + options.defines;
  glslang::TShader shader(stage);
  shader.setStringsWithLengthsAndNames(&text, &size, &name, 1);
  shader.setPreamble(preamble.c_str());
  unsigned flags = EShMsgCascadingErrors | (options.debug ? EShMsgDebugInfo : EShMsgDefault);
  if (target) flags |= SetTarget(shader, *target);
  const auto rules = static_cast<EShMessages>(flags);

  constexpr int kVersionIfNone = 110;
  FileIncluder includer(files);
  bool ok = shader.parse(GetDefaultResources(), kVersionIfNone, false, rules, includer);
  includer.RethrowFailure();
  Compiled compiled;
  std::string log = shader.getInfoLog();
  if (ok && target) {
    glslang::TProgram program;
    program.addShader(&shader);
    ok = program.link(rules) && program.mapIO();
    log += program.getInfoLog();
    if (ok) Generate(*program.getIntermediate(stage), options, files, compiled);
  }
  ParseLog(log, files, compiled);
  if (!ok && compiled.errors.empty()) {
    compiled.errors.push_back({.path = files.Main().path, .position = {}, .text = "glslang failed: " + log});
  }
  return compiled;
}

std::string CompilerVersion() {
  const glslang::Version version = glslang::GetVersion();
  return fmt::format("glslang {}.{}.{}, SPIRV-Tools {}", version.major, version.minor, version.patch,
                     spvSoftwareVersionString());
}

}  // namespace assetc::builders::shader
